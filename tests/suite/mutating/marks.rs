//! Holds a report against the comments of a sample, such as `//~ bound untried, negate killed`.

use serde_json::Value;

pub fn items(list: &Value) -> &[Value] {
    list.as_array().unwrap()
}

/// A killed fault shows its sign unless that is a plain failure, and a quiet one that it is doubtful.
fn fate_of(fault: &Value) -> String {
    let fate = match (&fault["kind"], &fault["sign"], &fault["doubt"]) {
        (Value::String(kind), _, _) => kind,
        (_, Value::String(sign), _) if sign != "failure" => sign,
        (_, _, Value::String(_)) => "doubtful",
        _ => fault["status"].as_str().unwrap(),
    };
    format!("{} {fate}", fault["operator"].as_str().unwrap())
}

/// Each line with a mark must have exactly the faults that it names.
#[track_caller]
pub fn assert_marks_hold(report: &Value, path: &str, sample: &str) {
    let faults = [items(&report["mutants"]), items(&report["set_aside"])].concat();
    let mut wrong = Vec::new();
    for (number, line) in (1..).zip(sample.lines()) {
        let Some((_, mark)) = line.split_once("//~") else {
            continue;
        };
        let mut expected: Vec<&str> = mark.split(',').map(str::trim).collect();
        expected.retain(|fate| !fate.is_empty());
        expected.sort();
        let on_line = faults
            .iter()
            .filter(|it| it["path"] == path && it["line"] == number);
        let mut found: Vec<String> = on_line.map(fate_of).collect();
        found.sort();
        if found != expected {
            wrong.push(format!(
                "{number}: {}\n    has {}",
                line.trim(),
                found.join(", ")
            ));
        }
    }
    assert!(sample.contains("//~"));
    assert!(
        wrong.is_empty(),
        "{}\n{:#}",
        wrong.join("\n"),
        report["warnings"]
    );
}
