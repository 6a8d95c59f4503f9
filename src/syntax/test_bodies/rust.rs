//! Finds the tests in a Rust file.

use super::body::{TestBody, is_local, names_around};
use super::marks::Mark;
use crate::syntax::kinds::Kind;
use crate::syntax::rust::attributes::TEST_ATTRIBUTES;
use crate::syntax::tree::Tree;

pub(crate) fn rust_tests(tree: &Tree) -> Vec<TestBody> {
    let mut tests = Vec::new();
    for function in tree.root().subtree().filter(|node| node.is(Kind::Function)) {
        if !is_local(function) && Mark::all_of(function).iter().any(marks_test) {
            tests.extend(TestBody::of(function, names_around(function, Kind::Module)));
        }
    }
    tests
}

/// `#[flaky_test]` stands in place of `#[test]`.
fn marks_test(mark: &Mark) -> bool {
    TEST_ATTRIBUTES.contains(&mark.name.as_str()) || mark.name == "flaky_test"
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::syntax::testing::rust;

    #[test]
    fn a_test_is_named_with_its_modules() {
        let tests = rust_tests(&rust(
            "mod a { #[tokio::test] async fn runs() {} fn helps() {} }",
        ));
        assert_eq!(tests.len(), 1);
        assert_eq!(tests[0].name, "a::runs");
        assert_eq!(tests[0].text, "runs() {}");
    }
}
