//! Maven, fitted to probed sources by an extension that works in memory.

mod plain;
mod surefire;

use std::collections::BTreeSet;
use std::env;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use super::jvm::support::{self, Source};
use super::jvm::{
    Answer, BUILD_JVM, Builder, Framework, Goal, JvmProject, Launch, Module, Tool, class_of,
};
use super::{BuildOptions, BuildTool};
use crate::error::{IoContext, Result};
use crate::files::{relative, remove};
use crate::sandbox::{Sandbox, last_lines};
pub(super) use plain::module_name;

const EXTENSION: [Source; 5] = [
    ("Any.java", include_str!("extension/Any.java")),
    ("EventSpy.java", include_str!("extension/EventSpy.java")),
    ("Mojo.java", include_str!("extension/Mojo.java")),
    ("Spy.java", include_str!("extension/Spy.java")),
    support::RECORDS,
];
const RESOURCES: [Source; 2] = [
    (
        "META-INF/plexus/components.xml",
        include_str!("extension/components.xml"),
    ),
    ("java.sh", include_str!("extension/java.sh")),
];
const LONGEST_REASON: usize = 40;

pub(super) fn open(
    root: &Path,
    options: &BuildOptions,
    sandbox: &Sandbox,
) -> Result<Box<dyn BuildTool>> {
    let maven = Maven {
        tool: Tool::new("mvn", "mvnw"),
        root: root.to_owned(),
        options: options.clone(),
    };
    Ok(Box::new(JvmProject::open(maven, root, options, sandbox)?))
}

struct Maven {
    tool: Tool,
    root: PathBuf,
    options: BuildOptions,
}

impl Builder for Maven {
    fn plain_modules(&self, root: &Path) -> Option<Vec<Module>> {
        self.options
            .arguments
            .is_empty()
            .then(|| plain::modules(&root.canonicalize().ok()?))?
    }

    fn is_build_file(&self, path: &str) -> bool {
        path.ends_with("pom.xml") || (path.starts_with(".mvn/") && !path.ends_with(".jar"))
    }

    fn build(&self, sandbox: &Sandbox, goal: Goal) -> Result<Answer> {
        let (extension, runtime) = (extension(sandbox)?, support::runtime(sandbox)?);
        let fit = |command: &mut Command| {
            command
                .env("FIRMCOV_RUNTIME", &runtime.classes)
                .env("MAVEN_OPTS", jvm_options(sandbox));
            command.args(["--batch-mode", "--quiet", "--fail-at-end"]);
            command.arg(format!("-Dmaven.ext.class.path={}", extension.display()));
            command.arg(match goal {
                Goal::Describe => "validate",
                Goal::Compile => "compile",
                Goal::Launch => "test",
            });
            if goal != Goal::Describe && !self.options.packages.is_empty() {
                command.args([
                    "--also-make",
                    "--projects",
                    &format!(":{}", self.options.packages.join(",:")),
                ]);
            }
            command.args(&self.options.arguments);
        };
        let mut answer = self.tool.run(sandbox, goal, &fit)?;
        if answer.failure.is_none() && goal != Goal::Describe {
            let description = &mut answer.description;
            description.compiled.extend(
                description
                    .modules
                    .iter()
                    .flat_map(|module| compiled_in(module, &sandbox.root)),
            );
            let launches = description
                .launches
                .drain(..)
                .filter_map(|launch| surefire::complete(launch).transpose());
            description.launches = launches.collect::<Result<_>>()?;
        }
        Ok(answer)
    }

    fn reason(&self, log: &str) -> String {
        let is_advice = |line: &str| line.contains("To see the full stack trace");
        let errors = log
            .lines()
            .skip_while(|line| !line.starts_with("[ERROR]"))
            .take_while(|line| !is_advice(line));
        let mut seen = BTreeSet::new();
        let errors = errors.filter(|line| {
            !["[ERROR]", "[ERROR] -> [Help 1]"].contains(&line.trim()) && seen.insert(*line)
        });
        let errors: Vec<&str> = errors.take(LONGEST_REASON).collect();
        if errors.is_empty() {
            last_lines(log, LONGEST_REASON).into()
        } else {
            errors.join("\n")
        }
    }

