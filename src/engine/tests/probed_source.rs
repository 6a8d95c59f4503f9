//! What the compiler is given, with the probes of all nine rules.
//!
//! After a deliberate change, run with `INSTA_UPDATE=always` and read the difference.

use super::files::write;
use crate::coverage::{ChangedLines, Engine, SlotOwner};
use crate::engine::code::Code;
use crate::engine::drafts::{Draft, plan_sources};
use crate::engine::probing::{requests_of, slot_owners};
use crate::ids::SourceId;
use crate::language::Language;
use crate::probe::{AddressBook, CountedTree, ProbePlan, instrument};
use crate::project::SourceEntry;
use crate::rewrite::RuleBook;
use crate::settings::Settings;
use crate::source::Sources;

const RUST: &str = include_str!("../../../corpora/probed/sample.rs");
const JAVA: &str = include_str!("../../../corpora/probed/Sample.java");

struct Probed {
    text: String,
    owners: Vec<SlotOwner>,
}

fn probe(path: &str, text: &str, addresses: &mut AddressBook) -> Probed {
    probe_for(&["all"], None, (path, text), addresses)
}

fn probe_for(
    rules: &[&str],
    changed_line: Option<u32>,
    (path, text): (&str, &str),
    addresses: &mut AddressBook,
) -> Probed {
    let folder = tempfile::tempdir().unwrap();
    write(folder.path(), path, text);
    let entry = SourceEntry {
        path: path.into(),
        edition: 2021,
        encoding: None,
    };
    let sources = Sources::read(folder.path(), &[entry], None, &Settings::default()).unwrap();
    let only = |line| ChangedLines([(path.into(), vec![[line, line].into()])].into());
    let code = Code::new(sources, changed_line.map(only), true);

    let language = Language::of_file(path).unwrap();
    let book = RuleBook::load(&Settings::default().rule_folders, &[]).unwrap();
    let mut drafts = Vec::new();
    let rules: Vec<String> = rules.iter().map(|&rule| rule.into()).collect();
    for recipe in book.recipes(&rules).unwrap() {
        drafts.push(Draft::new(recipe, Engine::OnePass, language));
    }
    let inventories = [code.inventory(SourceId(0))];
    let mut plans = plan_sources(&code, &mut drafts, &inventories, &()).unwrap();
    assert!(drafts.iter().all(|draft| draft.engine == Engine::OnePass));

    let tree = &code.sources.files[0].tree;
    let facts = &code.sources.facts;
    let inventory = &inventories[0];
    let mut plan = ProbePlan::new(tree, facts, inventory, plans.remove(0).observations);
    plan.slots.begin_at(0);
    let owners = slot_owners(path, CountedTree { tree, inventory }, &plan);
    let assigned = addresses.assign(&requests_of(&owners));
    Probed {
        text: instrument(tree, facts, inventory, &plan, &assigned).text,
        owners,
    }
}

#[test]
fn rust_is_probed_as_in_the_snapshot() {
    let probed = probe("sample.rs", RUST, &mut AddressBook::default());
    assert_eq!(probed.text.lines().count(), RUST.lines().count());
    insta::assert_snapshot!("rust", probed.text);
}

#[test]
fn java_is_probed_as_in_the_snapshot() {
    let probed = probe("Sample.java", JAVA, &mut AddressBook::default());
    assert_eq!(probed.text.lines().count(), JAVA.lines().count());
    insta::assert_snapshot!("java", probed.text);
}

/// The compiler can then keep what it made of the other functions.
#[test]
fn an_edit_leaves_the_probes_and_digests_of_other_functions_as_they_were() {
    let edits = [
        (
            "sample.rs",
            RUST,
            "let urgent",
            "if late && big { return 9; } let urgent",
        ),
        (
            "Sample.java",
            JAVA,
            "boolean urgent",
            "if (late && big) return 9; boolean urgent",
        ),
    ];
    for (path, text, old, new) in edits {
        let mut addresses = AddressBook::default();
        let before = probe(path, text, &mut addresses);
        let after = probe(path, &text.replacen(old, new, 1), &mut addresses);

        let later_functions = |probed: &Probed| {
            let (_, rest) = probed.text.split_once("retry(").unwrap();
            rest.to_owned()
        };
        assert_eq!(later_functions(&before), later_functions(&after));
        for (one, other) in before.owners.iter().zip(&after.owners) {
            assert_eq!(one.key, other.key);
            assert_eq!(one.digest != other.digest, one.key.contains("fee"));
        }
    }
}

#[test]
fn a_diff_changes_no_probe_and_no_digest() {
    for file in [("sample.rs", RUST), ("Sample.java", JAVA)] {
        let full = probe_for(&["all"], None, file, &mut AddressBook::default());
        for line in 1..=file.1.lines().count() as u32 {
            let narrow = probe_for(&["all"], Some(line), file, &mut AddressBook::default());
            assert_eq!(narrow.text, full.text, "line {line}");
            assert_eq!(narrow.owners, full.owners, "line {line}");
        }
    }
}

#[test]
fn a_digest_changes_with_what_the_slots_record_and_with_nothing_else() {
    let text = "pub fn f(a: bool, b: bool, c: bool, d: bool) {
        if (a || b) && (c || d) { yes(); } else { no(); }
    }
    pub fn g(n: u8) { if n >= 3 { yes(); } }";
    let owners = |rule| {
        let probed = probe_for(&[rule], None, ("a.rs", text), &mut AddressBook::default());
        probed.owners
    };
    let (one, other) = (owners("extract-boundary"), owners("strict-bound"));
    assert_eq!(one[0], other[0]);
    assert_ne!(one[1].digest, other[1].digest);
}
