//! Which tests may run side by side.
//!
//! Cargo runs one binary at a time, and its tests as threads, which a static lock or counter can keep from using
//! the same file or port. Among processes that fails, and sound tests would look flaky. The signs of it are read
//! from the sources; a false alarm costs only time.

use std::fs;
use std::path::PathBuf;
use std::sync::LazyLock;

use regex::bytes::RegexSet;

static SIGNS: LazyLock<RegexSet> = LazyLock::new(|| {
    let outside = r"(?-u)temp_dir|create_dir|File::create|File::options|OpenOptions|fs::(?:write|copy|rename|remove_)|::bind\(|::connect\(|Command::";
    let statics = r"(?-u)static\s+(?:ref\s+)?\w+\s*:[^=;]*(?:Atomic|Lazy|Mutex|Once|RwLock)";
    RegexSet::new([outside, statics, "serial_test"]).expect("valid patterns")
});

/// What the tests of one binary may share outside their process.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Sharing {
    /// They run beside any others of this kind.
    Nothing,
    /// They run beside each other, but not beside those of another binary.
    FilesOrPorts,
    /// They run one at a time.
    UnderALock,
}

impl Sharing {
    pub fn in_sources(files: &[PathBuf]) -> Self {
        let mut seen = [false; 3];
        for text in files.iter().filter_map(|file| fs::read(file).ok()) {
            SIGNS
                .matches(&text)
                .iter()
                .for_each(|sign| seen[sign] = true);
        }
        match seen {
            [true, true, _] | [_, _, true] => Self::UnderALock,
            [true, false, _] => Self::FilesOrPorts,
            [false, ..] => Self::Nothing,
        }
    }
}
