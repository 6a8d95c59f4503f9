//! Named pipes, and waiting on several pipes at once without a thread for each.

use std::ffi::CString;
use std::fs::File;
use std::io::{self, PipeReader};
use std::os::fd::AsRawFd;
use std::os::unix::ffi::OsStrExt;
use std::path::Path;
use std::time::Duration;

/// Waits until a pipe has bytes or is closed, but no longer than `patience`. Tells for each pipe
/// whether a read would return at once.
pub(crate) fn wait_until_readable(
    pipes: &[&PipeReader],
    patience: Duration,
) -> io::Result<Vec<bool>> {
    let mut watched = Vec::new();
    for pipe in pipes {
        watched.push(libc::pollfd {
            fd: pipe.as_raw_fd(),
            events: libc::POLLIN,
            revents: 0,
        });
    }

    let milliseconds = i32::try_from(patience.as_micros().div_ceil(1000)).unwrap_or(i32::MAX);
    let count = watched.len() as libc::nfds_t;
    // SAFETY: `watched` has `count` entries, and the pipes outlive the call.
    if unsafe { libc::poll(watched.as_mut_ptr(), count, milliseconds) } < 0 {
        let cause = io::Error::last_os_error();
        if cause.kind() != io::ErrorKind::Interrupted {
            return Err(cause);
        }
    }
    Ok(watched.iter().map(|pipe| pipe.revents != 0).collect())
}

/// It is open for reading too, so that neither opening nor writing waits for the other side.
pub(crate) fn create_named_pipe(path: &Path) -> io::Result<File> {
    let name = CString::new(path.as_os_str().as_bytes())?;
    // SAFETY: `name` ends in NUL, and outlives the call.
    if unsafe { libc::mkfifo(name.as_ptr(), 0o600) } < 0 {
        return Err(io::Error::last_os_error());
    }
    File::options().read(true).write(true).open(path)
}
