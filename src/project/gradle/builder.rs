//! Runs Gradle.

use std::env;
use std::path::{Path, PathBuf};

use crate::error::Result;
use crate::files::write_if_different;
use crate::project::jvm::{
    BUILD_JVM_OPTIONS, BuildAnswer, Goal, JVM_OPTIONS, JvmBuilder, JvmLaunch, JvmProject, Tool,
    runtime,
};
use crate::project::tool::{BuildOptions, BuildTool};
use crate::sandbox::{Sandbox, last_lines};

const INIT_SCRIPT: &str = include_str!("init.gradle");
const LONGEST_REASON: usize = 60;

const FIXED_ARGUMENTS: [&str; 12] = [
    // No process may stay behind.
    "--no-daemon",
    "--no-watch-fs",
    "-Pkotlin.compiler.execution.strategy=in-process",
    // The init script must see all projects, and each time.
    "--no-configuration-cache",
    "--no-configure-on-demand",
    "-Dorg.gradle.unsafe.isolated-projects=false",
    "-Dorg.gradle.isolated-projects=false",
    // Probed classes are of no use in a cache that others share.
    "--no-build-cache",
    // Every error at once, and nothing else.
    "--continue",
    "--quiet",
    "--console=plain",
    "--warning-mode=none",
];

const BUILD_FILE_ENDINGS: [&str; 4] = [".gradle", ".gradle.kts", "gradle.properties", ".toml"];
const BUILD_LOGIC_FOLDERS: [&str; 3] = ["buildSrc", "build-logic", "gradle"];

pub(in crate::project) fn open(
    options: &BuildOptions,
    sandbox: &Sandbox,
) -> Result<Box<dyn BuildTool>> {
    let gradle = Gradle {
        tool: Tool::new("gradle", "gradlew", options.build_timeout),
        snapshot: sandbox.snapshot().to_owned(),
        arguments: options.arguments.clone(),
    };
    Ok(Box::new(JvmProject::open(gradle, options, sandbox)?))
}

struct Gradle {
    tool: Tool,
    snapshot: PathBuf,
    /// The user's.
    arguments: Vec<String>,
}

impl Gradle {
    /// An option of the test task, such as `--tests`, is refused without that task.
    fn task_for(&self, goal: Goal) -> &'static str {
        match goal {
            Goal::Describe if self.arguments.is_empty() => "help",
            Goal::Compile if self.arguments.is_empty() => "classes",
            _ => "test",
        }
    }
}

impl JvmBuilder for Gradle {
    fn is_build_file(&self, path: &Path) -> bool {
        let name = path.to_string_lossy();
        let mut steps = name.split('/');
        BUILD_FILE_ENDINGS.iter().any(|end| name.ends_with(end))
            || steps.any(|step| BUILD_LOGIC_FOLDERS.contains(&step))
    }

    fn tracks_edited_sources(&self) -> bool {
        true
    }

    fn build(&self, sandbox: &Sandbox, goal: Goal) -> Result<BuildAnswer> {
        let script = sandbox.scratch.join("firmcov.gradle");
        write_if_different(&script, INIT_SCRIPT.as_bytes())?;
        let runtime = runtime(sandbox)?;

        // Unlike `org.gradle.jvmargs`, the variable reaches each of Gradle's JVMs, and leaves the
        // project's options in place.
        let users_options = env::var(JVM_OPTIONS).unwrap_or_default();
        let jvm_options = format!("{} {users_options}", BUILD_JVM_OPTIONS.join(" "));

        self.tool.run(sandbox, goal, &|command| {
            command
                .env("FIRMCOV_RUNTIME", &runtime.jar)
                .env(JVM_OPTIONS, &jvm_options)
                .args(FIXED_ARGUMENTS)
                .arg("--init-script")
                .arg(&script)
                .arg(self.task_for(goal))
                .args(&self.arguments);
        })
    }

    fn reason_for_failure(&self, log: &str) -> String {
        let before_advice = log.split("* Try:").next().unwrap_or(log);
        let lines: Vec<&str> = before_advice
            .lines()
            .filter(|line| !line.is_empty() && !line.starts_with("Picked up JAVA_"))
            .collect();
        last_lines(&lines.join("\n"), LONGEST_REASON).into()
    }

    /// Gradle has no way to order tests, so there is a command only for a single one.
    fn command_for_order(&self, launch: &JvmLaunch, ids: &[&str]) -> Option<String> {
        let [id] = ids else { return None };
        let pattern = id.replace('#', ".");

        // A bare `test` would fail in each subproject that lacks this test.
        let mut words = vec![launch.task.as_deref()?, "--tests", &pattern];
        words.extend(self.arguments.iter().map(String::as_str));
        let words = shlex::try_join(words).ok()?;
        Some(format!("{} {words}", self.tool.name_in(&self.snapshot)))
    }
}
