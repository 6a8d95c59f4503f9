//! Probes the original and builds it, mending whatever the compiler holds against the probes.

use std::collections::BTreeSet;

use super::one_pass::{self, Derivation};
use super::session::{Session, unbuildable};
use crate::coverage::{Engine, Unmeasured};
use crate::error::{Error, Result};
use crate::probe::{Inventory, Probed, Watch, instrument};
use crate::project::{Built, CompilerError, Rejection, Selection, TestRun};
use crate::rewrite::{Proof, Recipe, Rewritten};
use crate::source::Source;
use crate::syntax::{Node, Role, Span};
use crate::workers::in_parallel;

/// Each file's slots begin at a multiple of this, so that a small edit leaves later files as they were.
const SLOT_STRIDE: u32 = 256;

/// One variant, before it is measured.
pub(crate) struct Draft {
    pub name: String,
    pub recipe: Recipe,
    /// By file.
    pub files: Vec<Rewritten>,
    /// How `one-pass` derives it; `None` if it is left to `rerun`.
    pub derivation: Option<Derivation>,
}

impl Draft {
    pub fn new(name: String, recipe: Recipe, engine: Engine) -> Self {
        let derivation = Derivation::of(&recipe).filter(|_| engine == Engine::OnePass);
        Self {
            name,
            recipe,
            files: Vec::new(),
            derivation,
        }
    }
}

/// One file of the original, with its probes.
pub(crate) struct Instrumented {
    pub inventory: Inventory,
    pub watch: Watch,
    pub probed: Probed,
}

/// Gives each file its own range of slots. `probe` takes a file's index and its first slot.
pub(crate) fn in_ranges(
    session: &Session<'_>,
    probe: impl Fn(usize, u32) -> Option<Probed> + Sync,
) -> Result<(Vec<Option<Probed>>, u32)> {
    let (mut bases, mut next) = (Vec::new(), 0);
    for end in session
        .code
        .each_file(|file| Ok(probe(file, 0).map_or(0, |probed| probed.end)))?
    {
        bases.push(next);
        next += end.next_multiple_of(SLOT_STRIDE);
    }
    Ok((
        session
            .code
            .each_file(|file| Ok(probe(file, bases[file])))?,
        next,
    ))
}

