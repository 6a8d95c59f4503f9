//! Shell scripts that a build tool can start as programs.

use std::fs;
use std::io;
use std::path::Path;

use super::files::make_executable;

const PLAIN_SHELL: &str = "/bin/sh";

/// Bash where there is one, since dash drops variables such as `CARGO_BIN_EXE_my-tool`.
pub(crate) fn script_shell() -> &'static str {
    ["/bin/bash", "/usr/bin/bash", "/usr/local/bin/bash"]
        .into_iter()
        .find(|shell| Path::new(shell).is_file())
        .unwrap_or(PLAIN_SHELL)
}

/// Leaves a script that is already there untouched, so that nothing built through it turns stale.
pub(crate) fn write_script(path: &Path, body: &str) -> io::Result<()> {
    let script = match script_shell() {
        PLAIN_SHELL => format!("#!{PLAIN_SHELL}\n{body}"),
        // With `-p`, bash reads no start-up file.
        bash => format!("#!{bash} -p\n{body}"),
    };
    if !fs::read(path).is_ok_and(|present| present == script.as_bytes()) {
        fs::write(path, script)?;
    }
    make_executable(path)
}
