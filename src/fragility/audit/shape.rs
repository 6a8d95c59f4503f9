//! One function at one revision, described so that its code and its cases can be found in another shape.

use std::collections::{BTreeSet, HashMap, HashSet};

use super::tokens::{Test, Tokens, operands, readable, split, split_bounds};
use crate::coverage::{Case, Elements, Guard, Hits, Place, Point, Slots, Vector};

/// A flag that is made of other flags is followed this far.
const FLAGS_OF_FLAGS: usize = 4;

/// What is measured of one function.
#[derive(Default)]
pub(super) struct Parts<'a> {
    pub elements: Elements,
    /// Its guards under `inline-flag`, which shows the conditions that a flag hides.
    pub inlined: Vec<&'a Guard>,
    pub cases: Vec<&'a Case>,
}

/// Something that tests can try, named so that it keeps its name when the code changes shape.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
enum Trial {
    /// The function is called.
    Entry,
    /// A statement at this depth runs. One that was moved out of a branch is another.
    Statement(String, usize),
    /// An expression has this value, or a pattern matches.
    Value(String, bool),
    /// A guard is evaluated in this way.
    Vector(Vec<(String, bool)>),
    /// What a finding would ask for.
    Case(String),
}

#[derive(Clone, Copy, Default)]
struct Occurrences {
    all: usize,
    tried: usize,
}

pub(super) struct Statement {
    /// Up to the first statement inside it.
    pub text: String,
    pub depth: usize,
    pub is_leaf: bool,
    parent: Option<usize>,
}

pub(super) struct Condition {
    /// Of a flag: the value assigned to it.
    pub test: Test,
    /// The statement that assigns it, if it is a flag.
    pub assignment: Option<usize>,
    /// The operands that it is made of, in their normal form.
    pub operands: BTreeSet<String>,
}

/// Each list is parallel to the one of the same name in `parts.elements`.
pub(super) struct Shape<'a> {
    parts: &'a Parts<'a>,
    tokens: &'a Tokens<'a>,
    hits: &'a Hits,
    pub statements: Vec<Statement>,
    pub guards: Vec<Vec<Condition>>,
    /// The alternatives of each arm's pattern.
    pub arms: Vec<BTreeSet<String>>,
    /// The bounds that it tests in two parts. As operands, the parts go by the name of the whole.
    pub split_bounds: Vec<(String, [String; 2])>,
    /// Every operand and alternative, and how often it occurs.
    operands: HashMap<String, usize>,
    trials: HashMap<Trial, Occurrences>,
}

fn holds(outer: Place, inner: Place) -> bool {
    outer.start <= inner.start && inner.end <= outer.end
}

impl<'a> Shape<'a> {
    /// The statements of `parts` are in the order of the source, an outer one before those inside it.
    pub fn new(parts: &'a Parts<'a>, tokens: &'a Tokens<'a>, hits: &'a Hits) -> Self {
        let Elements {
            statements,
            guards,
            arms,
        } = &parts.elements;
        let (split_bounds, operands, trials) = Default::default();
        let statements = describe_statements(statements, tokens);
        let mut shape = Self {
            parts,
            tokens,
            hits,
            statements,
            guards: Vec::new(),
            arms: Vec::new(),
            split_bounds,
            operands,
            trials,
        };
        shape.guards = guards.iter().map(|guard| shape.conditions(guard)).collect();
        shape.join_bounds();
        shape.arms = arms
            .iter()
            .map(|arm| alternatives(shape.words(arm.place)))
            .collect();
        for operand in shape
            .guards
            .iter()
            .flatten()
            .map(|it| &it.operands)
            .chain(&shape.arms)
            .flatten()
        {
            *shape.operands.entry(operand.clone()).or_default() += 1;
        }
        shape.trials = shape.count_trials();
        shape
    }

    fn join_bounds(&mut self) {
        let all = self
            .guards
            .iter()
            .flatten()
            .flat_map(|it| &it.operands)
            .map(String::as_str);
        self.split_bounds = split_bounds(&all.collect());
        for condition in self.guards.iter_mut().flatten() {
            let whole_of = |operand: &String| {
                let bound = self
                    .split_bounds
                    .iter()
                    .find(|(_, parts)| parts.contains(operand));
                bound.map_or(operand, |(whole, _)| whole).clone()
            };
            condition.operands = condition.operands.iter().map(whole_of).collect();
        }
    }

