//! LCOV tracefiles. A `TN:` line names the test of the records after it.

use super::fields::{Flaw, is_hit, whole_number};
use super::line_coverage::{CoveragePoint, LineCoverage};

/// The format is told by this many lines.
const OPENING_LINES: usize = 20;

pub(super) fn is_lcov(text: &str) -> bool {
    numbered_lines(text)
        .take(OPENING_LINES)
        .any(|(_, line)| line.starts_with("TN:") || line.starts_with("SF:"))
}

/// Without blank lines and comments.
fn numbered_lines(text: &str) -> impl Iterator<Item = (usize, &str)> {
    let line_end = if text.contains('\n') { '\n' } else { '\r' };
    // Tracefiles are often joined with `cat`, byte-order marks and all.
    let lines = text
        .split(line_end)
        .map(|line| line.trim_start_matches('\u{feff}').trim());
    (1..)
        .zip(lines)
        .filter(|(_, line)| !line.is_empty() && !line.starts_with('#'))
}

pub(super) fn parse(text: &str) -> Result<LineCoverage, Flaw> {
    let mut file = Tracefile::default();
    for (number, line) in numbered_lines(text) {
        file.add(line)
            .map_err(|flaw| format!("line {number}: {flaw}"))?;
    }
    if file.path.is_some() || file.awaits_record {
        let flaw = "its last record has no end_of_record, so it is cut short; write it again";
        return Err(flaw.into());
    }
    Ok(file.coverage)
}

#[derive(Default)]
struct Tracefile<'a> {
    coverage: LineCoverage,
    test: &'a str,
    /// Of the open record.
    path: Option<&'a str>,
    /// What the open record has hit so far. Looking its test up for each line would be slow.
    hits: Vec<CoveragePoint>,
    /// A test is named, and its first record is still to come.
    awaits_record: bool,
}

impl<'a> Tracefile<'a> {
    fn add(&mut self, line: &'a str) -> Result<(), Flaw> {
        let (key, value) = line.split_once(':').unwrap_or((line, ""));
        match key {
            "TN" => self.begin_test(value.trim()),
            "SF" | "KF" => self.begin_record(value.trim())?,
            "DA" => self.add_line(value)?,
            "BRDA" => self.add_branch(value)?,
            "end_of_record" => self.end_record(),
            _ if self.path.is_some() && !line.contains(':') => {
                return Err(format!(
                    "`{line:.40}` is no LCOV line; is the file cut short?"
                ));
            }
            _ => {}
        }
        Ok(())
    }

    fn begin_test(&mut self, test: &'a str) {
        self.flush_hits();
        self.test = test;
        self.awaits_record = !test.is_empty() || self.coverage.file_count() == 0;
    }

    fn begin_record(&mut self, path: &'a str) -> Result<(), Flaw> {
        if self.path.is_some() {
            return Err("the record before this one has no end_of_record".into());
        }
        self.path = Some(path);
        self.awaits_record = false;
        Ok(())
    }

    fn end_record(&mut self) {
        self.flush_hits();
        self.path = None;
        self.awaits_record = false;
    }

    /// `DA:line,hits[,checksum]`
    fn add_line(&mut self, value: &str) -> Result<(), Flaw> {
        let path = self.path_for("DA")?;
        let mut fields = value.split(',');
        let line = whole_number("the line number", fields.next())?;

        let point = self.coverage.line(path, line);
        if is_hit(fields.next())? {
            self.hits.push(point);
        }
        Ok(())
    }

    /// `BRDA:line,block,branch,taken`, where the branch's name may hold commas.
    fn add_branch(&mut self, value: &str) -> Result<(), Flaw> {
        const EXPECTED: &str = "expected BRDA:line,block,branch,taken";

        let path = self.path_for("BRDA")?;
        let (line, rest) = value.split_once(',').ok_or(EXPECTED)?;
        let (name, taken) = rest.rsplit_once(',').ok_or(EXPECTED)?;
        let line = whole_number("the line number", Some(line))?;

        let point = self.coverage.branch(path, line, name);
        if is_hit(Some(taken))? {
            self.hits.push(point);
        }
        Ok(())
    }

    fn path_for(&self, key: &str) -> Result<&'a str, Flaw> {
        self.path
            .ok_or_else(|| format!("{key} stands outside a record; expected SF before it"))
    }

    fn flush_hits(&mut self) {
        self.coverage.cover_all_in(self.test, &self.hits);
        self.hits.clear();
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn hits_go_to_the_test_that_was_named_last() {
        let text = "SF:a.c\nDA:1,1\nend_of_record\nTN:t\nSF:a.c\nDA:2,1\nDA:3,0\nend_of_record\n";
        let coverage = parse(text).unwrap();
        assert_eq!(coverage.outside_tests.len(), 1);
        assert_eq!(coverage.tests["t"].len(), 1);
        assert_eq!(coverage.line_counts().total, 3);
    }
}
