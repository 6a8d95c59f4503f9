//! Lowers tree-sitter's Java tree.

use std::borrow::Cow;
use std::cell::RefCell;

use tree_sitter::{Parser, TreeCursor};

use super::tree::Builder;
use super::{Kind, ParseError, Role, Span, Tree};
use crate::language::Language;

thread_local! {
    static PARSER: RefCell<Parser> = RefCell::new({
        let mut parser = Parser::new();
        parser.set_language(&tree_sitter_java_orchard::LANGUAGE.into()).expect("the grammar suits the library");
        parser
    });
}

pub(super) fn parse(text: String) -> Result<Tree, ParseError> {
    let (readable, escapes) = without_escapes(&text);
    let parsed = PARSER.with_borrow_mut(|parser| parser.parse(readable.as_bytes(), None));
    let parsed = parsed.ok_or_else(|| ParseError {
        line: 1,
        message: "the parser gave up".into(),
    })?;
    if parsed.root_node().has_error() {
        return Err(first_error(parsed.root_node()));
    }
    let mut builder = Builder::default();
    lower(&mut parsed.walk(), "", None, &mut builder);
    (builder.entries[0].start, builder.entries[0].end) = (0, text.len() as u32);
    let mut tree = Tree::new(Language::Java, 0, text, builder.entries);
    let matters = |&(offset, decoded): &(usize, u32)| match tree.node_at(offset).kind() {
        Kind::Literal => matches!(decoded, 0x22 | 0x27 | 0x5c),
        Kind::Name | Kind::Binding => true,
        _ => decoded < 0x80,
    };
    tree.escapes = escapes
        .into_iter()
        .filter(matters)
        .map(|(offset, _)| offset)
        .collect();
    Ok(tree)
}

fn first_error(mut node: tree_sitter::Node<'_>) -> ParseError {
    while let Some(child) = node
        .children(&mut node.walk())
        .find(|child| child.has_error())
    {
        node = child;
    }
    let message = if node.is_missing() {
        format!("expected `{}`", node.kind())
    } else {
        "unexpected syntax".into()
    };
    ParseError {
        line: node.start_position().row as u32 + 1,
        message,
    }
}

/// javac decodes `\uXXXX` before it reads anything else, and the grammar doesn't. This gives a text of the same
/// length that the grammar reads alike, and each escape's offset and value.
fn without_escapes(text: &str) -> (Cow<'_, str>, Vec<(usize, u32)>) {
    let mut escapes = Vec::new();
    if !text.contains("\\u") {
        return (Cow::Borrowed(text), escapes);
    }
    let mut readable = String::with_capacity(text.len());
    while let Some(next) = text[readable.len()..].find('\\') {
        readable.push_str(&text[readable.len()..readable.len() + next]);
        let (mut marks, mut end) = (String::new(), readable.len());
        while let Some((length, decoded)) = escape(&text[end..]) {
            let mark = char::from_u32(decoded)
                .filter(|c| c.is_ascii() && !super::is_word_part(*c) && *c != '\0');
            let Some(mark) = mark else { break };
            escapes.push((end, decoded));
            marks.push(mark);
            end += length;
        }
        let width = end - readable.len();
        if width > 0 {
            // The padding must not part an operator's characters, or a backslash from what it escapes.
            let joins_left = readable.ends_with(|c| "&|=<>+-*/!:\\".contains(c));
            readable += &if joins_left {
                format!("{marks:<width$}")
            } else {
                format!("{marks:>width$}")
            };
        } else if let Some((_, decoded)) = escape(&text[end..]) {
            escapes.push((end, decoded));
            readable.push('_');
        } else {
            readable.push_str(if text[end..].starts_with("\\\\") {
                "\\\\"
            } else {
                "\\"
            });
        }
    }
    readable.push_str(&text[readable.len()..]);
    (Cow::Owned(readable), escapes)
}

/// The length and value of the escape that `text` begins with.
fn escape(text: &str) -> Option<(usize, u32)> {
    let digits = text.strip_prefix("\\u")?.trim_start_matches('u');
    Some((
        text.len() - digits.len() + 4,
        u32::from_str_radix(digits.get(..4)?, 16).ok()?,
    ))
}

fn lower(cursor: &mut TreeCursor<'_>, parent: &str, given: Option<Role>, builder: &mut Builder) {
    let node = cursor.node();
    let field = cursor.field_name();
    let is_empty_branch =
        !node.is_named() && matches!(field, Some("consequence" | "alternative" | "body"));
    if !(node.is_named() || is_empty_branch) || node.is_extra() {
        return;
    }
    let name = node.kind();
    let role = given.unwrap_or_else(|| role_of(field, parent));
    // These stand for their content: a guard's own brackets belong to its statement.
    let content = match name {
        "parenthesized_expression" if field == Some("condition") => Some(Some(role)),
        "guard" => Some(Some(Role::Guard)),
        "switch_block" | "enum_body_declarations" => Some(None),
        _ => None,
    };
    let kind = kind_of(node, name, role, parent);
    if content.is_none() {
        // The grammar makes a group of each label, but labels in a row share their statements.
        if !(kind == Kind::Group && builder.reopen_group_of_labels()) {
            builder.open(kind, role);
        }
        builder.include(Span::new(node.start_byte(), node.end_byte()));
    }
    let is_leaf = matches!(
        kind,
        Kind::Literal | Kind::Type | Kind::Modifiers | Kind::Attribute
    );
    if !is_leaf && cursor.goto_first_child() {
        loop {
            lower(cursor, name, content.flatten(), builder);
            if !cursor.goto_next_sibling() {
                break;
            }
        }
        cursor.goto_parent();
    }
    if content.is_none() {
        builder.close();
    }
}

