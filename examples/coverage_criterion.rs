//! A coverage criterion of your own: here multiple-condition coverage, which asks for every
//! combination of a guard's conditions that short-circuiting allows.
//!
//! Run it with `cargo run --example coverage_criterion -- PROJECT`.

use std::error::Error;

use firmcov::{ConditionVector, CoverageCriterion, Run};

const NAME: &str = "multiple-condition";

struct MultipleCondition;

impl CoverageCriterion for MultipleCondition {
    fn name(&self) -> &str {
        NAME
    }

    fn elements(&self, possible: &[ConditionVector]) -> usize {
        possible.len()
    }

    fn is_covered(
        &self,
        element: usize,
        possible: &[ConditionVector],
        taken: &[ConditionVector],
    ) -> bool {
        taken.contains(&possible[element])
    }
}

fn main() -> Result<(), Box<dyn Error>> {
    let project = std::env::args().nth(1).ok_or("name a project's folder")?;
    let report = Run::new(project)?.criterion(MultipleCondition).report()?;
    match report.firm_coverage_under(NAME) {
        Some(firm) => println!("firm multiple-condition coverage: {:.1}%", firm * 100.0),
        None => println!("the project has no guards"),
    }
    Ok(())
}