    /// Surefire orders classes by name, either way, and JUnit Jupiter can order methods by name.
    fn command_for_order(&self, launch: &Launch, ids: &[&str]) -> Option<String> {
        let classes: Vec<&[&str]> = ids.chunk_by(|a, b| class_of(a) == class_of(b)).collect();
        let names: Vec<&str> = classes.iter().map(|tests| class_of(tests[0])).collect();
        let mut words = vec![
            "test".into(),
            "-am".into(),
            "-pl".into(),
            format!(":{}", launch.module),
        ];
        words.extend([
            format!("-Dtest={}", ids.join(",")),
            "-Dsurefire.failIfNoSpecifiedTests=false".into(),
        ]);
        if names.len() > 1 {
            let is_flat = launch.framework != Framework::TestNg
                && !names.iter().any(|name| name.contains('$'));
            let is_rising = names.is_sorted_by(|a, b| a < b);
            (is_flat && (is_rising || names.is_sorted_by(|a, b| a > b))).then_some(())?;
            words.push(format!(
                "-Dsurefire.runOrder={}alphabetical",
                if is_rising { "" } else { "reverse" }
            ));
        }
        if classes.len() < ids.len() {
            let is_jupiter = launch.framework == Framework::Platform;
            (is_jupiter && classes.iter().all(|tests| tests.is_sorted())).then_some(())?;
            words
                .push("-Djunit.jupiter.testmethod.order.default=org.junit.jupiter.api.MethodOrderer$MethodName".into());
        }
        let words = shlex::try_join(
            words
                .iter()
                .chain(&self.options.arguments)
                .map(String::as_str),
        )
        .ok()?;
        Some(format!("{} {words}", self.tool.name_in(&self.root)))
    }
}

fn extension(sandbox: &Sandbox) -> Result<PathBuf> {
    let key = support::digest(&EXTENSION) + &support::digest(&RESOURCES);
    let folder = support::cached(sandbox, "maven", &key, |folder| {
        support::compile(folder, &EXTENSION, &[], None)?;
        let classes = folder.join("classes");
        remove(&classes.join("org"))?;
        fs::create_dir_all(classes.join("META-INF/plexus")).on("write to", &classes)?;
        RESOURCES.iter().try_for_each(|(name, text)| {
            fs::write(classes.join(name), text).on("write to", &classes)
        })
    })?;
    Ok(folder.join("classes"))
}

fn jvm_options(sandbox: &Sandbox) -> String {
    let own = env::var("MAVEN_OPTS").unwrap_or_default();
    let of_project = fs::read_to_string(sandbox.root.join(".mvn/jvm.config")).unwrap_or_default();
    // A JVM refuses two collectors, and `MAVEN_OPTS` overrides the project's file.
    let collector = if own.contains("GC") || of_project.contains("GC") {
        ""
    } else {
        "-XX:+UseSerialGC"
    };
    let tuning: Vec<&str> = BUILD_JVM
        .split(' ')
        .filter(|option| !(option.starts_with("-Xss") && of_project.contains("-Xss")))
        .collect();
    format!("{} {collector} {own}", tuning.join(" "))
}

/// The compiler plugin lists the inputs of each execution. Where it doesn't, all of the sources are taken.
fn compiled_in(module: &Module, root: &Path) -> BTreeSet<String> {
    let status = module.generated.as_ref().map(|folder| {
        root.join(folder)
            .join("maven-status/maven-compiler-plugin/compile")
    });
    let executions = status
        .and_then(|status| fs::read_dir(status).ok())
        .into_iter()
        .flatten()
        .flatten();
    let lists: Option<Vec<Vec<u8>>> = executions
        .map(|folder| fs::read(folder.path().join("inputFiles.lst")).ok())
        .collect();
    let mut sources = module.sources(root);
    if let Some(lists) = lists.filter(|lists| !lists.is_empty()) {
        let text = String::from_utf8_lossy(&lists.join(&b'\n')).into_owned();
        let listed: BTreeSet<String> = text
            .lines()
            .filter_map(|line| relative(root, line))
            .collect();
        if !listed.is_disjoint(&sources) {
            sources.retain(|source| listed.contains(source));
        }
    }
    sources
}
