//! `firmcov flaky explain`.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use crate::cli::store_args::StoreArgs;
use crate::cli::{Exit, Output};
use crate::coverage::Measurement;
use crate::error::Result;
use crate::flaky::explain::{
    ALPHA, Comparison, Effect, Explanation, History, Measure, Spread, TestPlace, explain,
};
use crate::flaky::statistics::Correlation;
use crate::git::{Git, Lineage};
use crate::project::TestSources;
use crate::text::{counted, listed, percent, table};

const HOTSPOTS: usize = 5;

#[derive(clap::Args)]
#[group(skip)]
pub(in crate::cli) struct Args {
    #[command(flatten)]
    project: StoreArgs,
}

pub(super) fn run(args: &Args, output: &Output) -> Result<Exit> {
    let (root, measurement) = (&args.project.path, args.project.latest()?);
    let explanation = with_history(root, &measurement).unwrap_or_else(|cause| {
        let mut explanation = explain(&measurement, None);
        explanation
            .left_out
            .push(format!("Authors, ownership, age and churn: {cause}"));
        explanation
    });
    output.answer(&explanation, || text(&explanation))?;
    Ok(Exit::Done)
}

fn with_history(root: &Path, measurement: &Measurement) -> Result<Explanation> {
    let git = Git::open_whole(root)?;
    // Without them only the authors of tests are missing, which the explanation says.
    let sources = TestSources::find(root).ok();
    let mut texts: BTreeMap<&str, &str> = sources.iter().flat_map(TestSources::texts).collect();
    // A unit test may share its file with measured code, and then its lines hold only while that file is the same.
    let mut edited = BTreeSet::new();
    for file in &measurement.files {
        if texts
            .insert(&file.path, &file.text)
            .is_some_and(|now| now != file.text)
        {
            edited.insert(file.path.as_str());
        }
    }
    let tests = measurement.tests.iter().filter_map(|test| {
        let source = sources
            .as_ref()?
            .of(&test.id)
            .filter(|source| !edited.contains(source.path.as_str()))?;
        Some((
            test.id.as_str(),
            TestPlace {
                path: &source.path,
                line: source.body.line,
                last_line: source.body.last_line,
            },
        ))
    });
    let now = jiff::Timestamp::now().as_second();
    Ok(explain(
        measurement,
        Some(&History {
            lineage: Lineage::read(&git, &texts)?,
            tests: tests.collect(),
            now,
        }),
    ))
}

fn text(explanation: &Explanation) -> String {
    let Explanation {
        robust,
        flaky,
        dispersion,
        comparisons,
        ..
    } = explanation;
    if *flaky == 0 {
        return format!(
            "No statement is flakily covered, so there is nothing to explain. Robustly covered: {robust}."
        );
    }
    let share = percent(Some(*flaky as f64 / (robust + flaky) as f64));
    let mut text = format!(
        "Only flaky tests cover {flaky} of the {} covered statements ({share}).\n",
        robust + flaky
    );
    text += &spread("folder", "They lie in", &dispersion.folders);
    text += &spread("file", "They lie in", &dispersion.files);
    text += "\nDo files with uncovered statements also have flakily covered ones?\n";
    text += &format!("  By count: {}.\n", correlation(dispersion.with_uncovered));
    text += &format!(
        "  By share of the file: {}.\n",
        correlation(dispersion.with_uncovered_density)
    );
    if let (Some(last), Some(all)) = (&explanation.last_authors, &explanation.all_authors) {
        text += &spread("author", "They were last changed by", last);
        text += &format!(
            "Counting earlier changes too, it is {} of {} authors.\n",
            all.affected,
            all.shares.len()
        );
    }
    text.extend(comparisons.iter().map(comparison));
    text + &listed("Left out:", &explanation.left_out)
}

fn spread(noun: &str, lead: &str, spread: &Spread) -> String {
    let mut text = format!(
        "\n{lead} {} of {}",
        spread.affected,
        counted(spread.shares.len(), noun)
    );
    if let (Some(median), Some(deviation)) = (spread.median, spread.standard_deviation) {
        text += &format!(", with a median of {median} each (standard deviation {deviation:.1})");
    }
    let hotspots = spread.shares.iter().take(spread.affected.min(HOTSPOTS));
    let rows = hotspots.map(|share| {
        [
            share.name.clone(),
            share.flaky.to_string(),
            share.statements.to_string(),
        ]
    });
    text + ".\n" + &table([noun, "flaky", "statements"], rows)
}

fn correlation(correlation: Option<Correlation>) -> String {
    let Some(Correlation { rho, p }) = correlation else {
        return "too few files differ to tell".into();
    };
    let strength = [
        "very weakly",
        "weakly",
        "moderately",
        "strongly",
        "very strongly",
    ][((rho.abs() * 5.0) as usize).min(4)];
    let verdict = match (p < ALPHA, rho > 0.0) {
        (false, _) => "no link is shown".into(),
        (true, true) => format!("yes, {strength}"),
        (true, false) => format!("{strength} the reverse"),
    };
    format!("{verdict} (Spearman's ρ = {rho:.2}, {})", p_value(p))
}

fn comparison(
    Comparison {
        measure,
        flaky,
        robust,
        difference,
        effect,
    }: &Comparison,
) -> String {
    let subject = match measure {
        Measure::LastAuthorExperience => "The last authors of flakily covered statements",
        Measure::AllAuthorsExperience => "All authors of flakily covered statements",
        Measure::TestLastAuthorExperience => "The last authors of flaky tests",
        Measure::TestAllAuthorsExperience => "All authors of flaky tests",
        Measure::Age | Measure::Churn => "Flakily covered statements",
    };
    let [quality, less, more, unit] = match measure {
        Measure::Age => [
            "age",
            "are newer",
            "are older",
            "days since the last change",
        ],
        Measure::Churn => [
            "churn",
            "changed less often",
            "changed more often",
            "commits that changed them",
        ],
        _ => [
            "experience",
            "had less experience",
            "had more experience",
            "earlier commits",
        ],
    };
    let direction = if difference.delta < 0.0 { less } else { more };
    let verdict = match effect {
        _ if difference.p >= ALPHA => format!("show no clear difference in {quality}"),
        Effect::Negligible => format!("{direction}, but negligibly"),
        Effect::Small => format!("{direction}, by a small margin"),
        Effect::Medium => format!("{direction}, by a medium margin"),
        Effect::Large => format!("{direction}, by a large margin"),
    };
    format!(
        "\n{subject} {verdict}.\n  Median {unit}: {}, against {} for the robust (Mann-Whitney U = {}, {}; Cliff's delta = {:.2})\n",
        flaky.median,
        robust.median,
        difference.u,
        p_value(difference.p),
        difference.delta
    )
}

fn p_value(p: f64) -> String {
    if p < 0.001 {
        "p < 0.001".into()
    } else {
        format!("p = {p:.3}")
    }
}
