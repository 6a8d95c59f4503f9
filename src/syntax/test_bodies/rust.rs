//! Finds the tests in a Rust file.

use super::body::{TestBody, is_local, names_around};
use crate::syntax::kinds::Kind;
use crate::syntax::rust::attributes::TEST_ATTRIBUTES;
use crate::syntax::tree::{Node, Tree};

pub(crate) fn rust_tests(tree: &Tree) -> Vec<TestBody> {
    let mut tests = Vec::new();
    for function in tree.root().subtree().filter(|node| node.is(Kind::Function)) {
        if !is_local(function) && function.attributes().any(marks_test) {
            tests.extend(TestBody::of(function, names_around(function, Kind::Module)));
        }
    }
    tests
}

fn marks_test(attribute: Node<'_>) -> bool {
    let path = attribute
        .tokens()
        .take_while(|token| !matches!(*token, "(" | "]" | "="));
    path.last()
        .is_some_and(|name| TEST_ATTRIBUTES.contains(&name))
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
