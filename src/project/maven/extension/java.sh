#!/bin/sh
# Stands in for the JVM that Surefire forks. It keeps what that JVM was to be given, and runs no
# test. surefire.rs reads what it keeps.
forks=$(dirname "$0")/..
real_java=$(cat "$forks/real")

# Surefire may also ask for the JVM's version, or for the names of modules.
case "$*" in
  *surefirebooter* | *surefireargs* | *ForkedBooter*) ;;
  *) exec "$real_java" "$@" ;;
esac

# Surefire forks once for each provider, one after another.
number=1
while [ -d "$forks/$number" ]; do
  number=$((number + 1))
done
kept=$forks/$number
mkdir "$kept" || exit 1

printf '%s\0' "$@" > "$kept/arguments"
pwd > "$kept/folder"

# The files of settings are named in full, or after the folder that holds them.
settings_folder=.
for argument; do
  [ -d "$argument" ] && settings_folder=$argument
  name=${argument##*/}
  case "$name" in
    surefire*tmp | surefireargs*)
      for file in "${argument#@}" "$settings_folder/$argument"; do
        if [ -f "$file" ]; then
          cp "$file" "$kept/"
          grep -a -v -e '^tc\.' -e '^testSuiteXmlFiles' "$kept/$name" > "$file"
        fi
      done ;;
  esac
done

# A fork must say goodbye. An older Surefire may miss that unless the fork waits for its answer, so
# there the real one runs, with its list of tests emptied above.
if [ -f "$forks/old" ]; then
  for argument; do
    shift
    case "$argument" in
      *__firmcov_fork__*) argument=$(printf '%s\n' "$argument" | sed 's/__firmcov_fork__/1/g') ;;
    esac
    set -- "$@" "$argument"
  done
  exec "$real_java" "$@"
fi
printf ':maven-surefire-event:\003:bye:'
