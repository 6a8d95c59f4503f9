//! A rule's `observes`: what a run of the original must record at a site, so that the coverage of
//! the rewritten site follows without building it.

use super::pattern::variable;
use super::values::{Bindings, Value};
use crate::coverage::RuleSentence;
use crate::error::Error;
use crate::ids::NodeId;
use crate::syntax::{Kind, Node, Role};

/// How finely a comparison is recorded.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Resolution {
    /// Whether one number is below, at or above the other, or neither.
    Order,
    /// For integers, also whether they are one apart.
    Difference,
}

/// What is observed at one site.
#[derive(Clone, Debug)]
pub(crate) enum Observed {
    Expression(ObservedExpression),
    /// The conditions of a flag's value, wherever `guard` reads the flag.
    Flag {
        guard: NodeId,
        value: NodeId,
    },
    /// Which alternative of an arm matches.
    Alternatives {
        arm: NodeId,
        alternatives: Vec<NodeId>,
    },
}

/// A guard or another boolean expression, with the truth of each of its conditions.
#[derive(Clone, Debug)]
pub(crate) struct ObservedExpression {
    pub node: NodeId,
    /// Those of its conditions of which more than the truth is recorded.
    pub comparisons: Vec<ObservedComparison>,
    /// Its two conditions bound one value, with room between the bounds.
    pub is_ordered_range: bool,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct ObservedComparison {
    pub node: NodeId,
    pub resolution: Resolution,
}

#[derive(Clone, Copy, PartialEq)]
enum Question {
    Truth,
    Comparison(Resolution),
    OrderedRange,
    Flag,
    Alternative,
}

struct Usage {
    name: &'static str,
    arguments: &'static [&'static str],
    question: Question,
}

const USAGES: [Usage; 6] = [
    Usage {
        name: "truth",
        arguments: &["$TEST"],
        question: Question::Truth,
    },
    Usage {
        name: "order",
        arguments: &["$X", "$Y"],
        question: Question::Comparison(Resolution::Order),
    },
    Usage {
        name: "difference",
        arguments: &["$X", "$Y"],
        question: Question::Comparison(Resolution::Difference),
    },
    Usage {
        name: "ordered",
        arguments: &["$LOW", "$HIGH"],
        question: Question::OrderedRange,
    },
    Usage {
        name: "flag",
        arguments: &["$NAME", "$VALUE"],
        question: Question::Flag,
    },
    Usage {
        name: "alternative",
        arguments: &["$ARM"],
        question: Question::Alternative,
    },
];

/// One entry of `observes`, such as `order($X, $A)`.
pub(super) struct Declaration {
    question: Question,
    variables: Vec<String>,
}

impl Declaration {
    /// `bound` are the variables of its form, and `preconditions` the entries of its `where`.
    pub fn parse(text: &str, bound: &[String], preconditions: &[&str]) -> Result<Self, String> {
        let malformed = || format!("`{text}` is no observation; expected the form `order($X, $Y)`");
        let call = text.trim().strip_suffix(')').ok_or_else(malformed)?;
        let (name, arguments) = call.split_once('(').ok_or_else(malformed)?;
        let Some(usage) = USAGES.iter().find(|usage| usage.name == name) else {
            let names = USAGES.iter().map(|usage| usage.name);
            return Err(Error::unknown("observation", name, names).to_string());
        };

        let mut variables = Vec::new();
        for argument in arguments.split(',') {
            let (name, _) = variable(argument.trim()).ok_or_else(malformed)?;
            if name != RuleSentence::SITE && !bound.iter().any(|known| known == name) {
                return Err(format!("`${name}` isn't bound by `match`"));
            }
            variables.push(name.to_owned());
        }
        if variables.len() != usage.arguments.len() {
            let arguments = usage.arguments.join(", ");
            return Err(format!(
                "`{text}` should have the form `{name}({arguments})`"
            ));
        }

        // No probe can see that a range isn't empty, so the precondition must show it.
        let is_same_call = |other: &&str| other.replace(' ', "") == text.replace(' ', "");
        if usage.question == Question::OrderedRange && !preconditions.iter().any(is_same_call) {
            return Err(format!("`{text}` must stand in `where` too"));
        }
        Ok(Self {
            question: usage.question,
            variables,
        })
    }

