//! JaCoCo's and Cobertura's XML. Neither tells tests apart, or says which of a line's branches were
//! taken.

use super::fields::{Flaw, is_hit, whole_number};
use super::line_coverage::LineCoverage;
use super::xml::{self, Tag, XmlNode};

const MOST_BRANCHES_A_LINE: u32 = 65_536;

/// A `<line>` of either format.
struct Line {
    number: u32,
    is_hit: bool,
    branches: BranchCounts,
}

#[derive(Default)]
struct BranchCounts {
    taken: u32,
    all: u32,
}

pub(super) fn jacoco(text: &str) -> Result<LineCoverage, Flaw> {
    let mut coverage = LineCoverage::new();
    // The names of the groups, the package and the source file.
    let mut path: Vec<String> = Vec::new();
    let mut is_jacoco = false;
    xml::walk(text, |node, _| {
        match node {
            XmlNode::Open(tag) if matches!(tag.name(), "group" | "package" | "sourcefile") => {
                let [name] = tag.attributes(["name"])?;
                path.push(name.unwrap_or_default().into_owned());
            }
            XmlNode::Close("group" | "package" | "sourcefile") => {
                path.pop();
            }
            XmlNode::Close("sessioninfo" | "counter") => is_jacoco = true,
            XmlNode::Open(tag) if tag.name() == "line" => {
                jacoco_line(&tag)?.add_to(&mut coverage, &path.join("/"))?;
                is_jacoco = true;
            }
            _ => {}
        }
        Ok(())
    })?;

    if !is_jacoco {
        return Err("its <report> has no lines or counters; expected JaCoCo XML".into());
    }
    Ok(coverage)
}

fn jacoco_line(tag: &Tag) -> Result<Line, Flaw> {
    let [number, instructions, missed, taken] = tag.attributes(["nr", "ci", "mb", "cb"])?;
    let missed = whole_number("mb", missed.as_deref().or(Some("0")))?;
    let taken = whole_number("cb", taken.as_deref().or(Some("0")))?;
    Ok(Line {
        is_hit: is_hit(instructions.as_deref().or(Some("0")))?,
        number: whole_number("nr", number.as_deref())?,
        branches: BranchCounts {
            taken,
            all: taken.saturating_add(missed),
        },
    })
}

pub(super) fn cobertura(text: &str) -> Result<LineCoverage, Flaw> {
    let mut coverage = LineCoverage::new();
    let mut path: Option<String> = None;
    let mut is_cobertura = false;
    xml::walk(text, |node, _| {
        let XmlNode::Open(tag) = node else {
            return Ok(());
        };
        match tag.name() {
            "packages" => is_cobertura = true,
            "class" if is_cobertura => {
                let [file, name] = tag.attributes(["filename", "name"])?;
                path = file.or(name).map(String::from);
            }
            // A method repeats its class's lines, which then count once.
            "line" => {
                if let Some(path) = &path {
                    cobertura_line(&tag)?.add_to(&mut coverage, path)?;
                }
            }
            _ => {}
        }
        Ok(())
    })?;

    if !is_cobertura {
        return Err("its <coverage> has no <packages>; expected Cobertura XML".into());
    }
    Ok(coverage)
}

fn cobertura_line(tag: &Tag) -> Result<Line, Flaw> {
    let [number, hits, conditions] = tag.attributes(["number", "hits", "condition-coverage"])?;
    Ok(Line {
        branches: cobertura_branches(&conditions.unwrap_or_default())?,
        number: whole_number("number", number.as_deref())?,
        is_hit: is_hit(hits.as_deref())?,
    })
}

/// Reads `50% (1/2)`. A bare percentage gives no count.
fn cobertura_branches(conditions: &str) -> Result<BranchCounts, Flaw> {
    let Some((_, counts)) = conditions.split_once('(') else {
        return Ok(BranchCounts::default());
    };
    let mut counts = counts.split(['/', ')']);
    let taken = whole_number("a count in condition-coverage", counts.next())?;
    let all = whole_number("a count in condition-coverage", counts.next())?;
    Ok(BranchCounts { taken, all })
}

impl Line {
    fn add_to(self, coverage: &mut LineCoverage, path: &str) -> Result<(), Flaw> {
        let BranchCounts { taken, all } = self.branches;
        if all > MOST_BRANCHES_A_LINE {
            return Err(format!(
                "a line has {all} branches, which is past the limit of {MOST_BRANCHES_A_LINE}"
            ));
        }

        let point = coverage.line(path, self.number);
        if self.is_hit {
            coverage.cover_outside_tests(point);
        }
        for index in 0..all {
            let point = coverage.branch(path, self.number, &index.to_string());
            if index < taken {
                coverage.cover_outside_tests(point);
            }
        }
        Ok(())
    }
}
