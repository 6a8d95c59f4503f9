//! Which tests an edit reaches. Each function of `src/` has one slot, and each test names those
//! that it hits.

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
        let present = Present {
            language: self.language,
            inputs: &now.inputs,
            owners: &now.owners,
            probed: &now.probed,
            configuration: &["<listener>p.Listener</listener>".into()],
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

const RUST: Sample = Sample {
    language: Language::Rust,
    files: &[
        (
            "src/lib.rs",
            r#"mod shapes;
            const fn base() -> u32 { 4 }
            const MOST: u32 = base() + 5;
            macro_rules! twice { ($x:expr) => { $x * 2 } }
            /// Docs.
            pub fn plain() -> u32 { 1 }
            pub fn label() -> String { format!("{MOST}") }
            pub fn doubled() -> u32 { twice!(3) }
            pub fn idle() {}
            #[cfg(test)] mod tests {
                fn helper() -> u32 { 7 }
                #[test] fn unit() { helper(); }
            }"#,
        ),
        (
            "src/shapes.rs",
            "use std::fmt::Write;
            pub enum Side { Left, Right }
            pub struct Dot;
            pub struct Pair(Dot);
            pub fn paired() -> Pair { todo!() }
            pub fn turn() -> u32 { Left as u32 }",
        ),
        (
            "tests/suite.rs",
            "#[test] fn a() { plain(); }
            #[test] fn b() { label(); }
            #[test] fn c() { doubled(); }
            #[test] fn d() { paired(); }
            #[test] fn e() { turn(); }",
        ),
        ("tests/input.txt", "data"),
        ("build.rs", "fn main() { generate() }"),
    ],
    hits: &[
        ("p::lib::tests::unit", "idle"),
        ("p::suite::a", "plain"),
        ("p::suite::b", "label"),
        ("p::suite::c", "doubled"),
        ("p::suite::d", "paired"),
        ("p::suite::e", "turn"),
        ("p::doc/p::src/lib.rs - plain (1)::doc", "idle"),
    ],
};

#[test]
fn a_rust_edit_reaches_those_who_ran_or_may_use_it() {
    RUST.check(&[
        ("{ 1 }", "{ 2 }", "a"),
        ("mod shapes;", "// Why.\nmod shapes;", ""),
        ("/// Docs.", "/// Other docs.", "doc"),
        ("+ 5", "+ 6", "b doc"),
        ("{ 4 }", "{ 3 }", "b doc"),
        ("* 2", "* 3", "c doc"),
        ("Left, Right", "Right, Left", "doc e"),
        (
            "pub struct Dot;",
            "pub struct Dot; impl Drop for Dot { fn drop(&mut self) {} }",
            "d doc",
        ),
        ("fmt::Write", "io::Write", "d doc e"),
        ("{ 7 }", "{ 8 }", "doc unit"),
        ("{ label(); }", "{ label(); label(); }", "b doc"),
        ("pub fn idle() {}", "pub fn idle() {} fn unused() {}", "doc"),
    ]);
}

#[test]
fn what_cannot_be_followed_in_rust_reaches_every_test() {
    RUST.check(&[
        ("data", "other data", ALL),
        ("generate()", "generate(2)", ALL),
        ("mod shapes;", "#[path = \"x\"] mod shapes;", ALL),
        ("pub struct Dot;", "pub struct Dot; implement!(Dot);", ALL),
        (
            "pub struct Dot;",
            "pub struct Dot; #[ctor] fn early() {}",
            ALL,
        ),
        (
            "pub struct Dot;",
            "pub struct Dot; impl<T> Foreign for T {}",
            ALL,
        ),
        ("{ 1 }", "{ impl Default for Dot {} 1 }", ALL),
    ]);
}

