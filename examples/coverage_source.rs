//! A source of coverage of your own: here a trace in which each line is a test, a file, a line
//! number and a count.
//!
//! Run it with `cargo run --example coverage_source`.

use std::error::Error;

use firmcov::{Criterion, LineCoverage};

const TRACE: &str = "\
CartTest#test_total     lib/cart.rb 2 1
CartTest#test_total     lib/cart.rb 3 4
CartTest#test_discount  lib/cart.rb 2 1
CartTest#test_discount  lib/cart.rb 7 1
CartTest#test_discount  lib/cart.rb 8 0
";

fn read_trace(trace: &str) -> Result<LineCoverage, Box<dyn Error>> {
    let mut coverage = LineCoverage::new();
    for record in trace.lines() {
        let [test, path, line, count] = record.split_whitespace().collect::<Vec<_>>()[..] else {
            return Err(format!("expected four fields in `{record}`").into());
        };
        let point = coverage.line(path, line.parse()?);
        if count != "0" {
            coverage.cover(test, point);
        }
    }
    Ok(coverage)
}

fn main() -> Result<(), Box<dyn Error>> {
    let project = tempfile::tempdir()?;
    let report = firmcov::import_coverage(project.path(), &[read_trace(TRACE)?])?;
    assert_eq!(report.coverage(Criterion::Statement), Some(0.75));
    println!("{report}");
    Ok(())
}
