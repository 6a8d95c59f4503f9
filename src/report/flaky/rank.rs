//! The answer of `flaky rank`.

use std::fmt::{self, Display, Formatter};

use crate::flaky::rank::{GateOutlook, Ranking};
use crate::fragility::Gate;
use crate::text::{columns, counted, percent, printable, some_of, table};

const BARS: [char; 8] = ['▁', '▂', '▃', '▄', '▅', '▆', '▇', '█'];
const SPARKLINE_WIDTH: u8 = 20;
const TESTS_NAMED: usize = 5;

pub(crate) fn unknown_costs(ranking: &Ranking) -> Option<String> {
    let example = printable(ranking.without_cost.first()?);
    let count = ranking.without_cost.len();
    if count == ranking.order.len() {
        return Some("warning: no flaky test has a known cost, so all count the same.".into());
    }
    Some(format!(
        "Flaky tests without a known cost, which count as the median: {count}, such as {example}."
    ))
}

pub(crate) fn cost_of_unknown_test(place: &str, id: &str) -> String {
    format!("warning: {place}: the latest run has no test {id:?}.")
}

pub(crate) fn gates_not_followed(cause: &str) -> String {
    format!("warning: the order ignores the last run's gates, which can't be judged: {cause}")
}

/// For each failing gate that leaves out flaky tests, what repairs do for it.
pub(in crate::report) fn advice_for_gates(ranking: &Ranking) -> Vec<String> {
    let outlooks = ranking.gates.iter();
    outlooks.map(|outlook| advice(ranking, outlook)).collect()
}

fn advice(ranking: &Ranking, outlook: &GateOutlook) -> String {
    let subject = subject(outlook);
    let now = figure(outlook, outlook.value);
    let Some(&best) = (outlook.after_each.last()).filter(|&&best| best != outlook.value) else {
        return format!("No repair of a flaky test changes {subject}: that gate needs new tests.");
    };
    let Some(count) = outlook.met_after else {
        return format!(
            "Repairs can only take {subject} from {now} to {}: that gate needs new tests too.",
            figure(outlook, best)
        );
    };
    let tests = ranking.order[..count].iter().map(|it| it.test.clone());
    format!(
        "Repair {} first: that takes {subject} from {now} to {}, which meets its limit.",
        some_of(tests, TESTS_NAMED),
        figure(outlook, outlook.after_each[count - 1])
    )
}

fn subject(outlook: &GateOutlook) -> String {
    match outlook.criterion {
        Some(criterion) => format!("{} ({criterion})", outlook.gate.subject()),
        None => outlook.gate.subject().into(),
    }
}

fn figure(outlook: &GateOutlook, value: f64) -> String {
    match outlook.gate {
        Gate::NoNewFindings => value.to_string(),
        _ => percent(Some(value)),
    }
}

/// The advice, and each gate's figure after each of the repairs that were chosen for the gates.
fn gates_text(ranking: &Ranking) -> String {
    let gates = counted(ranking.gates.len(), "failing gate");
    let mut lines = vec![format!("The order follows {gates} of the last run.")];
    lines.extend(advice_for_gates(ranking));

    let mut headings = vec!["after the repair of".to_owned()];
    headings.extend(ranking.gates.iter().map(subject));
    let mut rows = vec![headings];
    for (step, repair) in ranking.order[..ranking.for_gates].iter().enumerate() {
        let mut row = vec![repair.test.clone()];
        row.extend((ranking.gates.iter()).map(|gate| figure(gate, gate.after_each[step])));
        rows.push(row);
    }
    if ranking.for_gates > 0 {
        lines.push(String::new());
        lines.extend(columns(&rows).iter().map(|row| format!("  {row}")));
    }
    lines.iter().map(|line| printable(line) + "\n").collect()
}

impl Display for Ranking {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let Self {
            criterion,
            flakily_covered,
            order,
            ..
        } = self;
        if order.is_empty() {
            return f.write_str(
                "No test of the latest run is known to be flaky, so there is nothing to repair.",
            );
        }
        if !self.gates.is_empty() {
            writeln!(f, "{}", gates_text(self))?;
        }
        if *flakily_covered == 0 {
            return write!(
                f,
                "No {criterion} coverage rests on a flaky test. Flaky tests: {}.",
                order.len()
            );
        }

        writeln!(
            f,
            "Flakily covered {criterion} elements: {flakily_covered}. Repair in this order:\n"
        )?;
        let last_useful = order.iter().rposition(|repair| repair.gain > 0);
        let needed = last_useful.map_or(0, |last| last + 1).max(self.for_gates);
        f.write_str(&repairs_table(self, needed))?;
        if needed < order.len() {
            let further = order.len() - needed;
            writeln!(
                f,
                "\nFurther flaky tests, whose repair adds no coverage: {further}."
            )?;
        }
        write!(f, "\n{}", strategies_table(self))
    }
}

fn repairs_table(ranking: &Ranking, shown: usize) -> String {
    let mut rows = Vec::new();
    let mut gained = 0;
    for repair in &ranking.order[..shown] {
        gained += repair.gain;
        let so_far = percent(Some(gained as f64 / ranking.flakily_covered as f64));
        let cost = (repair.cost * 1000.0).round() / 1000.0;
        rows.push([
            repair.test.clone(),
            repair.gain.to_string(),
            so_far,
            cost.to_string(),
        ]);
    }
    table(["test", "gain", "so far", "cost"], rows)
}

fn strategies_table(ranking: &Ranking) -> String {
    let mut rows = Vec::new();
    for strategy in &ranking.strategies {
        rows.push([
            strategy.name.to_owned(),
            format!("{:.3}", strategy.aucec),
            sparkline(&strategy.curve),
        ]);
    }
    table(["strategy", "AUCEC", "Alberg curve"], rows)
}

fn sparkline(curve: &[[f64; 2]]) -> String {
    let highest = BARS.len() - 1;
    let mut line = String::new();
    for step in 1..=SPARKLINE_WIDTH {
        let height = height_at(curve, f64::from(step) / f64::from(SPARKLINE_WIDTH));
        // The margin keeps a height that is rounded just below a bar from falling to the one below.
        let bar = (height * highest as f64 + 1e-9) as usize;
        line.push(BARS[bar.min(highest)]);
    }
    line
}

fn height_at(curve: &[[f64; 2]], x: f64) -> f64 {
    for &[[left, left_height], [right, right_height]] in curve.array_windows() {
        if x <= right {
            return left_height + (right_height - left_height) * (x - left) / (right - left);
        }
    }
    1.0
}