    /// A bound that `other` tests in two parts and not in every way, where here no finding is left.
    fn gained_bound<'o>(&self, other: &'o Self) -> Option<&'o str> {
        let is_untried = |part: &String| {
            let tried = |value| {
                other
                    .trials
                    .get(&Trial::Value(part.clone(), value))
                    .is_some_and(|it| it.tried > 0)
            };
            !tried(true) || !tried(false)
        };
        let is_whole = |whole: &str| self.trials.contains_key(&Trial::Value(whole.into(), true));
        let all_tried = self
            .parts
            .cases
            .iter()
            .all(|case| case.tried.are_hit(self.hits));
        let mut bounds = other.split_bounds.iter().filter(|_| all_tried);
        bounds
            .find(|(whole, parts)| is_whole(whole) && parts.iter().any(is_untried))
            .map(|(_, [equal, _])| equal.as_str())
    }

    fn words(&self, place: Place) -> &'a [&'a str] {
        self.tokens.between(place.start, place.end)
    }

    /// The last statement before `before` that assigns to the variable that `words` name, and the value.
    fn flag(&self, words: &[&str], before: u32) -> Option<(usize, &'a [&'a str])> {
        let [name] = words else { return None };
        let earlier = self
            .parts
            .elements
            .statements
            .iter()
            .enumerate()
            .filter(|(_, it)| it.place.end <= before);
        earlier.rev().find_map(|(at, statement)| {
            let words = self.words(statement.place);
            let equals = words.iter().take(6).position(|&word| word == "=")?;
            let value = &words[equals + 1..];
            let is_target = split(&words[..equals], &[":"])[0].last() == Some(name)
                && !words[..equals].contains(&"{");
            is_target.then_some((at, value.strip_suffix(&[";"]).unwrap_or(value)))
        })
    }

    fn conditions(&self, guard: &Guard) -> Vec<Condition> {
        let condition = |&place: &Place| {
            let flag = self.flag(self.words(place), place.start);
            let words = flag.map_or(self.words(place), |(_, value)| value);
            let mut parts = operands(words);
            for _ in 0..FLAGS_OF_FLAGS {
                let expand = |part| {
                    self.flag(part, place.start)
                        .map_or(vec![part], |(_, value)| operands(value))
                };
                parts = parts.into_iter().flat_map(expand).collect();
            }
            let operands = parts.into_iter().map(|part| Test::of(part).text).collect();
            Condition {
                test: Test::of(words),
                assignment: flag.map(|(at, _)| at),
                operands,
            }
        };
        guard.conditions.iter().map(condition).collect()
    }

    /// The trials that one way through a guard stands for: the values of the conditions, and the way as a whole.
    fn trials_of(&self, guard: &Guard, conditions: &[Condition], vector: &Vector) -> Vec<Trial> {
        let value = |test: &Test, value: bool| (test.text.clone(), value != test.negated);
        let evaluated = conditions
            .iter()
            .enumerate()
            .filter(|(bit, _)| vector.evaluated >> bit & 1 == 1);
        let values: Vec<_> = evaluated
            .map(|(bit, it)| value(&it.test, vector.values >> bit & 1 == 1))
            .collect();
        let mut trials: Vec<Trial> = values
            .iter()
            .map(|(text, value)| Trial::Value(text.clone(), *value))
            .collect();
        if conditions.len() > 1 {
            let (text, outcome) = value(&Test::of(self.words(guard.place)), vector.outcome);
            trials.extend([Trial::Value(text, outcome), Trial::Vector(values)]);
        }
        trials
    }

    fn guard_trials(&self, guard: &Guard, conditions: &[Condition]) -> HashMap<Trial, bool> {
        let mut trials = HashMap::new();
        for vector in &guard.vectors {
            for trial in self.trials_of(guard, conditions, vector) {
                *trials.entry(trial).or_default() |= vector.slots.are_hit(self.hits);
            }
        }
        trials
    }

    fn count_trials(&self) -> HashMap<Trial, Occurrences> {
        let Elements {
            statements,
            guards,
            arms,
        } = &self.parts.elements;
        let is_hit = |point: &Point| point.slots.are_hit(self.hits);
        let mut all = vec![(Trial::Entry, statements.iter().any(is_hit))];
        all.extend(
            self.statements
                .iter()
                .map(Statement::trial)
                .zip(statements.iter().map(is_hit)),
        );
        all.extend(
            guards
                .iter()
                .zip(&self.guards)
                .flat_map(|(guard, conditions)| self.guard_trials(guard, conditions)),
        );
        for (arm, alternatives) in arms.iter().zip(&self.arms) {
            all.extend(
                alternatives
                    .iter()
                    .map(|text| (Trial::Value(text.clone(), true), is_hit(arm))),
            );
        }
        all.extend(self.parts.cases.iter().map(|case| {
            (
                Trial::Case(case.message.clone()),
                case.tried.are_hit(self.hits),
            )
        }));
        let mut counts: HashMap<Trial, Occurrences> = HashMap::new();
        for (trial, tried) in all {
            let count = counts.entry(trial).or_default();
            (count.all, count.tried) = (count.all + 1, count.tried + usize::from(tried));
        }
        for (trial, tried) in self
            .parts
            .inlined
            .iter()
            .flat_map(|it| self.guard_trials(it, &self.conditions(it)))
        {
            let count = counts
                .entry(trial)
                .or_insert(Occurrences { all: 1, tried: 0 });
            count.tried = count.tried.max(usize::from(tried));
        }
        counts
    }

    /// Whether tests try it here, and didn't in `other` though they could have.
    fn gains(&self, trial: &Trial, other: &Self) -> bool {
        let (Some(here), Some(there)) = (self.trials.get(trial), other.trials.get(trial)) else {
            return false;
        };
        here.tried > there.tried && (there.tried == 0 || here.all == there.all)
    }

    fn copies(&self, text: &str) -> usize {
        self.statements
            .iter()
            .filter(|statement| statement.text == text)
            .count()
    }

    pub fn shares_any(&self, operands: &BTreeSet<String>) -> bool {
        operands
            .iter()
            .any(|operand| self.operands.contains_key(operand))
    }

    fn has_all(&self, operands: &BTreeSet<String>) -> bool {
        operands
            .iter()
            .all(|operand| self.operands.contains_key(operand))
    }

    /// The cases that tests try here and not in `other`: in words, and the slots that record them.
    pub fn gained(&self, other: &Self) -> (BTreeSet<String>, Hits) {
        let Elements {
            statements,
            guards,
            arms,
        } = &self.parts.elements;
        let (mut cases, mut slots) = (BTreeSet::new(), Hits::new());
        let mut gain = |case: String, recorded: &Slots| {
            if recorded.are_hit(self.hits) {
                cases.insert(case);
                slots.extend(&recorded.0);
            }
        };
        let inlined: Vec<_> = self
            .parts
            .inlined
            .iter()
            .map(|&guard| (guard, self.conditions(guard)))
            .collect();
        let inlined = inlined
            .iter()
            .map(|(guard, conditions)| (*guard, conditions));
        for (guard, conditions) in guards.iter().zip(&self.guards).chain(inlined) {
            for vector in &guard.vectors {
                let is_new_code = |trial: &Trial| {
                    let names = |it: &&Condition| matches!(trial, Trial::Value(text, _) if *text == it.test.text);
                    !other.trials.contains_key(trial)
                        && conditions
                            .iter()
                            .filter(names)
                            .any(|it| !other.has_all(&it.operands))
                };
                let trials = self.trials_of(guard, conditions, vector);
                if let Some(trial) = trials
                    .iter()
                    .find(|trial| self.gains(trial, other) || is_new_code(trial))
                {
                    gain(trial.in_words(), &vector.slots);
                }
            }
        }
        for (arm, alternatives) in arms.iter().zip(&self.arms) {
            // Of an arm with several patterns, it isn't known which one matched.
            let is_new = |text: &String| {
                !other.operands.contains_key(text)
                    || self.gains(&Trial::Value(text.clone(), true), other)
            };
            if alternatives.iter().all(is_new) {
                gain(
                    format!(
                        "the arm `{}` is taken",
                        Vec::from_iter(alternatives.clone()).join(" | ")
                    ),
                    &arm.slots,
                );
            }
        }
        let ran = other
            .statements
            .iter()
            .filter(|it| other.trials[&it.trial()].tried > 0);
        let ran: HashSet<&str> = ran.map(|it| it.text.as_str()).collect();
        for (point, statement @ Statement { text, .. }) in statements.iter().zip(&self.statements) {
            // Of copies that were merged, it is enough that one ran.
            let is_merged =
                || ran.contains(text.as_str()) && self.copies(text) != other.copies(text);
            let trials = [Trial::Entry, statement.trial()];
            if let Some(trial) = trials
                .iter()
                .find(|trial| self.gains(trial, other) && !is_merged())
            {
                gain(trial.in_words(), &point.slots);
            }
        }
        let found = self
            .parts
            .cases
            .iter()
            .map(|case| Trial::Case(case.message.clone()));
        cases.extend(
            found
                .filter(|trial| self.gains(trial, other))
                .map(|trial| trial.in_words()),
        );
        cases.extend(
            self.gained_bound(other)
                .map(|equal| format!("each side of `{equal}` is tried")),
        );
        if !cases.is_empty() {
            // A new case also earns the statements that it runs for the first time at another depth.
            let known: HashSet<&str> = other.statements.iter().map(|it| it.text.as_str()).collect();
            let first_run = |it: &Statement| {
                known.contains(it.text.as_str()) && !ran.contains(it.text.as_str())
            };
            let earned = statements
                .iter()
                .zip(&self.statements)
                .filter(|(_, statement)| first_run(statement));
            slots.extend(earned.flat_map(|(point, _)| &point.slots.0));
        }
        (cases.iter().map(|case| readable(case)).collect(), slots)
    }

    /// The elements whose code `other` has too, in whatever shape.
    pub fn kept_in(&self, other: &Self) -> Elements {
        let Elements {
            statements,
            guards,
            arms,
        } = &self.parts.elements;
        let texts: HashSet<&str> = other.statements.iter().map(|it| it.text.as_str()).collect();
        let mut kept: Vec<bool> = self
            .statements
            .iter()
            .map(|it| texts.contains(it.text.as_str()))
            .collect();
        let mut elements = Elements::default();
        let mut dropped: Vec<Place> = Vec::new();
        for (guard, conditions) in guards.iter().zip(&self.guards) {
            let owner = statements
                .iter()
                .rposition(|statement| holds(statement.place, guard.place));
            let shared: Vec<bool> = conditions
                .iter()
                .map(|it| other.shares_any(&it.operands))
                .collect();
            let is_kept = shared.contains(&true)
                && !self.goes_with_its_body(conditions, owner, other, &texts);
            if let Some(owner) = owner {
                kept[owner] = is_kept && (kept[owner] || !self.statements[owner].is_leaf);
                dropped.extend((!is_kept).then_some(statements[owner].place));
            }
            // A guard that gained or lost a condition is other code, though its body is the same.
            if is_kept && !shared.contains(&false) {
                conditions
                    .iter()
                    .filter_map(|it| it.assignment)
                    .for_each(|at| kept[at] = true);
                elements.guards.push(guard.clone());
            }
        }
        for (arm, alternatives) in arms.iter().zip(&self.arms) {
            if other.shares_any(alternatives) {
                elements.arms.push(arm.clone())
            } else {
                dropped.push(arm.place)
            }
        }
        // In a branch that is gone, a statement such as `return 0` is gone too, though the like stands elsewhere.
        for ((point, statement), kept) in statements.iter().zip(&self.statements).zip(kept) {
            let is_gone = || {
                dropped.iter().any(|&branch| holds(branch, point.place))
                    && self.copies(&statement.text) > other.copies(&statement.text)
                    && !point.slots.are_hit(self.hits)
            };
            elements
                .statements
                .extend((kept && !is_gone()).then(|| point.clone()));
        }
        elements
    }

    /// Whether a guard's conditions stand in `other` only because another guard has them too.
    fn goes_with_its_body(
        &self,
        guard: &[Condition],
        owner: Option<usize>,
        other: &Self,
        texts: &HashSet<&str>,
    ) -> bool {
        let is_rarer = |operand: &String| other.operands.get(operand) < self.operands.get(operand);
        let mut body = self
            .statements
            .iter()
            .filter(|statement| owner.is_some() && statement.parent == owner);
        guard.iter().flat_map(|it| &it.operands).all(is_rarer)
            && body.all(|it| it.is_leaf && !texts.contains(it.text.as_str()))
    }
}

