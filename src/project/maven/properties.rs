//! Reads what `java.util.Properties` has stored. It writes each entry as one line, `key=value`, and
//! escapes any `=` in the key.

use std::collections::BTreeMap;

#[derive(Default)]
pub(super) struct Properties(BTreeMap<String, String>);

impl Properties {
    pub fn parse(text: &str) -> Self {
        let entries = text.lines().filter(|line| !line.starts_with('#'));
        Self(entries.filter_map(parse_entry).collect())
    }

    /// Without surrounding space. Empty if it isn't set.
    pub fn value(&self, key: &str) -> &str {
        self.0.get(key).map_or("", |value| value.trim())
    }

    /// The items of a value that is parted by commas.
    pub fn items(&self, key: &str) -> Vec<&str> {
        let items = self.value(key).split(',').map(str::trim);
        items.filter(|item| !item.is_empty()).collect()
    }

    /// Surefire stores a list under `prefix0`, `prefix1` and so on.
    pub fn numbered(&self, prefix: &str) -> Vec<&str> {
        let values = (0..).map_while(|number| self.0.get(&format!("{prefix}{number}")));
        values.map(String::as_str).collect()
    }

    pub fn entries(&self) -> impl Iterator<Item = (&String, &String)> {
        self.0.iter()
    }
}

fn parse_entry(line: &str) -> Option<(String, String)> {
    let mut is_escaped = false;
    for (index, character) in line.char_indices() {
        if character == '=' && !is_escaped {
            return Some((unescaped(&line[..index]), unescaped(&line[index + 1..])));
        }
        is_escaped = character == '\\' && !is_escaped;
    }
    None
}

/// An escape such as `\uD83D` may be half of a character, so this collects UTF-16 units.
fn unescaped(text: &str) -> String {
    let mut units = Vec::new();
    let mut characters = text.chars();
    while let Some(mut character) = characters.next() {
        if character == '\\' {
            character = match characters.next() {
                Some('u') => {
                    let digits: String = characters.by_ref().take(4).collect();
                    units.extend(u16::from_str_radix(&digits, 16));
                    continue;
                }
                Some('t') => '\t',
                Some('n') => '\n',
                Some('r') => '\r',
                Some('f') => '\x0c',
                Some(other) => other,
                None => break,
            };
        }
        units.extend_from_slice(character.encode_utf16(&mut [0; 2]));
    }
    String::from_utf16_lossy(&units)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn escapes_are_read_as_java_writes_them() {
        let text = "#made=today\na\\ b\\==m\\u00F6n\\:\\n\\uD83D\\uDE42\nempty=\nc\\\\=\\=d\n";
        let properties = Properties::parse(text);
        assert_eq!(properties.entries().count(), 3);
        assert_eq!(properties.value("a b="), "mön:\n🙂");
        assert_eq!(properties.value("c\\"), "=d");
    }
}