/// Declarations that reach further than the module they stand in.
const MODULES: Sample = Sample {
    language: Language::Rust,
    files: &[
        (
            "src/lib.rs",
            r#"#![doc = "Docs."]
            mod child;
            use strict::*;
            pub struct Point;
            pub fn origin() -> Point { Point }
            pub fn idle() {}
            #[cfg(test)] mod tests {
                use super::*;
                struct Mock;
                impl Mock { fn idle() -> u32 { 1 } }
                impl PartialEq for Point { fn eq(&self, _: &Self) -> bool { true } }
                #[test] fn compares() { origin() == origin(); }
                #[test] fn mocks() { Mock::idle(); }
                #[test] fn empty() {}
                #[test_case(2; "empty")] fn sums(n: u32) {}
            }"#,
        ),
        (
            "src/child.rs",
            "use super::*; pub fn check() -> bool { limit() > idle() }",
        ),
    ],
    hits: &[
        ("p::lib::tests::compares", "origin"),
        ("p::lib::tests::mocks", "idle"),
        ("p::lib::tests::sums::empty", "idle"),
        ("p::suite::checks", "check"),
        ("p::doc/p::src/lib.rs - (1)::doc", "idle"),
    ],
};

#[test]
fn a_rust_declaration_reaches_its_users_in_other_modules() {
    MODULES.check(&[
        ("use strict::*;", "use lax::*;", ALL),
        ("{ true }", "{ false }", "checks compares doc"),
        ("{ 1 }", "{ 2 }", "checks doc mocks"),
        ("(2; ", "(3; ", "checks doc empty"),
        ("Docs.", "Other docs.", "doc"),
    ]);
}

#[test]
fn a_helper_of_integration_tests_reaches_the_unit_tests_that_borrow_it() {
    let sample = Sample {
        language: Language::Rust,
        files: &[
            (
                "src/lib.rs",
                r#"#[cfg(test)] #[path = "../tests/common/mod.rs"] mod common;
                pub fn f() {}
                #[cfg(test)] #[test] fn borrows() { f(common::input()) }
                #[cfg(test)] #[test] fn other() { f() }"#,
            ),
            ("tests/common/mod.rs", "pub fn input() -> u32 { 1 }"),
        ],
        hits: &[("p::lib::borrows", "f"), ("p::lib::other", "f")],
    };
    sample.check(&[("{ 1 }", "{ 2 }", "borrows")]);
}

const JAVA: Sample = Sample {
    language: Language::Java,
    files: &[
        (
            "src/main/java/p/Work.java",
            "class Work {
                static final int MOST = 9;
                static final int[] TABLE = table();
                private static Map<String, String> cache;
                /** Docs. */
                static int plain() { return 1; }
                static int limited() { return MOST; }
                static int[] table() { return new int[3]; }
                static Object cached() { if (cache == null) cache = load(); return cache; }
                static Map load() { return entries(2); }
                static Map entries(int n) { return Map.of(); }
                static int forFixture() { return 5; }
            }",
        ),
        (
            "src/main/java/p/Config.java",
            "class Config {
                private String text;
                Config() {}
                String text() { if (text == null) { text = render(); } return text; }
                String render() { return \"x\"; }
            }
            class Listener { int n; }
            enum Unit { A(Scale.of(1)); }
            class Scale { static int of(int n) { return n + 6; } static int unit() { return Unit.A.n; } }",
        ),
        (
            "src/test/java/p/Fixtures.java",
            "class Fixtures { static final Object SHARED = Work.forFixture(); }",
        ),
        (
            "src/test/java/p/WorkTest.java",
            "class WorkTest { @Test void plain() {} @Test void limited() {} }",
        ),
        (
            "src/test/java/p/CacheTest.java",
            "class CacheTest { @Test void fills() {} @Test void reads() {} }",
        ),
        (
            "src/test/java/p/FirstTest.java",
            "class FirstTest { @Test void first() { use(Fixtures.SHARED); } }",
        ),
        (
            "src/test/java/p/LaterTest.java",
            "class LaterTest extends Base { }",
        ),
        (
            "src/test/java/p/Base.java",
            "class Base { @Test void later() { use(Fixtures.SHARED, 0); } }",
        ),
        (
            "src/test/java/p/OrderedTest.java",
            "@TestMethodOrder(X.class) class OrderedTest { @Test void one() {} @Test void two() {} }",
        ),
    ],
    hits: &[
        ("outside", "table"),
        ("m:p.WorkTest#plain", "plain"),
        ("m:p.WorkTest#limited", "limited"),
        ("m:p.CacheTest#fills", "cached load entries"),
        ("m:p.CacheTest#reads", "cached"),
        ("m:p.CacheTest#makes", "Config text render"),
        ("m:p.CacheTest#owns", "Config text"),
        ("m:p.CacheTest#borrows", "text"),
        ("m:p.CacheTest#loads", "of unit"),
        ("m:p.CacheTest#counts", "unit"),
        ("m:p.FirstTest#first", "forFixture"),
        ("m:p.LaterTest#later", "limited"),
        ("m:p.OrderedTest#one", "plain"),
        ("m:p.OrderedTest#two", "limited"),
    ],
};

