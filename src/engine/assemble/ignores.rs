//! The `firmcov: ignore` comments that set nothing aside.

use super::originals::CompiledSource;
use crate::coverage::{Line, Measurement};
use crate::engine::code::Code;
use crate::error::Result;
use crate::rewrite::{Recipe, ignores};

/// Notes the comments that no site of any of `recipes` answers to.
pub(crate) fn add_stale_ignores(
    measurement: &mut Measurement,
    code: &Code,
    compiled: &[Option<CompiledSource>],
    recipes: &[Recipe],
) -> Result<()> {
    let stale = code.each_source(|id| {
        let tree = &code.sources.files[id].tree;
        let mut comments = if compiled[id].is_some() {
            ignores(tree)
        } else {
            Vec::new()
        };
        for recipe in recipes {
            if comments.is_empty() {
                break;
            }
            let sites = code.rewrite_everywhere(id, recipe)?.sites;
            comments.retain(|comment| !sites.iter().any(|site| comment.covers(tree, site.origin)));
        }
        Ok(comments)
    })?;

    for (source, comments) in code.sources.files.iter().zip(stale) {
        for comment in comments {
            if comment.reason.is_empty() {
                measurement.warnings.push(format!(
                    "{}:{}: this comment has no reason after `firmcov: ignore`, so it sets \
                     nothing aside",
                    source.path, comment.line
                ));
            } else {
                measurement.stale_ignores.push(Line {
                    path: source.path.clone(),
                    line: comment.line,
                });
            }
        }
    }
    Ok(())
}
