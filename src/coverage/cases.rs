//! A case: one thing that a test may try, such as an operand being false or a value being at its
//! bound. It is plain data, and only the report puts it into words.

use std::collections::BTreeMap;
use std::fmt::{self, Display};
use std::sync::LazyLock;

use regex::{Captures, Regex};
use serde::{Deserialize, Serialize};

use super::doubts::Doubt;
use super::elements::{Hits, Place, Slots};
use crate::digest::short_digest;

/// A case of the original, or one that only a variant shows. It is a finding when `tried` isn't
/// hit, though each of `plainly` is.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(from = "StoredCase")]
pub(crate) struct Case {
    pub id: CaseId,
    pub place: Place,
    pub kind: CaseKind,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub doubt: Option<Doubt>,
    /// How much in the source speaks against a test for it. It only orders the findings.
    pub drawbacks: u8,
    /// What its rule says of it, if anything.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub sentence: Option<RuleSentence>,
    pub tried: Slots,
    /// What plain coverage would show to be missing as well.
    pub plainly: Vec<Slots>,
    /// The tests that set one of these came as far as the case, whether or not they tried it.
    pub reached: Slots,
    #[serde(skip_serializing_if = "Presence::is_certain")]
    pub presence: Presence,
    /// The reason of the `firmcov: ignore` comment that sets it aside.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub ignored: Option<String>,
    /// The whole boolean expression, if the case belongs to an operand of one.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub within: Option<Place>,
}

impl Case {
    /// Whether the code has this case at all, given what all passing tests hit.
    pub fn is_present(&self, all_hits: &Hits) -> bool {
        match &self.presence {
            Presence::Certain => true,
            Presence::Unless(slots) => !slots.are_hit(all_hits) || self.tried.are_hit(all_hits),
            Presence::If(slots) => slots.are_hit(all_hits),
        }
    }

    /// A case that any test tries is never doubtful.
    pub fn doubt_given(&self, all_hits: &Hits) -> Option<&Doubt> {
        self.doubt
            .as_ref()
            .filter(|_| !self.tried.are_hit(all_hits))
    }
}

/// A case may depend on a type that the source doesn't show. Its probe then records the type.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum Presence {
    #[default]
    Certain,
    /// These show that it is no case, as where `<` compares strings.
    Unless(Slots),
    /// These show that it is one, as where `!` meets a boolean and no integer.
    If(Slots),
}

impl Presence {
    fn is_certain(&self) -> bool {
        *self == Self::Certain
    }
}

/// Stands for a case's file, function, tokens and kind. It stays the same when lines move, code is
/// formatted anew or a finding is worded otherwise.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(transparent)]
pub(crate) struct CaseId(String);

impl CaseId {
    pub fn of(parts: &[&str]) -> Self {
        Self(short_digest(parts.join("\0").as_bytes()))
    }

    pub fn as_str(&self) -> &str {
        &self.0
    }
}

impl Display for CaseId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

/// Each text is code, on one line.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum CaseKind {
    /// `operand` has this value within `expression`. In a lone condition the two are the same.
    Operand {
        expression: String,
        operand: String,
        value: bool,
    },
    /// `flag` is read when `operand`, a condition of its value, has this value.
    FlagOperand {
        flag: String,
        operand: String,
        value: bool,
    },
    /// `test`, which tells where a value lies beside the bound of `comparison`, has this value.
    Bound {
        comparison: String,
        is_inclusive: bool,
        position: usize,
        test: String,
        value: bool,
    },
    /// The two sides of `left operator right` are equal.
    AtBound {
        left: String,
        /// `<`, `<=`, `>` or `>=`.
        operator: String,
        right: String,
    },
    /// `subject`, which is matched against `range` or sought in it, equals its `end`.
    RangeEnd {
        subject: String,
        range: String,
        end: String,
        is_upper: bool,
        /// Whether the end belongs to the range.
        is_inclusive: bool,
    },
    /// This alternative of an arm, or of `matches!`, is the one that matches.
    Arm { alternative: String },
    /// The `?` after `expression` returns early.
    Exit { expression: String },
    /// A function is entered. A lambda or closure has no name.
    Entry { function: Option<String> },
    /// The guard of an `if` has this value, after that of the `if` before it had `earlier_value`.
    Sequence {
        guard: String,
        value: bool,
        earlier: String,
        earlier_value: bool,
    },
    /// `guard`, which `rule` wrote in place of `expression`, has this value.
    Custom {
        expression: String,
        position: usize,
        guard: String,
        value: bool,
        rule: String,
    },
    /// Version 1 of the stored format kept only a case's sentence.
    Unknown,
}

