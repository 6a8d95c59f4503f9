//! Conditions for random programs, in the shapes that the probes of cases must not disturb.
//!
//! In a shape, `#C` stands for a condition, `#N` for a number and `#I` for the id of a step.

const EAGER: [&str; 3] = ["(#C) & (#C)", "(#C) | !(#C)", "((#N) | (#N)) > 2"];

const FLOATING: [&str; 2] = ["t.real(#I) <= t.real(#I)", "!(t.real(#I) > 0.0)"];

/// A `Guard` leaves a trace when it is compared and when it is dropped.
const RUST: [&str; 9] = [
    "Guard(t, #I) < Guard(t, #I)",
    "Guard(t, #I).find() >= Some(#N)",
    "t.step(#I).to_string() < t.step(#I).to_string()",
    "t.step(#I).cmp(&(#N)) >= std::cmp::Ordering::Equal",
    "((#N)..=t.step(#I)).contains(&Guard(t, #I).0.step(#I))",
    "matches!(Guard(t, #I).find(), None | Some(2..=3) if #C)",
    "matches!((t.step(#I), #N), (0, _) | (_, 0..=1))",
    "(|| Some(Guard(t, #I).find()? + t.find(#I)? > 2))() == Some(true)",
    "t.find(#I).is_some_and(|v| v > 1 && Guard(t, #I).test())",
];

/// `boxed` gives a new box each time, and now and then `null`.
const JAVA: [&str; 6] = [
    "t.boxed(#I) >= t.boxed(#I)",
    "t.boxed(#I) != t.boxed(#I)",
    "t.boxed(#I) < t.real(#I)",
    "16777216L + (#N) > 16777216f + t.step(#I)",
    "String.valueOf(#N).compareTo(\"2\") < 0",
    "java.util.Optional.of(t.step(#I)).filter(it -> it > 1 | t.test(#I)).isPresent()",
];

pub fn case_shapes(is_rust: bool) -> Vec<&'static str> {
    let own: &[&str] = if is_rust { &RUST } else { &JAVA };
    [&EAGER, &FLOATING[..], own].concat()
}
