//! Reads what Surefire gave the JVM that it forked.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use crate::error::{Error, IoContext, Result};
use crate::project::jvm::{Framework, Launch, record};

const BOOTER: &str = "org.apache.maven.surefire.booter.ForkedBooter";

type Properties = BTreeMap<String, String>;

/// Completes `launch`; `None` if Surefire forked nothing, since the tests are skipped or there are none.
pub(super) fn complete(mut launch: Launch) -> Result<Option<Launch>> {
    let Some(fork) = launch
        .fork
        .take()
        .filter(|fork| fork.join("arguments").is_file())
    else {
        return Ok(None);
    };
    let read = |name: &str| {
        let file = fork.join(Path::new(name).file_name().unwrap_or_default());
        fs::read(&file)
            .on("read", &file)
            .map(|bytes| String::from_utf8_lossy(&bytes).into_owned())
    };
    let unknown = || {
        Error::input(format!(
            "cannot read how Surefire starts the tests of {}; use 2.12 or later",
            launch.module
        ))
    };
    launch.folder = read("folder")?.trim_end_matches('\n').into();
    let mut words = Vec::new();
    for word in read("arguments")?.split_terminator('\0') {
        match word
            .strip_prefix('@')
            .filter(|file| file.contains("surefireargs"))
        {
            Some(file) => words.extend(shlex::split(&read(file)?).ok_or_else(unknown)?),
            None => words.push(word.to_owned()),
        }
    }
    let main = words
        .iter()
        .position(|word| word == "-jar" || word == BOOTER)
        .ok_or_else(unknown)?;
    let mut files = words[main..].iter().filter(|word| word.ends_with("tmp"));
    let settings = properties(&read(files.next().ok_or_else(unknown)?)?);
    let system = files
        .next()
        .map(|file| read(file))
        .transpose()?
        .map(|text| properties(&text))
        .unwrap_or_default();

    take_arguments(&mut launch, &words[..main], &settings);
    launch.settings.extend(
        system
            .iter()
            .map(|(name, value)| record("property", [name, value])),
    );
    take_tests(&mut launch, &settings)?;
    Ok(Some(launch))
}

fn take_arguments(launch: &mut Launch, words: &[String], settings: &Properties) {
    if settings
        .get("enableAssertions")
        .is_none_or(|enabled| enabled == "true")
    {
        launch.arguments.push("-ea".into());
    }
    let mut words = words.iter();
    let entries = |path: Option<&String>| {
        path.map(|path| std::env::split_paths(path).collect())
            .unwrap_or_default()
    };
    while let Some(word) = words.next() {
        match word.as_str() {
            "--class-path" => launch.classpath = entries(words.next()),
            "--module-path" => launch.module_path.extend::<Vec<_>>(entries(words.next())),
            _ => launch.arguments.push(word.clone()),
        }
    }
    if launch.classpath.is_empty() {
        let tests: Vec<PathBuf> = numbered(settings, "classPathUrl.")
            .map(PathBuf::from)
            .collect();
        let provider = numbered(settings, "surefireClassPathUrl.").map(PathBuf::from);
        launch.classpath = tests
            .iter()
            .cloned()
            .chain(provider.filter(|entry| !tests.contains(entry)))
            .collect();
        let path = numbered(settings, "classPathUrl.")
            .collect::<Vec<_>>()
            .join(":");
        launch
            .settings
            .push(record("property", ["surefire.test.class.path", &path]));
    }
}

