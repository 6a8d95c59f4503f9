//! The package, class and method that a piece of Java code belongs to.

use std::sync::LazyLock;

use regex::Regex;

use crate::language::Language;
use crate::syntax::{self, Kind, Node, Role, Tree, tokens};

/// All that may stand before the name in `package a.b;`, and the name.
static PACKAGE: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(
        r"^(?:[\s\u{feff}]|//[^\r\n]*[\r\n]|/\*[^*]*\*+(?:[^/*][^*]*\*+)*/)*package\b([^;]*);",
    )
    .expect("the pattern is valid")
});

pub(super) struct JavaNames {
    /// Empty for the unnamed package.
    pub package: String,
    tree: Tree,
}

pub(super) struct Owner {
    /// The binary name, such as `shop.Cart$Line`.
    pub class: String,
    /// `None` for a field's value or an initialiser.
    pub method: Option<Method>,
}

#[derive(PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Method {
    /// `<init>` for a constructor.
    pub name: String,
    /// The parameters' types as the source spells them, such as `(int,String)`.
    pub signature: String,
}

impl JavaNames {
    /// `None` for a text that can't be parsed.
    pub fn of(text: &str) -> Option<Self> {
        let declared = PACKAGE.captures(text);
        let package = declared.map(|found| tokens(&found[1], Language::Java).collect());
        Some(Self {
            package: package.unwrap_or_default(),
            tree: syntax::parse(text.to_owned(), Language::Java, 0).ok()?,
        })
    }

    /// Only the compiler knows the names of local and anonymous classes. Their code belongs to
    /// the member that it stands in.
    pub fn owner_at(&self, offset: u32) -> Option<Owner> {
        let innermost = self.tree.node_at(offset as usize);
        let lineage: Vec<Node<'_>> = innermost.lineage().collect();

        let mut classes = Vec::new();
        let mut method = None;
        for &node in lineage.iter().rev() {
            match node.kind() {
                Kind::Class => classes.push(node.name()?),
                Kind::Function => {
                    method = Some(method_of(node, classes.last()?));
                    break;
                }
                Kind::Block | Kind::Initialiser | Kind::Closure | Kind::Declarator => break,
                _ => {}
            }
        }
        if classes.is_empty() {
            return None;
        }

        let mut class = classes.join("$");
        if !self.package.is_empty() {
            class = format!("{}.{class}", self.package);
        }
        Some(Owner { class, method })
    }
}

fn method_of(function: Node<'_>, class: &str) -> Method {
    let parameters = function
        .child(Role::Parameters)
        .into_iter()
        .flat_map(Node::children);
    let types: Vec<String> = parameters
        .filter_map(|it| it.child(Role::Type))
        .map(Node::one_line)
        .collect();
    let name = function.name().filter(|&name| name != class);
    Method {
        name: name.unwrap_or("<init>").to_owned(),
        signature: format!("({})", types.join(",")),
    }
}
