//! The user's arguments for `cargo test`, sorted by what they do.

use crate::error::{Error, Result};
use crate::project::BuildOptions;

const WITH_VALUE: [&str; 16] = [
    "-p",
    "--package",
    "--exclude",
    "-F",
    "--features",
    "--bin",
    "--example",
    "--test",
    "--bench",
    "-j",
    "--jobs",
    "--profile",
    "--target",
    "--config",
    "--color",
    "-Z",
];
const TARGETS: [&str; 10] = [
    "--lib",
    "--bins",
    "--bin",
    "--examples",
    "--example",
    "--tests",
    "--test",
    "--benches",
    "--bench",
    "--all-targets",
];

#[derive(Debug, Default)]
pub(super) struct Arguments {
    pub toolchain: Option<String>,
    pub packages: Vec<String>,
    pub excluded: Vec<String>,
    pub whole_workspace: bool,
    pub features: Vec<String>,
    /// The value of `--target`.
    pub platform: Option<String>,
    /// What any Cargo command that builds would take.
    pub for_build: Vec<String>,
    /// The choice of targets, such as `--lib`.
    pub targets: Vec<String>,
    /// Filters, and all after a second `--`.
    pub for_tests: Vec<String>,
    pub doctests: bool,
}

impl Arguments {
    pub fn sort(options: &BuildOptions) -> Result<Self> {
        let mut sorted = Self {
            packages: options.packages.clone(),
            doctests: options.doctests,
            ..Self::default()
        };
        options
            .features
            .iter()
            .for_each(|list| sorted.add_features(list));
        let mut rest = options.arguments.iter().map(String::as_str);
        while let Some(argument) = rest.next() {
            let (flag, attached) = split(argument);
            let value = match attached {
                None if WITH_VALUE.contains(&flag) => Some(
                    rest.next()
                        .ok_or_else(|| Error::input(format!("Cargo's `{flag}` needs a value")))?,
                ),
                attached => attached,
            };
            let both = [Some(flag), value].into_iter().flatten().map(str::to_owned);
            match flag {
                "--" => sorted.for_tests.extend(rest.by_ref().map(str::to_owned)),
                "-p" | "--package" => sorted.packages.extend(value.map(str::to_owned)),
                "--exclude" => sorted.excluded.extend(value.map(str::to_owned)),
                "--workspace" | "--all" => sorted.whole_workspace = true,
                "-F" | "--features" => sorted.add_features(value.unwrap_or_default()),
                "--no-fail-fast" | "-q" | "--quiet" | "--color" => {}
                "--doc" => {
                    return Err(Error::input(
                        "use firmcov's `--doctests` in place of Cargo's `--doc`",
                    ));
                }
                "--manifest-path" | "--target-dir" | "--message-format" | "--no-run" | "-h"
                | "--help" => {
                    return Err(Error::input(format!(
                        "leave out Cargo's `{flag}`: firmcov builds and tests a copy"
                    )));
                }
                _ if TARGETS.contains(&flag) => sorted.targets.extend(both),
                _ if flag.starts_with('+') => sorted.toolchain = Some(flag[1..].to_owned()),
                _ if !flag.starts_with('-') => sorted.for_tests.push(flag.to_owned()),
                _ if attached.is_some() => sorted.for_build.push(argument.to_owned()),
                _ => sorted.for_build.extend(both),
            }
            if flag == "--target" {
                sorted.platform = value.map(str::to_owned);
            }
        }
        if !sorted.features.is_empty() {
            sorted
                .for_build
                .push(format!("--features={}", sorted.features.join(",")));
        }
        Ok(sorted)
    }

    fn add_features(&mut self, list: &str) {
        self.features.extend(
            list.split([',', ' '])
                .filter(|name| !name.is_empty())
                .map(str::to_owned),
        );
    }
}

/// A flag, and the value that is written onto it, as in `--test=a` or `-j2`.
fn split(argument: &str) -> (&str, Option<&str>) {
    match (argument.split_once('='), argument.split_at_checked(2)) {
        (Some((flag, value)), _) if flag.starts_with("--") => (flag, Some(value)),
        (_, Some((flag, value))) if WITH_VALUE.contains(&flag) && !value.is_empty() => {
            (flag, Some(value.trim_start_matches('=')))
        }
        _ => (argument, None),
    }
}

/// The value of `flag` among a program's arguments, in either spelling.
pub(super) fn value_of<'a>(arguments: &'a [String], flag: &'a str) -> Option<&'a str> {
    values_of(arguments, flag).last()
}

pub(super) fn values_of<'a>(
    arguments: &'a [String],
    flag: &'a str,
) -> impl Iterator<Item = &'a str> {
    arguments
        .iter()
        .enumerate()
        .filter_map(
            move |(index, argument)| match argument.strip_prefix(flag)? {
                "" => arguments.get(index + 1).map(String::as_str),
                attached if flag.starts_with("--") => attached.strip_prefix('='),
                attached => Some(attached),
            },
        )
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_argument_goes_where_it_belongs() {
        let line = "+beta -pa --package b -F x,y --test=t --lib -j 2 --config k=v parse --release -- --skip slow";
        let arguments = line.split(' ').map(str::to_owned).collect();
        let sorted = Arguments::sort(&BuildOptions {
            arguments,
            ..BuildOptions::default()
        })
        .unwrap();
        assert_eq!(sorted.toolchain.as_deref(), Some("beta"));
        assert_eq!(sorted.packages, ["a", "b"]);
        assert_eq!(sorted.targets, ["--test", "t", "--lib"]);
        assert_eq!(
            sorted.for_build,
            ["-j", "2", "--config", "k=v", "--release", "--features=x,y"]
        );
        assert_eq!(sorted.for_tests, ["parse", "--skip", "slow"]);
    }
}
