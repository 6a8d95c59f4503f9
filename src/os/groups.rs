//! Process groups: a child with all that it starts, so that none is left however firmcov ends.

use std::collections::BTreeSet;
use std::io::{self, Write};
use std::os::unix::process::CommandExt;
use std::process::{Child, Command, ExitStatus, Stdio};
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::thread;
use std::time::{Duration, Instant};

use rustix::process::{Pid, Signal, kill_process_group, test_kill_process_group};

/// Is told of each process group as it begins and ends. When its input closes, as it does even on
/// `kill -9`, it kills those that are left.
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

static REGISTER: Mutex<Register> = Mutex::new(Register {
    groups: BTreeSet::new(),
    watchdog: None,
});

/// A child that leads a new process group. Until it is dropped, the watchdog knows of it.
pub(crate) struct ProcessGroup {
    leader: Child,
    id: Pid,
}

impl ProcessGroup {
    pub fn spawn(command: &mut Command) -> io::Result<Self> {
        Register::lock().start_watchdog();
        let leader = command.process_group(0).spawn()?;
        let id = Pid::from_child(&leader);
        Register::lock().add(id);
        Ok(Self { leader, id })
    }

    /// How the leader ended; `None` while it runs.
    pub fn leader_status(&mut self) -> io::Result<Option<ExitStatus>> {
        self.leader.try_wait()
    }

    /// A leader that has ended counts until [`Self::leader_status`] has told so.
    pub fn is_empty(&self) -> bool {
        is_empty(self.id)
    }

    /// Of the leader, and of what it starts from now on.
    pub fn limit_memory(&self, bytes: u64) {
        super::limits::limit_memory_of(self.id, bytes);
    }

    pub fn ask_to_end(&self) {
        send(self.id, Signal::TERM);
    }

    pub fn kill(&self) {
        send(self.id, Signal::KILL);
    }
}

impl Drop for ProcessGroup {
    fn drop(&mut self) {
        Register::lock().remove(self.id);
    }
}

/// Asks every group to end, and kills those that are still there after `grace`.
pub(crate) fn end_all_groups(grace: Duration) {
    let ids = Register::lock().groups.clone();
    let mut groups: Vec<Pid> = ids.into_iter().filter_map(Pid::from_raw).collect();
    for &group in &groups {
        send(group, Signal::TERM);
    }

    let start = Instant::now();
    while !groups.is_empty() && start.elapsed() < grace {
        thread::sleep(Duration::from_millis(2));
        groups.retain(|&group| !is_empty(group));
    }
    for group in groups {
        send(group, Signal::KILL);
    }
}

fn send(group: Pid, signal: Signal) {
    // A group that has already ended is no error.
    let _ = kill_process_group(group, signal);
}

fn is_empty(group: Pid) -> bool {
    test_kill_process_group(group).is_err()
}

/// The groups that are at work.
struct Register {
    groups: BTreeSet<i32>,
    watchdog: Option<Child>,
}

impl Register {
    fn lock() -> MutexGuard<'static, Self> {
        REGISTER.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn add(&mut self, group: Pid) {
        self.groups.insert(group.as_raw_pid());
        self.tell_watchdog('+', group);
    }

    fn remove(&mut self, group: Pid) {
        self.groups.remove(&group.as_raw_pid());
        self.tell_watchdog('-', group);
    }

    fn start_watchdog(&mut self) {
        if self.watchdog.is_some() {
            return;
        }
        self.watchdog = Command::new("/bin/sh")
            .args(["-c", WATCHDOG, "firmcov-watchdog"])
            .current_dir("/")
            .process_group(0)
            .stdin(Stdio::piped())
            .stdout(Stdio::null())
            .stderr(Stdio::null())
            .spawn()
            .ok();
    }

    /// Without its watchdog a run is still right, and still cleans up unless it is killed.
    fn tell_watchdog(&mut self, change: char, group: Pid) {
        if let Some(watchdog) = &mut self.watchdog
            && let Some(input) = &mut watchdog.stdin
        {
            let _ = input.write_all(format!("{change} {}\n", group.as_raw_pid()).as_bytes());
        }
    }
}
