//! The files that firmcov and a JVM exchange: a record a line, its fields escaped and parted by tabs.

/// A name and its values.
pub(crate) type Record = Vec<String>;

pub(crate) fn record<S: AsRef<str>>(name: &str, values: impl IntoIterator<Item = S>) -> Record {
    [name.to_owned()]
        .into_iter()
        .chain(values.into_iter().map(|value| value.as_ref().to_owned()))
        .collect()
}

pub(super) fn fields(record: &Record) -> Vec<&str> {
    record.iter().map(String::as_str).collect()
}

pub(super) fn parse(line: &str) -> Record {
    line.split('\t').map(unescaped).collect()
}

pub(super) fn text<'a>(records: impl IntoIterator<Item = &'a Record>) -> String {
    let escaped = |field: &String| {
        field
            .replace('\\', "\\\\")
            .replace('\t', "\\t")
            .replace('\n', "\\n")
            .replace('\r', "\\r")
    };
    records
        .into_iter()
        .map(|record| record.iter().map(escaped).collect::<Vec<_>>().join("\t") + "\n")
        .collect()
}

fn unescaped(field: &str) -> String {
    let parts = field.split("\\\\").map(|part| {
        part.replace("\\t", "\t")
            .replace("\\n", "\n")
            .replace("\\r", "\r")
    });
    if field.contains('\\') {
        parts.collect::<Vec<_>>().join("\\")
    } else {
        field.to_owned()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn any_text_survives() {
        let written = record("name", ["a\tb\r\n", "", "c:\\temp\\\n\\\\n", "größe"]);
        assert_eq!(parse(text([&written]).strip_suffix('\n').unwrap()), written);
    }
}
