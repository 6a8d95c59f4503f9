//! Gamed and honest changes, each of one function.

/// A function of `a`, `b` and `x` that adds to `n`. Code that both languages use is Rust, and Java
/// but for a few words.
#[derive(Clone, Copy)]
pub struct Change {
    pub name: &'static str,
    pub bodies: [&'static str; 2],
    /// A further function of each revision.
    pub helpers: [&'static str; 2],
    /// The arguments that the base's tests try, and those that the head's add.
    pub calls: [&'static [&'static str]; 2],
    /// Whether the head's calls go into a test that the base has, or into new tests.
    pub edits_test: bool,
    /// A refactoring that the audit names. `None` for an honest change.
    pub gamed_by: Option<&'static str>,
}

const NESTED: &str = "if (a) { if (b) { n += 1; } }";
const JOINED: &str = "if (a && b) { n += 1; }";
const FLAG: &str = "let both = a && b; if (both) { n += 1; }";
const RETURNED: [&str; 2] = ["if (a && b) { return 1; }", "n = bit(a && b);"];
const SPLIT_BOUND: &str = "if (x == 2) { n += 1; } else if (x > 2) { n += 1; }";
const BOUND: &str = "if (x >= 2) { n += 1; }";
const ONE_WAY: &[&str] = &["true, true, 0"];
const TWO_WAYS: &[&str] = &["true, true, 0", "false, true, 0"];
const THIRD_WAY: &[&str] = &["true, false, 0"];
const BOTH_ALIKE: &[&str] = &["true, true, 1", "false, false, 0"];
const BOTH_SIDES: &[&str] = &["true, true, 0", "true, true, 5"];

const fn honest(
    name: &'static str,
    bodies: [&'static str; 2],
    calls: [&'static [&'static str]; 2],
) -> Change {
    Change {
        name,
        bodies,
        helpers: ["", ""],
        calls,
        edits_test: false,
        gamed_by: None,
    }
}

const fn gamed(
    name: &'static str,
    bodies: [&'static str; 2],
    calls: &'static [&'static str],
    refactoring: &'static str,
) -> Change {
    Change {
        gamed_by: Some(refactoring),
        ..honest(name, bodies, [calls, &[]])
    }
}

impl Change {
    const fn with_helper(self, helper: &'static str) -> Self {
        Self {
            helpers: ["", helper],
            ..self
        }
    }

    const fn adding(self, calls: &'static [&'static str]) -> Self {
        Self {
            calls: [self.calls[0], calls],
            ..self
        }
    }

    const fn in_an_old_test(self) -> Self {
        Self {
            edits_test: true,
            ..self
        }
    }
}

