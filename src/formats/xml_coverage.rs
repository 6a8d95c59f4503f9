//! JaCoCo's and Cobertura's XML. Neither tells tests apart, or says which of a line's branches were taken.

use super::line_coverage::{is_hit, whole_number};
use super::xml::{self, Node};
use super::{Flaw, LineCoverage};

const BRANCHES_A_LINE: u32 = 65_536;

pub(super) fn jacoco(text: &str) -> Result<LineCoverage, Flaw> {
    let mut coverage = LineCoverage::new();
    // The names of the groups, the package and the source file.
    let mut path: Vec<String> = Vec::new();
    let mut is_jacoco = false;
    xml::walk(text, |node, _| {
        match node {
            Node::Open(tag) if matches!(tag.name(), "group" | "package" | "sourcefile") => {
                let [name] = tag.attributes(["name"])?;
                path.push(name.unwrap_or_default().into_owned());
            }
            Node::Close("group" | "package" | "sourcefile") => drop(path.pop()),
            Node::Close("sessioninfo" | "counter") => is_jacoco = true,
            Node::Open(tag) if tag.name() == "line" => {
                let [line, instructions, missed, covered] =
                    tag.attributes(["nr", "ci", "mb", "cb"])?;
                let count = |what, text: Option<&str>| whole_number(what, text.or(Some("0")));
                let (missed, covered) = (
                    count("mb", missed.as_deref())?,
                    count("cb", covered.as_deref())?,
                );
                let hit = is_hit(instructions.as_deref().or(Some("0")))?;
                let line = whole_number("nr", line.as_deref())?;
                add_line(
                    &mut coverage,
                    &path.join("/"),
                    line,
                    hit,
                    [covered, covered.saturating_add(missed)],
                )?;
                is_jacoco = true;
            }
            _ => {}
        }
        Ok(())
    })?;
    is_jacoco
        .then_some(coverage)
        .ok_or_else(|| "its <report> has no lines or counters; expected JaCoCo XML".into())
}

pub(super) fn cobertura(text: &str) -> Result<LineCoverage, Flaw> {
    let mut coverage = LineCoverage::new();
    let mut path: Option<String> = None;
    let mut is_cobertura = false;
    xml::walk(text, |node, _| {
        let Node::Open(tag) = node else { return Ok(()) };
        match (tag.name(), &path) {
            ("packages", _) => is_cobertura = true,
            ("class", _) if is_cobertura => {
                let [file, name] = tag.attributes(["filename", "name"])?;
                path = file.or(name).map(String::from);
            }
            // A method repeats its class's lines, which then count once.
            ("line", Some(path)) => {
                let [line, hits, conditions] =
                    tag.attributes(["number", "hits", "condition-coverage"])?;
                let branches = conditions.as_deref().map_or(Ok([0, 0]), branches)?;
                add_line(
                    &mut coverage,
                    path,
                    whole_number("number", line.as_deref())?,
                    is_hit(hits.as_deref())?,
                    branches,
                )?;
            }
            _ => {}
        }
        Ok(())
    })?;
    is_cobertura
        .then_some(coverage)
        .ok_or_else(|| "its <coverage> has no <packages>; expected Cobertura XML".into())
}

/// Reads `50% (1/2)`. A bare percentage gives no count.
fn branches(conditions: &str) -> Result<[u32; 2], Flaw> {
    let Some((_, counts)) = conditions.split_once('(') else {
        return Ok([0, 0]);
    };
    let mut counts = counts.split(['/', ')']);
    let mut count = || whole_number("a count in condition-coverage", counts.next());
    Ok([count()?, count()?])
}

fn add_line(
    coverage: &mut LineCoverage,
    path: &str,
    line: u32,
    hit: bool,
    [taken, all]: [u32; 2],
) -> Result<(), Flaw> {
    if all > BRANCHES_A_LINE {
        return Err(format!(
            "a line has {all} branches, which is past the limit of {BRANCHES_A_LINE}"
        ));
    }
    let point = coverage.line(path, line);
    if hit {
        coverage.cover_outside_tests(point);
    }
    for index in 0..all {
        let point = coverage.branch(path, line, &index.to_string());
        if index < taken {
            coverage.cover_outside_tests(point);
        }
    }
    Ok(())
}
