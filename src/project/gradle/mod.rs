//! Gradle, fitted to probed sources by an init script.

use std::env;
use std::path::{Path, PathBuf};
use std::process::Command;

use super::jvm::{
    Answer, BUILD_JVM, Builder, Goal, JVM_OPTIONS, JvmProject, Launch, Tool, support,
};
use super::{BuildOptions, BuildTool};
use crate::error::Result;
use crate::files::write_if_different;
use crate::layout::GRADLE_SETTINGS;
use crate::sandbox::{Sandbox, last_lines};

const INIT_SCRIPT: &str = include_str!("init.gradle");
const LONGEST_REASON: usize = 60;

pub(super) fn open(
    root: &Path,
    options: &BuildOptions,
    sandbox: &Sandbox,
) -> Result<Box<dyn BuildTool>> {
    let gradle = Gradle {
        tool: Tool::new("gradle", "gradlew"),
        root: root.to_owned(),
        options: options.clone(),
    };
    Ok(Box::new(JvmProject::open(gradle, root, options, sandbox)?))
}

/// The name of the project in `folder`, short of running its settings: these seldom rename any but the root.
pub(super) fn module_name(folder: &Path) -> Option<String> {
    let settings = GRADLE_SETTINGS.map(|name| std::fs::read_to_string(folder.join(name)));
    let named = settings.iter().flatten().find_map(|text| {
        text.split_once("rootProject.name")?
            .1
            .split(['"', '\''])
            .nth(1)
    });
    named.or(folder.file_name()?.to_str()).map(Into::into)
}

struct Gradle {
    tool: Tool,
    root: PathBuf,
    options: BuildOptions,
}

impl Builder for Gradle {
    fn is_build_file(&self, path: &str) -> bool {
        [
            ".gradle",
            ".gradle.kts",
            "gradle.properties",
            ".versions.toml",
        ]
        .iter()
        .any(|end| path.ends_with(end))
            || ["buildSrc/", "build-logic/"]
                .iter()
                .any(|start| path.starts_with(start))
    }

    fn build(&self, sandbox: &Sandbox, goal: Goal) -> Result<Answer> {
        let script = sandbox.scratch.join("firmcov.gradle");
        write_if_different(&script, INIT_SCRIPT.as_bytes())?;
        let runtime = support::runtime(sandbox)?;
        // Unlike `org.gradle.jvmargs`, this reaches each of Gradle's JVMs and leaves the project's options in place.
        let jvm_options = format!("{BUILD_JVM} {}", env::var(JVM_OPTIONS).unwrap_or_default());
        let fit = |command: &mut Command| {
            command
                .env("FIRMCOV_RUNTIME", &runtime.jar)
                .env(JVM_OPTIONS, &jvm_options);
            command.args([
                "--no-daemon",
                "--no-configuration-cache",
                "--no-configure-on-demand",
                "--no-watch-fs",
            ]);
            command.args([
                "--continue",
                "--quiet",
                "--console=plain",
                "--warning-mode=none",
            ]);
            command
                .arg("-Pkotlin.compiler.execution.strategy=in-process")
                .arg("--init-script")
                .arg(&script);
            // An option of the test task, such as `--tests`, is refused without that task.
            command.arg(match goal {
                Goal::Compile if self.options.arguments.is_empty() => "classes",
                Goal::Describe if self.options.arguments.is_empty() => "help",
                _ => "test",
            });
            command.args(&self.options.arguments);
        };
        self.tool.run(sandbox, goal, &fit)
    }

    fn reason(&self, log: &str) -> String {
        let said = log.split("* Try:").next().unwrap_or(log).lines();
        let said: Vec<&str> = said
            .filter(|line| !line.is_empty() && !line.starts_with("Picked up JAVA_"))
            .collect();
        last_lines(&said.join("\n"), LONGEST_REASON).into()
    }

    /// Gradle has no way to order tests.
    fn command_for_order(&self, launch: &Launch, ids: &[&str]) -> Option<String> {
        let [id] = ids else { return None };
        let test = id.replace('#', ".");
        // A bare `test` would fail in each subproject that lacks this test.
        let task = launch.task.as_deref()?;
        let words = [task, "--tests", &test]
            .into_iter()
            .chain(self.options.arguments.iter().map(String::as_str));
        Some(format!(
            "{} {}",
            self.tool.name_in(&self.root),
            shlex::try_join(words).ok()?
        ))
    }
}
