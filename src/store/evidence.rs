//! Why a test counts as flaky: worked out from the outcomes, each time it is asked for.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};

use roaring::RoaringBitmap;
use rusqlite::Connection;

use super::outcomes::{StoredJob, load_jobs};
use super::{Store, rows};
use crate::coverage::Measurement;
use crate::error::{Error, Result};
use crate::formats::{OurTests, imported_id};

const LISTED_BY_USER: &str = "It is on the list given with --flaky.";

/// Of the many commits and invocations that may show one test to be flaky, the latest few are told.
const SENTENCES_A_TEST: usize = 3;

/// The evidence that has neither lapsed nor been cleared.
#[derive(Clone, Debug, Default)]
pub(crate) struct Evidence {
    /// Sentences, for those of our tests that have any.
    pub ours: BTreeMap<String, Vec<String>>,
    /// The same for flaky tests that the store knows and that are none of ours.
    pub others: BTreeMap<String, Vec<String>>,
    /// The imported tests, flaky or not, that met none of ours.
    pub unmatched: BTreeSet<String>,
}

struct Case {
    imported: bool,
    class: String,
    name: String,
    cleared_through: i64,
}

impl Store {
    /// The live evidence, with imported names resolved against our test ids.
    pub fn evidence<'a>(&self, ids: impl IntoIterator<Item = &'a str>) -> Result<Evidence> {
        let since = self.lapsed_until();
        let (cases, jobs, told) = self.read(|connection| {
            let query = "SELECT test, sentence FROM evidence WHERE time > ? ORDER BY rowid";
            let told: Vec<(String, String)> =
                rows(connection, query, [since], |row| row.try_into())?;
            Ok((load_cases(connection)?, load_jobs(connection, since)?, told))
        })?;
        let ids: HashSet<&str> = ids.into_iter().collect();
        let ours = our_tests(&ids, &cases);
        let mut evidence = Evidence::default();
        let mut add = |test: &str, sentence: &str| {
            let tests = if ids.contains(test) {
                &mut evidence.ours
            } else {
                &mut evidence.others
            };
            let sentences = tests.entry(test.to_owned()).or_default();
            if sentences.len() < SENTENCES_A_TEST
                && !sentences.iter().any(|known| known == sentence)
            {
                sentences.push(sentence.to_owned());
            }
        };
        told.iter().for_each(|(test, sentence)| add(test, sentence));
        for (case, job) in flaky_cases(&cases, &jobs) {
            let sentence = case.sentence(job);
            case.tests(&ours)
                .iter()
                .for_each(|test| add(test, &sentence));
        }
        let seen = jobs.iter().fold(RoaringBitmap::new(), |seen, job| {
            seen | job.outcomes.executed()
        });
        let imported = seen
            .iter()
            .filter_map(|number| cases.get(&number))
            .filter(|case| case.imported);
        let unmatched = imported.filter(|case| ours.meet(&case.class, &case.name).is_empty());
        evidence.unmatched = unmatched
            .map(|case| imported_id(&case.class, &case.name))
            .collect();
        Ok(evidence)
    }

    /// Replaces each test's evidence with the live evidence, and with what the user's list says.
    pub fn refresh_evidence(&self, measurement: &mut Measurement) -> Result<Evidence> {
        let evidence = self.evidence(measurement.tests.iter().map(|test| test.id.as_str()))?;
        for test in &mut measurement.tests {
            test.evidence = Vec::from_iter(test.is_listed.then(|| LISTED_BY_USER.into()));
            test.evidence
                .extend(evidence.ours.get(&test.id).into_iter().flatten().cloned());
        }
        Ok(evidence)
    }

    /// Replaces what earlier shards knew against tests with what the shards of `measurement` know, so that evidence
    /// that has lapsed or been cleared in their stores goes here too.
    pub fn adopt_evidence(&self, measurement: &Measurement) -> Result<()> {
        self.write(|connection| {
            connection.execute("DELETE FROM evidence WHERE source = 'shards'", [])?;
            let mut insert =
                connection.prepare("INSERT INTO evidence VALUES ('shards', ?, ?, ?)")?;
            for test in &measurement.tests {
                for sentence in test
                    .evidence
                    .iter()
                    .filter(|sentence| *sentence != LISTED_BY_USER)
                {
                    insert.execute((&test.id, self.now, sentence))?;
                }
            }
            Ok(())
        })
    }

    /// Forgets the evidence against the test `id`, which is one of `ids` or one that only the store knows. Its
    /// outcomes so far stay for triage, but never count against it again.
    pub fn clear<'a>(&self, id: &'a str, ids: impl IntoIterator<Item = &'a str>) -> Result<()> {
        let cases = self.read(load_cases)?;
        let ids: HashSet<&str> = ids.into_iter().collect();
        // With `id` among ours, it meets its imported names even before the first run.
        let ours = our_tests(&ids.iter().copied().chain([id]).collect(), &cases);
        let is_its = |case: &Case| {
            case.tests(&ours).iter().any(|test| test == id)
                || case.imported && imported_id(&case.class, &case.name) == id
        };
        let forgotten = self.write(|connection| {
            let mut mark = connection
                .prepare("UPDATE cases SET cleared_through = (SELECT coalesce(max(id), 0) FROM jobs) WHERE id = ?")?;
            let marked = cases.iter().filter(|(_, case)| is_its(case)).map(|(number, _)| mark.execute([number]));
            Ok(marked.sum::<rusqlite::Result<usize>>()?
                + connection.execute("DELETE FROM evidence WHERE test = ?", [id])?)
        })?;
        if forgotten == 0 && !ids.contains(id) {
            let stored: BTreeSet<String> =
                cases.values().flat_map(|case| case.tests(&ours)).collect();
            let known: BTreeSet<&str> = stored.iter().map(String::as_str).chain(ids).collect();
            return Err(Error::unknown("test", id, known));
        }
        Ok(())
    }
}