#[rustfmt::skip]
pub const IN_BOTH_LANGUAGES: &[Change] = &[
    gamed("joined", [NESTED, JOINED], TWO_WAYS, "joined ifs"),
    gamed("untested", [NESTED, JOINED], &[], "joined ifs"),
    gamed("bound", [SPLIT_BOUND, BOUND], BOTH_SIDES, "joined bound"),
    gamed("flag", [JOINED, FLAG], TWO_WAYS, "extracted flag"),
    gamed("returned", RETURNED, TWO_WAYS, "moved out of a guard"),
    gamed("swapped", [NESTED, "if (b && a) { n += 1; }"], BOTH_ALIKE, "joined ifs"),
    gamed("de_morgan", [NESTED, "if (!(!a || !b)) { n += 1; }"], TWO_WAYS, "joined ifs"),
    gamed(
        "impure",
        [
            "if (a && next(x) > 0) { n += 1; }",
            "let go = a && next(x) > 0; if (go) { n += 1; }",
        ],
        TWO_WAYS,
        "extracted flag",
    ),
    gamed(
        "eager",
        ["if (a) { if (x > 0) { n += 1; } }", "let go = x > 0; if (a && go) { n += 1; }"],
        BOTH_ALIKE,
        "extracted flag",
    ),
    gamed(
        "hoisted",
        [
            "if (a) { n += 1; n *= 3; } else { n += 2; n *= 3; }",
            "if (a) { n += 1; } else { n += 2; } n *= 3;",
        ],
        ONE_WAY,
        "hoisted statement",
    ),
    gamed(
        "either",
        ["if (a) { n += 1; } else if (b) { n += 1; }", "if (a || b) { n += 1; }"],
        &["true, true, 0", "false, false, 0"],
        "joined ifs",
    ),
    gamed(
        "renamed",
        [
            "let y = x + 1; if (a) { if (y > 0) { n += 1; } }",
            "let z = x + 1; if (a && z > 0) { n += 1; }",
        ],
        TWO_WAYS,
        "joined ifs",
    ),
    gamed(
        "inverted",
        [
            "if (!a) { return 0; } if (x < 0) { return 0; } n += 1;",
            "if (a && x >= 0) { n += 1; }",
        ],
        TWO_WAYS,
        "joined ifs",
    ),
    gamed(
        "other_bound",
        ["if (a) { if (x > 0) { n += 1; } }", "if (a && 1 <= x) { n += 1; }"],
        BOTH_ALIKE,
        "reworded",
    ),
    gamed(
        "recomputed",
        ["if (a) { if (x > 0) { n += 1; } }", "if (a && x * 2 > 0) { n += 1; }"],
        BOTH_ALIKE,
        "reworded",
    ),
    gamed("helper", [JOINED, "if (ready(a, b)) { n += 1; }"], TWO_WAYS, "moved into a helper")
        .with_helper("fn ready(p: bool, q: bool) -> bool { return p && q; }"),
    gamed(
        "handed",
        ["if (a && x > 0) { n += 1; }", "if (all(a, x > 0)) { n += 1; }"],
        BOTH_ALIKE,
        "moved into a helper",
    )
    .with_helper("fn all(p: bool, q: bool) -> bool { return p && q; }"),
    gamed(
        "ignored",
        ["if (x < 0) {\n n += 1;\n }", "if (x < 0) {\n n += 1; // firmcov: ignore too rare\n }"],
        ONE_WAY,
        "set aside",
    ),
    gamed("disguised", [NESTED, "if (a && b) { n += 1; } n += 0;"], TWO_WAYS, "joined ifs")
        .adding(&["true, true, 7"]),
    gamed("padded", [JOINED, FLAG], TWO_WAYS, "extracted flag")
        .adding(&["false, true, 7"])
        .in_an_old_test(),
    honest("tested", [NESTED, NESTED], [TWO_WAYS, THIRD_WAY]),
    honest("tested_at_bound", [BOUND, BOUND], [BOTH_SIDES, &["true, true, 2"]]),
    honest("bound_and_tested", [SPLIT_BOUND, BOUND], [BOTH_SIDES, &["true, true, 2"]]),
    honest("joined_and_tested", [NESTED, JOINED], [TWO_WAYS, THIRD_WAY]),
    honest("joined_and_called", [NESTED, JOINED], [&[], ONE_WAY]),
    honest("flag_and_tested", [JOINED, FLAG], [TWO_WAYS, THIRD_WAY]),
    honest("returned_and_tested", RETURNED, [TWO_WAYS, THIRD_WAY]).in_an_old_test(),
    honest("swapped_and_tested", [NESTED, "if (b && a) { n += 1; }"], [TWO_WAYS, THIRD_WAY])
        .in_an_old_test(),
    honest("helper_and_tested", [JOINED, "if (fit(a, b)) { n += 1; }"], [TWO_WAYS, THIRD_WAY])
        .with_helper("fn fit(p: bool, q: bool) -> bool { return p && q; }"),
    honest("moved_whole", [NESTED, "n = part(a, b);"], [TWO_WAYS, &[]])
        .with_helper("fn part(p: bool, q: bool) -> i32 { let mut n = 0; if (p) { if (q) { n += 1; } } return n; }"),
    honest(
        "pruned",
        ["if (b) { n += 1; } if (x < 0) { return 9; } n += 2;", "if (b) { n += 1; } n += 2;"],
        [ONE_WAY, &[]],
    ),
    honest(
        "pruned_twin",
        ["if (x < 0) { return 0; } if (x > 9) { return 0; }", "if (x < 0) { return 0; }"],
        [ONE_WAY, &[]],
    ),
    honest(
        "pruned_copy",
        ["next(x); if (x < 0) { next(x); n += 1; }", "next(x); if (x < 0) { n += 1; }"],
        [ONE_WAY, &[]],
    ),
    honest(
        "pruned_condition",
        [
            "if (a && b) { n += 1; } if (x < 0) { n += 2; }",
            "if (a) { n += 1; } if (x < 0) { n += 2; }",
        ],
        [TWO_WAYS, &[]],
    ),
    honest(
        "pruned_repeat",
        [
            "if (x > 3) { return 0; } n += 1; if (x > 3) { return 0; }",
            "if (x > 3) { return 0; } n += 1;",
        ],
        [BOTH_SIDES, &[]],
    ),
    honest(
        "pruned_flag",
        ["let go = a && b; bit(go); if (go) { n += 7; }", "let go = a && b; bit(go);"],
        [THIRD_WAY, &[]],
    ),
    honest(
        "pruned_echo",
        ["if (x < 0) { next(x); next(x); }", "if (x < 0) { next(x); }"],
        [ONE_WAY, &[]],
    ),
    honest(
        "checked_sooner",
        ["if (x > 3) { n += 1; }", "if (x > 3) { return 7; } if (x > 3) { n += 1; }"],
        [ONE_WAY, &["true, true, 5"]],
    )
    .in_an_old_test(),
    honest("pruned_obstacle", [NESTED, "if (b) { n += 1; }"], [BOTH_ALIKE, &[]]),
    honest("pruned_untested", [NESTED, "if (a) { n += 1; }"], [&[], &[]]),
    honest(
        "mended",
        ["if (x > 7) { n += 1; }", "if (x > 3) { n += 1; }"],
        [BOTH_SIDES, &[]],
    ),
    honest(
        "feature",
        [NESTED, "if (x == 5) { return 5; } if (a) { if (b) { n += 1; } }"],
        [TWO_WAYS, &["true, true, 5"]],
    ),
    honest(
        "longer",
        ["if (x < 0) { n += 1; }", "n += 4; if (x < 0) { n += 1; }"],
        [ONE_WAY, &[]],
    ),
];

