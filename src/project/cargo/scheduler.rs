//! Keeping apart the tests that must not run at once, in one sandbox or in several.

use std::collections::{BTreeMap, VecDeque};
use std::num::NonZero;
use std::sync::{Condvar, Mutex, MutexGuard, PoisonError};
use std::thread;

use super::sharing::Sharing;

/// As many threads as there are, so that the test runs alone.
pub(super) const ALL_THREADS: usize = usize::MAX;

/// What a test needs to itself while it runs.
#[derive(Clone, Debug)]
pub(super) struct Claim {
    pub test: String,
    pub suite: String,
    pub sharing: Sharing,
    pub demands: Demands,
}

/// A test's part in the limits that the project sets.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) struct Demands {
    /// How many tests it counts as, under each limit.
    pub threads: usize,
    /// The limit on all tests together.
    pub most_threads: Option<usize>,
    /// The groups that it belongs to, each with its limit.
    pub groups: BTreeMap<String, usize>,
}

impl Default for Demands {
    fn default() -> Self {
        Self {
            threads: 1,
            most_threads: None,
            groups: BTreeMap::new(),
        }
    }
}

/// Lets tests begin in the order in which they ask, so that none waits for ever.
pub(super) struct Scheduler {
    processors: usize,
    state: Mutex<State>,
    changed: Condvar,
}

#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
struct Ticket(u64);

#[derive(Default)]
struct State {
    last_ticket: Ticket,
    waiting: VecDeque<Ticket>,
    running: BTreeMap<Ticket, Claim>,
}

/// The right to run a test, until it is dropped.
pub(super) struct Turn<'a> {
    scheduler: &'a Scheduler,
    ticket: Ticket,
}

impl Scheduler {
    pub fn new() -> Self {
        Self {
            processors: processors(),
            state: Mutex::default(),
            changed: Condvar::new(),
        }
    }

    pub fn wait_for_turn(&self, claim: Claim) -> Turn<'_> {
        let mut state = self.state();
        state.last_ticket.0 += 1;
        let ticket = state.last_ticket;
        state.waiting.push_back(ticket);

        loop {
            let running: Vec<&Claim> = state.running.values().collect();
            if state.waiting.front() == Some(&ticket) && fits(&claim, &running, self.processors) {
                break;
            }
            let woken = self.changed.wait(state);
            state = woken.unwrap_or_else(PoisonError::into_inner);
        }

        state.waiting.pop_front();
        state.running.insert(ticket, claim);
        self.changed.notify_all();
        Turn {
            scheduler: self,
            ticket,
        }
    }

    fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Drop for Turn<'_> {
    fn drop(&mut self) {
        self.scheduler.state().running.remove(&self.ticket);
        self.scheduler.changed.notify_all();
    }
}

pub(super) fn processors() -> usize {
    thread::available_parallelism().map_or(1, NonZero::get)
}

/// Whether a test may begin beside those that run.
fn fits(claim: &Claim, running: &[&Claim], processors: usize) -> bool {
    if !running.iter().all(|other| may_meet(claim, other)) {
        return false;
    }
    let mut all = vec![&claim.demands];
    all.extend(running.iter().map(|other| &other.demands));

    for (group, &limit) in &claim.demands.groups {
        let mut members = all.clone();
        members.retain(|demands| demands.groups.contains_key(group));
        if !is_within(&members, limit) {
            return false;
        }
    }

    // Without a stated limit only heavy tests have one: the rest are bounded by `--jobs`.
    match all.iter().filter_map(|it| it.most_threads).min() {
        Some(limit) => is_within(&all, limit),
        None => all.iter().all(|it| it.threads == 1) || is_within(&all, processors),
    }
}

fn may_meet(one: &Claim, other: &Claim) -> bool {
    if one.test == other.test {
        return false;
    }
    let kinds = [one.sharing, other.sharing];
    if one.suite == other.suite {
        !kinds.contains(&Sharing::UnderALock)
    } else {
        kinds == [Sharing::Nothing; 2]
    }
}

/// A test that asks for more than the limit gets all of it.
fn is_within(tests: &[&Demands], limit: usize) -> bool {
    let threads: usize = tests.iter().map(|it| it.threads.min(limit)).sum();
    threads <= limit
}

#[cfg(test)]
mod tests {
    use super::*;

    const PROCESSORS: usize = 4;

    fn claim(suite: &str, test: &str, sharing: Sharing) -> Claim {
        Claim {
            test: format!("{suite}::{test}"),
            suite: suite.to_owned(),
            sharing,
            demands: Demands::default(),
        }
    }

    /// How many of these tests run at once, if they begin in order.
    fn most_at_once(demands: &[Demands]) -> usize {
        let mut running = Vec::new();
        for (number, demands) in demands.iter().enumerate() {
            let mut next = claim("s", &number.to_string(), Sharing::Nothing);
            next.demands = demands.clone();
            if !fits(&next, &Vec::from_iter(&running), PROCESSORS) {
                break;
            }
            running.push(next);
        }
        running.len()
    }

    #[test]
    fn tests_meet_only_where_they_could_under_cargo() {
        use Sharing::{FilesOrPorts, Nothing, UnderALock};
        for (sharing, other, expected) in [
            (Nothing, claim("s", "a", Nothing), false),
            (Nothing, claim("s", "b", Nothing), true),
            (Nothing, claim("t", "b", Nothing), true),
            (Nothing, claim("t", "b", FilesOrPorts), false),
            (FilesOrPorts, claim("s", "b", FilesOrPorts), true),
            (UnderALock, claim("s", "b", UnderALock), false),
        ] {
            let fits = fits(&claim("s", "a", sharing), &[&other], PROCESSORS);
            assert_eq!(fits, expected, "{sharing:?} beside {other:?}");
        }
    }

    #[test]
    fn limits_count_the_threads_of_each_test() {
        let light = Demands::default();
        let weighing = |threads| Demands {
            threads,
            ..light.clone()
        };
        let limited = Demands {
            most_threads: Some(3),
            ..light.clone()
        };
        let grouped = Demands {
            groups: BTreeMap::from([("g".to_owned(), 2)]),
            ..light.clone()
        };
        assert_eq!(most_at_once(&vec![light.clone(); 9]), 9);
        assert_eq!(most_at_once(&vec![limited; 9]), 3);
        assert_eq!(most_at_once(&vec![weighing(2); 9]), 2);
        assert_eq!(most_at_once(&[weighing(ALL_THREADS), light.clone()]), 1);
        assert_eq!(most_at_once(&[light.clone(), weighing(ALL_THREADS)]), 1);
        let mixed = [&grouped, &light, &grouped, &light, &grouped].map(Clone::clone);
        assert_eq!(most_at_once(&mixed), 4);
    }
}
