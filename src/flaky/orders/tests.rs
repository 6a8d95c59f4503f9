//! The search against a simulated Java project, whose tests set and expect boolean statics.

use std::cell::Cell;
use std::collections::{BTreeMap, BTreeSet, HashSet};

use super::*;
use crate::coverage::{Hits, MeasuredFile, Place, Point, Slots};
use crate::error::Result;
use crate::language::Language;

const STATICS: usize = 4;

#[derive(Clone, Copy)]
enum Body {
    Plain,
    Set(usize, bool),
    Expect(usize, bool),
    /// Fails once statics 0 and 1 are both set.
    ExpectNotBoth,
    FailEvery(u32),
}

#[derive(Default)]
struct Project {
    tests: BTreeMap<String, Body>,
    executions: Cell<u32>,
    /// Its state lies where no coverage shows it.
    is_opaque: bool,
    /// The tests whose classes declare an order, in that order.
    declared: Vec<String>,
    /// Tests that have a source, and that the call's flags leave out.
    left_out: Vec<String>,
    features: Vec<String>,
}

impl Project {
    fn of(tests: impl IntoIterator<Item = (impl ToString, Body)>) -> Self {
        Self {
            tests: tests
                .into_iter()
                .map(|(name, body)| (id(&name.to_string()), body))
                .collect(),
            ..Self::default()
        }
    }

    /// `tests` among 60 plain ones in six classes.
    fn padded(tests: &[(&str, Body)]) -> Self {
        let plain = (0..60).map(|number| (format!("C{}#plain{number}", number % 6), Body::Plain));
        Self::of(plain.chain(tests.iter().map(|(name, body)| (name.to_string(), *body))))
    }

    fn suite(&self) -> Suite {
        let mut file = MeasuredFile {
            path: "State.java".into(),
            ..MeasuredFile::default()
        };
        for variable in 0..STATICS {
            file.text += &format!("static boolean s{variable};\n");
            for statement in [format!("s{variable} = on;"), format!("return s{variable};")] {
                let start = file.text.len() as u32;
                let slots = Slots::one(file.elements.statements.len() as u32);
                file.text += &statement;
                file.elements.statements.push(Point {
                    place: Place {
                        start,
                        end: file.text.len() as u32,
                        ..Place::default()
                    },
                    slots,
                });
            }
        }
        let hits = |body: &Body| match *body {
            Body::Set(variable, _) if !self.is_opaque => Hits::from([2 * variable as u32]),
            Body::Expect(variable, _) if !self.is_opaque => Hits::from([2 * variable as u32 + 1]),
            _ => Hits::new(),
        };
        let mut suite = Suite::new(
            Language::Java,
            &[file],
            &self
                .tests
                .iter()
                .map(|(id, body)| (id.clone(), hits(body)))
                .collect(),
        );
        suite.declare_orders(self.declared.iter().map(String::as_str));
        suite
    }

    /// One call of the command.
    fn search(
        &self,
        memory: SearchMemory,
        rounds: usize,
        strategy: OrderStrategy,
        seed: u64,
    ) -> Call {
        let suite = self.suite();
        let scope = SearchScope {
            digest: String::new(),
            flags: SearchFlags {
                features: self.features.clone(),
                ..SearchFlags::default()
            },
            has_source: &|id| {
                Some(self.tests.contains_key(id) || self.left_out.iter().any(|it| it == id))
            },
        };
        let mut search = Search::new(&suite, self, &scope, memory);
        let fixed = search.recheck(&BTreeSet::new()).unwrap();
        let orders = (0..rounds)
            .map_while(|_| search.round(strategy, seed).unwrap())
            .collect();
        Call {
            memory: search.memory().clone(),
            orders,
            fixed,
            erratic: search.erratic(),
            failing: search.failing(),
            waiting: search.waiting(),
            pairs: search.pairs(),
        }
    }

    fn go_on(&self, memory: SearchMemory, rounds: usize) -> Call {
        self.search(memory, rounds, OrderStrategy::Pairs, 0)
    }
}

impl OrderRunner for Project {
    fn run(&self, orders: &[Vec<String>]) -> Result<Vec<Vec<RanTest>>> {
        Ok(orders.iter().map(|order| self.run_one(order)).collect())
    }
}