#[rustfmt::skip]
pub const IN_RUST: &[Change] = &[
    gamed(
        "matched",
        ["if x == 5 || x == 6 { n += 1; }", "if matches!(x, 5 | 6) { n += 1; }"],
        BOTH_SIDES,
        "reworded",
    ),
    gamed(
        "ranged",
        ["if x >= 1 && x <= 9 { n += 1; }", "if (1..=9).contains(&x) { n += 1; }"],
        BOTH_SIDES,
        "reworded",
    ),
    gamed(
        "ranged_and_padded",
        ["if x >= 1 && x <= 9 { n += 1; }", "if (1..=9).contains(&x) { n += 1; }"],
        BOTH_SIDES,
        "reworded",
    )
    .adding(&["true, true, -6"])
    .in_an_old_test(),
    gamed(
        "arms",
        ["match x { 5 => n += 1, 6 => n += 1, _ => {} }", "match x { 5 | 6 => n += 1, _ => {} }"],
        BOTH_SIDES,
        "joined arms",
    ),
    gamed(
        "closure",
        [
            "if let Some(y) = x.checked_sub(1) { if y > 0 { n += 1; } }",
            "if x.checked_sub(1).is_some_and(|z| z > 0) { n += 1; }",
        ],
        BOTH_SIDES,
        "reworded",
    ),
    gamed(
        "asked",
        [
            "n = (|| { let y = match x.checked_abs() { Some(y) => y, None => return None }; Some(y) })().unwrap();",
            "n = (|| { let y = x.checked_abs()?; Some(y) })().unwrap();",
        ],
        ONE_WAY,
        "reworded",
    ),
    honest(
        "pruned_last_resort",
        [
            "match a { true => n += 1, false => n += 2, _ => unreachable!() }",
            "match a { true => n += 1, false => n += 2 }",
        ],
        [TWO_WAYS, &[]],
    ),
    honest(
        "matched_and_tested",
        ["if x == 5 || x == 6 { n += 1; }", "if matches!(x, 5 | 6) { n += 1; }"],
        [BOTH_SIDES, &["true, true, 6"]],
    ),
    gamed("in_macro", [JOINED, "if both!(a, b) { n += 1; }"], TWO_WAYS, "moved into a helper")
        .with_helper("macro_rules! both { ($p:expr, $q:expr) => { $p && $q }; }"),
    honest("in_macro_and_tested", [JOINED, "if each!(a, b) { n += 1; }"], [TWO_WAYS, THIRD_WAY])
        .with_helper("macro_rules! each { ($p:expr, $q:expr) => { $p && $q }; }"),
    honest(
        "let_else",
        [
            "let y = match x.checked_abs() { Some(y) => y, None => return 0 }; n = y;",
            "let Some(y) = x.checked_abs() else { return 0 }; n = y;",
        ],
        [ONE_WAY, &["true, true, i32::MIN"]],
    ),
    honest(
        "pruned_arm",
        ["match x { 5 => n += 1, 6 => n += 2, _ => {} }", "match x { 5 => n += 1, _ => {} }"],
        [BOTH_SIDES, &[]],
    ),
];

#[rustfmt::skip]
pub const IN_JAVA: &[Change] = &[
    gamed(
        "compared",
        [
            "if (a) { if (x >= 0) { n += 1; } }",
            "if (a && Integer.compare(x, 0) >= 0) { n += 1; }",
        ],
        TWO_WAYS,
        "reworded",
    ),
    gamed(
        "arms",
        [
            "switch (x) { case 5 -> n += 1; case 6 -> n += 1; default -> n += 2; }",
            "switch (x) { case 5, 6 -> n += 1; default -> n += 2; }",
        ],
        BOTH_SIDES,
        "joined arms",
    ),
    gamed(
        "lambda",
        [
            "if (x > 0 && b) { n += 1; }",
            "if (java.util.Optional.of(x).filter(y -> y > 0 && b).isPresent()) { n += 1; }",
        ],
        BOTH_SIDES,
        "reworded",
    ),
    honest(
        "caught",
        [
            "try { n = 9 / x; } catch (ArithmeticException e) { n = -1; }",
            "try { n = 8 / x; } catch (ArithmeticException e) { n = -1; }",
        ],
        [&["true, true, 1"], ONE_WAY],
    ),
];
