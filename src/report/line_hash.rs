//! The fingerprint by which GitHub's code scanning follows a line from commit to commit.
//!
//! Its uploader works the value out too, and warns where ours differs.

use std::collections::HashMap;

/// How many UTF-16 units, from the start of a line on, make up its hash.
const WINDOW: usize = 100;
const FACTOR: u64 = 37;
const END_OF_FILE: u16 = 0xFFFF;

/// The `primaryLocationLineHash` of each line of `text`.
pub(super) fn line_hashes(text: &str) -> Vec<String> {
    let plain = text
        .replace("\r\n", "\n")
        .replace('\r', "\n")
        .replace([' ', '\t'], "");
    let mut units: Vec<u16> = plain.encode_utf16().collect();
    let mut line_starts = vec![0];
    for (index, &unit) in units.iter().enumerate() {
        if unit == u16::from(b'\n') {
            line_starts.push(index + 1);
        }
    }
    units.push(END_OF_FILE);
    units.extend([0; WINDOW]);

    let mut occurrences: HashMap<u64, usize> = HashMap::new();
    let mut hashes = Vec::new();
    for start in line_starts {
        let mut hash = 0_u64;
        for &unit in &units[start..start + WINDOW] {
            hash = hash.wrapping_mul(FACTOR).wrapping_add(unit.into());
        }
        let occurrence = occurrences.entry(hash).or_default();
        *occurrence += 1;
        hashes.push(format!("{hash:x}:{occurrence}"));
    }
    hashes
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The two values are those that GitHub's uploader gives.
    #[test]
    fn hashes_are_those_of_github() {
        assert_eq!(line_hashes(""), ["c129715d7a2bc9a3:1"]);
        assert_eq!(line_hashes("a\r\n\tb\rc\nd")[0], "271789c17abda88f:1");
    }

    #[test]
    fn lines_that_look_alike_are_numbered() {
        let hashes = line_hashes(&"x += 1;\n".repeat(40));
        assert_eq!(hashes[1], hashes[0].replace(":1", ":2"));
    }
}
