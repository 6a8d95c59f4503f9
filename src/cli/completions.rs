//! `firmcov completions`: a script that makes a shell complete commands and flags.

use clap_complete::Shell;
use serde_json::json;

use super::exit::Exit;
use super::output::Output;
use crate::error::Result;

/// Print a script that makes a shell complete firmcov's commands and flags
#[derive(clap::Args)]
#[command(after_help = "Examples:
  firmcov completions bash > ~/.local/share/bash-completion/completions/firmcov
  firmcov completions zsh > ~/.zfunc/_firmcov
  firmcov completions fish > ~/.config/fish/completions/firmcov.fish")]
pub(super) struct Arguments {
    shell: Shell,
}

pub(super) fn run(
    arguments: &Arguments,
    mut whole_command: clap::Command,
    output: &Output,
) -> Result<Exit> {
    let mut script = Vec::new();
    clap_complete::generate(arguments.shell, &mut whole_command, "firmcov", &mut script);
    let script = String::from_utf8_lossy(&script);
    output.answer(&json!({"script": script}), || script.to_string())?;
    Ok(Exit::Done)
}
