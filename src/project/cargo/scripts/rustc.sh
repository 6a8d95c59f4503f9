# Cargo calls this in place of rustc, with rustc as the first argument. It links the probe runtime
# and caps lints, and leaves the user's own flags as they are. Under the name `rustc` it serves
# build scripts that start the compiler.
tools=${0%/*} name=${0##*/}
if [ "$name" = rustc ]; then
    tools=${tools%/*}
    set -- "$FIRMCOV_RUSTC" "$@"
    [ "$FIRMCOV_IS_WRAPPED" ] && exec "$@"
    FIRMCOV_MEMBERS_WRAPPER= FIRMCOV_WORKSPACE_WRAPPER=
fi
case $1 in */firmcov-rustc*) exec "$@" ;; esac
export FIRMCOV_IS_WRAPPED=yes

rustc=$1 crate= suffix= out= target=host previous=
is_json= is_test= is_capped= has_source= may_be_static=yes
for argument; do
    case $previous in
        --crate-name) crate=$argument ;;
        --out-dir) out=$argument ;;
        --target) target=$argument ;;
    esac
    case $argument in
        extra-filename=*) suffix=${argument#*=} ;;
        --target=*) target=${argument#*=} ;;
        --error-format=json) is_json=yes ;;
        --test) is_test=yes ;;
        --cap-lints*) is_capped=yes ;;
        *prefer-dynamic* | *relocation-model* | *sanitizer*) may_be_static= ;;
        *.rs) has_source=yes ;;
    esac
    previous=$argument
done
crates=$tools/for-${target##*/}
runtime=$crates/lib__firmcov.rlib
unit=$FIRMCOV_TARGET/firmcov/$crate$suffix
is_cargos=
[ "$is_json" ] && [ "$out" ] && [ "$CARGO_CRATE_NAME" ] && is_cargos=yes

# The user's wrappers come before the compiler, as they do without firmcov. They may add options
# such as `--cfg`, so the compiler that they are given notes what it gets in the end.
if [ "$is_cargos" ] && [ "$FIRMCOV_WORKSPACE_WRAPPER$FIRMCOV_MEMBERS_WRAPPER" ]; then
    export FIRMCOV_NOTED_RUSTC="$rustc" FIRMCOV_NOTE="$unit.arguments"
    shift
    set -- "$tools/noting/rustc" "$@"
fi
[ "$FIRMCOV_WORKSPACE_WRAPPER" ] && set -- "$FIRMCOV_WORKSPACE_WRAPPER" "$@"
[ "$FIRMCOV_MEMBERS_WRAPPER" ] && set -- "$FIRMCOV_MEMBERS_WRAPPER" "$@"

build_runtime() {
    [ -e "$runtime" ] || "$tools/firmcov-build-crate" "$rustc" "$target" __firmcov lib.rs
}

# Usage: build_stand_in NAME. Compiles NAME.rs, which takes the place of libtest.
build_stand_in() {
    RUSTC_BOOTSTRAP=1 "$tools/firmcov-build-crate" "$rustc" "$target" "__firmcov_$1" "$1.rs"
}

# Usage: unprobed FILE. Prints the snapshot's path for a probed source, and else FILE.
unprobed() {
    case $1 in /*) path=$1 ;; *) path=$PWD/$1 ;; esac
    frozen=$FIRMCOV_SNAPSHOT/${path#"$FIRMCOV_COPY"/}
    if [ -f "$frozen" ] && grep -qs __firmcov "$1"; then
        printf %s "$frozen"
    else
        printf %s "$1"
    fi
}

if [ ! "$is_cargos" ]; then
    # Cargo asks about the compiler, or a build script compiles a source itself. Its answer must be
    # the same as for the user, so it gets the source without probes. A source that it wrote may
    # still include one with probes.
    [ "$has_source" ] && [ ! "$FIRMCOV_KEEPS_LINTS" ] || exec "$@"
    for argument; do
        shift
        case $argument in *.rs) argument=$(unprobed "$argument") ;; esac
        set -- "$@" "$argument"
    done
    build_runtime 2>/dev/null && set -- "$@" --extern "__firmcov=$runtime" -L "dependency=$crates"
    exec "$@"
fi
[ "$name" = rustc ] && exec "$@"

build_runtime || exit
# A crate that is compiled without this script, and uses a probed one, looks for the runtime here.
[ -e "$out/lib__firmcov.rlib" ] || ln -sf "$runtime" "$out" 2>/dev/null

printf '%s\0' "$@" >"$unit.arguments" || exit
if [ "$FIRMCOV_BLANK_HITS" ]; then
    cp "$FIRMCOV_BLANK_HITS" "$unit.hits" || exit
    # A procedural macro hits nothing if the crate comes from a cache.
    export FIRMCOV_HITS="$unit.hits" SCCACHE_RECACHE=1
fi

[ "$FIRMCOV_KEEPS_LINTS" ] && exec "$@"
set -- "$@" --extern "__firmcov=$runtime" -L "dependency=$crates"
# Only the copy holds probes. A package that a test writes elsewhere, as trybuild does, may be there
# for its warnings.
case $CARGO_MANIFEST_DIR in
    "$FIRMCOV_TARGET"/*) ;;
    "$FIRMCOV_COPY"/*) [ "$is_capped" ] || set -- "$@" --cap-lints allow ;;
esac
[ "$is_test" ] || exec "$@"

if [ "$name" = firmcov-rustc-ordered ]; then
    build_stand_in ordered || { : >"$FIRMCOV_TARGET/firmcov/libtest-refused"; exit 1; }
    exec "$@" --extern "test=$crates/lib__firmcov_ordered.rlib"
fi

# Usage: compile_for_quick_start COMMAND... A binary that is position-independent relocates the
# description of every test at each start.
compile_for_quick_start() {
    build_stand_in single || return
    if [ "$may_be_static" ] && [ "$target" = host ] && [ "$FIRMCOV_MAY_BE_STATIC" ]; then
        set -- "$@" -C relocation-model=static
    fi
    "$@" --extern "test=$crates/lib__firmcov_single.rlib"
}

# Whatever goes wrong with that, the plain build has the last word.
case " $FIRMCOV_LARGE_PACKAGES " in *" $CARGO_PKG_NAME "*)
    if compile_for_quick_start "$@" 2>"$unit.said"; then
        cat "$unit.said" >&2
        exit 0
    fi
esac
exec "$@"
