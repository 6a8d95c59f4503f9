//! The user's arguments for `cargo test`, sorted by what they do.

use crate::error::{Error, Result};
use crate::project::tool::BuildOptions;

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
const REFUSED: [&str; 6] = [
    "--manifest-path",
    "--target-dir",
    "--message-format",
    "--no-run",
    "-h",
    "--help",
];

#[derive(Debug, Default)]
pub(super) struct Arguments {
    pub toolchain: Option<String>,
    pub packages: Vec<String>,
    pub excluded: Vec<String>,
    pub whole_workspace: bool,
    pub features: Vec<String>,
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
        for list in &options.features {
            sorted.add_features(list);
        }

        let mut rest = options.arguments.iter().map(String::as_str);
        while let Some(argument) = rest.next() {
            if argument == "--" {
                sorted.for_tests.extend(rest.map(str::to_owned));
                break;
            }
            let (flag, mut value) = split(argument);
            if value.is_none() && WITH_VALUE.contains(&flag) {
                value = rest.next();
                if value.is_none() {
                    return Err(Error::input(format!("Cargo's `{flag}` needs a value")));
                }
            }
            sorted.add(flag, value)?;
        }

        if !sorted.features.is_empty() {
            let features = format!("--features={}", sorted.features.join(","));
            sorted.for_build.push(features);
        }
        Ok(sorted)
    }

    fn add(&mut self, flag: &str, value: Option<&str>) -> Result<()> {
        match flag {
            "-p" | "--package" => self.packages.extend(value.map(str::to_owned)),
            "--exclude" => self.excluded.extend(value.map(str::to_owned)),
            "--workspace" | "--all" => self.whole_workspace = true,
            "-F" | "--features" => self.add_features(value.unwrap_or_default()),
            "--no-fail-fast" | "-q" | "--quiet" | "--color" => {}
            "--doc" => {
                let advice = "use firmcov's `--doctests` in place of Cargo's `--doc`";
                return Err(Error::input(advice));
            }
            _ if REFUSED.contains(&flag) => {
                return Err(Error::input(format!(
                    "leave out Cargo's `{flag}`: firmcov builds and tests a copy"
                )));
            }
            _ if TARGETS.contains(&flag) => self.targets.extend(written(flag, value)),
            _ if flag.starts_with('+') => self.toolchain = Some(flag[1..].to_owned()),
            _ if !flag.starts_with('-') => self.for_tests.push(flag.to_owned()),
            _ => self.for_build.extend(written(flag, value)),
        }
        Ok(())
    }

    fn add_features(&mut self, list: &str) {
        let names = list.split([',', ' ']).filter(|name| !name.is_empty());
        self.features.extend(names.map(str::to_owned));
    }
}

/// A flag, and the value that is written onto it, as in `--test=a` or `-j2`.
fn split(argument: &str) -> (&str, Option<&str>) {
    if argument.starts_with("--")
        && let Some((flag, value)) = argument.split_once('=')
    {
        return (flag, Some(value));
    }
    if let Some((flag, value)) = argument.split_at_checked(2)
        && WITH_VALUE.contains(&flag)
        && !value.is_empty()
    {
        return (flag, Some(value.trim_start_matches('=')));
    }
    (argument, None)
}

fn written(flag: &str, value: Option<&str>) -> Vec<String> {
    match value {
        None => vec![flag.to_owned()],
        Some(value) if WITH_VALUE.contains(&flag) => vec![flag.to_owned(), value.to_owned()],
        Some(value) => vec![format!("{flag}={value}")],
    }
}

/// The last value of `flag` among a program's arguments.
pub(super) fn value_of<'a>(arguments: &'a [String], flag: &str) -> Option<&'a str> {
    values_of(arguments, flag).pop()
}

/// Each value of `flag` among a program's arguments: `--flag a`, `--flag=a`, `-f a` or `-fa`.
pub(super) fn values_of<'a>(arguments: &'a [String], flag: &str) -> Vec<&'a str> {
    let mut values = Vec::new();
    for (index, argument) in arguments.iter().enumerate() {
        match argument.strip_prefix(flag) {
            None => {}
            Some("") => values.extend(arguments.get(index + 1).map(String::as_str)),
            Some(rest) if flag.starts_with("--") => values.extend(rest.strip_prefix('=')),
            Some(rest) => values.push(rest),
        }
    }
    values
}

/// Takes each `--flag a` and `--flag=a` from a program's arguments.
pub(super) fn remove_option(arguments: &mut Vec<String>, flag: &str) {
    let mut is_value = false;
    arguments.retain(|argument| {
        let is_removed = is_value || argument.split('=').next() == Some(flag);
        is_value = argument == flag;
        !is_removed
    });
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_argument_goes_where_it_belongs() {
        let line = "+beta -pa --package b -F x,y --test=t --lib -j 2 --config k=v \
                    parse --release -- --skip slow";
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
