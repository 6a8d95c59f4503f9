//! Outlines a function together with the helpers that its code moved into, or came from.

use std::collections::HashSet;

use super::sources::Sources;
use crate::fragility::audit::macros::{macro_arguments, macro_parameters};
use crate::fragility::audit::outline::{Member, Naming, Outline, declared_names, parameter_names};
use crate::syntax::{Kind, Node, Role};

/// A function, or one that it reaches and that the other revision lacks.
struct Reached<'a, 't> {
    member: Member<'a, 't>,
    nodes: Vec<Node<'t>>,
    /// The position of its first caller among the reached, and the node by which that names it.
    mention: Option<(usize, Node<'t>)>,
}

pub(super) fn outlines<'a, 't>(
    sources: &'t [Sources<'a>; 2],
    pair: [usize; 2],
) -> Option<[Outline<'a, 't>; 2]> {
    let reached = [
        reached_from(&sources[0], pair[0])?,
        reached_from(&sources[1], pair[1])?,
    ];
    let mut parts = [0, 1].map(|side| {
        let namings = namings(&reached, side);
        let named = reached[side].iter().zip(&namings);
        let parts = named.map(|(it, naming)| Outline::of(it.member, naming, sources[side].suite));
        parts.collect::<Vec<Outline>>()
    });

    let is_helper = [0, 1].map(|side| {
        let (own, others) = (&parts[side], &parts[1 - side]);
        let candidates = own[1..].iter();
        let verdicts =
            candidates.map(|it| others.iter().any(|other| takes_over(it, other, &own[0])));
        verdicts.collect::<Vec<bool>>()
    });
    Some([0, 1].map(|side| {
        let mut outline = parts[side].remove(0);
        for (candidate, &is_helper) in parts[side].drain(..).zip(&is_helper[side]) {
            if is_helper {
                outline.add_helper(candidate);
            }
        }
        outline
    }))
}

/// The function itself comes first.
fn reached_from<'a, 't>(sources: &'t Sources<'a>, unit: usize) -> Option<Vec<Reached<'a, 't>>> {
    let member = sources.member(unit)?;
    let mut reached = vec![Reached {
        member,
        nodes: member.nodes(),
        mention: None,
    }];
    let mut seen = HashSet::from([unit]);
    let mut next = 0;
    while let Some(caller) = reached.get(next) {
        let mut called = Vec::new();
        let is_name = |node: &&Node| matches!(node.kind(), Kind::Name | Kind::Word);
        for &node in caller.nodes.iter().filter(is_name) {
            let name = node.text().rsplit(':').next().unwrap_or_default();
            for index in sources.unpaired_named(name.trim(), caller.member.unit) {
                if seen.insert(index)
                    && let Some(member) = sources.member(index)
                {
                    called.push(Reached {
                        member,
                        nodes: member.nodes(),
                        mention: Some((next, node)),
                    });
                }
            }
        }
        reached.append(&mut called);
        next += 1;
    }
    Some(reached)
}

/// For each of the reached of `side`. The base takes on the head's names.
fn namings<'t>(reached: &[Vec<Reached<'_, 't>>; 2], side: usize) -> Vec<Naming<'t>> {
    let declared_in_other = locals(&reached[1 - side]);
    let mut namings: Vec<Naming> = Vec::new();
    for function in &reached[side] {
        let mut naming = Naming::new(&function.nodes, function.member.tree.language);
        match function.mention {
            Some((caller, name)) => pass_arguments(&mut naming, function, name, &namings[caller]),
            None if side == 0 => follow_renames(&mut naming, function, &reached[1][0]),
            None => {}
        }
        naming.spell_out_all_but(&declared_in_other);
        namings.push(naming);
    }
    namings
}

fn parameters_of<'t>(function: &Reached<'_, 't>) -> Vec<Option<&'t str>> {
    match function.nodes.first() {
        Some(&node) if node.is(Kind::Function) => parameter_names(node),
        Some(node) if node.is(Kind::MacroRules) => {
            let names = macro_parameters(node.text());
            names.into_iter().map(Some).collect()
        }
        _ => Vec::new(),
    }
}

