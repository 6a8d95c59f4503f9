//! `firmcov flaky orders`.

use std::path::Path;
use std::time::Duration;

use serde_json::json;

use crate::cli::progress::Bars;
use crate::cli::project_args::BuildArgs;
use crate::cli::store_args::StoreArgs;
use crate::cli::{Exit, Output};
use crate::commands::flaky::{
    OrderBudget, OrderReport, ReproducibleFinding, replay_order, search_orders,
};
use crate::error::Result;
use crate::flaky::orders::{Kind, Strategy, Tally};
use crate::project::Outcome;
use crate::settings::Settings;
use crate::text::{clip, counted, percent, printable, some_of};

const DEFAULT_ROUNDS: u32 = 5;

#[derive(clap::Args)]
#[group(skip)]
pub(in crate::cli) struct Args {
    #[command(flatten)]
    project: StoreArgs,
    /// How many new orders to run [default: 5, or no limit with --seconds]
    #[arg(long, value_name = "N")]
    rounds: Option<u32>,
    /// Begin no further round after this time
    #[arg(long, value_name = "SECONDS")]
    seconds: Option<u64>,
    /// How orders are chosen
    #[arg(long, value_enum, default_value_t)]
    strategy: Strategy,
    /// Another seed gives other orders
    #[arg(long, value_name = "N", default_value_t = 0)]
    seed: u64,
    /// Don't search: run just this test, after those named before it. Repeatable
    #[arg(long, value_name = "ID", conflicts_with_all = ["rounds", "seconds", "strategy", "seed"])]
    replay: Vec<String>,
    /// The time that one test may take [default: 300]
    #[arg(long, value_name = "SECONDS", value_parser = clap::value_parser!(u32).range(1..))]
    timeout: Option<u32>,
    #[command(flatten)]
    build: BuildArgs,
}

pub(super) fn run(args: &Args, output: &Output) -> Result<Exit> {
    let root = &args.project.path;
    let mut settings = Settings::of(root)?;
    args.build.apply(&mut settings);
    args.project.flags.apply(&mut settings);
    settings.timeout = args.timeout.map_or(settings.timeout, u64::from);
    // A doc test has a process to itself, so it has no order.
    (settings.diff, settings.doctests) = (None, false);
    if !args.replay.is_empty() {
        return replay(root, &settings, &args.replay, output);
    }
    let budget = OrderBudget {
        rounds: args.rounds.unwrap_or(if args.seconds.is_some() {
            u32::MAX
        } else {
            DEFAULT_ROUNDS
        }),
        time: args.seconds.map(Duration::from_secs),
        strategy: args.strategy,
        seed: args.seed,
    };
    let mut report = search_orders(root, &settings, &budget, &Bars::new(output))?;
    for found in &mut report.findings {
        found.command = found
            .command
            .take()
            .or_else(|| replay_command(root, &found.finding.failing_order(), &settings));
    }
    report
        .warnings
        .iter()
        .for_each(|warning| output.note(format_args!("warning: {warning}")));
    output.answer(&report, || text(&report))?;
    Ok(if report.findings.is_empty() {
        Exit::Done
    } else {
        Exit::Finding
    })
}

fn replay_command(root: &Path, order: &[String], settings: &Settings) -> Option<String> {
    let mut words = vec!["firmcov", "flaky", "orders"];
    words.extend(root.to_str().filter(|root| *root != "."));
    for (flag, values) in [
        ("--replay", order),
        ("--package", &settings.packages),
        ("--features", &settings.features),
    ] {
        words.extend(values.iter().flat_map(|value| [flag, value]));
    }
    words.extend((!settings.arguments.is_empty()).then_some("--"));
    shlex::try_join(
        words
            .into_iter()
            .chain(settings.arguments.iter().map(String::as_str)),
    )
    .ok()
}

fn replay(root: &Path, settings: &Settings, order: &[String], output: &Output) -> Result<Exit> {
    let executions = replay_order(root, settings, order, &Bars::new(output))?;
    let told = |outcome: &Outcome| match outcome {
        Outcome::Passed => ("passed", String::new()),
        Outcome::Skipped => ("skipped", String::new()),
        Outcome::Failed(message) => ("failed", message.clone()),
        Outcome::TimedOut => ("failed", "it ran past the time-out".into()),
    };
    let (mut entries, mut text, mut exit) = (Vec::new(), String::new(), Exit::Done);
    for execution in &executions {
        let (outcome, message) = told(&execution.outcome);
        text += &format!(
            "{outcome:8}{}\n",
            printable(&format!("{}{}", execution.test, execution.invocation))
        );
        if outcome == "failed" {
            text += &format!("        {}\n", printable(&clip(&message, 400)));
            exit = Exit::Finding;
        }
        entries.push(
            json!({"test": execution.test, "invocation": execution.invocation, "outcome": outcome, "message": message}),
        );
    }
    output.answer(&json!({ "executions": entries }), || text)?;
    Ok(exit)
}

fn text(report: &OrderReport) -> String {
    let mut lines = vec![format!(
        "{} so far. Ran {} of {}; {} in all.{}",
        counted(report.findings.len(), "order-dependent test"),
        counted(report.orders.len(), "new order"),
        counted(report.tests, "test"),
        report.rounds_so_far,
        if report.exhausted {
            " No order is left to try."
        } else {
            ""
        }
    )];
    lines.extend(report.findings.iter().flat_map(finding_lines));
    lines.push(String::new());
    let pairs = report.pairs;
    let tallies = [
        ("Pairs that share a static", Some(pairs.on_statics)),
        (
            "Neighbours within a class",
            Some(pairs.close_neighbours).filter(|close| *close != pairs.neighbours),
        ),
        ("All pairs as neighbours  ", Some(pairs.neighbours)),
    ];
    for (title, tally) in tallies {
        if let Some(Tally { tried, total }) = tally.filter(|tally| tally.total > 0) {
            lines.push(format!(
                "{title}  {:>6} tried ({tried} of {total})",
                percent(Some(tried as f64 / total as f64))
            ));
        }
    }
    let fixed = report
        .fixed
        .iter()
        .map(|finding| finding.test.clone())
        .collect();
    for (title, tests) in [
        ("No longer dependent as they were, and dropped", &fixed),
        ("Flaky, but not order-dependent", &report.flaky),
        ("Failing alone, and in every order so far", &report.failing),
        ("New, and still to run first or last", &report.waiting),
    ] {
        lines.extend(
            (!tests.is_empty()).then(|| format!("{title}: {}", some_of(tests.iter().cloned(), 10))),
        );
    }
    lines.iter().map(|line| printable(line) + "\n").collect()
}

fn finding_lines(ReproducibleFinding { finding, command }: &ReproducibleFinding) -> Vec<String> {
    let (kind, how) = match finding.kind {
        Kind::Victim => ("Victim ", "passes alone, but fails after"),
        Kind::Brittle => ("Brittle", "fails alone, but passes after"),
    };
    let about = [
        String::new(),
        format!("{kind} {}", finding.test),
        format!("  {how} {}", finding.culprits.join(" and ")),
    ];
    about
        .into_iter()
        .chain(
            command
                .iter()
                .map(|command| format!("  to see it fail: {command}")),
        )
        .collect()
}