impl CaseKind {
    /// As the reports call it.
    pub fn name(&self) -> &'static str {
        match self {
            Self::Operand { .. } | Self::FlagOperand { .. } => "operand",
            Self::Bound { .. } | Self::AtBound { .. } | Self::RangeEnd { .. } => "bound",
            Self::Arm { .. } => "arm",
            Self::Exit { .. } => "exit",
            Self::Entry { .. } => "entry",
            Self::Sequence { .. } => "sequence",
            Self::Custom { .. } | Self::Unknown => "custom",
        }
    }
}

/// A sentence of a rule file, such as "`$SITE` is never true because of `$CASE`".
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub(crate) struct RuleSentence {
    pub template: String,
    /// The code that each of its variables stands for.
    pub quotes: BTreeMap<String, String>,
}

static VARIABLE: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"\$+([A-Z]\w*)").expect("a valid pattern"));

impl RuleSentence {
    /// The variable that stands for the user's guard.
    pub const SITE: &str = "SITE";
    /// The variable that stands for the guard which the rule wrote.
    pub const NEW_GUARD: &str = "CASE";

    pub fn variables_in(template: &str) -> impl Iterator<Item = &str> {
        VARIABLE
            .captures_iter(template)
            .filter_map(|found| Some(found.get(1)?.as_str()))
    }

    pub fn filled(&self) -> String {
        let quote = |found: &Captures<'_>| {
            self.quotes
                .get(&found[1])
                .cloned()
                .unwrap_or_else(|| found[0].into())
        };
        VARIABLE.replace_all(&self.template, quote).into_owned()
    }
}

/// A case in either version of the stored format.
#[derive(Deserialize)]
struct StoredCase {
    place: Place,
    tried: Slots,
    plainly: Vec<Slots>,
    /// Only in version 1, which has none of the fields below.
    message: Option<String>,
    id: Option<CaseId>,
    kind: Option<CaseKind>,
    doubt: Option<Doubt>,
    #[serde(default)]
    drawbacks: u8,
    sentence: Option<RuleSentence>,
    #[serde(default)]
    reached: Slots,
    #[serde(default)]
    presence: Presence,
    ignored: Option<String>,
    within: Option<Place>,
}

impl From<StoredCase> for Case {
    fn from(stored: StoredCase) -> Self {
        let mut case = Self {
            id: stored.id.unwrap_or_default(),
            place: stored.place,
            kind: stored.kind.unwrap_or(CaseKind::Unknown),
            doubt: stored.doubt,
            drawbacks: stored.drawbacks,
            sentence: stored.sentence,
            tried: stored.tried,
            plainly: stored.plainly,
            reached: stored.reached,
            presence: stored.presence,
            ignored: stored.ignored,
            within: stored.within,
        };
        if let Some(message) = stored.message {
            case.id = CaseId::of(&[&message, &case.place.start.to_string()]);
            case.sentence = Some(RuleSentence {
                template: message,
                quotes: BTreeMap::new(),
            });
        }
        case
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn code_in_a_sentence_is_not_filled_in_again() {
        let quotes = BTreeMap::from([("X".into(), "$CASE".into()), ("CASE".into(), "b".into())]);
        let sentence = RuleSentence {
            template: "`$X`, $CASE= and $1".into(),
            quotes,
        };
        assert_eq!(sentence.filled(), "`$CASE`, b= and $1");
    }
}