/// A helper's parameters aren't among them, as they stand for its arguments.
fn locals<'t>(reached: &[Reached<'_, 't>]) -> HashSet<&'t str> {
    let mut names = HashSet::new();
    for function in reached {
        let mut declared = declared_names(&function.nodes);
        if function.mention.is_some() {
            let parameters = parameters_of(function);
            declared.retain(|&name| !parameters.contains(&Some(name)));
        }
        names.extend(declared);
    }
    names
}

/// Spells each parameter of a helper as its caller spells the argument.
fn pass_arguments<'t>(
    naming: &mut Naming<'t>,
    helper: &Reached<'_, 't>,
    name: Node,
    caller: &Naming,
) {
    let Some(call) = name.parent().filter(|_| name.role() == Role::Name) else {
        return;
    };
    if let Some(receiver) = call.child(Role::Receiver) {
        naming.spell_as("self", caller.of(receiver));
    }
    let list = call.child(Role::Arguments).into_iter();
    let arguments: Vec<String> = if call.is(Kind::Macro) {
        let codes = macro_arguments(call.text()).into_iter();
        codes.map(|code| caller.of_code(code)).collect()
    } else {
        let nodes = list.flat_map(Node::children);
        nodes.map(|node| caller.of(node)).collect()
    };
    // From the end, as `Type::method(receiver, argument)` has one more at the start.
    let parameters = parameters_of(helper).into_iter().rev();
    for (parameter, argument) in parameters.zip(arguments.into_iter().rev()) {
        if let Some(parameter) = parameter {
            naming.spell_as(parameter, argument);
        }
    }
}

/// Of the parameters, and of the other variables that aren't fixed: if as many names went as came,
/// they were renamed in their order.
fn follow_renames<'t>(naming: &mut Naming<'t>, old: &Reached<'_, 't>, new: &Reached<'_, 't>) {
    let declared = [old, new].map(|function| declared_names(&function.nodes));
    let new_naming = Naming::new(&new.nodes, new.member.tree.language);
    for of_parameters in [true, false] {
        let only_in = |function: &Reached<'_, 't>, naming: &Naming, side: usize| {
            let parameters = parameters_of(function);
            let mut names = declared[side].clone();
            names.retain(|name| !declared[1 - side].contains(name) && !naming.is_fixed(name));
            names.retain(|&name| parameters.contains(&Some(name)) == of_parameters);
            names
        };
        let gone = only_in(old, naming, 0);
        let come = only_in(new, &new_naming, 1);
        if gone.len() == come.len() {
            for (old_name, new_name) in gone.into_iter().zip(come) {
                naming.spell_as(old_name, new_name.into());
            }
        }
    }
}

/// Whether `candidate` has code that `other` has, and that `function` itself no longer has.
fn takes_over(candidate: &Outline, other: &Outline, function: &Outline) -> bool {
    let has_left = |fact: &str| other.asking(fact).count() > function.asking(fact).count();
    let mut left = (other.conditions.iter()).filter(|it| it.decides() && has_left(&it.fact));
    let takes_condition = left.any(|old| {
        let mut own = candidate.conditions.iter().filter(|it| it.decides());
        own.any(|it| it.fact == old.fact || !it.variables.is_disjoint(&old.variables))
    });
    // A helper may be handed the conditions themselves, and only join them.
    let name = candidate.members[0].unit.bare_name();
    let is_handed_condition = (function.conditions.iter()).any(|it| {
        it.is_argument_of(name) && other.asking(&it.fact).any(|old| !old.is_argument_of(name))
    });
    let takes_statement = candidate.statements.iter().any(|statement| {
        other.copies_of(&statement.text).count() > function.copies_of(&statement.text).count()
    });
    takes_condition || is_handed_condition || takes_statement
}
