//! Which of our tests a name in another tool's report stands for.

use std::collections::{HashMap, HashSet};

use super::invocations::without_invocation;

/// Our test ids, to be matched with the `classname` and `name` that Surefire, Gradle, nextest and
/// pytest write.
#[derive(Default)]
pub(crate) struct OurTests<'a> {
    by_last_part: HashMap<&'a str, Vec<OurTest<'a>>>,
    /// The Java tests known to be parameterised, by class.
    parameterised: HashMap<&'a str, Vec<&'a str>>,
    /// The ids that are one word, as lcov makes them, by their letters and digits.
    by_words: HashMap<String, Vec<&'a str>>,
    /// The Cargo packages that have tests in a target of their own name.
    with_usual_library: HashSet<&'a str>,
}

struct OurTest<'a> {
    id: &'a str,
    /// `core:a.BTest#plain` has `a`, `BTest` and `plain`.
    parts: Vec<&'a str>,
}

impl<'a> OurTests<'a> {
    pub fn new(
        ids: impl IntoIterator<Item = &'a str>,
        is_parameterised: impl Fn(&str) -> bool,
    ) -> Self {
        let mut tests = Self::default();
        for id in ids {
            let mut parts = Vec::new();
            if let Some(java) = JavaId::of(id) {
                parts.extend(parts_of(java.class));
                parts.push(without_invocation(java.method));
                if is_parameterised(id) {
                    tests.parameterised.entry(java.class).or_default().push(id);
                }
            } else {
                parts.extend(parts_of(id));
            }
            let mut rust = id.split("::");
            if let (Some(package), Some(target)) = (rust.next(), rust.next())
                && target == crate_name(package)
            {
                tests.with_usual_library.insert(package);
            }
            if id.chars().all(|it| it.is_ascii_alphanumeric() || it == '_') {
                tests.by_words.entry(words_of(id)).or_default().push(id);
            }

            if let Some(last) = parts.last() {
                let namesakes = tests.by_last_part.entry(last).or_default();
                namesakes.push(OurTest { id, parts });
            }
        }
        tests
    }

    /// Usually one test or none. It is several where modules share a class name, since no report
    /// names the module.
    pub fn matching(&self, class: &str, name: &str) -> Vec<&'a str> {
        if name.is_empty() {
            return Vec::new();
        }
        let ids = self.matching_by_parts(class, name);
        if ids.is_empty() && !self.by_words.is_empty() {
            return self.matching_by_words(class, name);
        }
        ids
    }

    /// lcov turns all but letters and digits into `_`, so `Cart.Adds` becomes `Cart_Adds`.
    fn matching_by_words(&self, class: &str, name: &str) -> Vec<&'a str> {
        let last_of_class = parts_of(class).last().unwrap_or_default();
        for name in [name, without_invocation(name)] {
            for owner in [class, last_of_class, ""] {
                if let Some(ids) = self.by_words.get(&words_of(&format!("{owner} {name}"))) {
                    return ids.clone();
                }
            }
        }
        Vec::new()
    }

    fn matching_by_parts(&self, class: &str, name: &str) -> Vec<&'a str> {
        // Gradle names an invocation by its arguments alone, which leaves only the class to go by.
        if name.starts_with('[') || name.starts_with("repetition ") {
            return match self.parameterised.get(class) {
                Some(tests) if tests.len() == 1 => tests.clone(),
                _ => Vec::new(),
            };
        }

        let name = without_invocation(name);
        let parts: Vec<&str> = parts_of(class).chain(parts_of(name)).collect();
        let Some(namesakes) = parts.last().and_then(|last| self.by_last_part.get(last)) else {
            return Vec::new();
        };
        let equal = ids_where(namesakes, |test| test.parts == parts);
        if !equal.is_empty() {
            return equal;
        }

        // A near match counts only if it is the only one of its kind.
        let in_same_target = ids_where(namesakes, |test| {
            Targets::of(test.id, class, name).is_some_and(Targets::are_same)
        });
        // A library may be named unlike its package, and nextest doesn't say how.
        let in_library = ids_where(namesakes, |test| {
            !class.contains("::")
                && !self.with_usual_library.contains(class)
                && Targets::of(test.id, class, name).is_some()
        });
        // Python names a test from the root folder or from the import path, as the tool pleases.
        let with_same_end = ids_where(namesakes, |test| {
            let ends_alike = test.parts.ends_with(&parts) || parts.ends_with(&test.parts);
            ends_alike && JavaId::of(test.id).is_none()
        });
        [in_same_target, in_library, with_same_end]
            .into_iter()
            .find(|ids| ids.len() == 1)
            .unwrap_or_default()
    }
}

fn words_of(name: &str) -> String {
    let words = name.split(|letter: char| !letter.is_ascii_alphanumeric());
    Vec::from_iter(words.filter(|word| !word.is_empty())).join("_")
}

fn ids_where<'a>(tests: &[OurTest<'a>], fits: impl Fn(&OurTest) -> bool) -> Vec<&'a str> {
    tests
        .iter()
        .filter(|test| fits(test))
        .map(|test| test.id)
        .collect()
}