impl Project {
    fn run_one(&self, order: &[String]) -> Vec<RanTest> {
        let mut classes = HashSet::new();
        for tests in order.chunk_by(|one, next| class(one) == class(next)) {
            assert!(
                classes.insert(class(&tests[0])),
                "a class is split in {order:?}"
            );
        }

        let mut state = [false; STATICS];
        let mut ran = Vec::new();
        for id in order {
            let passed = match self.tests[id] {
                Body::Plain => true,
                Body::Set(variable, on) => {
                    state[variable] = on;
                    true
                }
                Body::Expect(variable, on) => state[variable] == on,
                Body::ExpectNotBoth => !(state[0] && state[1]),
                Body::FailEvery(period) => {
                    let count = self.executions.get();
                    self.executions.set(count + 1);
                    !count.is_multiple_of(period)
                }
            };
            ran.push(RanTest {
                id: id.clone(),
                passed,
            });
        }
        ran
    }
}

struct Call {
    memory: SearchMemory,
    orders: Vec<Vec<String>>,
    fixed: Vec<OrderDependence>,
    erratic: Vec<String>,
    failing: Vec<String>,
    waiting: Vec<String>,
    pairs: PairCounts,
}

impl Call {
    fn findings(&self) -> BTreeSet<String> {
        let told = |finding: &OrderDependence| {
            let culprits = Vec::from_iter(BTreeSet::from_iter(finding.culprits.clone())).join(" ");
            format!("{} {:?} {culprits}", finding.test, finding.kind).replace("m:", "")
        };
        self.memory.findings.iter().map(told).collect()
    }
}

fn id(name: &str) -> String {
    format!("m:{name}")
}

fn class(id: &str) -> &str {
    id.split('#').next().unwrap()
}

#[test]
fn victims_and_brittle_tests_get_their_culprits_with_or_without_coverage() {
    let mut project = Project::padded(&[
        ("C0#victim", Body::Expect(2, false)),
        ("C3#polluter", Body::Set(2, true)),
        ("C1#brittle", Body::Expect(3, true)),
        ("C1$Inner#setter", Body::Set(3, true)),
        ("C2#both", Body::ExpectNotBoth),
        ("C4#one", Body::Set(0, true)),
        ("C5#other", Body::Set(1, true)),
        ("C5#broken", Body::FailEvery(1)),
    ]);
    let expected = [
        "C0#victim Victim C3#polluter",
        "C1#brittle Brittle C1$Inner#setter",
        "C2#both Victim C4#one C5#other",
    ];
    for is_opaque in [false, true] {
        project.is_opaque = is_opaque;
        let call = project.go_on(SearchMemory::default(), 12);
        assert_eq!(call.findings(), expected.map(String::from).into());
        assert_eq!(
            (call.failing, call.erratic),
            (vec![id("C5#broken")], vec![])
        );
    }
}

#[test]
fn a_test_that_fails_periodically_is_erratic_and_accuses_nobody() {
    for period in 2..6 {
        let call = Project::padded(&[("C0#dice", Body::FailEvery(period))])
            .go_on(SearchMemory::default(), 6);
        assert_eq!(
            (call.findings().len(), call.erratic),
            (0, vec![id("C0#dice")])
        );
    }
}

#[test]
fn a_victim_behind_many_cleaners_is_found_in_a_bounded_number_of_rounds() {
    let cleaners = (0..12).map(|number| (format!("C#cleaner{number}"), Body::Set(0, false)));
    let project = Project::of(cleaners.chain([
        ("C#victim".into(), Body::Expect(0, false)),
        ("C#polluter".into(), Body::Set(0, true)),
    ]));
    let found = |strategy| {
        (0..12)
            .filter(|&seed| {
                project
                    .search(SearchMemory::default(), 15, strategy, seed)
                    .findings()
                    .len()
                    == 1
            })
            .count()
    };
    assert_eq!(found(OrderStrategy::Pairs), 12);
    assert!(found(OrderStrategy::Random) < 12);
}

#[test]
fn no_order_runs_twice_and_a_small_suite_is_exhausted() {
    let project = Project::of(["A#a", "A#b", "B#c", "B#d"].map(|name| (name, Body::Plain)));
    let first = project.go_on(SearchMemory::default(), 3);
    let second = project.go_on(first.memory, 100);
    assert_eq!(second.orders.len(), 5);
    assert_eq!(
        HashSet::<_>::from_iter(first.orders.iter().chain(&second.orders)).len(),
        8
    );
    assert_eq!(
        second.pairs.neighbours,
        PairCount {
            tried: 12,
            total: 12
        }
    );
}

#[test]
fn new_tests_wait_their_turn_to_run_first_and_last() {
    let memory = Project::padded(&[])
        .go_on(SearchMemory::default(), 1)
        .memory;
    let grown = Project::padded(&[
        ("C1#new", Body::Plain),
        ("C1#newer", Body::Plain),
        ("C4#newest", Body::Plain),
    ]);
    let first = grown.go_on(memory, 1);
    assert!(!first.waiting.is_empty());
    let second = grown.go_on(first.memory, 4);
    assert!(second.waiting.is_empty());
    let orders = [first.orders, second.orders].concat();
    for new in ["C1#new", "C1#newer", "C4#newest"].map(id) {
        assert!(
            orders.iter().any(|order| order.first() == Some(&new))
                && orders.iter().any(|order| order.last() == Some(&new))
        );
    }
}

