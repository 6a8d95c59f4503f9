//! The page of the history, section by section.

use super::answer::HistoryReport;
use super::charts::{Bar, Chart, Segment, Tick, text};
use crate::flaky::harm::Harm;
use crate::flaky::overview::{ClusterOverTime, FEWEST_TRIES, Overview, Period};
use crate::report::flaky::evidence::day;
use crate::report::flaky::list::duration;
use crate::text::{clip, counted, percent};

pub(crate) const OPENING: &str = "<!doctype html>\n<!-- firmcov history -->\n";

/// `--json` has all.
const MOST_CLUSTERS: usize = 500;
const MOST_TESTS: usize = 10;

pub(crate) fn page(report: &HistoryReport) -> String {
    let overview = &report.overview;
    let sections = [
        header(report),
        trend(&overview.periods),
        repeat_rates(overview),
        discovery(overview),
        baselines(report),
        flaky_tests(report),
        clusters(overview),
    ];
    format!(
        r#"{OPENING}<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<title>Test history</title>
<style>
{}</style>
</head>
<body><main>
{}
</main></body>
</html>
"#,
        include_str!("style.css"),
        sections.join("\n")
    )
}

/// `lead` and `content` are HTML.
fn section(class: &str, title: &str, lead: &str, content: &str) -> String {
    format!("<section class=\"{class}\"><h2>{title}</h2><p>{lead}</p>\n{content}</section>")
}

fn header(report: &HistoryReport) -> String {
    let failed = report.failed_jobs() as f64 / report.overview.jobs as f64;
    let mut figures = String::new();
    for (name, figure) in [
        ("Jobs that failed", percent(Some(failed))),
        ("Clusters", report.overview.clusters.len().to_string()),
        ("Flaky tests", report.flaky.tests.len().to_string()),
        ("Suspects", report.flaky.suspects.len().to_string()),
    ] {
        figures += &format!("<div><dt>{name}</dt><dd>{figure}</dd></div>");
    }
    let extent = text(&report.extent());
    format!("<header><h1>Test history</h1><p>{extent}</p><dl>{figures}</dl></header>")
}

fn days_of(period: &Period) -> [String; 2] {
    [period.from, period.to].map(|time| day(time.unwrap_or_default()))
}

fn trend(periods: &[Period]) -> String {
    let mut bars = Vec::new();
    let mut highest: f64 = 0.0;
    for period in periods {
        let share = |jobs: usize| 100.0 * jobs as f64 / period.jobs as f64;
        highest = highest.max(share(period.failed + period.retried));
        let [from, to] = days_of(period);
        let segments = [(period.failed, "failed"), (period.retried, "retried")];
        let segments = segments.map(|(jobs, class)| Segment {
            value: share(jobs),
            class,
        });
        bars.push(Bar {
            segments: segments.into(),
            label: String::new(),
            title: format!(
                "{from} to {to}: of {}, {} failed and a retry saved {}",
                counted(period.jobs, "job"),
                period.failed,
                period.retried
            ),
        });
    }
    let mut chart = Chart::new(highest, "%");
    chart.add_bars(&bars);

    let [first, last] = first_and_last_day(periods);
    let mut ticks = vec![tick(0.0, first), tick(1.0, last)];
    if periods.len() > 2 {
        let middle = periods.len() / 2;
        let [from, _] = days_of(&periods[middle]);
        ticks.push(tick(middle as f64 / periods.len() as f64, from));
    }
    let jobs = counted(periods.first().map_or(0, |period| period.jobs), "job");
    let svg = chart.into_svg(&ticks, &format!("{jobs} a bar"), "Failed jobs over time");
    let lead = r#"The share of jobs:<i class="swatch failed"></i>that failed<i class="swatch retried"></i>that a retry saved"#;
    section("", "Trend", lead, &svg)
}

fn first_and_last_day(periods: &[Period]) -> [String; 2] {
    let first = periods.first().and_then(|period| period.from);
    let last = periods.last().and_then(|period| period.to);
    [first, last].map(|time| day(time.unwrap_or_default()))
}

fn tick(at: f64, label: impl ToString) -> Tick {
    let label = label.to_string();
    Tick { at, label }
}

fn repeat_rates(overview: &Overview) -> String {
    let counts = overview.repeat_rates;
    let mut bars = Vec::new();
    for (bin, count) in counts.into_iter().enumerate() {
        let (from, to) = (10 * bin, 10 * (bin + 1));
        bars.push(Bar {
            segments: vec![Segment {
                value: count as f64,
                class: "plain",
            }],
            label: count.to_string(),
            title: format!("{count} come in {from}% to {to}% of their test's tries"),
        });
    }
    let mut chart = Chart::new(counts.into_iter().max().unwrap_or(0) as f64, "");
    chart.add_bars(&bars);

    let ticks = [0, 20, 40, 60, 80, 100].map(|at| tick(f64::from(at) / 100.0, format!("{at}%")));
    let caption = "share of the test's tries that fail so";
    let svg = chart.into_svg(&ticks, caption, "Failures by their repeat rate");
    let lead =
        format!("Each way in which a test fails, among tests with {FEWEST_TRIES} tries or more.");
    section("", "Repeat rates", &lead, &svg)
}

