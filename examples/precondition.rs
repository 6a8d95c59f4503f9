//! A precondition of your own for rule files: here one that keeps a rule away from code that logs.
//!
//! Run it with `cargo run --example precondition -- PROJECT`.

use std::error::Error;

use firmcov::{Precondition, PreconditionCall, Run};

const RULE: &str = r#"
name = "negate-quiet"
about = "Swaps the branches of an if, unless one of them logs."

[[rust]]
match = "if !$TEST { $$$THEN } else { $$$ELSE }"
replace = "if $TEST { $$$ELSE } else { $$$THEN }"
where = ["quiet($THEN, $ELSE)"]
"#;

struct Quiet;

impl Precondition for Quiet {
    fn name(&self) -> &str {
        "quiet"
    }

    fn check(&self, call: &PreconditionCall) -> Result<(), String> {
        if call.arguments.iter().any(|code| code.contains("log::")) {
            Err("a branch logs".into())
        } else {
            Ok(())
        }
    }
}

fn main() -> Result<(), Box<dyn Error>> {
    let rules = tempfile::tempdir()?;
    std::fs::write(rules.path().join("negate-quiet.toml"), RULE)?;
    let project = std::env::args().nth(1).ok_or("name a project's folder")?;
    println!(
        "{}",
        Run::new(project)?
            .rule_folder(rules.path())
            .precondition(Quiet)
            .rule("negate-quiet")
            .report()?
    );
    Ok(())
}