#[test]
fn the_past_survives_a_rename_and_a_removal_and_a_fix_drops_the_finding() {
    let victim = ("C0#victim", Body::Expect(0, false));
    let before = Project::padded(&[
        victim,
        ("C1#polluter", Body::Set(0, true)),
        ("C2#gone", Body::Plain),
    ])
    .go_on(SearchMemory::default(), 4);
    let renamed =
        Project::padded(&[victim, ("C1#renamed", Body::Set(0, true))]).go_on(before.memory, 0);
    assert_eq!(
        renamed.findings(),
        ["C0#victim Victim C1#renamed".to_owned()].into()
    );
    assert!(renamed.waiting.is_empty());
    assert_eq!(renamed.pairs.on_statics, before.pairs.on_statics);
    assert!((1..=8).contains(&(before.pairs.neighbours.tried - renamed.pairs.neighbours.tried)));
    let repaired =
        Project::padded(&[victim, ("C1#renamed", Body::Set(0, false))]).go_on(renamed.memory, 0);
    assert_eq!((repaired.findings().len(), repaired.fixed.len()), (0, 1));
}

#[test]
fn a_declared_order_is_kept_and_only_a_test_from_outside_is_a_culprit() {
    let mut project = Project::padded(&[
        ("Steps#isEmpty", Body::Expect(0, false)),
        ("Steps#fills", Body::Set(0, true)),
        ("Steps#prepares", Body::Set(1, true)),
        ("Steps#isFull", Body::Expect(0, true)),
    ]);
    let steps = ["isEmpty", "fills", "isFull", "prepares"];
    project.declared = steps.map(|step| id(&format!("Steps#{step}"))).into();
    for strategy in [OrderStrategy::Pairs, OrderStrategy::Random] {
        let call = project.search(SearchMemory::default(), 6, strategy, 0);
        assert_eq!((call.findings().len(), call.failing.len()), (0, 0));
        for order in call.orders {
            assert!(order.windows(4).any(|tests| tests == project.declared));
        }
    }

    // It needs the method before it, which doesn't make it brittle.
    let mut project = Project::padded(&[
        ("Steps#sets", Body::Set(0, true)),
        ("Steps#checks", Body::ExpectNotBoth),
        ("C0#pollutes", Body::Set(1, true)),
    ]);
    project.declared = vec![id("Steps#sets"), id("Steps#checks")];
    let call = project.go_on(SearchMemory::default(), 6);
    assert_eq!(
        call.findings(),
        ["Steps#checks Victim C0#pollutes".to_owned()].into()
    );
    assert_eq!(
        call.memory.confirmations[&id("Steps#checks")].failing_order,
        ["C0#pollutes", "Steps#sets", "Steps#checks"].map(id)
    );
}

#[test]
fn a_finding_outlasts_a_search_that_leaves_out_its_tests_or_its_feature() {
    let victim = ("C0#victim", Body::Expect(0, false));
    let mut project = Project::padded(&[victim, ("C1#polluter", Body::Set(0, true))]);
    project.features = vec!["cache".into()];
    let found = project.go_on(SearchMemory::default(), 4);
    assert_eq!(found.findings().len(), 1);

    // The newcomer covers what the polluter does, and is no new name for it.
    let mut filtered = Project::padded(&[("C1#newcomer", Body::Set(0, true))]);
    filtered.left_out = vec![id("C0#victim"), id("C1#polluter")];
    let without_feature = Project::padded(&[victim, ("C1#polluter", Body::Plain)]);
    for project in [filtered, without_feature] {
        let call = project.go_on(found.memory.clone(), 0);
        assert_eq!((call.findings(), call.fixed), (found.findings(), vec![]));
    }

    let deleted = Project::padded(&[victim]).go_on(found.memory, 0);
    assert_eq!((deleted.findings().len(), deleted.fixed.len()), (0, 1));
}

#[test]
fn a_search_stored_by_version_1_still_opens() {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(
        folder.path().join("history.sqlite"),
        include_bytes!("../../../tests/formats/store-1.sqlite"),
    )
    .unwrap();
    let memory: SearchMemory = crate::store::Store::open(folder.path(), 30)
        .unwrap()
        .order_search()
        .unwrap()
        .unwrap();
    assert_eq!(
        (memory.rounds(), memory.findings[0].kind),
        (2, DependenceKind::Victim)
    );
}
