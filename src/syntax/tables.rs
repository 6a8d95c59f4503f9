//! What a tree keeps beside its nodes.

use std::collections::HashMap;
use std::sync::OnceLock;

use super::cfg::Cfg;
use super::rust::MacroTables;
use super::rust::included::FileForm;
use crate::ids::NodeId;

#[derive(Default)]
pub(super) struct SideTables {
    pub form: FileForm,
    /// In source order.
    pub conditionals: Vec<Conditional>,
    /// The offsets of Unicode escapes that may change what the code means.
    pub escapes: Vec<usize>,
    /// By the file, module, block or generic item throughout which they hold.
    pub type_shadows: HashMap<NodeId, Vec<TypeShadow>>,
    pub macros: Box<MacroTables>,
    /// By name. It is built when the first name is looked up.
    pub variables: OnceLock<HashMap<String, VariableNodes>>,
}

/// A node that is compiled only under a condition.
pub(super) struct Conditional {
    pub node: NodeId,
    pub cfg: Cfg,
}

/// Something that may give the name of a primitive to another type.
pub(super) enum TypeShadow {
    /// A type, a type parameter or an import with this name.
    Named(String),
    /// An import of all the names of a module.
    Glob,
    /// A macro call in the place of an item.
    Macro {
        call: NodeId,
        /// Worked out when it is first needed, since that takes the whole project's macros.
        may_declare: OnceLock<bool>,
    },
}

/// The nodes that concern the variables of one name, each list in source order.
#[derive(Default)]
pub(super) struct VariableNodes {
    pub locals: Vec<NodeId>,
    pub fields: Vec<NodeId>,
    /// The assignments to any variable of the name.
    pub assignments: Vec<NodeId>,
}
