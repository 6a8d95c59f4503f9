//! The id of a case, or of a fault.

use std::collections::HashMap;

use crate::coverage::{CaseId, CaseKind, Operator, Place};
use crate::ids::NodeId;
use crate::source::{function_key, owning_function};
use crate::syntax::{Node, Token, TokenKind, Tree, tokens, tokens_and_comments};

/// For the cases of one file.
pub(crate) struct Identifier<'i> {
    path: &'i str,
    tree: &'i Tree,
    /// By function, with offsets from its start.
    tokens: HashMap<NodeId, Vec<Token<'i>>>,
}

impl<'i> Identifier<'i> {
    pub fn new(path: &'i str, tree: &'i Tree) -> Self {
        Self {
            path,
            tree,
            tokens: HashMap::new(),
        }
    }

    pub fn id(&mut self, place: Place, kind: &CaseKind) -> CaseId {
        let (code, rest) = parts_of(kind);
        self.id_of_parts(place, [kind.name(), &rest], code)
    }

    pub fn id_of_fault(&mut self, place: Place, operator: Operator, replacement: &str) -> CaseId {
        let code = vec![place.of(&self.tree.text), replacement];
        self.id_of_parts(place, ["fault", operator.name()], code)
    }

    /// Of `code`, only the tokens count.
    fn id_of_parts(&mut self, place: Place, words: [&str; 2], code: Vec<&str>) -> CaseId {
        let function = owning_function(self.tree.node_at(place.start as usize));
        let key = function_key(function);
        let twins = self.earlier_twins(function, place).to_string();

        let mut parts = vec![self.path, &key, &twins];
        parts.extend(words);
        for code in code {
            parts.extend(tokens(code, self.tree.language));
            parts.push("");
        }
        CaseId::of(&parts)
    }

    /// How often the tokens at `place` stand earlier in the function.
    fn earlier_twins(&mut self, function: Node<'i>, place: Place) -> usize {
        let all = self.tokens.entry(function.id).or_insert_with(|| {
            let all = tokens_and_comments(function.text(), self.tree.language);
            all.filter(|token| token.kind != TokenKind::Comment)
                .collect()
        });
        let index_of = |offset: u32| {
            all.partition_point(|token| function.span().start + token.span.start < offset as usize)
        };
        let start = index_of(place.start);
        let own = &all[start..index_of(place.end)];
        let is_twin = |&first: &usize| {
            own.iter()
                .zip(&all[first..])
                .all(|(one, other)| one.text == other.text)
        };
        (0..start).filter(is_twin).count()
    }
}

/// The code that a kind names, and all else that tells it from others.
fn parts_of(kind: &CaseKind) -> (Vec<&str>, String) {
    match kind {
        CaseKind::Operand {
            expression,
            operand,
            value,
        } => (vec![expression, operand], value.to_string()),
        CaseKind::FlagOperand {
            flag,
            operand,
            value,
        } => (vec![flag, operand], format!("flag {value}")),
        CaseKind::Bound {
            comparison,
            test,
            value,
            ..
        } => (vec![comparison, test], value.to_string()),
        CaseKind::AtBound {
            left,
            operator,
            right,
        } => (vec![left, operator, right], String::new()),
        CaseKind::RangeEnd {
            range, is_upper, ..
        } => (vec![range], format!("end {is_upper}")),
        CaseKind::Exit { expression } => (vec![expression], String::new()),
        CaseKind::Entry { .. } => (Vec::new(), String::new()),
        CaseKind::Arm { alternative } => (vec![alternative], String::new()),
        CaseKind::Sequence {
            guard,
            value,
            earlier,
            earlier_value,
        } => (vec![guard, earlier], format!("{value} {earlier_value}")),
        CaseKind::Custom {
            expression,
            position,
            guard,
            value,
            rule,
        } => (
            vec![expression, guard],
            format!("{rule} {position} {value}"),
        ),
        CaseKind::Unknown => (Vec::new(), String::new()),
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::language::Language;
    use crate::source::place;
    use crate::syntax::{Role, parse};

    /// Of each guard's being true.
    fn ids(source: &str) -> Vec<CaseId> {
        let tree = parse(source.into(), Language::Rust, 2021).unwrap();
        let mut identifier = Identifier::new("a.rs", &tree);
        let guards = tree
            .root()
            .subtree()
            .filter(|node| node.role() == Role::Guard);
        guards
            .map(|guard| {
                let kind = CaseKind::Operand {
                    expression: guard.one_line(),
                    operand: guard.one_line(),
                    value: true,
                };
                identifier.id(place(&tree, guard.span()), &kind)
            })
            .collect()
    }

    #[test]
    fn an_id_outlasts_moved_lines_and_formatting() {
        let before = ids("fn f() { if a<b {} }");
        let after = ids("fn g() {}\n\nfn f() {\n    go();\n    if a /* why */ < b {}\n}");
        assert_eq!(before, after);
    }

    #[test]
    fn the_same_code_has_another_id_in_another_place() {
        let all = ids("fn f() { if a {} if a {} } fn g() { if a {} }");
        assert!(all[0] != all[1] && all[0] != all[2] && all[1] != all[2]);
    }
}
