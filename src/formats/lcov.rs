//! LCOV tracefiles. A `TN:` line names the test of the records after it.

use super::line_coverage::{is_hit, whole_number};
use super::{CoveragePoint, Flaw, LineCoverage};

pub(super) fn is_lcov(text: &str) -> bool {
    lines(text)
        .take(20)
        .any(|(_, line)| line.starts_with("TN:") || line.starts_with("SF:"))
}

fn lines(text: &str) -> impl Iterator<Item = (usize, &str)> {
    let lines = text.split(if text.contains('\n') { '\n' } else { '\r' });
    // Tracefiles are often joined with `cat`, byte-order marks and all.
    let trimmed = lines.map(|line| line.trim_start_matches('\u{feff}').trim());
    (1..)
        .zip(trimmed)
        .filter(|(_, line)| !line.is_empty() && !line.starts_with('#'))
}

#[derive(Default)]
struct Tracefile<'a> {
    coverage: LineCoverage,
    test: &'a str,
    /// Of the open record.
    path: Option<&'a str>,
    /// What the open record has hit so far. Looking its test up for each line would take most of the time.
    hits: Vec<CoveragePoint>,
    /// A test is named, and its first record is still to come.
    awaits_record: bool,
}

pub(super) fn parse(text: &str) -> Result<LineCoverage, Flaw> {
    let mut file = Tracefile::default();
    for (number, line) in lines(text) {
        file.add(line)
            .map_err(|flaw| format!("line {number}: {flaw}"))?;
    }
    if file.path.is_some() || file.awaits_record {
        return Err(
            "its last record has no end_of_record, so it is cut short; write it again".into(),
        );
    }
    Ok(file.coverage)
}

impl<'a> Tracefile<'a> {
    fn add(&mut self, line: &'a str) -> Result<(), Flaw> {
        let (key, value) = line.split_once(':').unwrap_or((line, ""));
        let mut fields = value.split(',');
        let (point, hit) = match (key, self.path) {
            ("TN", _) => {
                self.coverage.cover_all_in(self.test, self.hits.drain(..));
                self.test = value.trim();
                self.awaits_record = !self.test.is_empty() || self.coverage.file_count() == 0;
                return Ok(());
            }
            ("SF" | "KF", None) => {
                (self.path, self.awaits_record) = (Some(value.trim()), false);
                return Ok(());
            }
            ("SF" | "KF", Some(_)) => {
                return Err("the record before this one has no end_of_record".into());
            }
            ("end_of_record", _) => {
                self.coverage.cover_all_in(self.test, self.hits.drain(..));
                (self.path, self.awaits_record) = (None, false);
                return Ok(());
            }
            ("DA" | "BRDA", None) => {
                return Err(format!(
                    "{key} stands outside a record; expected SF before it"
                ));
            }
            ("DA", Some(path)) => (
                self.coverage
                    .line(path, whole_number("the line number", fields.next())?),
                is_hit(fields.next())?,
            ),
            ("BRDA", Some(path)) => {
                // The branch's name may hold commas.
                let parts = value
                    .split_once(',')
                    .and_then(|(line, rest)| Some((line, rest.rsplit_once(',')?)));
                let (line, (name, taken)) = parts.ok_or("expected BRDA:line,block,branch,taken")?;
                (
                    self.coverage
                        .branch(path, whole_number("the line number", Some(line))?, name),
                    is_hit(Some(taken))?,
                )
            }
            (_, Some(_)) if !line.contains(':') => {
                return Err(format!(
                    "`{line:.40}` is no LCOV line; is the file cut short?"
                ));
            }
            _ => return Ok(()),
        };
        self.hits.extend(hit.then_some(point));
        Ok(())
    }
}
