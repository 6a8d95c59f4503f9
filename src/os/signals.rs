//! The signals that ask firmcov to end.

/// Calls `handler`, on a thread of its own, on `SIGINT`, `SIGTERM` or `SIGHUP`. Under `nohup`,
/// `SIGHUP` stays ignored.
pub(crate) fn on_termination(handler: impl Fn() + Send + 'static) -> Result<(), ctrlc::Error> {
    let is_under_nohup = ignore_hangups() == libc::SIG_IGN;
    ctrlc::set_handler(handler)?;
    if is_under_nohup {
        ignore_hangups();
    }
    Ok(())
}

/// Gives what was done on a hangup until now.
fn ignore_hangups() -> libc::sighandler_t {
    // SAFETY: ignoring a signal runs no code.
    unsafe { libc::signal(libc::SIGHUP, libc::SIG_IGN) }
}
