//! What the tests of a binary seem to share outside their process.
//!
//! Cargo runs one binary at a time, and its tests as threads, which a static lock or counter can
//! keep from using the same file or port. Among processes that fails, and sound tests would look
//! flaky. The signs of it are read from the sources; a false alarm costs only time.

use std::fs;
use std::path::PathBuf;
use std::sync::LazyLock;

use regex::bytes::RegexSet;

use crate::error::{IoContext, Result};

// The places of the signs in the set.
const USES_OUTSIDE: usize = 0;
const HAS_STATIC_STATE: usize = 1;
const IS_SERIAL: usize = 2;

static SIGNS: LazyLock<RegexSet> = LazyLock::new(|| {
    let outside = concat!(
        r"(?-u)temp_dir|create_dir|File::create|File::options|OpenOptions",
        r"|fs::(?:write|copy|rename|remove_)|::bind\(|::connect\(|Command::",
    );
    let statics = r"(?-u)static\s+(?:ref\s+)?\w+\s*:[^=;]*(?:Atomic|Lazy|Mutex|Once|RwLock)";
    RegexSet::new([outside, statics, "serial_test"]).expect("valid patterns")
});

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
    pub fn in_sources(files: &[PathBuf]) -> Result<Self> {
        let mut seen = [false; 3];
        // rustc also names folders that a macro has asked it to watch.
        for file in files.iter().filter(|file| file.is_file()) {
            for sign in SIGNS.matches(&fs::read(file).on("read", file)?) {
                seen[sign] = true;
            }
        }

        if seen[IS_SERIAL] || (seen[USES_OUTSIDE] && seen[HAS_STATIC_STATE]) {
            Ok(Self::UnderALock)
        } else if seen[USES_OUTSIDE] {
            Ok(Self::FilesOrPorts)
        } else {
            Ok(Self::Nothing)
        }
    }
}
