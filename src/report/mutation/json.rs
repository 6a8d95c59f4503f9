//! The result of `firmcov mutate` as `--json` and `report.json` give it.

use serde_json::{Map, Value, json};

use super::MutationReport;
use super::wording::full_reason_for;
use crate::coverage::{Fault, Hindrance, Mutant, Status, UnjudgedFault};
use crate::fragility::{Escape, escapes};
use crate::report::FORMAT_VERSION;
use crate::report::doubts::reason;

/// Of a fault's tests. Each of thousands of faults may have thousands.
pub(super) const MOST_LISTED_TESTS: usize = 20;

impl MutationReport {
    pub fn json(&self) -> Value {
        let mutation = &self.mutation;
        let mut counts = Map::new();
        for status in Status::ALL {
            let mutants = mutation.mutants.iter().filter(|it| it.status == status);
            counts.insert(status.name().into(), mutants.count().into());
        }
        let gates = self.gate.iter().map(|gate| {
            json!({
                "gate": "min-killed",
                "limit": gate.limit,
                "value": self.score.share,
                "holds": gate.holds(),
            })
        });
        let mutants = mutation.mutants.iter().map(|it| self.mutant_entry(it));
        let set_aside = mutation.unjudged.iter().map(|it| self.unjudged_entry(it));
        json!({
            "format_version": FORMAT_VERSION,
            "score": self.score,
            "counts": counts,
            "gates": gates.collect::<Vec<_>>(),
            "mutants": mutants.collect::<Vec<_>>(),
            "unchecked_functions": self.unchecked_functions(),
            "set_aside": set_aside.collect::<Vec<_>>(),
            "unmeasured": mutation.unmeasured,
            "diff": mutation.changed.is_some(),
            "shard": self.shard.map(|shard| shard.to_string()),
            "warnings": mutation.warnings,
        })
    }

    fn fault_entry(&self, fault: &Fault) -> Value {
        json!({
            "id": fault.id,
            "path": fault.path,
            "line": fault.place.line,
            "last_line": fault.place.last_line,
            "function": fault.function,
            "operator": fault.operator,
            "change": self.change(fault),
            "original": self.original(fault),
            "replacement": fault.replacement,
        })
    }

    fn mutant_entry(&self, mutant: &Mutant) -> Value {
        let tests = mutant.tests.iter().take(MOST_LISTED_TESTS);
        let mut entry = self.fault_entry(&mutant.fault);
        entry["status"] = json!(mutant.status);
        entry["doubt"] = json!(mutant.fault.doubt.as_ref().map(reason));
        entry["killed_by"] = json!(mutant.killer.map(|it| self.test_id(it.test)));
        entry["sign"] = json!(mutant.killer.map(|it| it.sign));
        entry["tests"] = tests.map(|test| self.test_id(test)).collect();
        entry["test_count"] = json!(mutant.tests.len());
        entry["reused"] = json!(mutant.is_reused);
        entry
    }

    fn unjudged_entry(&self, unjudged: &UnjudgedFault) -> Value {
        let mut entry = self.fault_entry(&unjudged.fault);
        entry["kind"] = json!(match unjudged.hindrance {
            Hindrance::Rejected(_) => "rejected",
            Hindrance::Ignored(_) => "ignored",
            Hindrance::TableRow => "table-row",
            Hindrance::BuildTime => "build-time",
            Hindrance::NoUsableTest => "no-usable-test",
        });
        entry["reason"] = json!(full_reason_for(&unjudged.hindrance));
        entry
    }

    fn unchecked_functions(&self) -> Vec<Value> {
        let mut functions = Vec::new();
        for escape in escapes(&self.mutation) {
            if let Escape::Unchecked(mutants) = &escape {
                let fault = &escape.first().fault;
                functions.push(json!({
                    "path": fault.path,
                    "line": fault.place.line,
                    "function": fault.function,
                    "mutants": mutants.iter().map(|it| &it.fault.id).collect::<Vec<_>>(),
                }));
            }
        }
        functions
    }
}
