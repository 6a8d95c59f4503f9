//! The names in tree-sitter's Java grammar, as kinds and roles.

use crate::syntax::kinds::{Kind, Role};

/// The role of a node that fills `field` of a node that the grammar calls `parent`.
pub(super) fn role_of(field: Option<&str>, parent: &str) -> Role {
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

pub(super) fn kind_of(node: tree_sitter::Node<'_>, role: Role, parent: &str) -> Kind {
    let name = node.kind();
    match name {
        "identifier" => kind_of_identifier(role, parent),
        "program" => Kind::File,
        "class_declaration"
        | "interface_declaration"
        | "enum_declaration"
        | "record_declaration"
        | "annotation_type_declaration" => Kind::Class,
        "class_body" | "interface_body" | "enum_body" | "annotation_type_body" => Kind::Members,
        "method_declaration" | "constructor_declaration" | "compact_constructor_declaration" => {
            Kind::Function
        }
        "static_initializer" => Kind::Initialiser,
        "field_declaration" | "constant_declaration" => Kind::Field,
        // A compact source file declares its fields outside any class.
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
        "binary_expression" => match operator_of(node) {
            Some("&&") => Kind::And,
            Some("||") => Kind::Or,
            _ => Kind::Binary,
        },
        "unary_expression" if operator_of(node) == Some("!") => Kind::Not,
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

fn operator_of(node: tree_sitter::Node<'_>) -> Option<&str> {
    Some(node.child_by_field_name("operator")?.kind())
}

/// Tells a variable that is declared from one that is used, and both from other names.
fn kind_of_identifier(role: Role, parent: &str) -> Kind {
    match parent {
        "inferred_parameters" | "type_pattern" | "record_pattern_component" => Kind::Binding,
        // The one parameter of `x -> x + 1`.
        _ if role == Role::Parameters => Kind::Binding,
        "variable_declarator"
        | "formal_parameter"
        | "catch_formal_parameter"
        | "resource"
        | "enhanced_for_statement"
        | "instanceof_expression"
            if role == Role::Name =>
        {
            Kind::Binding
        }
        "labeled_statement" | "break_statement" | "continue_statement" | "record_pattern" => {
            Kind::Word
        }
        _ if role == Role::Name => Kind::Word,
        _ => Kind::Name,
    }
}
