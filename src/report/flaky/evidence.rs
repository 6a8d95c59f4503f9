//! The sentence that says why a test counts as flaky.

use std::fmt::{self, Display, Formatter};

use jiff::Timestamp;

use crate::store::{Flake, SeenIn};

impl Display for Flake<'_> {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        match self.invocation_name() {
            Some(name) => write!(f, "Its invocation {name} ")?,
            None => write!(f, "It ")?,
        }

        let day = day(self.time());
        match self.seen_in() {
            SeenIn::OurRuns => write!(f, "both passed and failed on the same sources, on {day}."),
            SeenIn::ImportedJobs { commit } => write!(
                f,
                "both passed and failed on commit {}, on {day}.",
                abbreviated(commit)
            ),
            SeenIn::ImportedRetry => write!(f, "failed and then passed on a retry, on {day}."),
        }
    }
}

/// Of a time in seconds since 1970, in UTC.
pub(super) fn day(time: i64) -> String {
    let time = Timestamp::from_second(time).unwrap_or_default();
    time.strftime("%Y-%m-%d").to_string()
}

/// A name that is no hash stays whole.
fn abbreviated(commit: &str) -> &str {
    let is_hash = commit.len() >= 40 && commit.bytes().all(|byte| byte.is_ascii_hexdigit());
    if is_hash { &commit[..12] } else { commit }
}
