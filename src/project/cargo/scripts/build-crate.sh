# Usage: firmcov-build-crate RUSTC TARGET CRATE SOURCE
# Compiles one of firmcov's own crates into the folder for TARGET, which is `host` or a target of
# rustc's.
rustc=$1 target=$2 crate=$3 source=$4
tools=${0%/*}
folder=$tools/for-${target##*/}
[ -e "$folder/lib$crate.rlib" ] && exit
if [ "$target" = host ]; then set --; else set -- --target "$target"; fi

# Several compilers may need it at once: each builds apart, and the first to finish wins.
compile() {
    "$rustc" "$tools/$source" --crate-name "$crate" --crate-type rlib --edition 2021 \
        --cap-lints allow -C opt-level=2 -C codegen-units=1 --out-dir "$folder/$$" "$@"
}

if [ "$crate" != __firmcov ]; then
    compile "$@" || exit
elif ! refusal=$(RUSTC_BOOTSTRAP=1 compile "$@" --cfg const_probes 2>&1); then
    # Probes that a `const fn` may call need an unstable intrinsic. Plain ones serve all other code.
    compile "$@" || exit
    printf '%s\n' "$refusal" >"$folder/const-probes-refused"
fi
mv -n "$folder/$$/lib$crate.rlib" "$folder"
rm -r "${folder:?}/$$"
[ -e "$folder/lib$crate.rlib" ]
