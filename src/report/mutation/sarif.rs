//! The faults that tests don't notice, as SARIF.

use serde_json::Value;

use super::MutationReport;
use crate::coverage::Status;
use crate::fragility::{Escape, escapes};
use crate::report::sarif::{Alert, ResultWriter, alert_of_unmeasured};
use crate::report::sarif_rules::{SURVIVING_FAULT, UNCHECKED_FUNCTION, UNTRIED_FAULT};

pub(super) fn log(report: &MutationReport) -> Value {
    let escapes = escapes(&report.mutation);
    let messages: Vec<String> = escapes.iter().map(|it| report.sentence(it)).collect();

    let unmeasured = report.gate.iter().flat_map(|gate| &gate.unmeasured);
    let mut alerts: Vec<Alert<'_>> = unmeasured.map(alert_of_unmeasured).collect();
    for (escape, message) in escapes.iter().zip(&messages) {
        let first = escape.first();
        let (rule, level) = match (escape, first.status) {
            (Escape::Unchecked(_), _) => (UNCHECKED_FUNCTION, "warning"),
            (_, Status::Untried) => (UNTRIED_FAULT, "note"),
            _ => (SURVIVING_FAULT, "warning"),
        };
        alerts.push(Alert {
            rule,
            level,
            message,
            path: &first.fault.path,
            line: first.fault.place.line,
            place: Some(first.fault.place),
            function: first.fault.function.as_deref().unwrap_or_default(),
            case: Some(&first.fault.id),
            nearest_test: None,
        });
    }

    let texts = report.mutation.texts.iter();
    let texts = texts.map(|(path, text)| (path.as_str(), text.as_str()));
    let rules = [UNCHECKED_FUNCTION, SURVIVING_FAULT, UNTRIED_FAULT];
    ResultWriter::new(texts.collect(), &report.repository).log(alerts, &rules)
}
