//! Which of our tests a name in another tool's report stands for.

use std::collections::HashMap;

use super::without_invocation;

/// Our test ids, ready to meet the `classname` and `name` of Surefire, Gradle, nextest and pytest.
pub(crate) struct OurTests<'a> {
    /// By the last part of the id.
    by_name: HashMap<&'a str, Vec<OurTest<'a>>>,
    /// The Java tests known to be parameterised, by class.
    parameterised: HashMap<&'a str, Vec<&'a str>>,
}

struct OurTest<'a> {
    id: &'a str,
    parts: Vec<&'a str>,
}

impl<'a> OurTests<'a> {
    pub fn new(
        ids: impl IntoIterator<Item = &'a str>,
        is_parameterised: impl Fn(&str) -> bool,
    ) -> Self {
        let mut tests = Self {
            by_name: HashMap::new(),
            parameterised: HashMap::new(),
        };
        for id in ids {
            let java = java_class_and_method(id);
            let parts = match java {
                Some((class, method)) => parts_of(class)
                    .chain([without_invocation(method)])
                    .collect(),
                None => parts_of(id).collect::<Vec<_>>(),
            };
            if let Some((class, _)) = java.filter(|_| is_parameterised(id)) {
                tests.parameterised.entry(class).or_default().push(id);
            }
            if let Some(last) = parts.last() {
                tests
                    .by_name
                    .entry(last)
                    .or_default()
                    .push(OurTest { id, parts });
            }
        }
        tests
    }

    /// Usually one test or none; several where modules share a class name, which no report tells apart.
    pub fn meet(&self, class: &str, name: &str) -> Vec<&'a str> {
        if name.starts_with('[') || name.starts_with("repetition ") {
            // Gradle names an invocation by its arguments alone, which leaves only the class to go by.
            return self
                .parameterised
                .get(class)
                .filter(|tests| tests.len() == 1)
                .cloned()
                .unwrap_or_default();
        }
        let name = without_invocation(name);
        let theirs: Vec<&str> = parts_of(class).chain(parts_of(name)).collect();
        let Some(namesakes) = theirs.last().and_then(|last| self.by_name.get(last)) else {
            return Vec::new();
        };
        let those = |fits: &dyn Fn(&OurTest) -> bool| -> Vec<&'a str> {
            namesakes
                .iter()
                .filter(|test| fits(test))
                .map(|test| test.id)
                .collect()
        };
        let equal = those(&|test| test.parts == theirs);
        if !equal.is_empty() {
            return equal;
        }
        let nearly = [
            those(&|test| {
                nextest_target(test.id, class, name)
                    .is_some_and(|(ours, theirs)| same_target(ours, theirs))
            }),
            // A library may be named unlike its package, and nextest doesn't say how.
            those(&|test| !class.contains("::") && nextest_target(test.id, class, name).is_some()),
            // Python names a test from the root folder or from the import path, as the tool pleases.
            those(&|test| {
                java_class_and_method(test.id).is_none()
                    && (test.parts.ends_with(&theirs) || theirs.ends_with(&test.parts))
            }),
        ];
        nearly
            .into_iter()
            .find(|found| found.len() == 1)
            .unwrap_or_default()
    }
}

/// How an imported test is named while it meets none of ours. Its invocations share the name.
pub(crate) fn imported_id(class: &str, name: &str) -> String {
    let name = Some(without_invocation(name))
        .filter(|bare| !bare.is_empty())
        .unwrap_or(name);
    if class.is_empty() {
        name.to_owned()
    } else {
        format!("{class}#{name}")
    }
}

fn java_class_and_method(id: &str) -> Option<(&str, &str)> {
    let (owner, method) = id.split_once('#')?;
    Some((owner.rsplit_once(':')?.1, method))
}

fn parts_of(name: &str) -> impl Iterator<Item = &str> {
    let pieces = name
        .split("::")
        .map(|piece| piece.strip_suffix(".py").unwrap_or(piece));
    pieces
        .flat_map(|piece| piece.split(['.', '/', '\\', '$', '#']))
        .filter(|part| !part.is_empty())
}

/// Our target and nextest's, if the package and the test's path agree. Its class is `package`, `package::target`
/// or `package::kind/target`.
fn nextest_target<'t>(id: &'t str, class: &'t str, name: &str) -> Option<(&'t str, &'t str)> {
    let (package, target) = class.split_once("::").unwrap_or((class, class));
    let (ours, path) = id
        .strip_prefix(package)?
        .strip_prefix("::")?
        .split_once("::")?;
    (path == name).then_some((if ours == "lib" { package } else { ours }, target))
}

fn same_target(ours: &str, theirs: &str) -> bool {
    let bare = |target: &str| {
        target
            .rsplit('/')
            .next()
            .unwrap_or(target)
            .replace('-', "_")
    };
    bare(ours) == bare(theirs) && (!ours.contains('/') || theirs.contains('/'))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_tool_s_names_meet_ours() {
        let ours = [
            "core:a.BTest#plain",
            "core:a.BTest#each",
            ":a.BTest$Inner#plain",
            "my-pkg::my_pkg::tests::adds",
            "my-pkg::suite::tests::adds",
            "my-pkg::tool::parses",
            "tests/test_a.py::TestC::test_x",
            "test_b.test_y",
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
            ("x.a.BTest", "plain", None),
            ("my-pkg::other", "tests::adds", None),
            ("a.BTest$Inner", "[1] x", None),
        ] {
            assert_eq!(
                tests.meet(class, name),
                Vec::from_iter(expected.map(|index| ours[index])),
                "{class} {name}"
            );
        }
    }
}
