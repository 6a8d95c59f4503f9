//! `firmcov flaky rank`.

use std::collections::{BTreeMap, HashSet};
use std::path::{Path, PathBuf};

use crate::cli::store_args::StoreArgs;
use crate::cli::{Exit, Output};
use crate::coverage::{Criterion, Measurement};
use crate::error::{Error, Result};
use crate::flaky::rank::{Costs, Ranking, rank};
use crate::text::{percent, printable, table};

/// Costs stay within these, so that their sums and ratios are finite.
const COSTS: std::ops::RangeInclusive<f64> = 1e-9..=1e15;

#[derive(clap::Args)]
#[group(skip)]
pub(in crate::cli) struct Args {
    #[command(flatten)]
    project: StoreArgs,
    /// Whose elements to count: statement, decision, condition or mcdc.
    #[arg(long, default_value = "statement")]
    criterion: Criterion,
    /// Rank by gain for each second that a test takes.
    #[arg(long)]
    by_time: bool,
    /// Rank by gain for the cost of a repair. Each line of FILE has a test id and then its cost.
    #[arg(long, value_name = "FILE", conflicts_with = "by_time")]
    costs: Option<PathBuf>,
}

pub(super) fn run(args: &Args, output: &Output) -> Result<Exit> {
    let measurement = args.project.latest()?;
    let costs = match &args.costs {
        Some(file) => Costs::Given(read_costs(file, &measurement, output)?),
        None if args.by_time => Costs::Times,
        None => Costs::Equal,
    };
    let ranking = rank(&measurement, args.criterion, &costs);
    if let Some(example) = ranking.without_cost.first() {
        let (count, example) = (ranking.without_cost.len(), printable(example));
        output.note(if count == ranking.order.len() {
            "warning: no flaky test has a known cost, so all count the same.".into()
        } else {
            format!("Flaky tests without a known cost, which count as the median: {count}, such as {example}.")
        });
    }
    output.answer(&ranking, || text(&ranking))?;
    Ok(Exit::Done)
}

fn read_costs(
    file: &Path,
    measurement: &Measurement,
    output: &Output,
) -> Result<BTreeMap<String, f64>> {
    let text = crate::files::read_text(file)?;
    let is_gap = |letter: char| letter == ',' || letter.is_whitespace();
    let ids: HashSet<&str> = measurement
        .tests
        .iter()
        .map(|test| test.id.as_str())
        .collect();
    let mut costs = BTreeMap::new();
    for (number, line) in (1..).zip(text.lines().map(str::trim)) {
        if line.is_empty() || line.starts_with('#') {
            continue;
        }
        let at = format!("{}:{number}", file.display());
        let pair = line
            .rsplit_once(is_gap)
            .and_then(|(id, cost)| Some((id.trim_end_matches(is_gap), cost.parse().ok()?)));
        let Some((id, cost)) = pair.filter(|(_, cost)| COSTS.contains(cost)) else {
            return Err(Error::input(format!(
                "{at}: expected a test id and a cost from 1e-9 to 1e15, as in `a::b 2.5`"
            )));
        };
        if !ids.contains(id) {
            output.note(format_args!(
                "warning: {at}: the latest run has no test {id:?}."
            ));
        }
        if costs.insert(id.to_owned(), cost).is_some() {
            return Err(Error::input(format!(
                "{at}: {id:?} has a cost already; keep one of the two"
            )));
        }
    }
    Ok(costs)
}

fn text(ranking: &Ranking) -> String {
    let Ranking {
        criterion,
        flakily_covered,
        order,
        strategies,
        ..
    } = ranking;
    if order.is_empty() {
        return "No test of the latest run is known to be flaky, so there is nothing to repair."
            .into();
    }
    if *flakily_covered == 0 {
        return format!(
            "No {criterion} coverage rests on a flaky test. Flaky tests: {}.",
            order.len()
        );
    }
    let needed = order
        .iter()
        .rposition(|repair| repair.gain > 0)
        .map_or(0, |last| last + 1);
    let mut gained = 0;
    let repairs = order[..needed].iter().map(|repair| {
        gained += repair.gain;
        let share = percent(Some(gained as f64 / *flakily_covered as f64));
        let cost = (repair.cost * 1000.0).round() / 1000.0;
        [
            repair.test.clone(),
            repair.gain.to_string(),
            share,
            cost.to_string(),
        ]
    });
    let mut text = format!(
        "Flakily covered {criterion} elements: {flakily_covered}. Repair in this order:\n\n"
    );
    text += &table(["test", "gain", "so far", "cost"], repairs);
    if needed < order.len() {
        text += &format!(
            "\nFurther flaky tests, whose repair adds no coverage: {}.\n",
            order.len() - needed
        );
    }
    let strategies = strategies.iter().map(|strategy| {
        [
            strategy.name.to_owned(),
            format!("{:.3}", strategy.aucec),
            sparkline(&strategy.curve),
        ]
    });
    text + "\n" + &table(["strategy", "AUCEC", "Alberg curve"], strategies)
}

/// The height of a curve at each twentieth of its width.
fn sparkline(curve: &[[f64; 2]]) -> String {
    let bar = |step: u8| {
        let x = f64::from(step) / 20.0;
        let stretch = curve.array_windows().find(|[_, [end, _]]| x <= *end);
        let height = stretch.map_or(1.0, |[[x0, y0], [x1, y1]]| {
            y0 + (y1 - y0) * (x - x0) / (x1 - x0)
        });
        ['▁', '▂', '▃', '▄', '▅', '▆', '▇', '█'][((height * 7.0 + 1e-9) as usize).min(7)]
    };
    (1..=20).map(bar).collect()
}
