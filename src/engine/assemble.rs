//! Puts what the builds showed together into one [`Measurement`].

use std::collections::BTreeMap;

use super::cases::Comparison;
use super::counting::{RewrittenTree, UserFile, place};
use super::one_pass::Deriver;
use super::original::{Draft, Instrumented};
use super::rerun::Tested;
use super::session::Code;
use crate::coverage::{
    Elements, Engine, Hits, Line, MeasuredFile, Measurement, Site, Unmeasured, Variant,
};
use crate::error::Result;
use crate::project::Compiled;
use crate::rewrite::{Recipe, Rewritten, Rulings, Subject, ignores, rewrite};
use crate::syntax::Regions;
use crate::workers::in_parallel;

pub(crate) struct Assembly<'a> {
    code: &'a Code,
    originals: &'a [Instrumented],
    /// For each source that the build compiled: its index in the measurement, and what of it was disabled.
    kept: Vec<Option<(usize, Regions)>>,
    next_slot: u32,
    pub measurement: Measurement,
}

/// One variant that is to be added.
#[derive(Clone, Copy)]
struct Addition<'l> {
    /// Of its draft, and so of its layer of probes.
    index: usize,
    draft: &'l Draft,
    tested: Option<&'l Tested>,
    /// Where the slots of its own build begin, if it had one.
    first_slot: u32,
}

impl<'a> Assembly<'a> {
    /// Begins with the original's files. `measurement` holds its tests.
    pub fn new(
        code: &'a Code,
        originals: &'a [Instrumented],
        compiled: &Compiled,
        slots: u32,
        measurement: Measurement,
    ) -> Result<Self> {
        let mut numbers = 0..;
        let kept = code.sources.files.iter().map(|source| {
            source
                .disabled_in(compiled)
                .and_then(|disabled| Some((numbers.next()?, disabled)))
        });
        let mut assembly = Self {
            code,
            originals,
            kept: kept.collect(),
            next_slot: slots,
            measurement,
        };
        let files = code.each_file(|file| Ok(assembly.original_file(file)))?;
        let (absent, measurement) = (
            files.iter().filter(|file| file.is_none()).count(),
            &mut assembly.measurement,
        );
        if absent > 0 {
            measurement.warnings.push(format!(
                "source files that this build doesn't compile aren't counted: {absent} of {}",
                files.len()
            ));
        }
        let is_compiled = |code: &&Unmeasured| {
            compiled
                .files
                .as_ref()
                .is_none_or(|files| files.contains(&code.path) || code.path.starts_with("../"))
        };
        measurement
            .unmeasured
            .extend(code.sources.unmeasured.iter().filter(is_compiled).cloned());
        for (file, unmeasured) in files.into_iter().flatten() {
            measurement.files.push(file);
            measurement.unmeasured.extend(unmeasured);
        }
        measurement
            .unmeasured
            .sort_by(|one, other| (&one.path, one.line).cmp(&(&other.path, other.line)));
        Ok(assembly)
    }

