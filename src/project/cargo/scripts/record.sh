# Cargo calls this in place of a test binary or of rustdoc. It notes the working folder, the
# arguments and the environment, so that firmcov can start each test as Cargo would.
umask 077
{ printf '%s\0' "$PWD" "$#" "$@" && env -0 && printf '\0'; } >>"$FIRMCOV_LAUNCHES"
