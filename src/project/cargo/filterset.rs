//! nextest's language for sets of tests, as in `package(db) & test(/^slow::/)`
//! (<https://nexte.st/docs/filtersets/reference/>).

use std::collections::BTreeSet;

use globset::{Glob, GlobMatcher};
use regex::Regex;

// Far beyond any real filter, and well within a thread's stack.
const MOST_OPERANDS: usize = 500;
const MOST_NESTED: usize = 32;

/// What a filterset can ask about a test binary.
#[derive(Default)]
pub(super) struct BinaryFacts {
    pub package: String,
    /// `lib`, `test`, and so on.
    pub kind: String,
    pub name: String,
    /// nextest's id for it.
    pub id: String,
    /// Its package, and the members that it depends on at any remove.
    pub dependencies: BTreeSet<String>,
    /// Its package, and the members that depend on it at any remove.
    pub dependents: BTreeSet<String>,
}

pub(super) enum Filterset {
    /// `None` for a set that firmcov can't work out.
    Constant(Option<bool>),
    Matching(Property, NameMatcher),
    Not(Box<Filterset>),
    Both(Box<Filterset>, Box<Filterset>),
    Either(Box<Filterset>, Box<Filterset>),
}

#[derive(Clone, Copy)]
pub(super) enum Property {
    Test,
    Package,
    Deps,
    Rdeps,
    Kind,
    Binary,
    BinaryId,
}

pub(super) enum NameMatcher {
    Equal(String),
    Contains(String),
    Glob(GlobMatcher),
    Regex(Regex),
}

impl Filterset {
    /// `None` if the text is no filterset that firmcov knows.
    pub fn parse(text: &str) -> Option<Self> {
        let mut parser = Parser {
            rest: text,
            operands: 0,
            depth: 0,
        };
        let set = parser.union()?;
        parser.rest.trim().is_empty().then_some(set)
    }

    /// Whether the test is in the set, or might be.
    pub fn may_hold(&self, binary: &BinaryFacts, test: &str) -> bool {
        self.holds(binary, test) != Some(false)
    }

    fn holds(&self, binary: &BinaryFacts, test: &str) -> Option<bool> {
        match self {
            Self::Constant(holds) => *holds,
            Self::Matching(property, matcher) => Some(matcher.fits(*property, binary, test)),
            Self::Not(set) => set.holds(binary, test).map(|holds| !holds),
            Self::Both(one, other) => match [one, other].map(|set| set.holds(binary, test)) {
                [Some(false), _] | [_, Some(false)] => Some(false),
                [Some(true), Some(true)] => Some(true),
                _ => None,
            },
            Self::Either(one, other) => match [one, other].map(|set| set.holds(binary, test)) {
                [Some(true), _] | [_, Some(true)] => Some(true),
                [Some(false), Some(false)] => Some(false),
                _ => None,
            },
        }
    }
}

impl NameMatcher {
    fn fits(&self, property: Property, binary: &BinaryFacts, test: &str) -> bool {
        match property {
            Property::Test => self.matches(test),
            Property::Package => self.matches(&binary.package),
            // `deps(a)` holds the packages that have `a` among their dependents.
            Property::Deps => binary.dependents.iter().any(|it| self.matches(it)),
            Property::Rdeps => binary.dependencies.iter().any(|it| self.matches(it)),
            Property::Kind => self.matches(&binary.kind),
            Property::Binary => self.matches(&binary.name),
            Property::BinaryId => self.matches(&binary.id),
        }
    }

    fn matches(&self, name: &str) -> bool {
        match self {
            Self::Equal(text) => name == text,
            Self::Contains(text) => name.contains(text),
            Self::Glob(glob) => glob.is_match(name),
            Self::Regex(regex) => regex.is_match(name),
        }
    }
}

struct Parser<'a> {
    rest: &'a str,
    operands: usize,
    depth: usize,
}

