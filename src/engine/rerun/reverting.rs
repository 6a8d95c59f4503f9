//! The safety net under the preconditions: a site that the compiler rejects, or that changes a
//! test's outcome, is reverted.

use crate::engine::code::Code;
use crate::error::{Error, Result};
use crate::ids::SourceId;
use crate::project::{CompilerError, Rejection};
use crate::rewrite::{Recipe, Rewritten, Rulings, SiteKey};

/// What came of building, and perhaps testing, a variant.
pub(crate) enum VariantAttempt<T> {
    Sound(T),
    Faulty(Fault),
}

/// How closely an attempt must look.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Scrutiny {
    Full,
    /// Only whether the last fault is still there.
    LastFault,
}

/// What is wrong with a variant.
pub(crate) struct Fault {
    reason: String,
    errors: Vec<LocatedError>,
}

struct LocatedError {
    source: SourceId,
    /// In the user's text.
    offset: usize,
    reason: String,
}

impl Fault {
    pub fn of_test(test: &str) -> Self {
        Self {
            reason: format!("the test {test} fails with it, and passes without"),
            errors: Vec::new(),
        }
    }

    /// `locate` finds an error's source, and its offset in the rewritten text.
    pub fn of_build(
        files: &[Rewritten],
        rejection: &Rejection,
        locate: impl Fn(&CompilerError) -> Option<(SourceId, usize)>,
    ) -> Self {
        let first_line = |text: &str| text.lines().next().unwrap_or_default().to_owned();
        let rejected = |message: &str| format!("the compiler rejects it: {}", first_line(message));
        let mut errors = Vec::new();
        for error in &rejection.errors {
            if let Some((source, offset)) = locate(error) {
                let offset = files[source].origin_of(offset);
                errors.push(LocatedError {
                    source,
                    offset,
                    reason: rejected(&error.message),
                });
            }
        }
        let reason = match rejection.errors.first() {
            Some(error) => rejected(&error.message),
            None if rejection.is_of_tests => format!("with it {}", first_line(&rejection.log)),
            None => rejected(&rejection.log),
        };
        Self { reason, errors }
    }
}

#[derive(Clone)]
struct Suspect {
    source: SourceId,
    site: SiteKey,
}

impl Suspect {
    fn revert(self, rulings: &mut [Rulings], reason: String) {
        rulings[self.source.0]
            .reverted
            .entry(self.site)
            .or_insert(reason);
    }
}

/// Rewrites the sources, and reverts sites until `attempt` finds no fault. Gives the files as they
/// then are, with what that attempt gave.
pub(crate) fn revert_faulty_sites<T>(
    code: &Code,
    recipe: &Recipe,
    mut attempt: impl FnMut(&[Rewritten], Scrutiny) -> Result<VariantAttempt<T>>,
) -> Result<(Vec<Rewritten>, T)> {
    let mut rulings = code.rulings.clone();
    loop {
        let files = code.rewrite(recipe, &rulings)?;
        let fault = match attempt(&files, Scrutiny::Full)? {
            VariantAttempt::Sound(result) => return Ok((files, result)),
            VariantAttempt::Faulty(fault) => fault,
        };

        let mut has_reverted = false;
        for error in fault.errors {
            if let Some(culprit) = only_suspect(code, &files, &error) {
                culprit.revert(&mut rulings, error.reason);
                has_reverted = true;
            }
        }
        if has_reverted {
            continue;
        }

        let all: Vec<Suspect> = code
            .sources
            .ids()
            .flat_map(|source| suspects(&files, source))
            .collect();
        let is_faulty_with = |kept: usize| -> Result<bool> {
            let mut rulings = rulings.clone();
            for suspect in &all[kept..] {
                suspect.clone().revert(&mut rulings, String::new());
            }
            let attempted = attempt(&code.rewrite(recipe, &rulings)?, Scrutiny::LastFault)?;
            Ok(matches!(attempted, VariantAttempt::Faulty(_)))
        };
        let Some(culprit) = bisect(all.len(), is_faulty_with)? else {
            return Err(Error::project(format!(
                "a fresh copy of the project fails with no site rewritten: {}",
                fault.reason
            )));
        };
        all[culprit].clone().revert(&mut rulings, fault.reason);
    }
}

fn suspects(files: &[Rewritten], source: SourceId) -> Vec<Suspect> {
    files[source]
        .rewritten_sites()
        .map(|site| Suspect {
            source,
            site: SiteKey::of(site),
        })
        .collect()
}

/// The only site that holds the error, or else the only one in its function.
fn only_suspect(code: &Code, files: &[Rewritten], error: &LocatedError) -> Option<Suspect> {
    let function = code.sources.files[error.source]
        .tree
        .node_at(error.offset)
        .member()
        .span();
    let mut near = suspects(files, error.source);
    near.retain(|suspect| function.covers(suspect.site.origin));
    if near.len() > 1 {
        near.retain(|suspect| suspect.site.origin.holds(error.offset));
    }
    if near.len() == 1 { near.pop() } else { None }
}

/// The index of the site with which the fault appears, as sites are added in order. It is there
/// with all `count` of them. `None` if it is there with none.
fn bisect(
    count: usize,
    mut is_faulty_with: impl FnMut(usize) -> Result<bool>,
) -> Result<Option<usize>> {
    let mut sound = 0;
    let mut faulty = count;
    while faulty - sound > 1 {
        let middle = (sound + faulty) / 2;
        if is_faulty_with(middle)? {
            faulty = middle;
        } else {
            sound = middle;
        }
    }
    if count == 0 || (sound == 0 && is_faulty_with(0)?) {
        return Ok(None);
    }
    Ok(Some(sound))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn bisection_finds_the_first_faulty_site_wherever_it_is() {
        for culprit in 0..7 {
            assert_eq!(bisect(7, |kept| Ok(kept > culprit)).unwrap(), Some(culprit));
        }
        assert_eq!(bisect(7, |_| Ok(true)).unwrap(), None);
    }
}
