//! A `?` that can't return early, or only when a formatter's writer fails.

use super::flow::{binding_of, without_reference};
use crate::coverage::Doubt;
use crate::syntax::{Facts, Kind, Node, Role, is_among};

const WRITING_METHODS: &str = "flush pad write write_all write_char write_fmt write_str";

pub(super) fn doubt(question: Node<'_>, facts: &Facts) -> Option<Doubt> {
    let tried = question.child(Role::Value)?.without_parens();
    let name = tried.called_name();
    let writer = match (tried.kind(), tried.child(Role::Receiver)) {
        (Kind::Call, None) if matches!(name, "Ok" | "Some") => return Some(Doubt::NeverFails),
        (Kind::Call, None) if name == "fmt" => tried.arguments().last()?,
        (Kind::Call, Some(_)) if name == "fmt" => tried.arguments().next()?,
        (Kind::Call, Some(receiver)) if is_among(name, WRITING_METHODS) => receiver,
        (Kind::Macro, _) if is_among(name, "write writeln") && !facts.declares_macro(name) => {
            tried.children().find(|it| it.role() == Role::None)?
        }
        _ => return None,
    };
    let writer = writer
        .child(Role::Value)
        .filter(|_| writer.is(Kind::Borrow))
        .unwrap_or(writer);
    let binding = binding_of(writer)?;
    let written = binding.declared_type().map(without_reference).or_else(|| {
        let (owner, constructor) = binding.initial_value()?.name()?.rsplit_once("::")?;
        is_among(constructor, "new with_capacity").then_some(owner)
    })?;
    match written.split('<').next()? {
        "String" | "Vec" if name != "fmt" => Some(Doubt::NeverFails),
        "fmt::Formatter" | "std::fmt::Formatter" | "core::fmt::Formatter" => {
            Some(Doubt::FormatterError)
        }
        "Formatter" if question.member().name() == Some("fmt") => Some(Doubt::FormatterError),
        _ => None,
    }
}