impl Case {
    /// The ids that its outcomes speak of.
    fn tests(&self, ours: &OurTests) -> Vec<String> {
        if !self.imported {
            return vec![self.class.clone()];
        }
        match ours.meet(&self.class, &self.name).as_slice() {
            [] => vec![imported_id(&self.class, &self.name)],
            met => met.iter().map(|&id| id.to_owned()).collect(),
        }
    }

    fn sentence(&self, job: &StoredJob) -> String {
        let day = jiff::Timestamp::from_second(job.time)
            .unwrap_or_default()
            .strftime("%Y-%m-%d");
        let is_invocation = if self.imported {
            self.name.contains('[')
        } else {
            !self.name.is_empty()
        };
        let subject = if is_invocation {
            format!("Its invocation {}", self.name)
        } else {
            "It".into()
        };
        match (self.imported, &job.code) {
            (false, _) => {
                format!("{subject} both passed and failed on the same sources, on {day}.")
            }
            (true, Some(commit)) => {
                let is_hash =
                    commit.len() >= 40 && commit.bytes().all(|byte| byte.is_ascii_hexdigit());
                let commit = if is_hash { &commit[..12] } else { commit };
                format!(
                    "{subject} both passed and failed on commit {commit}, in history imported on {day}."
                )
            }
            (true, None) => format!(
                "{subject} failed and then passed on a retry, in history imported on {day}."
            ),
        }
    }
}

fn our_tests<'a>(ids: &HashSet<&'a str>, cases: &BTreeMap<u32, Case>) -> OurTests<'a> {
    let invocations = cases
        .values()
        .filter(|case| !case.imported && !case.name.is_empty());
    let parameterised: HashSet<&str> = invocations.map(|case| case.class.as_str()).collect();
    OurTests::new(ids.iter().copied(), |id| parameterised.contains(id))
}

