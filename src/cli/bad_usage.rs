//! A command line that can't be parsed is a failed run too, and leaves no earlier result in
//! `--out`.

use std::env;
use std::ffi::{OsStr, OsString};
use std::path::{Path, PathBuf};

use crate::commands::clear_out_folder;
use crate::settings::Settings;
use crate::shard;

/// Prints what clap has to say, which may be the help that was asked for.
pub(super) fn exit(error: &clap::Error) -> ! {
    if error.use_stderr() {
        clear_named_folder();
    }
    error.exit()
}

fn clear_named_folder() {
    let mut words = env::args_os().skip(1).take_while(|word| word != "--");
    let command = words.find(|word| word != "--json").unwrap_or_default();
    if !["run", "merge", "history"]
        .iter()
        .any(|name| command == *name)
    {
        return;
    }

    let mut out = None;
    let mut earlier = None;
    // Any other word may name an input: a file, the folder of a shard, or the project.
    let mut inputs = Vec::new();
    while let Some(word) = words.next() {
        if let Some(folder) = value_of("--out", &word, &mut words) {
            out = Some(folder);
        } else if let Some(report) = value_of("--no-new-findings", &word, &mut words) {
            earlier = Some(report);
        } else {
            inputs.push(PathBuf::from(&word).join(shard::FILE));
            inputs.push(word.into());
        }
    }
    let mut projects = inputs.iter().map(PathBuf::as_path).chain([Path::new(".")]);
    let earlier = earlier.or(projects.find_map(Settings::earlier_report_of));
    if let Some(out) = out.filter(|out| out.is_dir()) {
        // The fault in the command line is the one to tell of.
        let _ = clear_out_folder(&out, &inputs, earlier.as_deref());
    }
}

/// The path that `word` gives to `flag`, itself or through the next of `words`.
fn value_of(
    flag: &str,
    word: &OsStr,
    words: &mut impl Iterator<Item = OsString>,
) -> Option<PathBuf> {
    if word == flag {
        return words.next().map(PathBuf::from);
    }
    let value = word.to_str()?.strip_prefix(flag)?.strip_prefix('=')?;
    Some(value.into())
}