    fn origin(&self, file: usize) -> Option<UserFile<'_>> {
        let (_, disabled) = self.kept[file].as_ref()?;
        Some(UserFile {
            tree: &self.code.sources.files[file].tree,
            inventory: &self.originals[file].inventory,
            disabled,
        })
    }

    fn original_file(&self, file: usize) -> Option<(MeasuredFile, Vec<Unmeasured>)> {
        let (source, origin) = (&self.code.sources.files[file], self.origin(file)?);
        let (elements, _) = origin.count(
            origin.tree,
            origin.inventory,
            &Rewritten::default(),
            &self.originals[file].probed.slots.sightings(),
        );
        let hidden = origin
            .inventory
            .unmeasured
            .iter()
            .filter(|(span, _)| !origin.disabled.hold(span.start));
        let unmeasured = hidden.map(|&(span, reason)| {
            let place = place(origin.tree, span);
            Unmeasured {
                path: source.path.clone(),
                line: place.line,
                lines: place.last_line - place.line + 1,
                reason: reason.into(),
                unparsed: false,
            }
        });
        let functions = origin.functions(&source.left_out);
        Some((
            MeasuredFile {
                path: source.path.clone(),
                text: source.tree.text.clone(),
                functions,
                elements,
            },
            unmeasured.collect(),
        ))
    }

    /// Adds the variant of each draft. `tested` lies beside `drafts`, and is `None` where no variant was built.
    pub fn add(&mut self, drafts: &[Draft], tested: &[Option<Tested>]) -> Result<()> {
        let mut additions = Vec::new();
        for (index, (draft, tested)) in drafts.iter().zip(tested).enumerate() {
            additions.push(Addition {
                index,
                draft,
                tested: tested.as_ref(),
                first_slot: self.next_slot,
            });
            self.next_slot += tested.as_ref().map_or(0, |tested| tested.slots);
        }
        for variant in in_parallel(&additions, |addition| self.variant(addition)) {
            self.measurement.variants.push(variant?);
        }
        for (Tested { outcomes, .. }, by) in additions
            .iter()
            .filter_map(|it| Some((it.tested?, it.first_slot)))
        {
            let shifted = |hits: &Hits| -> Hits { hits.iter().map(|slot| slot + by).collect() };
            let hits: BTreeMap<String, Hits> = outcomes
                .measured()
                .map(|test| (test.id.clone(), shifted(&test.hits())))
                .collect();
            for test in &mut self.measurement.tests {
                hits.get(&test.id)
                    .into_iter()
                    .for_each(|hits| test.passes.iter_mut().for_each(|pass| *pass |= hits));
            }
            self.measurement.outside_tests |= shifted(&outcomes.outside_tests);
        }
        Ok(())
    }

    fn variant(&self, addition: &Addition<'_>) -> Result<Variant> {
        let files = self
            .code
            .each_file(|file| self.variant_file(file, addition))?;
        let engine = if addition.draft.derivation.is_some() {
            Engine::OnePass
        } else {
            Engine::Rerun
        };
        let mut variant = Variant {
            name: addition.draft.name.clone(),
            engine,
            ..Variant::default()
        };
        for ((elements, sites), kept) in files.into_iter().zip(&self.kept) {
            variant
                .files
                .extend(kept.as_ref().map(|(number, _)| *number).zip(elements));
            variant.sites.extend(sites);
        }
        Ok(variant)
    }

    fn variant_file(
        &self,
        file: usize,
        addition: &Addition<'_>,
    ) -> Result<(Option<Elements>, Vec<Site>)> {
        let Addition {
            index: layer,
            draft,
            tested,
            first_slot,
        } = *addition;
        let (Some(origin), Some((number, _))) = (self.origin(file), &self.kept[file]) else {
            return Ok((None, Vec::new()));
        };
        let (rewritten, tree) = (&draft.files[file], origin.tree);
        let parsed = if draft.derivation.is_some() {
            RewrittenTree::of(self.code, file, rewritten)?
        } else {
            None
        };
        let seen = match (
            parsed.as_ref().zip(draft.derivation),
            tested.and_then(|tested| tested.files[file].as_ref()),
        ) {
            (Some((variant, derivation)), _) => Some((
                variant,
                Deriver {
                    tree,
                    original: &self.originals[file],
                    rewritten,
                    variant,
                    layer,
                    derivation,
                }
                .sightings(),
            )),
            (None, Some((version, probed))) => {
                let mut sightings = probed.slots.sightings();
                sightings.shift(first_slot);
                Some((version, sightings))
            }
            (None, None) => None,
        };
        let (elements, mut cases) = seen.map_or_else(Default::default, |(version, sightings)| {
            let (elements, guards) =
                origin.count(&version.tree, &version.inventory, rewritten, &sightings);
            let original = &self.measurement.files[*number].elements;
            let cases = Comparison {
                tree,
                original,
                rewritten,
                version,
                elements: &elements,
                guards: &guards,
                sightings: &sightings,
            }
            .cases();
            (Some(elements), cases)
        });
        let compiled = rewritten
            .sites
            .iter()
            .enumerate()
            .filter(|(_, site)| !origin.disabled.hold(site.origin.start));
        let sites = compiled.map(|(index, site)| Site {
            file: *number,
            place: place(tree, site.origin),
            fate: site.fate.clone(),
            rewrite: site.rewrite.clone(),
            cases: cases.remove(&index).unwrap_or_default(),
        });
        Ok((elements, sites.collect()))
    }

    /// Notes the `firmcov: ignore` comments that no site of any of `recipes` answers to.
    pub fn check_ignores(&mut self, recipes: &[Recipe]) -> Result<()> {
        let stale_in = |file: usize| -> Result<Vec<(Line, bool)>> {
            let source = &self.code.sources.files[file];
            let mut comments = ignores(&source.tree);
            for recipe in recipes.iter().take_while(|_| self.kept[file].is_some()) {
                if !comments.is_empty() {
                    let everywhere = |subject: &Subject<'_>| {
                        rewrite(
                            &Subject {
                                wants: &|_, _| true,
                                ..*subject
                            },
                            recipe,
                        )
                    };
                    let sites = self
                        .code
                        .with_subject(file, &Rulings::default(), everywhere)?
                        .sites;
                    comments.retain(|comment| {
                        !sites
                            .iter()
                            .any(|site| comment.covers(&source.tree, site.origin))
                    });
                }
            }
            let stale = comments.iter().filter(|_| self.kept[file].is_some());
            Ok(stale
                .map(|comment| {
                    (
                        Line {
                            path: source.path.clone(),
                            line: comment.line,
                        },
                        comment.reason.is_empty(),
                    )
                })
                .collect())
        };
        for (line, lacks_reason) in self.code.each_file(stale_in)?.into_iter().flatten() {
            if lacks_reason {
                let Line { path, line } = &line;
                self.measurement.warnings.push(format!(
                    "{path}:{line}: this comment has no reason after `firmcov: ignore`, so it sets nothing aside"
                ));
            } else {
                self.measurement.stale_ignores.push(line);
            }
        }
        Ok(())
    }
}
