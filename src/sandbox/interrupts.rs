//! Leaving no child behind, however firmcov ends.

use std::collections::BTreeSet;
use std::io::{self, Write};
use std::os::unix::process::CommandExt;
use std::process::{Child, Command, Stdio};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::thread;
use std::time::{Duration, Instant};

use rustix::process::{Pid, Signal, kill_process_group, test_kill_process_group};

use crate::error::{Error, Result};

/// How long a child may take to end after `SIGTERM`, before `SIGKILL`.
pub(super) const GRACE: Duration = Duration::from_secs(1);
/// How long an interrupted command may take to return by itself.
const UNWINDING: Duration = Duration::from_secs(1);

/// Is told of each process group as it begins and ends. When its input closes, as it does even on `kill -9`, it
/// kills those that are left.
const WATCHDOG: &str = r#"
trap '' INT TERM HUP
groups=' '
while read -r change group; do
    case $change in
        +) groups="$groups$group " ;;
        -) groups="${groups%% $group *} ${groups#* $group }" ;;
    esac
done
for group in $groups; do kill -s KILL -- "-$group"; done
"#;

static INTERRUPTED: AtomicBool = AtomicBool::new(false);
static CHILDREN: Mutex<Children> = Mutex::new(Children {
    groups: BTreeSet::new(),
    watchdog: None,
});

struct Children {
    groups: BTreeSet<i32>,
    watchdog: Option<Child>,
}

impl Children {
    fn lock() -> MutexGuard<'static, Self> {
        CHILDREN.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn tell_watchdog(&mut self, change: char, group: i32) {
        if let Some(input) = self
            .watchdog
            .as_mut()
            .and_then(|watchdog| watchdog.stdin.as_mut())
        {
            // Without its watchdog a run is still right, and still cleans up unless it is killed.
            let _ = input.write_all(format!("{change} {group}\n").as_bytes());
        }
    }
}

/// On `SIGINT`, `SIGTERM` or `SIGHUP`, ends all children and makes each wait for one fail as interrupted.
/// `give_up` must end the process: it is called if the command is too busy to notice.
pub(crate) fn watch_for_interrupts(give_up: impl Fn() + Send + 'static) -> Result<()> {
    // SAFETY: ignoring a signal runs no code, and this is called before any other handler is set.
    let ignore_hangups = || unsafe { libc::signal(libc::SIGHUP, libc::SIG_IGN) };
    let is_under_nohup = ignore_hangups() == libc::SIG_IGN;
    ctrlc::set_handler(move || {
        INTERRUPTED.store(true, Ordering::SeqCst);
        let groups: Vec<Pid> = Children::lock()
            .groups
            .iter()
            .copied()
            .filter_map(Pid::from_raw)
            .collect();
        end_groups(&groups, GRACE);
        thread::sleep(UNWINDING);
        give_up();
    })
    .map_err(|cause| Error::internal(format!("cannot watch for Ctrl-C: {cause}")))?;
    if is_under_nohup {
        ignore_hangups();
    }
    Ok(())
}

/// For long work to call now and then.
pub(crate) fn stop_if_interrupted() -> Result<()> {
    if INTERRUPTED.load(Ordering::SeqCst) {
        Err(Error::interrupted())
    } else {
        Ok(())
    }
}

/// Starts `command` as the leader of a new process group, which is watched until it is [`release`]d.
pub(super) fn spawn_watched(command: &mut Command) -> io::Result<Child> {
    start_watchdog();
    let child = command.process_group(0).spawn()?;
    let group = Pid::from_child(&child).as_raw_pid();
    let mut children = Children::lock();
    children.groups.insert(group);
    children.tell_watchdog('+', group);
    Ok(child)
}

pub(super) fn release(group: Pid) {
    let mut children = Children::lock();
    if children.groups.remove(&group.as_raw_pid()) {
        children.tell_watchdog('-', group.as_raw_pid());
    }
}

fn start_watchdog() {
    let mut children = Children::lock();
    if children.watchdog.is_none() {
        let mut shell = Command::new("/bin/sh");
        shell
            .args(["-c", WATCHDOG, "firmcov-watchdog"])
            .current_dir("/")
            .process_group(0);
        children.watchdog = shell
            .stdin(Stdio::piped())
            .stdout(Stdio::null())
            .stderr(Stdio::null())
            .spawn()
            .ok();
    }
}

/// Asks all processes of the groups to end, and kills those that are still there after `grace`.
pub(super) fn end_groups(groups: &[Pid], grace: Duration) {
    // A group that has already ended is no error.
    let send = |signal| {
        groups
            .iter()
            .for_each(|group| _ = kill_process_group(*group, signal))
    };
    send(Signal::TERM);
    if !empty_within(groups, grace) {
        send(Signal::KILL);
    }
}

/// Whether the groups have no process left, now or within `patience`.
pub(super) fn empty_within(groups: &[Pid], patience: Duration) -> bool {
    let start = Instant::now();
    while groups
        .iter()
        .any(|group| test_kill_process_group(*group).is_ok())
    {
        if start.elapsed() >= patience {
            return false;
        }
        thread::sleep(Duration::from_millis(2));
    }
    true
}