impl Parser<'_> {
    /// Passes the first of the `tokens` that comes next, if one does.
    fn take(&mut self, tokens: &[&str]) -> bool {
        let next = self.rest.trim_start();
        let Some(rest) = tokens.iter().find_map(|token| next.strip_prefix(token)) else {
            return false;
        };
        self.rest = rest;
        true
    }

    fn union(&mut self) -> Option<Filterset> {
        let mut set = self.intersection()?;
        while self.take(&["|", "+", "or"]) {
            set = Filterset::Either(Box::new(set), Box::new(self.intersection()?));
        }
        Some(set)
    }

    fn intersection(&mut self) -> Option<Filterset> {
        let mut set = self.operand()?;
        loop {
            let next = if self.take(&["&", "and"]) {
                self.operand()?
            } else if self.take(&["-"]) {
                Filterset::Not(Box::new(self.operand()?))
            } else {
                return Some(set);
            };
            set = Filterset::Both(Box::new(set), Box::new(next));
        }
    }

    fn operand(&mut self) -> Option<Filterset> {
        self.operands += 1;
        if self.operands > MOST_OPERANDS || self.depth >= MOST_NESTED {
            return None;
        }
        self.depth += 1;
        let set = self.negation_or_term();
        self.depth -= 1;
        set
    }

    fn negation_or_term(&mut self) -> Option<Filterset> {
        if self.take(&["!", "not"]) {
            return Some(Filterset::Not(Box::new(self.operand()?)));
        }
        let set = if self.take(&["("]) {
            self.union()?
        } else {
            self.predicate()?
        };
        self.take(&[")"]).then_some(set)
    }

    /// Reads up to the closing parenthesis.
    fn predicate(&mut self) -> Option<Filterset> {
        let (name, rest) = self.rest.split_once('(')?;
        self.rest = rest;
        let property = match name.trim() {
            "all" => return Some(Filterset::Constant(Some(true))),
            "none" => return Some(Filterset::Constant(Some(false))),
            "default" | "platform" => return self.name().map(|_| Filterset::Constant(None)),
            "test" => Property::Test,
            "package" => Property::Package,
            "deps" => Property::Deps,
            "rdeps" => Property::Rdeps,
            "kind" => Property::Kind,
            "binary" => Property::Binary,
            "binary_id" => Property::BinaryId,
            _ => return None,
        };
        Some(Filterset::Matching(property, self.matcher(property)?))
    }

    fn matcher(&mut self, property: Property) -> Option<NameMatcher> {
        if self.take(&["/"]) {
            return self.regex().map(NameMatcher::Regex);
        }
        if self.take(&["="]) {
            return self.name().map(NameMatcher::Equal);
        }
        if self.take(&["~"]) {
            return self.name().map(NameMatcher::Contains);
        }
        let is_glob = self.take(&["#"]);
        let name = self.name()?;
        Some(match property {
            Property::Test if !is_glob => NameMatcher::Contains(name),
            Property::Kind if !is_glob => NameMatcher::Equal(name),
            _ => NameMatcher::Glob(Glob::new(&name).ok()?.compile_matcher()),
        })
    }

    /// Reads up to the closing parenthesis. No name in Rust needs the other escapes.
    fn name(&mut self) -> Option<String> {
        let mut name = String::new();
        let mut letters = self.rest.chars();
        loop {
            self.rest = letters.as_str();
            match letters.next()? {
                ')' => return Some(name.trim().to_owned()),
                '\\' => name.push(letters.next().filter(|it| "\\/),".contains(*it))?),
                letter => name.push(letter),
            }
        }
    }

    /// Reads past the closing slash.
    fn regex(&mut self) -> Option<Regex> {
        let mut pattern = String::new();
        let mut letters = self.rest.chars();
        loop {
            match letters.next()? {
                '/' => break,
                '\\' => pattern.extend(['\\', letters.next()?]),
                letter => pattern.push(letter),
            }
        }
        self.rest = letters.as_str();
        Regex::new(&pattern).ok()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_predicate_and_operator_has_nextests_meaning() {
        let binary = BinaryFacts {
            package: "my-db".into(),
            kind: "bin".into(),
            name: "serve".into(),
            id: "my-db::bin/serve".into(),
            dependencies: ["my-db", "core"].map(str::to_owned).into(),
            dependents: ["my-db", "app"].map(str::to_owned).into(),
        };
        let holding = [
            "all()",
            "test(slow) and test(=disk::slow_write) & test(#disk::*)",
            r"test(/^(disk|net)::\w+$/) & binary_id(/bin\/serve/)",
            "package(my-*) & kind(bin) & binary(serve) & binary_id(=my-db::bin/serve)",
            "deps(app) & rdeps(core)",
            "test(disk) | test(a) & test(b)",
            "not test(disk) or\n test(~slow)",
            "platform(host) & !default()",
        ];
        let lacking = [
            "none()",
            "test(=slow) + package(my) + kind(bi) + binary(~x)",
            "deps(core) | rdeps(app)",
            "(test(disk) | test(a)) & test(b)",
            "test(disk) - test(slow)",
            "platform(host) & !all()",
        ];
        for (texts, expected) in [(&holding[..], true), (&lacking[..], false)] {
            for text in texts {
                let set = Filterset::parse(text).expect(text);
                let holds = set.may_hold(&binary, "disk::slow_write");
                assert_eq!(holds, expected, "{text}");
            }
        }
    }

    #[test]
    fn anything_else_is_refused_and_the_longest_filter_fits_the_stack() {
        let longest = Filterset::parse(&["test(a)"; MOST_OPERANDS].join("|")).unwrap();
        assert!(longest.may_hold(&BinaryFacts::default(), "a"));

        let deep = "(".repeat(100_000);
        for text in [
            "",
            "test(a",
            "test(a) test(b)",
            "new(a)",
            "test(/(/)",
            &deep,
        ] {
            assert!(Filterset::parse(text).is_none(), "{text}");
        }
    }
}
