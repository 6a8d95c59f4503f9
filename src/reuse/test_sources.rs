//! Joins the ids of tests to the code that declares them.

use std::collections::{BTreeMap, HashMap, HashSet};

use super::code::{Code, CodeFile, DeclarationId};
use super::impact::Impact;
use super::kept_state::is_test_method;
use crate::coverage::Reason;
use crate::language::Language;
use crate::project::shard_unit;
use crate::syntax::is_among;
use crate::syntax::outline::DeclarationKind;

/// With these, the tests of a class share objects or depend on their order.
const SIGNS_OF_SHARING: &str = "BeforeAll BeforeClass AfterAll AfterClass ClassRule PER_CLASS \
    TestMethodOrder FixMethodOrder Parameterized testng";
/// With these, the tests of several classes do.
const SIGNS_OF_A_CONTAINER: &str = "springframework quarkus micronaut arquillian dropwizard \
    BeforeSuite BeforeTest BeforeGroups dependsOnGroups";
/// Methods with these run round the tests of their own class and its subclasses, and no others.
const FIXTURES: &str = "Before After BeforeEach AfterEach BeforeAll AfterAll BeforeClass \
    AfterClass BeforeMethod AfterMethod";

pub(super) struct TestSources<'c, 't> {
    code: &'c Code<'t>,
    /// Java: the files by the names of their outermost types.
    files_by_type: HashMap<&'t str, Vec<usize>>,
    /// Rust: the names of the test functions.
    test_names: HashSet<&'t str>,
}

impl<'c, 't> TestSources<'c, 't> {
    pub fn new(code: &'c Code<'t>) -> Self {
        let mut sources = Self {
            code,
            files_by_type: HashMap::new(),
            test_names: HashSet::new(),
        };
        for id in code.ids() {
            let declaration = code.declaration(id);
            if declaration.kind == DeclarationKind::Type && declaration.parent.is_none() {
                let files = sources.files_by_type.entry(declaration.name()).or_default();
                files.push(id.file);
            }
            if sources.is_rust_test(id) {
                sources.test_names.insert(declaration.name());
            }
        }
        sources
    }

    fn is_rust_test(&self, id: DeclarationId) -> bool {
        let declaration = self.code.declaration(id);
        let mut attributes = declaration.annotations.iter();
        self.code.language == Language::Rust
            && declaration.kind == DeclarationKind::Function
            && attributes.any(|name| name.contains("test"))
    }

    /// Why the tests of each [`Self::source_name`] are affected through their own code.
    pub fn affected_names(&self, impact: &Impact<'_, 't>) -> BTreeMap<&'t str, Reason> {
        let mut names = BTreeMap::new();
        if self.code.language == Language::Rust {
            for (&id, reason) in &impact.declarations {
                if self.is_rust_test(id) {
                    names.insert(self.code.declaration(id).name(), reason.clone());
                }
            }
            return names;
        }

        let declarations = impact.declarations.iter();
        let files: HashMap<usize, &Reason> = declarations.map(|(id, it)| (id.file, it)).collect();
        names.clone_from(&impact.diminished_types);
        for (name, homes) in &self.files_by_type {
            if let Some(&reason) = homes.iter().find_map(|file| files.get(file)) {
                names.insert(name, reason.clone());
            }
        }
        names
    }

    /// Of the Rust function or the Java class that declares a test. `None` if a macro, a doc
    /// comment or another language does.
    pub fn source_name<'i>(&self, test: &'i str) -> Option<&'i str> {
        match self.code.language {
            Language::Java => {
                Some(class_name(test)).filter(|it| self.files_by_type.contains_key(it))
            }
            Language::Rust if is_doc_test(test) => None,
            Language::Rust => test
                .rsplit("::")
                .next()
                .filter(|it| self.test_names.contains(it)),
        }
    }

    /// Whether a Java test's outcome or hits may depend on the other tests of its class.
    pub fn shares_with_its_class(&self, test: &str) -> bool {
        self.any_file_of(test, |file| {
            has_word_among(file, SIGNS_OF_SHARING) || has_static_object(file)
        })
    }

    /// Whether a Java test may use objects that a test of another class has made.
    pub fn is_in_container(&self, test: &str) -> bool {
        self.any_file_of(test, |file| has_word_among(file, SIGNS_OF_A_CONTAINER))
    }

    /// Among the file of the test's class, and those of its superclasses and annotations.
    fn any_file_of(&self, test: &str, holds: impl Fn(&CodeFile<'_>) -> bool) -> bool {
        let mut waiting = vec![class_name(test)];
        let mut seen = HashSet::new();
        while let Some(name) = waiting.pop() {
            for &index in self.files_by_type.get(name).into_iter().flatten() {
                let file = &self.code.files[index];
                if file.is_probed || !seen.insert(index) {
                    continue;
                }
                if holds(file) {
                    return true;
                }
                for declaration in &file.outline.declarations {
                    if declaration.kind == DeclarationKind::Type {
                        waiting.extend(file.outline.words(declaration.tokens()));
                    }
                }
            }
        }
        false
    }
}

/// Whether a Java declaration is a test, or a fixture that stands beside tests.
pub(super) fn is_run_with_its_class(file: &CodeFile<'_>, index: usize) -> bool {
    let declarations = &file.outline.declarations;
    let is_marked = |names| {
        let mut annotations = declarations[index].annotations.iter();
        annotations.any(|name| is_among(name, names))
    };
    let is_fixture = declarations[index].kind == DeclarationKind::Function
        && is_marked(FIXTURES)
        && declarations.iter().any(is_test_method);
    // TestNG runs these two round many classes.
    let is_test = is_test_method(&declarations[index]) && !is_marked("BeforeTest AfterTest");
    file.is_test && (is_test || is_fixture)
}

/// Whether a function is one test of its own name. Another attribute may make several of it.
pub(super) fn is_plain_rust_test(file: &CodeFile<'_>, index: usize) -> bool {
    let function = &file.outline.declarations[index];
    let texts: Vec<&str> = file.outline.texts(function.tokens()).collect();
    let mut attributes = function.annotations.iter();
    function.kind == DeclarationKind::Function
        && texts.starts_with(&["#", "[", "test", "]"])
        && attributes.all(|name| is_among(name, "test should_panic ignore"))
}

pub(super) fn is_doc_test(test: &str) -> bool {
    test.contains("::doc/")
}

/// Without its package.
pub(super) fn class_name(test: &str) -> &str {
    let class = shard_unit(test);
    class.rsplit('.').next().unwrap_or(class)
}

fn has_word_among(file: &CodeFile<'_>, words: &str) -> bool {
    let words: HashSet<&str> = words.split_ascii_whitespace().collect();
    let mut tokens = file.outline.tokens.iter();
    tokens.any(|token| words.contains(token.text))
}

/// A static field that isn't a constant number or string.
fn has_static_object(file: &CodeFile<'_>) -> bool {
    let outline = &file.outline;
    outline.declarations.iter().any(|field| {
        let texts = outline.texts(field.tokens());
        let type_name = texts.take_while(|text| *text != field.name()).last();
        let is_plain = type_name.is_some_and(|it| is_among(it, "String int long char boolean"));
        field.kind == DeclarationKind::Value && !(is_plain && outline.has(field.tokens(), "final"))
    })
}