impl Statement {
    fn trial(&self) -> Trial {
        Trial::Statement(self.text.clone(), self.depth)
    }
}

impl Trial {
    fn in_words(&self) -> String {
        let value = |text: &str, value: bool| format!("`{text}` is {value}");
        match self {
            Self::Entry => "the function is called".into(),
            Self::Statement(text, _) => format!("`{text}` runs"),
            Self::Value(text, is) => value(text, *is),
            Self::Vector(values) => values
                .iter()
                .map(|(text, is)| value(text, *is))
                .collect::<Vec<_>>()
                .join(" and "),
            Self::Case(message) => format!("it is no longer so that {message}"),
        }
    }
}

fn describe_statements(points: &[Point], tokens: &Tokens) -> Vec<Statement> {
    let mut enclosing: Vec<usize> = Vec::new();
    let describe = |(at, point): (usize, &Point)| {
        enclosing.retain(|&outer| holds(points[outer].place, point.place));
        let (depth, parent) = (enclosing.len(), enclosing.last().copied());
        enclosing.push(at);
        let inner = points
            .get(at + 1)
            .filter(|next| holds(point.place, next.place));
        let words = tokens.between(
            point.place.start,
            inner.map_or(point.place.end, |inner| inner.place.start),
        );
        let text = words.join(" ").trim_end_matches([';', '{', ' ']).to_owned();
        Statement {
            text,
            depth,
            is_leaf: inner.is_none(),
            parent,
        }
    };
    points.iter().enumerate().map(describe).collect()
}

fn alternatives(arm: &[&str]) -> BTreeSet<String> {
    let pattern = split(arm, &["=>", "->", ":", "if", "when"])[0];
    let alternatives = split(
        pattern.strip_prefix(&["case"]).unwrap_or(pattern),
        &["|", ","],
    )
    .into_iter();
    alternatives
        .filter(|words| !words.is_empty())
        .map(|words| format!("case {}", words.join(" ")))
        .collect()
}
