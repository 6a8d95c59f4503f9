//! The limits that firmcov runs under, and those that it sets.

use rustix::process::{Pid, Resource, getrlimit};

/// In bytes, as `ulimit -v` sets it; `None` if there is none.
pub(crate) fn address_space_limit() -> Option<u64> {
    getrlimit(Resource::As).current
}

/// In bytes; `None` if the system doesn't tell.
pub(crate) fn physical_memory() -> Option<u64> {
    // SAFETY: `sysconf` only reads the system's settings.
    let [pages, page_size] =
        [libc::_SC_PHYS_PAGES, libc::_SC_PAGESIZE].map(|it| unsafe { libc::sysconf(it) });
    u64::try_from(pages)
        .ok()?
        .checked_mul(page_size.try_into().ok()?)
}

#[cfg(target_os = "linux")]
pub(super) fn limit_memory_of(process: Pid, bytes: u64) {
    use rustix::process::{Rlimit, prlimit};

    for (resource, most) in [(Resource::Data, bytes), (Resource::Core, 0)] {
        let own = getrlimit(resource);
        let limit = Rlimit {
            current: Some(own.current.map_or(most, |it| it.min(most))),
            ..own
        };
        // It fails for a process that has already ended.
        let _ = prlimit(Some(process), resource, limit);
    }
}

/// Only Linux can set the limits of another process.
#[cfg(not(target_os = "linux"))]
pub(super) fn limit_memory_of(_process: Pid, _bytes: u64) {}
