//! The limits that firmcov runs under.

use rustix::process::{Resource, getrlimit};

/// In bytes, as `ulimit -v` sets it; `None` if there is none.
pub(crate) fn address_space_limit() -> Option<u64> {
    getrlimit(Resource::As).current
}