fn discovery(overview: &Overview) -> String {
    let all = overview.executions;
    let mut chart = Chart::new(overview.clusters.len() as f64, "");
    let points = overview.discovery.iter();
    chart.add_curve(points.map(|&[so_far, known]| [so_far as f64 / all as f64, known as f64]));
    let svg = chart.into_svg(
        &[tick(0.0, 0), tick(1.0, all)],
        "executions",
        "Known clusters over executions",
    );
    let lead = "The clusters known so far. While the curve rises, a job without any regression \
                may still fail in a way that is new.";
    section("", "Discovery curve", lead, &svg)
}

fn baselines(report: &HistoryReport) -> String {
    let reaches = &report.overview.baselines;
    let mut svg = String::new();
    if let Some(longest) = reaches.last() {
        let at = |jobs: usize| jobs as f64 / longest.jobs as f64;
        let mut chart = Chart::new(100.0, "%");
        chart.add_curve(reaches.iter().map(|it| [at(it.jobs), 100.0 * it.known]));
        if let Some(enough) = report.overview.enough_jobs {
            chart.add_mark(&tick(at(enough), format!("{enough} jobs")));
        }
        svg = chart.into_svg(
            &[tick(0.0, 0), tick(1.0, longest.jobs)],
            "jobs in the baseline",
            "The share of a job's clusters that the baseline knows",
        );
    }
    let lead = text(&report.advice_on_baseline());
    section("", "How many jobs are enough", &lead, &svg)
}

fn flaky_tests(report: &HistoryReport) -> String {
    let list = &report.flaky;
    let flaky = list.tests.iter().take(MOST_TESTS);
    let suspects = list.suspects.iter().take(MOST_TESTS);
    let mut rows = String::from_iter(flaky.map(|it| test_row(&it.id, "flaky", &it.harm)));
    rows.extend(suspects.map(|it| test_row(&it.id, "suspect", &it.harm)));

    let days = report.lapse_days;
    if rows.is_empty() {
        let lead = format!("No test is flaky or suspected by the last {days} days.");
        return section("wide", "Flaky tests", &lead, "");
    }
    let mut lead = format!("By the last {days} days, the most harmful first.");
    if list.tests.len().max(list.suspects.len()) > MOST_TESTS {
        lead += &format!(
            " Of each kind {MOST_TESTS} are shown; <code>firmcov flaky list</code> has all."
        );
    }
    let headings = ["State", "Rate", "Jobs broken", "Time lost", "Last failure"];
    let headings = headings.map(|it| format!("<th class=\"number\">{it}</th>"));
    let table = format!(
        "<table><tr><th>Test</th>{}</tr>\n{rows}</table>",
        headings.concat()
    );
    section("wide", "Flaky tests", &lead, &table)
}

fn test_row(id: &str, state: &str, harm: &Harm) -> String {
    let last = harm.last_failure.as_ref();
    let cells = [
        if harm.broken_for > 0 { "broken" } else { state }.to_owned(),
        percent(harm.rate),
        harm.jobs_broken.to_string(),
        duration(harm.seconds_lost),
        last.and_then(|it| it.time).map_or("-".into(), day),
    ];
    format!(
        "<tr><td>{}<small>{}</small></td>{}</tr>\n",
        text(id),
        text(&clip(last.map_or("", |it| &it.message), 200)),
        cells
            .map(|it| format!("<td class=\"number\">{it}</td>"))
            .concat()
    )
}

fn clusters(overview: &Overview) -> String {
    if overview.clusters.is_empty() {
        return section("wide", "Clusters over time", "No test has failed.", "");
    }
    let shown = overview.clusters.iter().take(MOST_CLUSTERS);
    let rows = String::from_iter(shown.map(|it| cluster_row(it, &overview.periods)));
    let [first, last] = first_and_last_day(&overview.periods);
    let table = format!(
        r#"<table><tr><th>Cluster</th><th class="number">Jobs</th><th class="number">Tests</th><th class="span"><div><span>{first}</span><span>{last}</span></div></th></tr>
{rows}</table>"#
    );
    let mut lead =
        "Each bar shows how many jobs the cluster hit then. Each row has its own scale.".to_owned();
    if overview.clusters.len() > MOST_CLUSTERS {
        lead +=
            &format!(" The {MOST_CLUSTERS} most frequent are shown; <code>--json</code> has all.");
    }
    section("wide", "Clusters over time", &lead, &table)
}

fn cluster_row(cluster: &ClusterOverTime, periods: &[Period]) -> String {
    let most = cluster.by_period.iter().copied().max().unwrap_or(1);
    let mut bars = String::new();
    for (index, (&jobs, period)) in cluster.by_period.iter().zip(periods).enumerate() {
        if jobs > 0 {
            let height = 2.0 + 8.0 * jobs as f64 / most as f64;
            let [from, to] = days_of(period);
            bars += &format!(
                r#"<rect class="failed" x="{index}.1" y="{:.1}" width="0.8" height="{height:.1}"><title>{from} to {to}: {jobs} of {}</title></rect>"#,
                10.0 - height,
                counted(period.jobs, "job")
            );
        }
    }
    format!(
        r#"<tr><td>{}</td><td class="number">{}</td><td class="number">{}</td><td class="span"><svg viewBox="0 0 {} 10" preserveAspectRatio="none" role="img" aria-label="Jobs hit over time">{bars}</svg></td></tr>
"#,
        text(&cluster.example),
        cluster.jobs,
        cluster.tests,
        periods.len()
    )
}
