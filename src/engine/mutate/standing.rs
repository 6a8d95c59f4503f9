//! What a test's failure is worth, once it has failed with no fault on.

use std::collections::BTreeMap;
use std::sync::{Mutex, MutexGuard, PoisonError};

use super::lab::Lab;
use super::suite::{Suite, TestIndex};
use crate::error::Result;
use crate::project::{Tester, shard_unit};
use crate::text::some_of;

const PASSES_OF_A_SOUND_TEST: u32 = 6;
/// Any other gets so many further starts, each on restored files and in a new process.
const FRESH_STARTS: usize = 2;
/// A sound test that has failed so often is taken to be the victim of other tests.
const MOST_MISHAPS: u32 = 4;
const MOST_NAMED_TESTS: usize = 10;

#[derive(Clone, PartialEq)]
pub(super) enum Standing {
    /// It passes again and again. Each mishap came from what others had left behind.
    Sound {
        mishaps: u32,
    },
    /// It passes on restored files and in a new process, together with these tests.
    NeedsFreshStart(Vec<TestIndex>),
    Flaky,
    /// It passes only within the whole suite.
    Unusable,
}

/// Of the tests that have been examined.
#[derive(Default)]
pub(super) struct Standings(Mutex<BTreeMap<TestIndex, Standing>>);

impl Standings {
    fn all(&self) -> MutexGuard<'_, BTreeMap<TestIndex, Standing>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn warnings(&self, suite: &Suite) -> Vec<String> {
        let remarks = [
            (
                Standing::Flaky,
                "both passed and failed with no fault on, and so count as flaky",
            ),
            (
                Standing::Unusable,
                "fail on their own with no fault on, and so judge none; `firmcov flaky orders` \
                 tells what they depend on",
            ),
        ];
        let mut warnings = Vec::new();
        for (standing, remark) in remarks {
            let all = self.all();
            let tests = all.iter().filter(|(_, it)| **it == standing);
            let ids: Vec<String> = tests.map(|(&it, _)| suite.test(it).id.clone()).collect();
            if !ids.is_empty() {
                let count = ids.len();
                let ids = some_of(ids, MOST_NAMED_TESTS);
                warnings.push(format!("these tests ({count}) {remark}: {ids}"));
            }
        }
        warnings
    }
}

impl Lab<'_> {
    pub fn standing_of(&self, test: TestIndex) -> Standing {
        if self.suite.test(test).is_flaky {
            return Standing::Flaky;
        }
        let known = self.standings.all().get(&test).cloned();
        known.unwrap_or(Standing::Sound { mishaps: 0 })
    }

    /// For a test that has failed with no fault on, while no other trial runs. Nothing that
    /// earlier trials have left behind outlasts it.
    pub fn examine(&self, tester: &mut dyn Tester, test: TestIndex) -> Result<()> {
        let standing = match self.standing_of(test) {
            Standing::Sound { mishaps: 0 } => self.standing_alone(tester, test)?,
            Standing::Sound { mishaps } if mishaps < MOST_MISHAPS => Standing::Sound {
                mishaps: mishaps + 1,
            },
            Standing::Sound { .. } => Standing::NeedsFreshStart(vec![test]),
            settled => settled,
        };
        let concerned = match &standing {
            Standing::NeedsFreshStart(together) => together.clone(),
            _ => vec![test],
        };
        let standings = concerned.into_iter().map(|it| (it, standing.clone()));
        self.standings.all().extend(standings);
        // A sound test has just passed in a new process, which can go on.
        if standing == (Standing::Sound { mishaps: 1 }) {
            return Ok(());
        }
        self.start_afresh(tester)
    }

    fn start_afresh(&self, tester: &mut dyn Tester) -> Result<()> {
        tester.renew(None);
        (self.restore)()
    }

    fn standing_alone(&self, tester: &mut dyn Tester, test: TestIndex) -> Result<Standing> {
        // Most are sound, which one process can show.
        let first = self.passes_in_a_row(tester, &[test], PASSES_OF_A_SOUND_TEST)?;
        if first == PASSES_OF_A_SOUND_TEST {
            return Ok(Standing::Sound { mishaps: 1 });
        }
        let steady = self.steady_passes(tester, &[test], 2)?;
        Ok(match steady.filter(|&count| count == first) {
            Some(1) => Standing::NeedsFreshStart(vec![test]),
            Some(0) => self.standing_in_class(tester, test)?,
            _ => Standing::Flaky,
        })
    }

    /// The methods of a class may build on each other, in an order that it declares.
    fn standing_in_class(&self, tester: &mut dyn Tester, test: TestIndex) -> Result<Standing> {
        let unit_of = |test| shard_unit(&self.suite.test(test).id);
        let all = self.suite.all().into_iter();
        let class: Vec<TestIndex> = all.filter(|&it| unit_of(it) == unit_of(test)).collect();
        if class.len() > 1 && self.steady_passes(tester, &class, 1)? == Some(1) {
            return Ok(Standing::NeedsFreshStart(class));
        }
        Ok(Standing::Unusable)
    }

    /// How often, up to `most`, the tests pass after a fresh start.
    fn passes_in_a_row(
        &self,
        tester: &mut dyn Tester,
        tests: &[TestIndex],
        most: u32,
    ) -> Result<u32> {
        self.start_afresh(tester)?;
        let mut count = 0;
        while count < most && self.control(tester, tests)?.is_none() {
            count += 1;
        }
        Ok(count)
    }

    /// The same after each of several fresh starts; `None` if it varies.
    fn steady_passes(
        &self,
        tester: &mut dyn Tester,
        tests: &[TestIndex],
        most: u32,
    ) -> Result<Option<u32>> {
        let first = self.passes_in_a_row(tester, tests, most)?;
        for _ in 1..FRESH_STARTS {
            if self.passes_in_a_row(tester, tests, most)? != first {
                return Ok(None);
            }
        }
        Ok(Some(first))
    }
}
