//! A plain Cargo command that runs a few tests in a given order.
//!
//! libtest runs tests by name, or shuffled by a seed. So the command names a seed that gives the order.

use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher, Hash};

use super::Cargo;
use super::suites::by_suite;
use super::workspace::is_library;

/// A seed for more tests would take too long to find.
const MOST_SHUFFLED: usize = 8;

impl Cargo {
    pub(super) fn replay(&self, tests: &[String]) -> Option<String> {
        let split: Option<Vec<(&str, &str)>> = tests.iter().map(|id| prefix_and_name(id)).collect();
        let shares = by_suite(&split?, |(prefix, _)| prefix);
        let commands: Option<Vec<String>> = shares
            .iter()
            .map(|share| self.replay_in_binary(share))
            .collect();
        Some(commands?.join("; "))
    }

    fn replay_in_binary(&self, tests: &[(&str, &str)]) -> Option<String> {
        let mut targets = self
            .workspace
            .chosen()
            .flat_map(|package| package.targets.iter().map(move |it| (package, it)));
        let (package, target) = targets
            .find(|(package, it)| self.workspace.prefix_of(&package.name, it) == tests[0].0)?;
        let names: Vec<&str> = tests.iter().map(|(_, name)| *name).collect();
        let mut words = vec!["cargo".to_owned()];
        words.extend(self.toolchain.name.iter().map(|name| format!("+{name}")));
        words.extend(["test".into(), "-p".into(), package.name.to_string()]);
        if is_library(target) {
            words.push("--lib".into());
        } else {
            words.extend([format!("--{}", target.kind.first()?), target.name.clone()]);
        }
        words.extend(self.arguments.for_build.iter().cloned());
        words.extend(["--", "--test-threads", "1", "--include-ignored"].map(str::to_owned));
        let is_shuffled = !names.is_sorted_by(|one, next| one < next);
        if is_shuffled {
            words.extend([
                "-Zunstable-options".into(),
                "--shuffle-seed".into(),
                seed_for(&names)?.to_string(),
            ]);
        }
        let command = shlex::try_join(
            words
                .iter()
                .map(String::as_str)
                .chain(["--exact"])
                .chain(names),
        )
        .ok()?;
        Some(if is_shuffled {
            format!("RUSTC_BOOTSTRAP=1 {command}")
        } else {
            command
        })
    }
}

fn prefix_and_name(id: &str) -> Option<(&str, &str)> {
    let (at, _) = id.match_indices("::").nth(1)?;
    Some((&id[..at], &id[at + 2..]))
}

/// Follows `library/test/src/helpers/shuffle.rs` of Rust 1.95.
fn seed_for(order: &[&str]) -> Option<u64> {
    let mut sorted = order.to_vec();
    sorted.sort_unstable();
    sorted.dedup();
    if sorted.len() != order.len() || order.len() > MOST_SHUFFLED {
        return None;
    }
    // Each name is hashed as `TestName::AlignedTestName(name, NamePadding::PadNone)`.
    let of_names = hash(
        sorted
            .iter()
            .map(|name| (2_isize, name, 0_isize))
            .collect::<Vec<_>>(),
    );
    (0..1_000_000).find(|&seed| {
        let (mut shuffled, mut state) = (sorted.clone(), seed);
        (0..order.len()).all(|place| {
            state = hash((state, of_names));
            shuffled.swap(
                place,
                place + (state % (order.len() - place) as u64) as usize,
            );
            shuffled[place] == order[place]
        })
    })
}

fn hash(value: impl Hash) -> u64 {
    BuildHasherDefault::<DefaultHasher>::default().hash_one(value)
}
