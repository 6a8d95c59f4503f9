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

        let day = Timestamp::from_second(self.time())
            .unwrap_or_default()
            .strftime("%Y-%m-%d");
        match self.seen_in() {
            SeenIn::OurRuns => write!(f, "both passed and failed on the same sources, on {day}."),
            SeenIn::ImportedJobs { commit } => write!(
                f,
                "both passed and failed on commit {}, in history imported on {day}.",
                abbreviated(commit)
            ),
            SeenIn::ImportedRetry => write!(
                f,
                "failed and then passed on a retry, in history imported on {day}."
            ),
        }
    }
}

/// A name that is no hash stays whole.
fn abbreviated(commit: &str) -> &str {
    let is_hash = commit.len() >= 40 && commit.bytes().all(|byte| byte.is_ascii_hexdigit());
    if is_hash { &commit[..12] } else { commit }
}
