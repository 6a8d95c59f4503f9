//! A plain Cargo command that runs a few tests in a given order.
//!
//! libtest runs tests by name, or shuffled by a seed. So the command names a seed that gives the
//! order.

use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher, Hash};

use super::builder::CargoBuilder;
use super::suites::grouped;
use super::targets::{is_library, kind_of, prefix_of};
use super::workspace::Workspace;

/// A seed for more tests would take too long to find.
const MOST_SHUFFLED: usize = 8;
const MOST_SEEDS: u64 = 1_000_000;

#[derive(Clone, Copy)]
struct SplitId<'a> {
    /// `package::target`.
    prefix: &'a str,
    name: &'a str,
}

pub(super) fn command_for_order(builder: &CargoBuilder, ids: &[String]) -> Option<String> {
    let mut tests = Vec::new();
    for id in ids {
        let (second_separator, _) = id.match_indices("::").nth(1)?;
        tests.push(SplitId {
            prefix: &id[..second_separator],
            name: &id[second_separator + 2..],
        });
    }

    let mut commands = Vec::new();
    for of_one_binary in grouped(&tests, |test| test.prefix) {
        commands.push(command_for_binary(builder, &of_one_binary)?);
    }
    Some(commands.join("; "))
}

fn command_for_binary(builder: &CargoBuilder, tests: &[SplitId]) -> Option<String> {
    let mut words = vec!["cargo".to_owned()];
    if let Some(toolchain) = &builder.toolchain.name {
        words.push(format!("+{toolchain}"));
    }
    words.push("test".into());
    words.extend(choice_of_binary(&builder.workspace, tests[0].prefix)?);
    words.extend(builder.arguments.for_build.iter().cloned());
    words.extend(["--", "--test-threads", "1", "--include-ignored"].map(str::to_owned));

    let names: Vec<&str> = tests.iter().map(|test| test.name).collect();
    let mut variables = "";
    if !names.is_sorted_by(|one, next| one < next) {
        variables = "RUSTC_BOOTSTRAP=1 ";
        words.extend(["-Zunstable-options", "--shuffle-seed"].map(str::to_owned));
        words.push(seed_for(&names)?.to_string());
    }
    words.push("--exact".into());

    let command = shlex::try_join(words.iter().map(String::as_str).chain(names)).ok()?;
    Some(format!("{variables}{command}"))
}

/// Cargo's arguments for the one test binary whose ids have this prefix.
fn choice_of_binary(workspace: &Workspace, prefix: &str) -> Option<Vec<String>> {
    for package in workspace.chosen() {
        let mut targets = package.targets.iter();
        let Some(target) = targets.find(|target| prefix_of(package, target) == prefix) else {
            continue;
        };
        let mut words = vec!["-p".to_owned(), package.name.to_string()];
        if is_library(target) {
            words.push("--lib".into());
        } else {
            words.extend([format!("--{}", kind_of(target)), target.name.clone()]);
        }
        return Some(words);
    }
    None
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
    let as_libtest_has_them: Vec<_> = sorted.iter().map(|it| (2_isize, it, 0_isize)).collect();
    let hash_of_names = hash(as_libtest_has_them);
    (0..MOST_SEEDS).find(|&seed| shuffles_to(order, sorted.clone(), seed, hash_of_names))
}

fn shuffles_to(order: &[&str], mut names: Vec<&str>, seed: u64, hash_of_names: u64) -> bool {
    let mut state = seed;
    for (place, wanted) in order.iter().enumerate() {
        state = hash((state, hash_of_names));
        let remaining = (order.len() - place) as u64;
        names.swap(place, place + (state % remaining) as usize);
        if names[place] != *wanted {
            return false;
        }
    }
    true
}

fn hash(value: impl Hash) -> u64 {
    BuildHasherDefault::<DefaultHasher>::default().hash_one(value)
}
