#!/bin/sh
# Stands in for the JVM that Surefire forks. It keeps what that JVM was to be given, and runs no test.
fork=$(dirname "$0")/..
case "$*" in
  *surefirebooter* | *surefireargs* | *ForkedBooter*) ;;
  *) exec "$(cat "$fork/real")" "$@" ;;
esac

printf '%s\0' "$@" > "$fork/arguments"
pwd > "$fork/folder"
temporary=.
for argument; do
  [ -d "$argument" ] && temporary=$argument
  case "${argument##*/}" in
    surefire*tmp | surefireargs*)
      for file in "${argument#@}" "$temporary/$argument"; do
        if [ -f "$file" ]; then
          cp "$file" "$fork/"
          grep -v -e '^tc\.' -e '^testSuiteXmlFiles' "$fork/${argument##*/}" > "$file"
        fi
      done ;;
  esac
done

# A fork must say goodbye. An older Surefire may miss that unless the fork waits for its answer, so there the real
# one runs, with its list of tests emptied above.
[ -f "$fork/old" ] && exec "$(cat "$fork/real")" "$@"
printf ':maven-surefire-event:\003:bye:'