fn role_of(field: Option<&str>, parent: &str) -> Role {
    match field {
        Some("condition") if parent == "switch_expression" => Role::Value,
        Some("condition") => Role::Guard,
        Some("consequence") => Role::Then,
        Some("alternative") => Role::Else,
        Some("body") => Role::Body,
        Some("left") => Role::Left,
        Some("right") => Role::Right,
        Some("name" | "field") => Role::Name,
        Some("type") => Role::Type,
        Some("value" | "operand") => Role::Value,
        Some("object" | "array") => Role::Receiver,
        Some("arguments") => Role::Arguments,
        Some("parameters") => Role::Parameters,
        Some("pattern") => Role::Pattern,
        _ => match parent {
            "parenthesized_expression" | "return_statement" => Role::Value,
            "update_expression" => Role::Left,
            "static_initializer" => Role::Body,
            _ => Role::None,
        },
    }
}

fn kind_of(node: tree_sitter::Node<'_>, name: &str, role: Role, parent: &str) -> Kind {
    let operator = || {
        node.child_by_field_name("operator")
            .map(|operator| operator.kind())
    };
    match name {
        "identifier" => identifier(role, parent),
        "program" => Kind::File,
        "class_declaration"
        | "interface_declaration"
        | "enum_declaration"
        | "record_declaration" => Kind::Class,
        "annotation_type_declaration" => Kind::Class,
        "class_body" | "interface_body" | "enum_body" | "annotation_type_body" => Kind::Members,
        "method_declaration" | "constructor_declaration" | "compact_constructor_declaration" => {
            Kind::Function
        }
        "static_initializer" => Kind::Initialiser,
        "field_declaration" | "constant_declaration" => Kind::Field,
        "local_variable_declaration" if parent == "program" => Kind::Field,
        "local_variable_declaration" => Kind::Let,
        "lambda_expression" => Kind::Closure,
        "formal_parameter" | "spread_parameter" | "catch_formal_parameter" | "resource" => {
            Kind::Parameter
        }
        "block" | "constructor_body" => Kind::Block,
        "labeled_statement" => Kind::Labelled,
        "variable_declarator" => Kind::Declarator,
        "expression_statement" => Kind::Statement,
        ";" => Kind::Empty,
        "explicit_constructor_invocation" => Kind::ConstructorCall,
        "if_statement" => Kind::If,
        "while_statement" => Kind::While,
        "do_statement" => Kind::Do,
        "for_statement" => Kind::For,
        "enhanced_for_statement" => Kind::ForEach,
        "switch_expression" => Kind::Switch,
        "switch_rule" => Kind::Arm,
        "switch_block_statement_group" => Kind::Group,
        "switch_label" => Kind::CaseLabel,
        "try_statement" | "try_with_resources_statement" => Kind::Try,
        "catch_clause" => Kind::Catch,
        "finally_clause" => Kind::Finally,
        "synchronized_statement" => Kind::Synchronized,
        "assert_statement" => Kind::Assert,
        "return_statement" => Kind::Return,
        "throw_statement" => Kind::Throw,
        "break_statement" => Kind::Break,
        "continue_statement" => Kind::Continue,
        "yield_statement" => Kind::Yield,
        "ternary_expression" => Kind::Ternary,
        "binary_expression" => match operator() {
            Some("&&") => Kind::And,
            Some("||") => Kind::Or,
            _ => Kind::Binary,
        },
        "unary_expression" if operator() == Some("!") => Kind::Not,
        "unary_expression" => Kind::Unary,
        "parenthesized_expression" => Kind::Paren,
        "instanceof_expression" => Kind::InstanceOf,
        "assignment_expression" | "update_expression" => Kind::Assign,
        "cast_expression" => Kind::Cast,
        "method_invocation" => Kind::Call,
        "object_creation_expression" => Kind::New,
        "field_access" => Kind::Member,
        "array_access" => Kind::Index,
        "this" | "super" => Kind::Word,
        "true" | "false" => Kind::Literal,
        "pattern" | "record_pattern" | "type_pattern" => Kind::Pattern,
        "modifiers" => Kind::Modifiers,
        "annotation" | "marker_annotation" | "annotation_type_element_declaration" => {
            Kind::Attribute
        }
        "type_identifier" | "scoped_type_identifier" | "type_arguments" | "type_parameters" => {
            Kind::Type
        }
        _ if name.ends_with("_literal") => Kind::Literal,
        _ if name.ends_with("_type") => Kind::Type,
        _ => Kind::Other,
    }
}

fn identifier(role: Role, parent: &str) -> Kind {
    match (parent, role) {
        ("inferred_parameters" | "type_pattern" | "record_pattern_component", _)
        | (_, Role::Parameters) => Kind::Binding,
        (
            "variable_declarator" | "formal_parameter" | "catch_formal_parameter" | "resource",
            Role::Name,
        ) => Kind::Binding,
        ("enhanced_for_statement" | "instanceof_expression", Role::Name) => Kind::Binding,
        ("labeled_statement" | "break_statement" | "continue_statement" | "record_pattern", _)
        | (_, Role::Name) => Kind::Word,
        _ => Kind::Name,
    }
}
