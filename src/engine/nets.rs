//! The two nets under the preconditions: a site that the compiler rejects, or that changes a test's outcome, is reverted.

use super::session::Code;
use crate::coverage::Fate;
use crate::error::{Error, Result};
use crate::project::Rejection;
use crate::rewrite::{Recipe, Rewritten, Rulings};
use crate::source::Source;
use crate::syntax::Span;

/// What is wrong with a variant.
pub(crate) struct Fault {
    pub reason: String,
    /// Where the compiler points: a file, an offset in the user's text, and its message.
    pub errors: Vec<(usize, usize, String)>,
}

impl Fault {
    /// `offset_of` finds an error of a changed file in its rewritten text.
    pub fn of_compiler(
        code: &Code,
        files: &[Rewritten],
        rejection: &Rejection,
        offset_of: impl Fn(usize, u32, Option<u32>) -> Option<usize>,
    ) -> Self {
        let rejects = |message: &str| {
            format!(
                "the compiler rejects it: {}",
                message.lines().next().unwrap_or_default()
            )
        };
        let errors = rejection.errors.iter().filter_map(|error| {
            let file = code.sources.index_of(&error.path)?;
            Some((
                file,
                files[file].origin_of(offset_of(file, error.line, error.column)?),
                rejects(&error.message),
            ))
        });
        let reason = match rejection.errors.first() {
            None if rejection.is_of_tests => format!(
                "with it {}",
                rejection.log.lines().next().unwrap_or_default()
            ),
            first => rejects(first.map_or(&rejection.log, |error| &error.message)),
        };
        Self {
            reason,
            errors: errors.collect(),
        }
    }

    /// For a variant that was built without probes.
    pub fn of_plain_build(code: &Code, files: &[Rewritten], rejection: &Rejection) -> Self {
        Self::of_compiler(code, files, rejection, |file, line, column| {
            Some(Source::offset_in(files[file].text.as_ref()?, line, column))
        })
    }
}

pub(crate) type Tried<T> = Result<std::result::Result<T, Fault>>;

/// A file, and the rule and origin of a site in it.
type Key = (usize, (String, Span));

/// Reverts sites until `attempt` finds no fault. Its flag says that only the last fault need be looked for.
pub(crate) fn settle<T>(
    code: &Code,
    recipe: &Recipe,
    mut files: Vec<Rewritten>,
    mut attempt: impl FnMut(&[Rewritten], bool) -> Tried<T>,
) -> Result<(Vec<Rewritten>, T)> {
    let mut rulings = code.rulings.clone();
    loop {
        let fault = match attempt(&files, false)? {
            Ok(result) => return Ok((files, result)),
            Err(fault) => fault,
        };
        let mut culprits: Vec<(Key, String)> = fault
            .errors
            .iter()
            .filter_map(|(file, offset, reason)| {
                Some((blamed(code, &files, *file, *offset)?, reason.clone()))
            })
            .collect();
        if culprits.is_empty() {
            culprits.push((
                bisect(code, recipe, &files, &rulings, &mut attempt, &fault.reason)?,
                fault.reason,
            ));
        }
        for ((file, site), reason) in culprits {
            rulings[file].reverted.entry(site).or_insert(reason);
        }
        files = code.rewrite(recipe, &rulings)?;
    }
}

fn rewritten_sites(file: usize, rewritten: &Rewritten) -> impl Iterator<Item = Key> {
    rewritten
        .sites
        .iter()
        .filter(|site| site.fate == Fate::Rewritten)
        .map(move |site| (file, (site.rule.name.clone(), site.origin)))
}

/// The site that an error is due to, if only one can be: the only one that holds it, or else the only one in its function.
fn blamed(code: &Code, files: &[Rewritten], file: usize, offset: usize) -> Option<Key> {
    let function = code.sources.files[file]
        .tree
        .node_at(offset)
        .member()
        .span();
    let near: Vec<Key> = rewritten_sites(file, &files[file])
        .filter(|(_, (_, origin))| function.covers(*origin))
        .collect();
    let round: Vec<Key> = near
        .iter()
        .filter(|(_, (_, origin))| origin.holds(offset))
        .cloned()
        .collect();
    [round, near]
        .into_iter()
        .find(|sites| sites.len() == 1)?
        .pop()
}

/// The first site with which the fault appears, when sites are added in order.
fn bisect<T>(
    code: &Code,
    recipe: &Recipe,
    files: &[Rewritten],
    rulings: &[Rulings],
    attempt: &mut impl FnMut(&[Rewritten], bool) -> Tried<T>,
    reason: &str,
) -> Result<Key> {
    let sites: Vec<Key> = files
        .iter()
        .enumerate()
        .flat_map(|(file, rewritten)| rewritten_sites(file, rewritten))
        .collect();
    let mut is_faulty = |kept: usize| -> Result<bool> {
        let mut rulings = rulings.to_vec();
        sites[kept..].iter().for_each(|(file, site)| {
            drop(rulings[*file].reverted.insert(site.clone(), String::new()))
        });
        Ok(attempt(&code.rewrite(recipe, &rulings)?, true)?.is_err())
    };
    let (mut sound, mut faulty) = (0, sites.len());
    while faulty - sound > 1 {
        let middle = (sound + faulty) / 2;
        *(if is_faulty(middle)? {
            &mut faulty
        } else {
            &mut sound
        }) = middle;
    }
    if sound == 0 && (faulty == 0 || is_faulty(0)?) {
        return Err(Error::project(format!(
            "a fresh copy of the project fails with no site rewritten: {reason}"
        )));
    }
    Ok(sites[sound].clone())
}
