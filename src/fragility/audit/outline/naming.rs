//! Spells code so that the names of its variables don't matter.

use std::collections::{BTreeSet, HashMap, HashSet};

use crate::language::Language;
use crate::syntax::{Kind, Node, Role, tokens};

/// A variable whose value is longer keeps its name, or a chain of such values could double in
/// length with each.
const LONGEST_VALUE: usize = 400;

/// How one function's variables are spelled. The spelling is its tokens with a space between.
pub(crate) struct Naming<'t> {
    language: Language,
    spellings: HashMap<&'t str, String>,
    /// The values that each variable is given. A parameter has none.
    values: HashMap<&'t str, Vec<Node<'t>>>,
    /// The variables that are declared once, with a value, and never assigned. In source order.
    fixed: Vec<&'t str>,
}

impl<'t> Naming<'t> {
    /// `nodes` are all those of the function.
    pub fn new(nodes: &[Node<'t>], language: Language) -> Self {
        let mut values: HashMap<&str, Vec<Node>> = HashMap::new();
        let mut writes: HashMap<&str, usize> = HashMap::new();
        let mut fixed = Vec::new();
        for &node in nodes {
            if node.is(Kind::Binding) {
                *writes.entry(node.text()).or_default() += 1;
                let own_values = values.entry(node.text()).or_default();
                if let Some(value) = node.initial_value() {
                    own_values.push(value);
                    fixed.push(node.text());
                }
            } else if node.is(Kind::Assign)
                && let Some(target) = node.child(Role::Left)
                && let Some(own_values) = values.get_mut(target.text())
            {
                *writes.entry(target.text()).or_default() += 1;
                own_values.extend(node.child(Role::Right));
            }
        }
        fixed.retain(|name| writes[name] == 1);
        Self {
            language,
            spellings: HashMap::new(),
            values,
            fixed,
        }
    }

    pub fn is_fixed(&self, name: &str) -> bool {
        self.fixed.contains(&name)
    }

    pub fn values_of(&self, name: &str) -> &[Node<'t>] {
        self.values.get(name).map_or(&[], Vec::as_slice)
    }

    pub fn spell_as(&mut self, name: &'t str, spelling: String) {
        self.spellings.insert(name, spelling);
    }

    /// A fixed variable that the other revision doesn't declare stands for its value. That follows
    /// one that was renamed, and one that was only introduced.
    pub fn spell_out_all_but(&mut self, declared_in_other: &HashSet<&str>) {
        for name in self.fixed.clone() {
            let value = self.of(self.values[name][0]);
            if !declared_in_other.contains(name) && value.len() <= LONGEST_VALUE {
                self.spellings.insert(name, value);
            }
        }
    }

    /// Without the parentheses, `&` and `*` round it.
    pub fn of(&self, node: Node) -> String {
        let mut node = node.without_parens();
        while (node.is(Kind::Borrow) || node.is(Kind::Unary) && node.text().starts_with('*'))
            && let Some(inner) = node.child(Role::Value)
        {
            node = inner.without_parens();
        }
        self.of_code(node.text())
    }

    pub fn of_code(&self, code: &str) -> String {
        let words: Vec<&str> = tokens(code, self.language).collect();
        let mut spelled = Vec::new();
        for (index, &word) in words.iter().enumerate() {
            let spelling = self.spellings.get(word);
            match spelling.filter(|_| is_variable(&words, index)) {
                Some(spelling) => spelled.push(spelling.as_str()),
                None => spelled.push(word),
            }
        }
        spelled.join(" ").replace("this . ", "")
    }

    /// The variables and fields that a spelling names.
    pub fn variables_in(&self, spelling: &str) -> BTreeSet<String> {
        const KEYWORDS: [&str; 10] = [
            "self",
            "this",
            "true",
            "false",
            "null",
            "let",
            "as",
            "new",
            "instanceof",
            "matches",
        ];
        let words: Vec<&str> = tokens(spelling, self.language).collect();
        let mut variables = BTreeSet::new();
        for (index, word) in words.iter().enumerate() {
            let is_called = words.get(index + 1) == Some(&"(");
            if word.starts_with(char::is_lowercase) && !is_called && !KEYWORDS.contains(word) {
                variables.insert(word.to_string());
            }
        }
        variables
    }

    pub fn language(&self) -> Language {
        self.language
    }
}

/// Not a field or a function of the same name. The dots of a range come in a pair.
fn is_variable(words: &[&str], index: usize) -> bool {
    let before = &words[..index];
    let is_member = before.ends_with(&["."]) && !before.ends_with(&[".", "."]);
    !is_member && words.get(index + 1) != Some(&"(")
}

/// Each once, in source order. Rust's `None` in a pattern looks like a binding, and is none.
pub(crate) fn declared_names<'t>(nodes: &[Node<'t>]) -> Vec<&'t str> {
    let bindings = nodes.iter().filter(|node| node.is(Kind::Binding));
    let mut names: Vec<&str> = bindings.map(|binding| binding.text()).collect();
    let mut seen = HashSet::new();
    names.retain(|&name| !name.starts_with(char::is_uppercase) && seen.insert(name));
    names
}

/// `None` for a parameter that binds no name.
pub(crate) fn parameter_names(function: Node<'_>) -> Vec<Option<&str>> {
    let list = function.child(Role::Parameters).unwrap_or(function);
    let parameters = list.children().filter(|it| it.is(Kind::Parameter));
    let bindings = parameters.map(|it| it.subtree().find(|part| part.is(Kind::Binding)));
    bindings.map(|binding| binding.map(Node::text)).collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::syntax::testing::rust;

    #[test]
    fn a_new_fixed_variable_stands_for_its_value_but_not_a_field_of_its_name() {
        let tree = rust("fn f() { let n = s.len(); let old = 1; let mut m = 0; m += 1; }");
        let nodes: Vec<Node> = tree.root().subtree().collect();
        let mut naming = Naming::new(&nodes, Language::Rust);
        naming.spell_out_all_but(&HashSet::from(["old"]));
        assert_eq!(
            naming.of_code("n + old + m + it.n"),
            "s . len ( ) + old + m + it . n"
        );
    }
}