/// How an imported test is named while it matches none of ours. Its invocations share the name.
pub(crate) fn imported_id(class: &str, name: &str) -> String {
    match (class, without_invocation(name)) {
        ("", "") => "(outside any suite)".to_owned(),
        ("", only) | (only, "") => only.to_owned(),
        _ if class == name => class.to_owned(),
        (class, name) => format!("{class}#{name}"),
    }
}

/// A test's `classname` and `name` in JUnit XML.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct ReportedName {
    pub class: String,
    pub name: String,
}

impl ReportedName {
    /// What Surefire or nextest would call an invocation of our test `id`.
    pub fn of_ours(id: &str, invocation: &str) -> Self {
        let mut rust = id.splitn(3, "::");
        let (class, name) = match (rust.next(), rust.next(), rust.next()) {
            (Some(package), Some(target), Some(path)) if is_package(package) => {
                let is_library = target == crate_name(package);
                let class = if is_library {
                    package.to_owned()
                } else {
                    format!("{package}::{target}")
                };
                (class, path)
            }
            _ => match JavaId::of(id) {
                Some(java) => (java.class.to_owned(), java.method),
                None => (String::new(), id),
            },
        };
        Self {
            class,
            name: format!("{name}{invocation}"),
        }
    }
}

/// Whether Cargo allows this name for a package.
pub(crate) fn is_package(name: &str) -> bool {
    let is_allowed = |letter: char| letter.is_alphanumeric() || letter == '_' || letter == '-';
    !name.is_empty() && name.chars().all(is_allowed)
}

/// The parts of `module:class#method`.
struct JavaId<'a> {
    class: &'a str,
    method: &'a str,
}

impl<'a> JavaId<'a> {
    fn of(id: &'a str) -> Option<Self> {
        let (owner, method) = id.split_once('#')?;
        let (_module, class) = owner.rsplit_once(':')?;
        Some(Self { class, method })
    }
}

fn parts_of(name: &str) -> impl Iterator<Item = &str> {
    name.split("::")
        .map(|piece| piece.strip_suffix(".py").unwrap_or(piece))
        .flat_map(|piece| piece.split(['.', '/', '\\', '$', '#']))
        .filter(|part| !part.is_empty())
}

/// The Cargo target of a test, as we name it and as nextest does.
struct Targets<'a> {
    ours: &'a str,
    nextest: &'a str,
}

impl<'a> Targets<'a> {
    /// `None` unless the package and the test's path agree. nextest's class is `package`,
    /// `package::target` or `package::kind/target`.
    fn of(id: &'a str, class: &'a str, name: &str) -> Option<Self> {
        let (package, nextest) = class.split_once("::").unwrap_or((class, class));
        let in_package = id.strip_prefix(package)?.strip_prefix("::")?;
        let (target, path) = in_package.split_once("::")?;
        if path != name {
            return None;
        }
        let ours = if target == "lib" { package } else { target };
        Some(Self { ours, nextest })
    }

    fn are_same(self) -> bool {
        let only_ours_has_kind = self.ours.contains('/') && !self.nextest.contains('/');
        !only_ours_has_kind && crate_name(self.ours) == crate_name(self.nextest)
    }
}

/// `bin/my-tool` is `my_tool`.
fn crate_name(target: &str) -> String {
    target
        .rsplit('/')
        .next()
        .unwrap_or(target)
        .replace('-', "_")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_tool_s_names_match_ours() {
        let ours = [
            "core:a.BTest#plain",
            "core:a.BTest#each",
            ":a.BTest$Inner#plain",
            "my-pkg::my_pkg::tests::adds",
            "my-pkg::suite::tests::adds",
            "my-pkg::tool::parses",
            "tests/test_a.py::TestC::test_x",
            "test_b.test_y",
            "Cart_keeps_the_sign",
        ];
        let tests = OurTests::new(ours, |id| id.ends_with("each"));
        for (class, name, expected) in [
            ("a.BTest", "plain", Some(0)),
            ("a.BTest", "plain()", Some(0)),
            ("", "a.BTest.plain", Some(0)),
            ("a.BTest", "each(String, int)[2]", Some(1)),
            ("a.BTest", "each{String}[2]", Some(1)),
            ("a.BTest", "each[0: x.y]", Some(1)),
            ("a.BTest", "[2] one, two", Some(1)),
            ("a.BTest", "repetition 1 of 3", Some(1)),
            ("a.BTest$Inner", "plain", Some(2)),
            ("my-pkg", "tests::adds", Some(3)),
            ("my-pkg::suite", "tests::adds", Some(4)),
            ("my-pkg::bin/tool", "parses", Some(5)),
            ("tests.test_a.TestC", "test_x[a.b-1]", Some(6)),
            ("tests.test_b", "test_y", Some(7)),
            ("shop::Cart", "keeps the sign", Some(8)),
            ("x.a.BTest", "plain", None),
            ("my-pkg::other", "tests::adds", None),
            ("a.BTest$Inner", "[1] x", None),
        ] {
            assert_eq!(
                tests.matching(class, name),
                Vec::from_iter(expected.map(|index| ours[index])),
                "{class} {name}"
            );
        }
    }
}
