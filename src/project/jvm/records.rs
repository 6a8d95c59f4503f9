//! The files that firmcov and a JVM exchange. Each line is a record: a name and its values, escaped
//! and parted by tabs. `runner/Records.java` is the other side.

use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Record {
    fields: Vec<String>,
}

impl Record {
    pub fn new<S: AsRef<str>>(name: &str, values: impl IntoIterator<Item = S>) -> Self {
        let mut fields = vec![name.to_owned()];
        fields.extend(values.into_iter().map(|value| value.as_ref().to_owned()));
        Self { fields }
    }

    /// A record without values.
    pub fn flag(name: &str) -> Self {
        Self {
            fields: vec![name.to_owned()],
        }
    }

    pub(super) fn parse(line: &str) -> Self {
        Self {
            fields: line.split('\t').map(unescaped).collect(),
        }
    }

    pub(super) fn name(&self) -> &str {
        &self.fields[0]
    }

    /// The name and then the values, to match on.
    pub(super) fn fields(&self) -> Vec<&str> {
        self.fields.iter().map(String::as_str).collect()
    }

    /// With its line break.
    pub(super) fn to_line(&self) -> String {
        let fields: Vec<String> = self.fields.iter().map(|field| escaped(field)).collect();
        fields.join("\t") + "\n"
    }
}

fn escaped(field: &str) -> String {
    field
        .replace('\\', "\\\\")
        .replace('\t', "\\t")
        .replace('\n', "\\n")
        .replace('\r', "\\r")
}

fn unescaped(field: &str) -> String {
    if !field.contains('\\') {
        return field.to_owned();
    }
    let mut text = String::new();
    let mut characters = field.chars();
    while let Some(character) = characters.next() {
        if character != '\\' {
            text.push(character);
            continue;
        }
        text.push(match characters.next() {
            Some('t') => '\t',
            Some('n') => '\n',
            Some('r') => '\r',
            _ => '\\',
        });
    }
    text
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn any_text_survives() {
        let written = Record::new("name", ["a\tb\r\n", "", "c:\\temp\\\n\\\\n", "größe"]);
        let line = written.to_line();
        assert_eq!(Record::parse(line.strip_suffix('\n').unwrap()), written);
    }
}
