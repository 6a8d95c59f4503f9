# The user's wrappers call this as rustc. It notes the options that a crate is really compiled with.
for argument; do
    case $argument in --out-dir*) printf '%s\0' "$@" >"$FIRMCOV_NOTE" ;; esac
done
exec "$FIRMCOV_NOTED_RUSTC" "$@"
