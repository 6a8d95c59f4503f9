//! How Cargo would start a test binary, or rustdoc.

use std::collections::BTreeMap;
use std::ffi::{OsStr, OsString};
use std::path::{Path, PathBuf};
use std::process::Command;

use super::arguments::value_of;
use super::configuration::Runner;
use crate::os;

pub(super) struct CargoLaunch {
    pub runner: Option<Runner>,
    pub program: PathBuf,
    pub arguments: Vec<String>,
    folder: PathBuf,
    pub environment: BTreeMap<OsString, OsString>,
}

impl CargoLaunch {
    /// Reads what the recorder wrote, which names no program. Each record is a folder, a count of
    /// arguments, the arguments, the variables and an empty field. Each field ends in NUL.
    pub fn parse_all(recorded: &[u8]) -> Vec<Self> {
        let mut launches = Vec::new();
        let mut fields = recorded.split(|byte| *byte == 0);
        while let (Some(folder), Some(count)) = (fields.next(), fields.next()) {
            let mut arguments = Vec::new();
            let count = String::from_utf8_lossy(count).parse().unwrap_or(0);
            for argument in fields.by_ref().take(count) {
                arguments.push(String::from_utf8_lossy(argument).into_owned());
            }

            let mut environment = BTreeMap::new();
            for variable in fields.by_ref().take_while(|field| !field.is_empty()) {
                if let Some(equals) = variable.iter().position(|byte| *byte == b'=') {
                    let name = os::os_str_of(&variable[..equals]);
                    let value = os::os_str_of(&variable[equals + 1..]);
                    environment.insert(name.to_owned(), value.to_owned());
                }
            }

            launches.push(Self {
                runner: None,
                program: PathBuf::new(),
                arguments,
                folder: os::os_str_of(folder).into(),
                environment,
            });
        }
        launches
    }

    pub fn command(&self) -> Command {
        let command = match &self.runner {
            Some(runner) => {
                let mut command = Command::new(&runner.program);
                command.args(&runner.arguments).arg(&self.program);
                command
            }
            None => Command::new(&self.program),
        };
        self.completed(command)
    }

    /// What the program starts can write to the program's output, even where its own is captured.
    pub fn command_with_output_as_descriptor_9(&self) -> Command {
        let mut command = Command::new(os::script_shell());
        command.args(["-c", r#"exec "$@" 9>&1"#, "sh"]);
        command.arg(&self.program);
        self.completed(command)
    }

    /// The command with which this rustdoc would run a doc test's binary.
    pub fn command_for_example(&self, binary: &Path) -> Command {
        let folder = value_of(&self.arguments, "--test-run-directory").unwrap_or_default();
        let mut command = Command::new(binary);
        command.current_dir(self.folder.join(folder));
        command.env_clear().envs(&self.environment);
        command
    }

    fn completed(&self, mut command: Command) -> Command {
        command.args(&self.arguments).current_dir(&self.folder);
        command.env_clear().envs(&self.environment);
        command
    }

    pub fn variable(&self, name: &str) -> Option<&str> {
        self.environment.get(OsStr::new(name))?.to_str()
    }
}
