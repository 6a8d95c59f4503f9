//! A fragility index of your own: here the root of the mean square of the losses.
//!
//! Run it with `cargo run --example fragility_index -- PROJECT`.

use std::error::Error;

use firmcov::{Criterion, FragilityIndex, Loss, Run};

struct Quadratic;

impl FragilityIndex for Quadratic {
    fn name(&self) -> &str {
        "quadratic"
    }

    fn value(&self, losses: &[Loss<'_>]) -> f64 {
        (losses
            .iter()
            .map(|loss| loss.value.max(0.0).powi(2))
            .sum::<f64>()
            / losses.len() as f64)
            .sqrt()
    }
}

fn main() -> Result<(), Box<dyn Error>> {
    let project = std::env::args().nth(1).ok_or("name a project's folder")?;
    let report = Run::new(project)?.fragility_index(Quadratic).report()?;
    match report.fragility(Criterion::Decision, "quadratic") {
        Some(fragility) => println!(
            "quadratic fragility of decision coverage: {:.1}%",
            fragility * 100.0
        ),
        None => println!("the project has no decisions"),
    }
    Ok(())
}
