//! Reads tests of any language from JSON Lines.

use std::path::Path;

use jiff::Timestamp;
use jiff::civil::DateTime;
use jiff::tz::Offset;
use serde::Deserialize;

use super::described::{DescribedTest, DescribedTests, KnownBy, TestGap};
use super::features::describe;
use crate::error::{Error, Result};

#[derive(Deserialize)]
struct Row {
    id: String,
    project: Option<String>,
    language: Option<String>,
    body: String,
    flaky: Option<bool>,
    date: Option<String>,
    code_under_test: Option<String>,
}

/// `text` is that of the file at `path`.
pub(crate) fn parse_data(text: &str, path: &Path, code_under_test: bool) -> Result<DescribedTests> {
    let mut found = DescribedTests::default();
    let mut without_code = 0;
    for (number, line) in (1..).zip(text.lines()) {
        if line.trim().is_empty() {
            continue;
        }
        let place = format!("{}:{number}", path.display());
        let mut row = Row::parse(line).map_err(|cause| cause.within(&place))?;
        if !code_under_test {
            row.code_under_test = None;
        } else if row.code_under_test.is_none() {
            without_code += 1;
        }
        found
            .tests
            .push(row.into_test().map_err(|cause| cause.within(&place))?);
    }

    if found.tests.is_empty() {
        return Err(Error::input(format!(
            "{} holds no test; write one JSON object a line",
            path.display()
        )));
    }
    if without_code > 0 {
        found
            .notes
            .push(TestGap::NoCodeGiven(without_code).to_string());
    }
    Ok(found)
}

impl Row {
    fn parse(line: &str) -> Result<Self> {
        serde_json::from_str(line).map_err(|cause| {
            // The parser sees one line at a time, so its line number would mislead.
            let cause = cause.to_string().replace("at line 1 column", "at column");
            Error::input(format!(
                "{cause}; each line must be a JSON object of id, project, language, body, flaky \
                 and date"
            ))
        })
    }

    fn into_test(self) -> Result<DescribedTest> {
        let date = match self.date.as_deref() {
            None | Some("") => None,
            Some(date) => Some(seconds_since_1970(date)?),
        };
        let language = self.language.unwrap_or_default();
        let code_under_test = self.code_under_test.unwrap_or_default();
        Ok(DescribedTest {
            id: self.id,
            project: self.project.unwrap_or_default(),
            description: describe(&language, &self.body, &code_under_test),
            flaky: self.flaky,
            known: (self.flaky == Some(true)).then_some(KnownBy::Label),
            date,
        })
    }
}

/// Reads ISO 8601, or git's form of it. A time without an offset is in UTC.
fn seconds_since_1970(date: &str) -> Result<i64> {
    let time = date
        .parse::<Timestamp>()
        .or_else(|_| Timestamp::strptime("%F %T %z", date))
        .or_else(|_| Offset::UTC.to_timestamp(date.parse::<DateTime>()?));
    match time {
        Ok(time) => Ok(time.as_second()),
        Err(_) => Err(Error::input(format!(
            "{date:?} is no date such as 2024-05-17 or 2024-05-17T09:30:00Z"
        ))),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn dates_are_read_as_people_write_them() {
        for date in [
            "1970-01-02",
            "1970-01-02T00:00:00Z",
            "1970-01-02 00:00:00",
            "1970-01-02 02:00:00 +0200",
        ] {
            assert_eq!(seconds_since_1970(date).unwrap(), 86400, "{date}");
        }
        assert!(seconds_since_1970("02/01/1970").is_err());
    }
}
