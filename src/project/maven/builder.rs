//! Runs Maven.

use std::collections::BTreeSet;
use std::env;
use std::fs;
use std::mem;
use std::path::{Path, PathBuf};

use super::compiled::compiled_sources;
use super::extension::extension_classes;
use super::{arguments, plain, surefire};
use crate::error::Result;
use crate::project::jvm::{
    BUILD_JVM_OPTIONS, BuildAnswer, Goal, JvmBuilder, JvmLaunch, JvmProject, Module, Tool, runtime,
};
use crate::project::tool::{BuildOptions, BuildTool};
use crate::sandbox::{Sandbox, last_lines};

const LONGEST_REASON: usize = 40;

/// A cache would skip Surefire, and would be given probed classes to keep. These turn off Maven's
/// own build cache extension, and Develocity's.
const WITHOUT_BUILD_CACHE: [&str; 3] = [
    "-Dmaven.build.cache.enabled=false",
    "-Ddevelocity.cache.local.enabled=false",
    "-Ddevelocity.cache.remote.enabled=false",
];

pub(in crate::project) fn open(
    options: &BuildOptions,
    sandbox: &Sandbox,
) -> Result<Box<dyn BuildTool>> {
    let maven = Maven {
        tool: Tool::new("mvn", "mvnw", options.build_timeout),
        snapshot: sandbox.snapshot().to_owned(),
        options: options.clone(),
    };
    Ok(Box::new(JvmProject::open(maven, options, sandbox)?))
}

struct Maven {
    tool: Tool,
    snapshot: PathBuf,
    options: BuildOptions,
}

impl Maven {
    fn arguments_for(&self, goal: Goal) -> Vec<String> {
        let mut words = vec!["--batch-mode", "--quiet", "--fail-at-end"];
        if !arguments::reach_test_phase(&self.options.arguments) {
            words.push(match goal {
                Goal::Describe => "validate",
                Goal::Compile => "compile",
                Goal::Launch => "test",
            });
        }

        let projects = format!(":{}", self.options.packages.join(",:"));
        if goal != Goal::Describe && !self.options.packages.is_empty() {
            words.extend(["--also-make", "--projects", &projects]);
        }
        words.extend(self.options.arguments.iter().map(String::as_str));
        words.extend(WITHOUT_BUILD_CACHE);
        words.into_iter().map(String::from).collect()
    }
}

impl JvmBuilder for Maven {
    fn plain_modules(&self, root: &Path) -> Option<Vec<Module>> {
        if !self.options.arguments.is_empty() {
            return None;
        }
        plain::modules(root)
    }

    fn is_build_file(&self, path: &Path) -> bool {
        let is_in_settings_folder = path.iter().any(|step| step == ".mvn");
        let name = path.to_string_lossy();
        name.ends_with("pom.xml") || (is_in_settings_folder && !name.ends_with(".jar"))
    }

    fn tracks_edited_sources(&self) -> bool {
        false
    }

    fn build(&self, sandbox: &Sandbox, goal: Goal) -> Result<BuildAnswer> {
        let extension = extension_classes(sandbox)?;
        let runtime = runtime(sandbox)?;
        let mut answer = self.tool.run(sandbox, goal, &|command| {
            command
                .env("FIRMCOV_RUNTIME", &runtime.classes)
                .env("MAVEN_OPTS", jvm_options(sandbox))
                .arg(format!("-Dmaven.ext.class.path={}", extension.display()))
                .args(self.arguments_for(goal));
        })?;
        if answer.failure.is_some() || goal == Goal::Describe {
            return Ok(answer);
        }

        let description = &mut answer.description;
        for module in &description.modules {
            let sources = compiled_sources(module, &sandbox.root);
            description.compiled.extend(sources);
        }
        for execution in mem::take(&mut description.launches) {
            let launches = surefire::launches_of(&execution)?;
            description.launches.extend(launches);
        }
        Ok(answer)
    }

    /// Maven's errors, each once, without its advice on how to see more.
    fn reason_for_failure(&self, log: &str) -> String {
        let mut seen = BTreeSet::from(["[ERROR]", "[ERROR] -> [Help 1]"]);
        let errors: Vec<&str> = log
            .lines()
            .skip_while(|line| !line.starts_with("[ERROR]"))
            .take_while(|line| !line.contains("To see the full stack trace"))
            .filter(|line| seen.insert(line.trim_end()))
            .take(LONGEST_REASON)
            .collect();
        if errors.is_empty() {
            last_lines(log, LONGEST_REASON).into()
        } else {
            errors.join("\n")
        }
    }

    fn command_for_order(&self, launch: &JvmLaunch, ids: &[&str]) -> Option<String> {
        // The command is tried, and must not go on to install or deploy the modules before.
        if arguments::reach_test_phase(&self.options.arguments) {
            return None;
        }
        let mut words = arguments::for_order(launch, ids)?;
        words.extend(self.options.arguments.iter().cloned());
        let words = shlex::try_join(words.iter().map(String::as_str)).ok()?;
        Some(format!("{} {words}", self.tool.name_in(&self.snapshot)))
    }
}

/// `MAVEN_OPTS` overrides the project's `jvm.config`, so what that sets is left to it.
fn jvm_options(sandbox: &Sandbox) -> String {
    let users = env::var("MAVEN_OPTS").unwrap_or_default();
    let projects = fs::read_to_string(sandbox.root.join(".mvn/jvm.config")).unwrap_or_default();

    let mut options = BUILD_JVM_OPTIONS.to_vec();
    if projects.contains("-Xss") {
        options.retain(|option| !option.starts_with("-Xss"));
    }
    // A JVM refuses two collectors.
    if !users.contains("GC") && !projects.contains("GC") {
        options.push("-XX:+UseSerialGC");
    }
    options.push(&users);
    options.join(" ")
}