impl Session<'_> {
    /// Drafts the variants, probes the original, and has `build` build it, until the compiler is content.
    /// Without `counts`, the probes are only those by which the compiler vouches for preconditions.
    pub(crate) fn build_original<T>(
        &mut self,
        drafts: &mut [Draft],
        counts: bool,
        build: impl Fn(&Self) -> Result<Built<T>>,
    ) -> Result<(Vec<Instrumented>, T)> {
        let mut builds_plain = false;
        loop {
            let code = &self.code;
            let rewritten = in_parallel(drafts, |draft| code.rewrite(&draft.recipe, &code.rulings));
            for (draft, files) in drafts.iter_mut().zip(rewritten) {
                draft.files = files?;
                draft.derivation = draft.derivation.filter(|derivation| {
                    one_pass::can_derive(*derivation, &self.code.sources, &draft.files)
                });
            }
            let files = self.probe_original(drafts, counts)?;
            let rejection = match build(self)? {
                Built::Done(built) => return Ok((files, built)),
                Built::Rejected(rejection) => rejection,
            };
            if self.refute_proofs(&files, &rejection) {
                continue;
            }
            if rejection.is_of_tests {
                self.in_original(|sandbox| sandbox.fill(&[]))?;
                if let Some(plain) = build(self)?.rejection() {
                    return Err(Error::project(format!(
                        "even without probes, {}",
                        plain.log
                    )));
                }
            } else if !builds_plain {
                self.require_plain_build(counts)?;
                builds_plain = true;
            }
            self.withdraw_probes(drafts, &files, &rejection)?;
        }
    }

    fn probe_original(&mut self, drafts: &[Draft], counts: bool) -> Result<Vec<Instrumented>> {
        let sources = &self.code.sources;
        let plans = self.code.each_file(|file| {
            let Source { tree, left_out, .. } = &sources.files[file];
            let inventory = Inventory::take(
                tree,
                &sources.facts,
                &|offset| !counts || left_out.hold(offset),
                &|_| false,
            );
            Ok((inventory, one_pass::watch(tree, drafts, file)))
        })?;
        let (probed, slots) = in_ranges(self, |file, base| {
            Some(instrument(
                &sources.files[file].tree,
                &sources.facts,
                &plans[file].0,
                &plans[file].1,
                base,
            ))
        })?;
        let files: Vec<Instrumented> = plans
            .into_iter()
            .zip(probed.into_iter().flatten())
            .map(|((inventory, watch), probed)| Instrumented {
                inventory,
                watch,
                probed,
            })
            .collect();
        let changed: Vec<_> = sources
            .files
            .iter()
            .zip(&files)
            .map(|(source, file)| source.file_with(&file.probed.text))
            .collect();
        self.in_original(|sandbox| sandbox.fill(&changed))?;
        self.slots = slots;
        Ok(files)
    }

    /// The file and the offset in the user's text that an error in the probed original points to.
    fn locate(&self, files: &[Instrumented], error: &CompilerError) -> Option<(usize, usize)> {
        let file = self.code.sources.index_of(&error.path)?;
        let Probed { text, origins, .. } = &files[file].probed;
        Some((
            file,
            origins.source_of(Source::offset_in(text, error.line, error.column)),
        ))
    }

    /// Takes an error in a guard whose operands the compiler was asked about for its answer.
    fn refute_proofs(&mut self, files: &[Instrumented], rejection: &Rejection) -> bool {
        let mut learnt = false;
        for error in &rejection.errors {
            let Some((file, offset)) = self.locate(files, error) else {
                continue;
            };
            let tree = &self.code.sources.files[file].tree;
            let test_of = |span: Span| {
                let operand = tree
                    .node_at(span.start)
                    .lineage()
                    .find(|node| node.span().covers(span));
                operand
                    .and_then(|operand| operand.lineage().find(|node| node.role() == Role::Guard))
                    .map_or(span, Node::span)
            };
            let is_meant = |span: Span| match error.column {
                Some(_) => test_of(span).holds(offset),
                None => (tree.line_of(span.start)..=tree.line_of(span.end)).contains(&error.line),
            };
            let meant: Vec<_> = files[file]
                .watch
                .proofs
                .iter()
                .filter(|(span, _)| is_meant(*span))
                .collect();
            // A number that is no integer draws only the one complaint.
            let named = |proof: Proof| error.message.contains(proof.required_trait());
            let any_named = meant.iter().any(|(_, proof)| named(*proof));
            for &&(span, proof) in meant
                .iter()
                .filter(|(_, proof)| !any_named || named(*proof))
            {
                learnt |= self.code.rulings[file].refuted.insert((span, proof));
            }
        }
        learnt
    }

    /// Fails if the project doesn't build as the user wrote it.
    pub(crate) fn require_plain_build(&self, with_tests: bool) -> Result<()> {
        self.in_original(|sandbox| sandbox.fill(&[]))?;
        let rejection = match with_tests {
            true => self
                .try_original(Selection::Only(BTreeSet::new()), 1)?
                .rejection(),
            false => self
                .in_original(|sandbox| self.tool.check(sandbox))?
                .rejection(),
        };
        rejection.map_or(Ok(()), |rejection| Err(unbuildable(&rejection)))
    }

    /// Leaves to `rerun` the variants whose copies were told apart in a function that the compiler rejects. If
    /// there are none, the function goes without probes, and at last its whole file.
    fn withdraw_probes(
        &mut self,
        drafts: &mut [Draft],
        files: &[Instrumented],
        rejection: &Rejection,
    ) -> Result<()> {
        let places: Vec<_> = rejection
            .errors
            .iter()
            .filter_map(|error| Some((self.locate(files, error)?, error)))
            .collect();
        let mut withdrawn = false;
        for &((file, offset), _) in &places {
            let member = self.code.sources.files[file]
                .tree
                .node_at(offset)
                .member()
                .span();
            for draft in drafts.iter_mut().filter(|draft| draft.derivation.is_some()) {
                if draft.files[file]
                    .sites
                    .iter()
                    .any(|site| site.copied.is_some() && member.covers(site.origin))
                {
                    (draft.derivation, withdrawn) = (None, true);
                }
            }
        }
        for whole_files in [false, true] {
            if withdrawn {
                return Ok(());
            }
            for &((file, offset), error) in &places {
                let source = &mut self.code.sources.files[file];
                let span = if whole_files {
                    source.tree.root().span()
                } else {
                    source.tree.node_at(offset).member().span()
                };
                if source.left_out.spans().any(|out| out.covers(span))
                    || files[file].probed.text == source.tree.text
                {
                    continue;
                }
                let (line, last) = (
                    source.tree.line_of(span.start),
                    source.tree.line_of(span.end),
                );
                let reason = format!(
                    "the compiler rejects firmcov's probes here: {}",
                    error.message.lines().next().unwrap_or_default()
                );
                let unmeasured = Unmeasured {
                    path: source.path.clone(),
                    line,
                    lines: last - line + 1,
                    reason,
                    unparsed: false,
                };
                source.leave_out([span]);
                self.code.sources.unmeasured.push(unmeasured);
                withdrawn = true;
            }
        }
        if withdrawn {
            return Ok(());
        }
        Err(Error::internal(format!(
            "the project builds, but not with firmcov's probes. That is a fault in firmcov, not in the project; \
             --exclude may get round it\n{}",
            rejection.log.trim_end()
        )))
    }

    /// Probes the original, and runs its tests.
    pub(crate) fn run_original(
        &mut self,
        drafts: &mut [Draft],
        rounds: u32,
    ) -> Result<(Vec<Instrumented>, TestRun)> {
        let selection = self
            .settings
            .shard
            .map_or(Selection::All, |(index, count)| Selection::Shard {
                index,
                count,
            });
        self.build_original(drafts, true, |session| {
            session.try_original(selection.clone(), rounds)
        })
    }
}