fn take_tests(launch: &mut Launch, settings: &Properties) -> Result<()> {
    let value = |name: &str| settings.get(name).map_or("", |value| value.trim());
    let list = |name: &str| {
        value(name)
            .split(',')
            .map(str::trim)
            .filter(|item| !item.is_empty())
            .collect::<Vec<_>>()
    };
    let provider = value("providerConfiguration");
    launch.framework = match provider.rsplit('.').next().unwrap_or_default() {
        "JUnitPlatformProvider" => Framework::Platform,
        "JUnit4Provider" | "JUnitCoreProvider" => Framework::JUnit4,
        "TestNGProvider" => Framework::TestNg,
        _ => {
            return Err(Error::input(format!(
                "the tests of {} are run by {provider}; firmcov needs JUnit 4.8 or later, or TestNG",
                launch.module
            )));
        }
    };
    launch.classes = numbered(settings, "tc.").map(String::from).collect();
    match value("runOrder") {
        "alphabetical" => launch.classes.sort(),
        "reversealphabetical" => launch.classes.sort_by(|a, b| b.cmp(a)),
        _ => {}
    }
    let is_expression = |group: &&str| group.contains([' ', '!', '&', '|', '(', '*']);
    let groups = [list("groups"), list("excludegroups")].concat();
    if let Some(group) = groups
        .into_iter()
        .find(is_expression)
        .filter(|_| launch.framework == Framework::JUnit4)
    {
        return Err(Error::input(format!(
            "the tests of {} are chosen by the expression `{group}`; name the JUnit 4 categories, parted by commas",
            launch.module
        )));
    }
    // From 3.6, Surefire runs TestNG as an engine of the JUnit Platform.
    let is_engine =
        launch.framework == Framework::Platform && settings.contains_key("testng.version");
    let lists = [
        ("groups", "include-group"),
        ("excludegroups", "exclude-group"),
        ("includejunit5engines", "include-engine"),
        ("excludejunit5engines", "exclude-engine"),
        ("listener", "listener"),
    ];
    for (from, to) in lists.into_iter().filter(|(from, _)| !list(from).is_empty()) {
        launch.settings.push(match (is_engine, from) {
            (true, "groups") => record("parameter", ["testng.groups", value(from)]),
            (true, "excludegroups") => record("parameter", ["testng.excludedGroups", value(from)]),
            (true, "listener") => record("parameter", ["testng.listeners", value(from)]),
            _ => record(to, list(from)),
        });
    }
    let parameters = properties(value("configurationParameters"));
    launch.settings.extend(
        parameters
            .iter()
            .map(|(name, value)| record("parameter", [name, value])),
    );
    launch
        .settings
        .extend(numbered(settings, "testSuiteXmlFiles").map(|file| record("suite", [file])));
    if value("requestedTest").contains('#') {
        launch
            .settings
            .push(record("surefire-filter", [value("requestedTest")]));
    }
    Ok(())
}

fn numbered<'a>(settings: &'a Properties, prefix: &'a str) -> impl Iterator<Item = &'a str> {
    (0..).map_while(move |number| {
        settings
            .get(&format!("{prefix}{number}"))
            .map(String::as_str)
    })
}

/// Reads the format of `java.util.Properties`.
fn properties(text: &str) -> Properties {
    let mut lines = text.lines().map(str::trim_start);
    let mut properties = Properties::new();
    while let Some(line) = lines.find(|line| !line.is_empty() && !line.starts_with(['#', '!'])) {
        let (mut parts, mut part, mut rest) = ([Vec::new(), Vec::new()], 0, line.chars());
        while let Some(c) = rest.next() {
            match c {
                '\\' => match rest.next() {
                    None => rest = lines.next().unwrap_or_default().chars(),
                    Some('u') => parts[part].extend(u16::from_str_radix(
                        &String::from_iter(rest.by_ref().take(4)),
                        16,
                    )),
                    Some(c) => {
                        let plain = "tnrf"
                            .find(c)
                            .map_or(c, |at| ['\t', '\n', '\r', '\x0c'][at]);
                        parts[part].extend(&*plain.encode_utf16(&mut [0; 2]));
                    }
                },
                '=' | ':' | ' ' | '\t' if part == 0 => {
                    let after = rest.as_str().trim_start();
                    let after = after
                        .strip_prefix(['=', ':'])
                        .filter(|_| c.is_whitespace())
                        .unwrap_or(after);
                    (part, rest) = (1, after.trim_start().chars());
                }
                _ => parts[part].extend(&*c.encode_utf16(&mut [0; 2])),
            }
        }
        properties.insert(
            String::from_utf16_lossy(&parts[0]),
            String::from_utf16_lossy(&parts[1]),
        );
    }
    properties
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn properties_are_read_as_java_reads_them() {
        let read = properties(
            "#made today\na\\ b=m\\u00F6n\\:\\n\\uD83D\\uDE42\n  c = d=e \\\n  f\nempty=\ng==h\n",
        );
        let read: Vec<_> = read
            .iter()
            .map(|(name, value)| (name.as_str(), value.as_str()))
            .collect();
        assert_eq!(
            read,
            [
                ("a b", "mön:\n🙂"),
                ("c", "d=e f"),
                ("empty", ""),
                ("g", "=h")
            ]
        );
    }
}
