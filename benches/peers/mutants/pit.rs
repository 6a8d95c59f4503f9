//! PIT with its default mutators, on a Maven project with JUnit 5 whose POM has a list of plugins.
//!
//! PIT knows only the line of a fault. So faults are paired by line and kind, where both tools have
//! equally many there.

use std::collections::BTreeMap;
use std::fs;
use std::process::Command;

use regex::Regex;
use serde_json::Value;

use super::{Pair, PeerRun, is_killed, text};
use crate::checkout::Checkout;

const PLUGIN: &str = "<plugin>
    <groupId>org.pitest</groupId><artifactId>pitest-maven</artifactId><version>1.30.2</version>
    <dependencies><dependency>
        <groupId>org.pitest</groupId><artifactId>pitest-junit5-plugin</artifactId>
        <version>1.2.3</version>
    </dependency></dependencies>
    <configuration><outputFormats>XML</outputFormats></configuration>
</plugin>";

/// By file name, line and operator, whether each fault is killed.
type Verdicts = BTreeMap<(String, u64, String), Vec<bool>>;

pub fn run(project: &Checkout, faults: &[Value]) -> PeerRun {
    let pom = project.root().join("pom.xml");
    let plain = fs::read_to_string(&pom).unwrap();
    let with_pit = plain.replacen("<plugins>", &format!("<plugins>{PLUGIN}"), 1);
    fs::write(&pom, with_pit).unwrap();
    let goals = ["-B", "-q", "test-compile", "pitest:mutationCoverage"];
    let cpu_seconds = project.run(Command::new("mvn").args(goals)).cpu_seconds;

    let report = project.root().join("target/pit-reports/mutations.xml");
    let theirs = verdicts_in(&fs::read_to_string(report).unwrap());
    let mut ours = Verdicts::new();
    for fault in faults {
        let file = text(&fault["path"]).rsplit('/').next().unwrap();
        let line = fault["line"].as_u64().unwrap();
        let key = (file.into(), line, text(&fault["operator"]).into());
        ours.entry(key).or_default().push(is_killed(fault));
    }

    let killed = |verdicts: &[bool]| verdicts.iter().filter(|&&it| it).count();
    let mut pairs = Vec::new();
    for (key, of_peer) in &theirs {
        if let Some(own) = ours.get(key).filter(|it| it.len() == of_peer.len()) {
            let (file, line, operator) = key;
            pairs.push(Pair {
                place: format!("{file}:{line} {operator}"),
                count: own.len(),
                killed_by_us: killed(own),
                killed_by_peer: killed(of_peer),
            });
        }
    }
    PeerRun {
        cpu_seconds,
        mutants: theirs.values().map(Vec::len).sum(),
        pairs,
    }
}

fn verdicts_in(report: &str) -> Verdicts {
    let mutation = Regex::new(
        r"detected='(\w+)'.*?<sourceFile>(.*?)<.*?<lineNumber>(\d+)<.*?<mutator>.*?(\w+)Mutator<",
    );
    let mut verdicts = Verdicts::new();
    for found in mutation.unwrap().captures_iter(report) {
        let (_, [detected, file, line, mutator]) = found.extract();
        let operator = match mutator {
            "ConditionalsBoundary" => "bound",
            "NegateConditionals" => "negate",
            "Math" | "Increments" | "InvertNegs" => "arithmetic",
            "VoidMethodCall" => "call",
            _ if mutator.contains("Return") => "value",
            other => other,
        };
        let key = (file.into(), line.parse().unwrap(), operator.into());
        verdicts.entry(key).or_default().push(detected == "true");
    }
    verdicts
}
