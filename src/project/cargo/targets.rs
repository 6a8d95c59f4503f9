//! The kinds of a package's targets, and how their tests are named.

use cargo_metadata::{Package, Target};

pub(super) fn is_production(target: &Target) -> bool {
    !(target.is_bench() || target.is_custom_build() || target.is_example() || target.is_test())
}

pub(super) fn is_library(target: &Target) -> bool {
    is_production(target) && !target.is_bin()
}

/// `lib`, `proc-macro`, `bin`, `test`, `bench` or `example`.
pub(super) fn kind_of(target: &Target) -> String {
    match target.kind.first() {
        Some(kind) if target.is_proc_macro() || !is_library(target) => kind.to_string(),
        _ => "lib".to_owned(),
    }
}

pub(super) fn edition_of(target: &Target) -> u16 {
    target.edition.as_str().parse().unwrap_or(2024)
}

/// The first two parts of the ids of a target's tests. Where targets of a package share a name, all
/// but the library get their kind before it, as in `tool::bin/tool`.
pub(super) fn prefix_of(package: &Package, target: &Target) -> String {
    let namesakes = package.targets.iter().filter(|it| it.name == target.name);
    if namesakes.count() > 1 && !is_library(target) {
        format!("{}::{}/{}", package.name, kind_of(target), target.name)
    } else {
        format!("{}::{}", package.name, target.name)
    }
}
