//! Probes in Java.

use super::java_expressions::{
    LambdaBody, carrier, is_bare_lambda_body, pass_through, ride, test_alone,
};
use super::spelling::{Action, Comparison, Dialect, SplitArm, Wrapping, without_line_breaks};
use crate::edit::Edit;
use crate::probe::relations::Relation;
use crate::syntax::{Facts, Kind, Node, Role, Span};

const RUNTIME: &str = "__firmcov.P.";
const STEP: &str = "__firmcov.F.t";

pub(super) struct Java;

impl Dialect for Java {
    fn runtime(&self) -> &'static str {
        RUNTIME
    }

    fn statements(&self, actions: &[Action]) -> String {
        let statement = |action: &Action| match action {
            Action::Set { variable, value } => format!("{variable} = {value}; "),
            Action::Hit { slot, .. } => format!("{RUNTIME}t({slot}); "),
            Action::Step { slot } => format!("{STEP}({slot}); "),
        };
        actions.iter().map(statement).collect()
    }

    /// The compiler knows the value, and so keeps track of definite assignment.
    fn expression(&self, actions: &[Action], value: bool) -> String {
        if actions.is_empty() {
            return value.to_string();
        }
        let operand = |action: &Action| match action {
            Action::Set { variable, value } => format!("{RUNTIME}y({variable} = {value})"),
            Action::Hit { slot, .. } => format!("{RUNTIME}t({slot})"),
            Action::Step { slot } => format!("{STEP}({slot})"),
        };
        let operands = actions.iter().map(operand).collect::<Vec<_>>().join(" & ");
        if value {
            format!("({operands} || true)")
        } else {
            format!("({operands} && false)")
        }
    }

    fn declare_variable(&self, name: &str) -> String {
        format!("int {name} = 0; ")
    }

    fn declare_context(&self, name: &str, call: &str) -> String {
        format!("final int {name} = {call}; ")
    }

    fn context_value(&self, context: &str) -> String {
        context.into()
    }

    fn around_condition(&self, if_true: &[Action], if_false: &[Action]) -> Wrapping {
        let if_true = self.expression(if_true, true);
        let if_false = self.expression(if_false, false);
        Wrapping {
            open: "((".into(),
            close: format!(") && {if_true} || {if_false})"),
        }
    }

    fn probe_condition(
        &self,
        condition: Node<'_>,
        if_true: &[Action],
        if_false: &[Action],
    ) -> Edit {
        // A wrapping would end the scope of what a pattern binds, so the pattern is tried
        // beforehand.
        if condition.is(Kind::InstanceOf)
            && let Some(value) = condition.child(Role::Left)
            && let Some(test) = test_alone(condition)
        {
            let if_true = self.expression(if_true, true);
            let if_false = self.expression(if_false, false);
            let open = format!("{RUNTIME}first({RUNTIME}test(");
            let close = format!(", {test}), {RUNTIME}tested() ? {if_true} : {if_false})");
            return Edit::around(value.span(), open, close);
        }
        let Wrapping { open, close } = self.around_condition(if_true, if_false);
        if condition.is(Kind::Call) {
            // A generic method needs a place that asks for a boolean, as the guard did.
            return Edit::around(
                condition.span(),
                format!("{open}{RUNTIME}is("),
                format!("){close}"),
            );
        }
        Edit::around(condition.span(), open, close)
    }

    fn around_sides(&self, comparison: &Comparison<'_>) -> Wrapping {
        let Comparison {
            variable,
            true_results,
            operator,
            ..
        } = comparison;
        let may_compare_boxes = matches!(*operator, "==" | "!=") && !comparison.has_primitive_side;
        let suffix = if may_compare_boxes { "Unboxed" } else { "" };
        let mut open = format!("{RUNTIME}{}{suffix}(", comparison.function());
        let mut close = ")".to_owned();
        if let Some(slot) = comparison.bound_slot {
            let relations = Relation::all(comparison.resolution).iter();
            let equal = relations.take_while(|&&it| it != Relation::Equal).count();
            open = format!("{RUNTIME}at({open}");
            close += &format!(", {equal}, {slot})");
        }
        Wrapping {
            open: format!("({true_results} >> ({variable} = {open}"),
            close: format!("{close}) & 1) != 0"),
        }
    }

    fn home_of_locals<'t>(&self, node: Node<'t>, facts: &Facts) -> Option<Node<'t>> {
        let frame = node.frame();
        let body = frame.child(Role::Body)?;
        let mut between = node.lineage().take_while(|outer| *outer != frame);
        if between.any(|outer| matches!(outer.kind(), Kind::ConstructorCall | Kind::CaseLabel)) {
            return None;
        }
        let can_be_a_block = !is_bare_lambda_body(body)
            || matches!(
                LambdaBody::of(body, facts),
                LambdaBody::Returns | LambdaBody::Void
            );
        can_be_a_block.then_some(body)
    }

    fn probe_within(&self, statement: Node<'_>, hits: &[Action], facts: &Facts) -> Option<Edit> {
        if statement.is(Kind::ConstructorCall) {
            return Some(match carrier(statement) {
                Some(operand) => ride(operand, &self.expression(hits, true), RUNTIME),
                None => Edit::around(statement.span(), "", self.statements(hits)),
            });
        }
        if !is_bare_lambda_body(statement) {
            return None;
        }
        let probe = self.expression(hits, true);
        match LambdaBody::of(statement, facts) {
            LambdaBody::Rides(operand) => Some(ride(operand, &probe, RUNTIME)),
            LambdaBody::Passes => Some(pass_through(statement, &probe, RUNTIME)),
            LambdaBody::Returns | LambdaBody::Void => None,
        }
    }

    fn put_before(&self, statement: Node<'_>, prelude: &str, facts: &Facts) -> Edit {
        let span = statement.span();
        if is_bare_lambda_body(statement) {
            let returns = matches!(LambdaBody::of(statement, facts), LambdaBody::Returns);
            let keyword = if returns { "return " } else { "" };
            return Edit::around(span, format!("{{ {prelude}{keyword}"), "; }");
        }
        if statement.is_listed() {
            return Edit::around(span, prelude, "");
        }
        let keyword = if statement.is_value_of_arm() {
            "yield "
        } else {
            ""
        };
        Edit::around(span, format!("{{ {prelude}{keyword}"), " }")
    }

    fn mark_initialiser(&self, member: Node<'_>) -> Option<Edit> {
        if !member.is_in(Kind::Members) || !initialises_class(member) {
            return None;
        }
        let enter = format!("static {{ {RUNTIME}enter(); }} ");
        let leave = format!(" static {{ {RUNTIME}leave(); }}");
        Some(Edit::around(member.span(), enter, leave))
    }

    fn note_alternatives(&self, arms: &[SplitArm<'_>]) -> Vec<Edit> {
        if arms.iter().any(|split| split.arm.is(Kind::Group)) {
            arms.iter().flat_map(count_labels_passed).collect()
        } else {
            look_at_selector(arms).into_iter().collect()
        }
    }

    fn alternative_index(&self, split: &SplitArm<'_>) -> String {
        match split.arm.kind() {
            Kind::Group => format!("{} - {}", split.alternatives.len() - 1, split.variable),
            _ if split.arm.parent().is_some_and(has_patterns) => split.variable.clone(),
            _ => format!("{RUNTIME}selected()"),
        }
    }

    fn forget_alternative(&self, split: &SplitArm<'_>) -> String {
        match split.arm.kind() {
            Kind::Group => format!("{} = 0; ", split.variable),
            _ => String::new(),
        }
    }
}