    fn nodes<'t>(&self, site: Node<'t>, bindings: &Bindings<'t>) -> Option<Vec<Node<'t>>> {
        let node = |name: &String| match bindings.get(name) {
            _ if name == RuleSentence::SITE => site.without_semicolon().child(Role::Guard),
            Value::Node(node) => Some(*node),
            _ => None,
        };
        self.variables.iter().map(node).collect()
    }
}

/// What `declarations` mean at the site that begins with `site`. `None` if there are none, or if
/// they speak of something that no probe records.
pub(super) fn observe<'t>(
    declarations: &[Declaration],
    site: Node<'t>,
    bindings: &Bindings<'t>,
) -> Option<Observed> {
    let mut observed: Option<ObservedExpression> = None;
    for declaration in declarations {
        let nodes = declaration.nodes(site, bindings)?;
        let (compared, resolution) = match declaration.question {
            Question::Flag if declarations.len() == 1 => return observe_flag(nodes[0], nodes[1]),
            Question::Alternative if declarations.len() == 1 => {
                return observe_arm(nodes[0], bindings);
            }
            Question::Flag | Question::Alternative => return None,
            Question::Truth => (Vec::new(), Resolution::Order),
            Question::Comparison(resolution) => {
                (vec![comparison_of(nodes[0], nodes[1])?], resolution)
            }
            Question::OrderedRange => (
                vec![nodes[0].without_parens(), nodes[1].without_parens()],
                Resolution::Order,
            ),
        };
        let whole = whole_expression(compared.first().copied().unwrap_or(nodes[0]));
        let expression = observed.get_or_insert(ObservedExpression {
            node: whole.id,
            comparisons: Vec::new(),
            is_ordered_range: false,
        });
        for comparison in compared {
            if !is_comparison(comparison) || whole_expression(comparison) != whole {
                return None;
            }
            expression.comparisons.push(ObservedComparison {
                node: comparison.id,
                resolution,
            });
        }
        if expression.node != whole.id {
            return None;
        }
        expression.is_ordered_range |= declaration.question == Question::OrderedRange;
    }
    observed.map(Observed::Expression)
}

fn observe_flag(name: Node<'_>, value: Node<'_>) -> Option<Observed> {
    Some(Observed::Flag {
        guard: name.guard_of_condition()?.id,
        value: value.id,
    })
}

fn observe_arm(arm: Node<'_>, bindings: &Bindings<'_>) -> Option<Observed> {
    if !matches!(arm.kind(), Kind::Arm | Kind::Group) {
        return None;
    }
    let alternatives = bindings.chain.as_ref()?.items.iter().map(|item| item.id);
    Some(Observed::Alternatives {
        arm: arm.id,
        alternatives: alternatives.collect(),
    })
}

/// The operation whose two sides these are.
fn comparison_of<'t>(one: Node<'t>, other: Node<'t>) -> Option<Node<'t>> {
    let user = |side: Node<'t>| side.lineage().skip(1).find(|outer| !outer.is(Kind::Paren));
    let operation = user(one)?;
    (one != other && user(other)? == operation).then_some(operation)
}

fn is_comparison(node: Node<'_>) -> bool {
    let Some((_, operator, _)) = node.operation() else {
        return false;
    };
    node.is(Kind::Binary) && ["<", "<=", ">", ">=", "==", "!="].contains(&operator.as_str())
}

/// The guard, or the largest boolean expression, that `part` is a part of.
fn whole_expression(part: Node<'_>) -> Node<'_> {
    if let Some(guard) = part.guard_of_condition() {
        return guard;
    }
    let joins =
        |outer: &Node<'_>| matches!(outer.kind(), Kind::And | Kind::Or | Kind::Not | Kind::Paren);
    let whole = part.lineage().skip(1).take_while(joins).last();
    whole.unwrap_or(part).without_parens()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_faulty_declaration_is_refused_with_its_cause() {
        let bound = ["A".to_owned(), "B".to_owned()];
        let refusal = |text| Declaration::parse(text, &bound, &[]).err().unwrap();
        assert!(refusal("ordre($A, $B)").contains("the nearest is `order`"));
        assert!(refusal("order($A)").contains("should have the form `order($X, $Y)`"));
        assert!(refusal("truth($C)").contains("`$C` isn't bound"));
        assert!(refusal("truth").contains("is no observation"));
        assert!(refusal("ordered($A, $B)").contains("must stand in `where` too"));
        assert!(Declaration::parse("ordered($A, $B)", &bound, &["ordered($A,$B)"]).is_ok());
    }
}
