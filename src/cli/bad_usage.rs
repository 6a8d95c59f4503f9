//! A command line that can't be parsed is a failed run too, and leaves no earlier result in
//! `--out`.

use std::env;
use std::path::PathBuf;

use crate::commands::clear_out_folder;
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
    // Any other word may name an input: a file, or the folder of a shard.
    let mut inputs = Vec::new();
    while let Some(word) = words.next() {
        if word == "--out" {
            out = words.next().map(PathBuf::from);
        } else if let Some(folder) = word.to_str().and_then(|word| word.strip_prefix("--out=")) {
            out = Some(folder.into());
        } else {
            inputs.push(PathBuf::from(&word).join(shard::FILE));
            inputs.push(word.into());
        }
    }
    if let Some(out) = out.filter(|out| out.is_dir()) {
        // The fault in the command line is the one to tell of.
        let _ = clear_out_folder(&out, &inputs);
    }
}
