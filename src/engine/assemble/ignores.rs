//! The `firmcov: ignore` comments of the compiled sources.

use super::originals::CompiledSource;
use crate::coverage::{IgnoreComment, IgnoredKind, Measurement};
use crate::engine::code::Code;
use crate::engine::drafts::Draft;
use crate::error::Result;
use crate::ids::SourceId;
use crate::rewrite::{Ignore, Recipe, RuleBook, ignores};
use crate::source::place;
use crate::syntax::Span;

/// Notes each comment that has a reason, and warns of the others.
pub(crate) fn add_ignore_comments(
    measurement: &mut Measurement,
    code: &Code,
    compiled: &[Option<CompiledSource>],
    book: &RuleBook,
    drafts: &[Draft],
) -> Result<()> {
    let mut recipes: Vec<Recipe> = book.rules.iter().cloned().map(Recipe::Rule).collect();
    recipes.extend(drafts.iter().map(|draft| draft.recipe.clone()));
    let comments = code.each_source(|id| match &compiled[id] {
        Some(compiled) => comments_of(code, id, compiled, book, &recipes),
        None => Ok(Vec::new()),
    })?;

    for comment in comments.into_iter().flatten() {
        if comment.reason.is_empty() {
            measurement.warnings.push(format!(
                "{}:{}: this comment has no reason after `firmcov: ignore`, so it sets nothing \
                 aside",
                comment.path, comment.line
            ));
        } else {
            measurement.ignore_comments.push(comment);
        }
    }
    Ok(())
}

fn comments_of(
    code: &Code,
    id: SourceId,
    compiled: &CompiledSource,
    book: &RuleBook,
    recipes: &[Recipe],
) -> Result<Vec<IgnoreComment>> {
    let source = &code.sources.files[id];
    let tree = &source.tree;
    let mut found = ignores(tree);
    // A comment in code for another feature or platform isn't stale: that build needs it.
    found.retain(|ignore| {
        let line_start = ignore.target.code[0].start;
        !compiled.disabled.hold(line_start) || source.left_out.hold(line_start)
    });
    if found.is_empty() {
        return Ok(Vec::new());
    }

    let mut sites = Vec::new();
    for recipe in recipes {
        let rewritten = code.rewrite_everywhere(id, recipe)?;
        sites.extend(rewritten.sites.iter().map(|site| site.origin));
    }
    let places = |spans: &[Span]| spans.iter().map(|&span| place(tree, span)).collect();
    let mut comments = Vec::new();
    for ignore in found {
        let mut comment = IgnoreComment {
            path: source.path.clone(),
            line: ignore.line,
            reason: ignore.reason.clone(),
            kind: IgnoredKind::Rewrite,
            target_line: ignore.target_line,
            code: Vec::new(),
            branches: Vec::new(),
            has_site: sites.iter().any(|&site| ignore.covers(tree, site)),
        };
        if !names_a_rule(&ignore, book) {
            comment.kind = ignore.target.kind;
            comment.code = places(&ignore.target.code);
            comment.branches = places(&ignore.target.branches);
        }
        comments.push(comment);
    }
    Ok(comments)
}

/// As in `firmcov: ignore flatten-and: a test fails`, which `merge` prints.
fn names_a_rule(ignore: &Ignore, book: &RuleBook) -> bool {
    let name = ignore.reason.split(':').next().unwrap_or_default();
    name != "all" && book.recipes(&[name.to_owned()]).is_ok()
}
