# Cargo calls this in place of rustc, with rustc as the first argument. It links the probe runtime and caps lints,
# and leaves the user's own flags as they are.
case $1 in */firmcov-rustc*) exec "$@" ;; esac

crate= suffix= out= target=host is_cargo= is_test= is_capped= previous=
for argument; do
    case $previous in
        --crate-name) crate=$argument ;;
        --out-dir) out=$argument ;;
        --target) target=$argument ;;
    esac
    case $argument in
        extra-filename=*) suffix=${argument#*=} ;;
        --error-format=json) is_cargo=yes ;;
        --test) is_test=yes ;;
        --cap-lints*) is_capped=yes ;;
    esac
    previous=$argument
done
# Cargo and build scripts also call rustc to ask about it.
[ "$is_cargo" ] && [ "$out" ] || exec "$@"

tools=${0%/*}
crates=$tools/for-${target##*/}
runtime=$crates/lib__firmcov.rlib
[ -e "$runtime" ] || "$tools/firmcov-build-crate" "$1" "$target" __firmcov lib.rs || exit
# A crate that is compiled without this script, and uses a probed one, looks for the runtime here.
[ -e "$out/lib__firmcov.rlib" ] || ln -sf "$runtime" "$out" 2>/dev/null

unit=$FIRMCOV_TARGET/firmcov/$crate$suffix
printf '%s\0' "$@" >"$unit.arguments" || exit
if [ "$FIRMCOV_BLANK_HITS" ]; then
    cp "$FIRMCOV_BLANK_HITS" "$unit.hits" || exit
    export FIRMCOV_HITS="$unit.hits"
fi

[ "$FIRMCOV_KEEPS_LINTS" ] && exec "$@"
set -- "$@" --extern "__firmcov=$runtime" -L "dependency=$crates"
# Only the copy holds probes. A package that a test writes elsewhere, as trybuild does, may be there for its warnings.
case $CARGO_MANIFEST_DIR in
    "$FIRMCOV_TARGET"/*) ;;
    "${tools%/*/*}"/*) [ "$is_capped" ] || set -- "$@" --cap-lints allow ;;
esac
if [ "$is_test" ] && [ "${0##*/}" = firmcov-rustc-ordered ]; then
    RUSTC_BOOTSTRAP=1 "$tools/firmcov-build-crate" "$1" "$target" __firmcov_ordered ordered.rs || exit
    set -- "$@" --extern "test=$crates/lib__firmcov_ordered.rlib"
fi
exec "$@"