#[test]
fn a_java_edit_reaches_those_who_ran_or_may_use_it() {
    JAVA.check(&[
        ("/** Docs. */", "/** More docs. */", ""),
        ("return 1;", "return 2;", "one plain two"),
        ("= 9", "= 3", "later limited one two"),
        (
            "Config() {}",
            "Config() {} public int hashCode() { return 0; }",
            "borrows makes owns",
        ),
        ("SHARED, 0", "SHARED, 1", "later"),
        ("@Test void limited() {}", "", "limited plain"),
        ("{ int n; }", "{ long n; }", ALL),
    ]);
}

#[test]
fn what_runs_once_for_many_java_tests_counts_for_them_all() {
    JAVA.check(&[
        ("new int[3]", "new int[4]", ALL),
        ("Map.of()", "Map.of(1, 2)", "fills reads"),
        ("return \"x\"", "return \"y\"", "borrows makes"),
        ("n + 6", "n + 7", "counts loads"),
        ("return 5;", "return 4;", "first later"),
    ]);
}

/// Names that only look like those of kept state.
const NAMESAKES: Sample = Sample {
    language: Language::Java,
    files: &[
        (
            "src/main/java/p/Page.java",
            "class Page {
                static final Pattern SPACES = null;
                static StringBuilder html;
                static int shared() { return html.length() + SPACES.flags(); }
                static void local() { String html = \"\"; html += one(); }
                static int one() { return 1; }
                static String trimmed() { return SPACES.matcher(two()).replaceAll(\"\"); }
                static int two() { return 2; }
                static void fill() { html.append(three()); }
                static int three() { return 3; }
                static int four() { return 4; }
                static int five() { return 5; }
            }",
        ),
        (
            "src/test/java/p/Server.java",
            "class Server {
                static int port;
                static int start() { if (port == 0) port = Page.four(); return port; }
            }",
        ),
        (
            "src/test/java/p/PageTest.java",
            "class PageTest {
                @Test void a() {} @Test void b() {} @Test void c() {} @Test void reads() {}
                @Test void starts() { Server.start(); }
                @Test void connects() { Server.start(); }
                @Test void direct() { Page.five(); }
            }",
        ),
    ],
    hits: &[
        ("m:p.PageTest#a", "local one"),
        ("m:p.PageTest#b", "trimmed two"),
        ("m:p.PageTest#c", "fill three"),
        ("m:p.PageTest#reads", "shared"),
        ("m:p.PageTest#starts", "four"),
        ("m:p.PageTest#connects", "shared"),
        ("m:p.PageTest#direct", "five"),
    ],
};

#[test]
fn only_a_real_write_of_a_static_field_reaches_its_users() {
    NAMESAKES.check(&[
        ("return 1;", "return 0;", "a"),
        ("return 2;", "return 0;", "b"),
        ("return 3;", "return 0;", "a c connects reads"),
        ("return 4;", "return 0;", "connects starts"),
        ("return 5;", "return 0;", "direct"),
    ]);
}

#[test]
fn every_way_to_write_a_static_field_reaches_its_users() {
    let sample = Sample {
        language: Language::Java,
        files: &[
            (
                "src/main/java/p/Ids.java",
                "class Ids {
                    static Counter last;
                    static void write() { pass(); }
                    static void read() { use(last); }
                    static void idle() {}
                }",
            ),
            (
                "src/test/java/p/IdsTest.java",
                "class IdsTest { @Test void a() {} @Test void b() {} @Test void c() {} }",
            ),
        ],
        hits: &[
            ("m:p.IdsTest#a", "write"),
            ("m:p.IdsTest#b", "read"),
            ("m:p.IdsTest#c", "idle"),
        ],
    };
    sample.check(&[
        ("pass()", "++last", "a b"),
        ("pass()", "--Ids.last", "a b"),
        ("pass()", "last %= 2", "a b"),
        ("pass()", "last >>>= 1", "a b"),
        ("pass()", "last.incrementAndGet()", "a b"),
        ("pass()", "use(1 + last >= 2)", "a"),
    ]);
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