/// `case 1: case 2:` becomes `case 1: n++; case 2:`.
fn count_labels_passed(split: &SplitArm<'_>) -> Vec<Edit> {
    let source = &split.arm.tree.text;
    let between = format!(": {}++; case ", split.variable);
    let gap = |pair: &[Node<'_>]| Span::new(pair[0].span().end, pair[1].span().start);
    split
        .alternatives
        .windows(2)
        .map(|pair| Edit::instead_of(gap(pair), source, &between))
        .collect()
}

/// Arms with arrows don't fall through, so a switch of our own sees the selector first.
fn look_at_selector(arms: &[SplitArm<'_>]) -> Option<Edit> {
    let switch = arms.first()?.arm.parent()?;
    let selector = switch.child(Role::Value)?;
    let mut cases = String::new();
    for split in arms {
        for (index, label) in split.alternatives.iter().enumerate() {
            cases += &format!("case {}: return {index}; ", without_line_breaks(*label));
        }
    }
    let lambda = format!("__fcp -> {{ switch (__fcp) {{ {cases}default: return 0; }} }}");
    let mut open = format!("{RUNTIME}select(");
    let mut close = format!(", {lambda})");
    if has_patterns(switch) {
        for SplitArm { variable, .. } in arms {
            open = format!("{RUNTIME}first({open}");
            close += &format!(", {RUNTIME}y({variable} = {RUNTIME}selected()))");
        }
    }
    Some(Edit::around(selector.span(), open, close))
}

/// Guards and accessors then run between the selector and the arm. They may run another switch, which
/// overwrites the runtime's note of the alternative.
fn has_patterns(switch: Node<'_>) -> bool {
    let arms = switch.children().filter(|part| part.is(Kind::Arm));
    let mut labels = arms
        .flat_map(Node::children)
        .filter(|part| part.is(Kind::CaseLabel));
    labels.any(|label| label.child_of_kind(Kind::Pattern).is_some())
}

/// Whether a member runs code as its class is initialised, and `static { }` may stand round it.
fn initialises_class(member: Node<'_>) -> bool {
    if member.is(Kind::Initialiser) {
        return true;
    }
    if !member.is(Kind::Field) || !member.has_modifier("static") {
        return false;
    }
    let class = member.parent().and_then(Node::parent);
    class.is_some_and(|class| class.child(Role::Name).is_some())
        && !member.is_interface_field()
        && member
            .subtree()
            .any(|part| matches!(part.kind(), Kind::Call | Kind::New))
}
