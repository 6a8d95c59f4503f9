//! Reads tests of any language from JSON Lines.

use std::path::Path;

use jiff::Timestamp;
use jiff::civil::DateTime;
use jiff::tz::Offset;
use serde::Deserialize;

use super::features::describe;
use super::{Test, Tests};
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
pub(crate) fn parse_data(text: &str, path: &Path, code_under_test: bool) -> Result<Tests> {
    let (mut tests, mut without_code) = (Vec::new(), 0);
    for (number, line) in (1..)
        .zip(text.lines())
        .filter(|(_, line)| !line.trim().is_empty())
    {
        let refuse = |cause: String| Error::input(format!("{}:{number}: {cause}", path.display()));
        let row: Row = serde_json::from_str(line).map_err(|cause| {
            let cause = cause.to_string().replace("at line 1 column", "at column");
            refuse(format!("{cause}; each line must be a JSON object of id, project, language, body, flaky and date"))
        })?;
        let date = row.date.filter(|date| !date.is_empty()).map(|date| {
            seconds(&date).ok_or_else(|| {
                refuse(format!(
                    "{date:?} is no date such as 2024-05-17 or 2024-05-17T09:30:00Z"
                ))
            })
        });
        let code = row.code_under_test.filter(|_| code_under_test);
        without_code += usize::from(code_under_test && code.is_none());
        let description = describe(
            &row.language.unwrap_or_default(),
            &row.body,
            &code.unwrap_or_default(),
        );
        let project = row.project.unwrap_or_default();
        tests.push(Test {
            id: row.id,
            project,
            description,
            flaky: row.flaky,
            date: date.transpose()?,
        });
    }
    if tests.is_empty() {
        return Err(Error::input(format!(
            "{} holds no test; write one JSON object a line",
            path.display()
        )));
    }
    let note =
        (without_code > 0).then(|| format!("Tests without a `code_under_test`: {without_code}."));
    Ok(Tests {
        tests,
        notes: note.into_iter().collect(),
    })
}

/// Of ISO 8601, or of git's form of it. Without an offset, it is UTC.
fn seconds(date: &str) -> Option<i64> {
    let with_offset = date
        .parse()
        .or_else(|_| Timestamp::strptime("%F %T %z", date));
    with_offset
        .or_else(|_| Offset::UTC.to_timestamp(date.parse::<DateTime>()?))
        .ok()
        .map(Timestamp::as_second)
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
            assert_eq!(seconds(date), Some(86400), "{date}");
        }
        assert_eq!(seconds("02/01/1970"), None);
    }
}