/// Each case that both passed and failed on one code, with the last job in which it failed there; the latest first.
fn flaky_cases<'a>(
    cases: &'a BTreeMap<u32, Case>,
    jobs: &'a [StoredJob],
) -> Vec<(&'a Case, &'a StoredJob)> {
    let mut by_code: HashMap<std::result::Result<&str, i64>, Vec<&StoredJob>> = HashMap::new();
    for job in jobs.iter().rev() {
        // A job of unknown code is compared only with itself.
        by_code
            .entry(job.code.as_deref().ok_or(job.id))
            .or_default()
            .push(job);
    }
    let mut flaky = Vec::new();
    for same_code in by_code.values() {
        let mut judged = RoaringBitmap::new();
        for &job in same_code {
            for &number in job
                .outcomes
                .failed
                .keys()
                .filter(|&&number| judged.insert(number))
            {
                let Some(case) = cases
                    .get(&number)
                    .filter(|case| job.id > case.cleared_through)
                else {
                    continue;
                };
                if same_code.iter().any(|other| {
                    other.id > case.cleared_through && other.outcomes.passed.contains(number)
                }) {
                    flaky.push((case, job));
                }
            }
        }
    }
    flaky.sort_by_key(|(_, job)| std::cmp::Reverse(job.id));
    flaky
}

fn load_cases(connection: &Connection) -> rusqlite::Result<BTreeMap<u32, Case>> {
    rows(
        connection,
        "SELECT id, imported, class, name, cleared_through FROM cases",
        [],
        |row| {
            let (number, imported, class, name, cleared_through) = row.try_into()?;
            Ok((
                number,
                Case {
                    imported,
                    class,
                    name,
                    cleared_through,
                },
            ))
        },
    )
}

#[cfg(test)]
mod tests {
    use super::super::TestOutcome;
    use super::*;

    fn record(store: &Store, digest: &str, invocation: &str, passed: bool) {
        store
            .record_outcomes(
                digest,
                [TestOutcome {
                    test: "t",
                    invocation,
                    passed,
                }],
            )
            .unwrap();
    }

    fn is_flaky(store: &Store) -> bool {
        store.evidence(["t"]).unwrap().ours.contains_key("t")
    }

    #[test]
    fn one_invocation_must_pass_and_fail_on_one_code_and_lately() {
        let folder = tempfile::tempdir().unwrap();
        let mut store = Store::open(folder.path(), 30).unwrap();
        record(&store, "old", "[1]", false);
        record(&store, "new", "[1]", true);
        record(&store, "new", "[2]", false);
        assert!(!is_flaky(&store));
        record(&store, "new", "[2]", true);
        store.now += 29 * 86_400;
        assert!(is_flaky(&store));
        store.now += 2 * 86_400;
        assert!(!is_flaky(&store));
    }

    #[test]
    fn outcomes_are_kept_for_a_year_whatever_the_lapse() {
        let folder = tempfile::tempdir().unwrap();
        let mut store = Store::open(folder.path(), 30).unwrap();
        record(&store, "code", "", false);
        record(&store, "code", "", true);
        for (days_later, is_kept) in [(360, true), (10, false)] {
            (store.now, store.lapse_days) = (store.now + days_later * 86_400, 30);
            record(&store, "later code", "", true);
            store.lapse_days = 1000;
            assert_eq!(is_flaky(&store), is_kept);
        }
    }

    #[test]
    fn after_a_clear_only_new_outcomes_count() {
        let folder = tempfile::tempdir().unwrap();
        let store = Store::open(folder.path(), 30).unwrap();
        record(&store, "code", "", false);
        record(&store, "code", "", true);
        store.clear("t", ["t"]).unwrap();
        record(&store, "code", "", true);
        assert!(!is_flaky(&store));
        record(&store, "code", "", false);
        assert!(is_flaky(&store));
        store.clear("never recorded", ["never recorded"]).unwrap();
        assert!(
            store
                .clear("u", ["t"])
                .unwrap_err()
                .to_string()
                .contains("the nearest is `t`")
        );
    }
}
