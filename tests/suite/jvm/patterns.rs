//! The cases of a `switch` with patterns, which needs a recent JDK.

use super::tools::Tools;
use crate::support::{POM, command, finish, folder};

/// The guard in `kind` runs another switch before the arm that is taken begins.
const SHAPES: &str = "class Shapes {
    record Box(Object content) {}
    enum Colour { RED, GREEN }

    static boolean isOdd(int n) {
        return switch (n) { case 1, 3, 5 -> true; default -> false; };
    }

    static int kind(Object o) {
        return switch (o) {
            case Object any when !isOdd(5) -> 0;
            case Colour.RED, Colour.GREEN -> 1;
            case Integer _, Box(String _), Box(_) -> 2;
            default -> 3;
        };
    }

    static int inGroup(Object o) {
        switch (o) {
            case Integer _: case Long _: return 1;
            case null, default: return 2;
        }
    }
}";

const TEST: &str = r#"class ShapesTest {
    @org.junit.jupiter.api.Test
    void all() {
        int kinds = Shapes.kind(Shapes.Colour.RED) + Shapes.kind(new Shapes.Box("a"));
        int groups = Shapes.inGroup(1L) + Shapes.inGroup(null);
        org.junit.jupiter.api.Assertions.assertEquals(6, kinds + groups);
    }
}"#;

#[test]
fn each_pattern_of_an_arm_is_a_case() {
    let Some(tools) = Tools::installed(&["jdk-25"]) else {
        return;
    };
    let project = folder(&[
        ("pom.xml", &POM.replace(">17<", ">25<")),
        ("src/main/java/Shapes.java", SHAPES),
        ("src/test/java/ShapesTest.java", TEST),
    ]);
    let mut run = command(project.path());
    let report = finish(tools.apply_to(run.args(["run", "--json"])))
        .exits(0)
        .json();

    let untried = report["untried_cases"].as_array().unwrap().iter();
    let arms = untried.filter(|case| case["kind"] == "arm");
    let actions: Vec<&str> = arms.map(|case| case["action"].as_str().unwrap()).collect();
    assert_eq!(
        actions,
        [
            "make `1` match",
            "make `3` match",
            "make a value fall to `default`",
            "make `Object any when !isOdd(5)` match",
            "make `Colour.GREEN` match",
            "make `Integer _` match",
            "make `Box(_)` match",
            "make a value fall to `default`",
            "make `Integer _` match",
        ]
    );
    assert_eq!(report["lines"]["unmeasured"], 0);
}
