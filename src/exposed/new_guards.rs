//! The cases of a guard that a rule wrote: it is true, and it is false.

use std::collections::BTreeMap;

use super::collector::Occurrence;
use crate::coverage::{CaseKind, Guard, RuleSentence};
use crate::ids::SiteId;
use crate::rewrite::{BoundKind, FoundSite, Observed, TEMPORARY, without_temporaries};

/// One copy of such a guard.
pub(super) struct NewGuard<'g> {
    pub site_id: SiteId,
    pub site: &'g FoundSite,
    /// Among the guards that its site wrote, from 0.
    pub position: usize,
    pub guard: &'g Guard,
    pub code: String,
    /// The user's guard or expression that the site replaced, as code and as elements.
    pub replaced: String,
    pub original: Option<&'g Guard>,
}

impl NewGuard<'_> {
    /// `None` where the rule makes no case of this value, or where it couldn't be told without
    /// naming a temporary.
    pub fn occurrence(&self, value: bool) -> Option<Occurrence> {
        let mut position = self.position;
        let mut code = self.code.as_str();
        let mut sentence = None;
        let mut plain_outcomes = vec![false, true];
        if let Some(sentences) = &self.site.rewrite.sentences {
            let templates = if value {
                &sentences.never_true
            } else {
                &sentences.never_false
            };
            let last = templates.len().checked_sub(1)?;
            let said = self.sentence(&templates[position.min(last)]);
            // Guards that share one sentence, which doesn't name them, are one case.
            if position > last && !said.quotes.contains_key(RuleSentence::NEW_GUARD) {
                position = last;
            }
            if said.quotes.values().any(|quote| quote.contains(TEMPORARY)) {
                return None;
            }
            if !said.quotes.contains_key(RuleSentence::NEW_GUARD) && self.is_custom() {
                code = "";
            }
            sentence = Some(said);
            plain_outcomes = vec![value];
        } else if code.contains(TEMPORARY) {
            return None;
        }

        let plain_slots = |original: &Guard| {
            plain_outcomes
                .iter()
                .map(|&it| original.slots_of_outcome(it))
                .collect()
        };
        Some(Occurrence {
            site: self.site_id,
            place: self.guard.place,
            kind: self.kind(position, without_temporaries(code), value),
            sentence,
            tried: self.guard.slots_of_outcome(value),
            reached: self.guard.slots_where(|_| true),
            plainly: self.original.map(plain_slots).unwrap_or_default(),
        })
    }

    fn sentence(&self, template: &str) -> RuleSentence {
        let mut quotes = BTreeMap::new();
        for name in RuleSentence::variables_in(template) {
            let quote = self.site.rewrite.quotes.get(name).unwrap_or(&self.code);
            quotes.insert(name.to_owned(), quote.clone());
        }
        RuleSentence {
            template: template.into(),
            quotes,
        }
    }

    /// Whether the rule observes no more than the truth of the user's own conditions.
    fn is_operand(&self) -> bool {
        match &self.site.rewrite.observed {
            Some(Observed::Expression(observed)) => observed.comparisons.is_empty(),
            _ => false,
        }
    }

    fn is_custom(&self) -> bool {
        !self.is_operand() && self.site.rewrite.bound.is_none()
    }

    fn kind(&self, position: usize, code: String, value: bool) -> CaseKind {
        // After an earlier rule, the site's own guard says more than the user's whole one.
        let quoted = self.site.rewrite.quotes.get(RuleSentence::SITE);
        let expression = without_temporaries(quoted.unwrap_or(&self.replaced));
        match self.site.rewrite.bound {
            Some(bound) => CaseKind::Bound {
                comparison: expression,
                is_inclusive: bound == BoundKind::Inclusive,
                position,
                test: code,
                value,
            },
            None if self.is_operand() => {
                let expression = if self.original.is_some() {
                    expression
                } else {
                    code.clone()
                };
                CaseKind::Operand {
                    expression,
                    operand: code,
                    value,
                }
            }
            None => CaseKind::Custom {
                expression,
                position,
                guard: code,
                value,
                rule: self.site.rule.name.clone(),
            },
        }
    }
}
