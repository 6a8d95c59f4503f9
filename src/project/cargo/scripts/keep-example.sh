# rustdoc calls this in place of each doc test that it has compiled. It keeps the binary for firmcov
# to run, and says so on descriptor 9, which is rustdoc's own output. rustdoc takes one test at a
# time, so the words follow the test's name.
if [ "$RUSTDOC_DOCTEST_RUN_NB_TEST" ]; then
    # A binary of merged tests calls this in place of itself, once for each.
    printf '[kept %s %s] ' "$FIRMCOV_KEPT_NAME" "$RUSTDOC_DOCTEST_RUN_NB_TEST" >&9
    exit
fi

# A process id may come round again.
name=$$
while [ -e "$FIRMCOV_KEPT/$name" ]; do name=${name}x; done
ln "$1" "$FIRMCOV_KEPT/$name" 2>/dev/null || cp "$1" "$FIRMCOV_KEPT/$name" || exit

for source in "${1%/*}"/doctest_runner_*.rs; do
    if [ -e "$source" ]; then
        export FIRMCOV_KEPT_NAME="$name" RUSTDOC_DOCTEST_BIN_PATH="$0"
        exec "$1"
    fi
done
printf '[kept %s] ' "$name" >&9
