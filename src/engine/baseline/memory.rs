//! Keeps the compiler's lessons for the next run, which then builds once and not twice or more.
//!
//! A lesson is kept only while the compiler would teach it again: its function has the same text,
//! and so has all that can decide the types there. That is everything but the bodies of other
//! functions.

use std::collections::HashSet;
use std::fs;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use crate::digest::{digest_of, short_digest};
use crate::engine::code::Code;
use crate::engine::drafts::Draft;
use crate::engine::lessons::{Lesson, LessonKind};
use crate::engine::session::Session;
use crate::error::{Error, Result};
use crate::files::{normalized, remove, write_if_different};
use crate::ids::SourceId;
use crate::source::owning_function;
use crate::syntax::{Kind, Node, Role, Span, Tree};

#[derive(Serialize, Deserialize)]
struct Memory {
    /// Stands for all that the lessons depend on, beside their own functions.
    circumstances: String,
    lessons: Vec<KeptLesson>,
}

#[derive(Serialize, Deserialize)]
struct KeptLesson {
    source: usize,
    /// Its index among the [`items_of`] its source.
    item: usize,
    /// Of that item's text.
    digest: String,
    /// From the start of the item.
    start: usize,
    length: usize,
    kind: LessonKind,
}

/// Has the session's code learn what still holds.
pub(super) fn recall_lessons(session: &mut Session<'_>, drafts: &[Draft]) -> Result<()> {
    let saved = fs::read(memory_file(session)).unwrap_or_default();
    // Without its memory a run only builds more often.
    let Ok(memory) = serde_json::from_slice::<Memory>(&saved) else {
        return Ok(());
    };
    if circumstances(session, drafts)? != Some(memory.circumstances) {
        return Ok(());
    }

    let mut lessons = Vec::new();
    for kept in &memory.lessons {
        match kept.place_in(&session.code) {
            Some(lesson) => lessons.push(lesson),
            // A fact has shaped the probes of other functions too.
            None if matches!(kept.kind, LessonKind::Fact { .. }) => return Ok(()),
            None => {}
        }
    }
    for lesson in lessons {
        session.code.learn(lesson);
    }
    Ok(())
}

/// For a build that the compiler has accepted.
pub(super) fn keep_lessons(session: &Session<'_>, drafts: &[Draft]) -> Result<()> {
    let code = &session.code;
    let mut lessons = Vec::new();
    for lesson in &code.lessons {
        lessons.extend(KeptLesson::of(lesson, code));
    }
    // What was given up for a macro's or a file's sake may have cost other probes on the way.
    if lessons.len() < code.lessons.len() {
        lessons.retain(|kept| matches!(kept.kind, LessonKind::Refuted(_)));
    }

    let file = memory_file(session);
    if lessons.is_empty() {
        return remove(&file);
    }
    let Some(circumstances) = circumstances(session, drafts)? else {
        return remove(&file);
    };
    let memory = Memory {
        circumstances,
        lessons,
    };
    let json = serde_json::to_vec(&memory).map_err(|it| Error::internal(it.to_string()))?;
    write_if_different(&file, &json)
}

fn memory_file(session: &Session<'_>) -> PathBuf {
    let name = match session.code.planting {
        Some(_) => "lessons-of-faults.json",
        None => "lessons.json",
    };
    session.original().sandbox().scratch.join(name)
}

impl KeptLesson {
    /// `None` for one about a whole file, or about a macro, which depends on all of its calls.
    fn of(lesson: &Lesson, code: &Code) -> Option<Self> {
        let tree = &code.sources.files[lesson.source].tree;
        let items = items_of(tree);
        let index = items.iter().position(|it| it.span().covers(lesson.span))?;
        let item = items[index];
        (!item.is(Kind::MacroRules)).then(|| Self {
            source: lesson.source.0,
            item: index,
            digest: short_digest(item.text().as_bytes()),
            start: lesson.span.start - item.span().start,
            length: lesson.span.len(),
            kind: lesson.kind.clone(),
        })
    }

    /// `None` if its function has changed.
    fn place_in(&self, code: &Code) -> Option<Lesson> {
        let tree = &code.sources.files.get(self.source)?.tree;
        let item = *items_of(tree).get(self.item)?;
        let start = item.span().start + self.start;
        (short_digest(item.text().as_bytes()) == self.digest).then(|| Lesson {
            source: SourceId(self.source),
            span: Span::new(start, start + self.length),
            kind: self.kind.clone(),
        })
    }
}

/// The outermost functions, constants and macros.
fn items_of(tree: &Tree) -> Vec<Node<'_>> {
    let is_item = |node: &Node<'_>| {
        matches!(node.kind(), Kind::Function | Kind::Item | Kind::MacroRules)
            && owning_function(*node) == *node
    };
    tree.root().subtree().filter(is_item).collect()
}

/// `None` if the build tool can't tell.
fn circumstances(session: &Session<'_>, drafts: &[Draft]) -> Result<Option<String>> {
    let original = session.original();
    let sandbox = original.sandbox();
    let Some(compilation) = session.tool.compilation(sandbox)? else {
        return Ok(None);
    };

    let files = &session.code.sources.files;
    let outlines = session.code.each_source(|id| {
        let tree = &files[id].tree;
        let parts = if compilation.may_read_bodies {
            vec![tree.text.as_str()]
        } else {
            outline_of(tree)
        };
        Ok(digest_of(&(&files[id].path, parts)))
    })?;
    let sources: HashSet<PathBuf> = files
        .iter()
        .map(|file| normalized(&session.root.join(&file.path)))
        .collect();
    let is_in_git = |path: &Path| path.iter().any(|name| name == ".git");
    let other_files = sandbox.snapshot_version(|it| !sources.contains(it) && !is_in_git(it));

    let variants: Vec<_> = drafts
        .iter()
        .map(|draft| (&draft.name, draft.is_observed, draft.recipe.rule_texts()))
        .collect();
    let version = env!("CARGO_PKG_VERSION");
    let all = (version, compilation.setup, outlines, other_files, variants);
    Ok(Some(digest_of(&all)))
}

/// The text round the bodies that no other code can depend on.
fn outline_of(tree: &Tree) -> Vec<&str> {
    let mut parts = Vec::new();
    let mut start = 0;
    for body in items_of(tree).into_iter().filter_map(private_body) {
        parts.push(&tree.text[start..body.span().start]);
        start = body.span().end;
    }
    parts.push(&tree.text[start..]);
    parts
}

/// A `const fn` may give the length of an array. The body of a function that is `async`, or that
/// returns `impl Trait`, decides whether its result is `Send`. An `impl` in a body holds everywhere.
fn private_body(function: Node<'_>) -> Option<Node<'_>> {
    let body = function.child(Role::Body)?;
    let head = Span::new(function.span().start, body.span().start).of(&function.tree.text);
    let (_, result) = head.split_once("->").unwrap_or_default();
    let has_word = |text: &str, words: &[&str]| {
        let mut all = text.split(|letter: char| !letter.is_alphanumeric() && letter != '_');
        all.any(|word| words.contains(&word))
    };
    let is_seen_outside = has_word(head, &["const", "async"])
        || has_word(result, &["impl"])
        || has_word(body.text(), &["impl", "macro_export"]);
    (function.is(Kind::Function) && !is_seen_outside).then_some(body)
}
