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
        [ -f "$file" ] && cp "$file" "$fork/"
      done ;;
  esac
done

# A fork must say goodbye. These are the words of Surefire 3, 3.0.0-M5, 3.0.0-M4 and all before.
printf ':maven-surefire-event:\003:bye:\n:maven-surefire-event:bye:\n:maven:surefire:std:out:bye\nZ,0,BYE!\n'
