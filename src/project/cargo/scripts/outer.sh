# Stands in for the user's RUSTC_WRAPPER. A cache such as sccache can't be given firmcov's wrapper
# for a compiler, so for a member of the workspace that wrapper goes first, and calls the user's
# itself.
case $1 in */firmcov-rustc*) exec "$@" ;; esac
exec "$FIRMCOV_USERS_WRAPPER" "$@"
