//! Which tests an edit reaches. Each function of `src/` has one slot, and each test names those
//! that it hits.

mod java;
mod java_statics;
mod rust;

use std::collections::{BTreeMap, BTreeSet};

use super::*;
use crate::coverage::{Hits, SlotOwner};
use crate::digest::digest_of;
use crate::language::Language;
use crate::syntax::outline::Outline;

const ALL: &str = "all";

struct Sample {
    language: Language,
    files: &'static [(&'static str, &'static str)],
    /// Each id with the names of the functions that it hit. The id `outside` is no test's.
    hits: &'static [(&'static str, &'static str)],
}

#[derive(Default)]
struct Version {
    inputs: Inputs,
    owners: Vec<SlotOwner>,
    probed: BTreeMap<String, Vec<ProbedFunction>>,
}

impl Sample {
    fn version(&self, edit: impl Fn(&str) -> String) -> Version {
        let mut version = Version::default();
        for (path, text) in self.files {
            let text = edit(text);
            let files = &mut version.inputs.files;
            files.insert(path.to_string(), digest_of(&text));
            if Language::of_file(path).is_none() {
                continue;
            }
            if path.starts_with("src/") && !path.starts_with("src/test") {
                version.add_probes(path, &text, self.language);
            }
            version.inputs.texts.insert(path.to_string(), text);
        }
        version
    }

    /// The last words of the ids of the tests that run after `old` has become `new`.
    fn run_after(&self, old: &str, new: &str) -> String {
        assert!(
            self.files.iter().any(|(_, text)| text.contains(old)),
            "{old}"
        );
        let before = self.version(str::to_owned);
        let mut earlier = Results::default();
        for (id, names) in self.hits {
            let slot_of = |name| {
                let mut owners = before.owners.iter();
                let owner = owners.find(|it| it.key.ends_with(&format!(" {name}")));
                owner.unwrap_or_else(|| panic!("no {name}")).first
            };
            let hits: Hits = names.split_whitespace().map(slot_of).collect();
            if *id == "outside" {
                earlier.outside_tests = hits;
                continue;
            }
            let result = TestResult {
                hits,
                rounds: 1,
                ..TestResult::default()
            };
            earlier.tests.insert(id.to_string(), result);
        }
        earlier.inputs = before.inputs;
        earlier.owners = before.owners;

        let now = self.version(|text| text.replacen(old, new, 1));
        let files = self.files.iter();
        let templates = files.filter(|(path, _)| is_template(path, &mut Mentions::default()));
        let templates: Vec<String> = templates.map(|(_, text)| text.to_string()).collect();
        let present = Present {
            language: self.language,
            inputs: &now.inputs,
            owners: &now.owners,
            probed: &now.probed,
            configuration: &["<listener>p.Listener</listener>".into()],
            templates: &templates,
            code_of_build: &[],
            flaky: &BTreeSet::new(),
            rounds: 1,
            timeout_seconds: 300,
        };
        let reused = choose(&earlier, &present, &Disturbance::default()).reused;
        if reused.tests.is_empty() {
            return ALL.into();
        }
        let ran = earlier
            .tests
            .keys()
            .filter(|id| !reused.tests.contains(*id));
        let names: BTreeSet<&str> = ran.filter_map(|id| id.rsplit([':', '#']).next()).collect();
        Vec::from_iter(names).join(" ")
    }

    #[track_caller]
    fn check(&self, edits: &[(&str, &str, &str)]) {
        let mut wrong = Vec::new();
        for (old, new, expected) in edits {
            let ran = self.run_after(old, new);
            if ran != *expected {
                wrong.push(format!("`{old}` to `{new}` runs `{ran}`, not `{expected}`"));
            }
        }
        assert!(wrong.is_empty(), "{}", wrong.join("\n"));
    }
}

impl Version {
    fn add_probes(&mut self, path: &str, text: &str, language: Language) {
        let outline = Outline::read(text, language);
        let mut functions = Vec::new();
        for declaration in &outline.declarations {
            let has_code = !declaration.body.is_empty() || outline.has(declaration.tokens(), "fn");
            if !has_code || declaration.is_test_code {
                continue;
            }
            let span = outline.span(declaration);
            let key = format!("{path} {}", declaration.name());
            self.owners.push(SlotOwner {
                variant: None,
                key: key.clone(),
                digest: digest_of(&span.of(text)),
                first: self.owners.len() as u32,
                count: 1,
            });
            functions.push(ProbedFunction {
                key,
                span,
                statements: Vec::new(),
            });
        }
        self.probed.insert(path.into(), functions);
    }
}

#[test]
fn prose_counts_only_where_code_names_it() {
    let code = [r#"include_str!("../README.md"); read_dir("guide"); glob("*.rst")"#];
    for (path, bears) in [
        ("README.md", true),
        ("guide/intro.md", true),
        ("crates/cli/guide/intro.md", true),
        ("manual.rst", true),
        ("tests/sample.md", true),
        ("schema.json", true),
        ("CHANGELOG.md", false),
        ("docs/intro.md", false),
        (".github/workflows/ci.yml", false),
        ("out/report.json", false),
    ] {
        let mentions = &mut Mentions::new(&code);
        assert_eq!(bears_on_tests(path, mentions), bears, "{path}");
    }
}

#[test]
fn a_template_is_known_by_its_kind_its_folder_or_a_build_script() {
    let build_script = [r#"read("grammar/rules.txt"); watch("Cargo.toml")"#];
    for (path, is_one) in [
        ("src/calculator.lalrpop", true),
        ("src/main/antlr4/Query.g4", true),
        ("web/templates/page.html", true),
        ("grammar/rules.txt", true),
        ("grammar/more.txt", true),
        ("tests/input.txt", false),
        ("Cargo.toml", false),
    ] {
        let mentions = &mut Mentions::new(&build_script);
        assert_eq!(is_template(path, mentions), is_one, "{path}");
    }
}
