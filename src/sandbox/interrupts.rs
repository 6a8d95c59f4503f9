//! Stopping when the user asks for it.

use std::sync::atomic::{AtomicBool, Ordering};
use std::thread;
use std::time::Duration;

use crate::error::{Error, Result};
use crate::os;

/// How long a child may take to end once it is asked to, before it is killed.
pub(super) const GRACE: Duration = Duration::from_secs(1);
/// How long an interrupted command may take to return by itself.
const UNWINDING: Duration = Duration::from_secs(1);

static INTERRUPTED: AtomicBool = AtomicBool::new(false);

/// On Ctrl-C or the like, ends all children and makes each wait for one fail as interrupted.
/// `give_up` must end the process: it is called if the command is too busy to notice.
pub(crate) fn watch_for_interrupts(give_up: impl Fn() + Send + 'static) -> Result<()> {
    os::on_termination(move || {
        INTERRUPTED.store(true, Ordering::SeqCst);
        os::end_all_groups(GRACE);
        thread::sleep(UNWINDING);
        give_up();
    })
    .map_err(|cause| Error::internal(format!("cannot watch for Ctrl-C: {cause}")))
}

/// For long work to call now and then.
pub(crate) fn stop_if_interrupted() -> Result<()> {
    if INTERRUPTED.load(Ordering::SeqCst) {
        return Err(Error::interrupted());
    }
    Ok(())
}
