//! Indices into lists. Each kind has a type of its own, so that one can't be taken for another.

macro_rules! index_type {
    ($(#[$about:meta])* $name:ident) => {
        $(#[$about])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        pub(crate) struct $name(pub usize);

        impl<T> std::ops::Index<$name> for [T] {
            type Output = T;

            fn index(&self, id: $name) -> &T {
                &self[id.0]
            }
        }

        impl<T> std::ops::Index<$name> for Vec<T> {
            type Output = T;

            fn index(&self, id: $name) -> &T {
                &self[id.0]
            }
        }

        impl<T> std::ops::IndexMut<$name> for Vec<T> {
            fn index_mut(&mut self, id: $name) -> &mut T {
                &mut self[id.0]
            }
        }
    };
}

index_type! {
    /// A node of a tree. Ids ascend in source order.
    NodeId
}

impl NodeId {
    pub const ROOT: Self = Self(0);

    /// The id of the first child of this node, or else of the node that follows it.
    pub fn next(self) -> Self {
        Self(self.0 + 1)
    }
}

index_type! {
    /// A production source that was read, whether or not the build compiles it.
    SourceId
}

index_type! {
    /// A site among those of one file in one variant.
    SiteId
}

index_type! {
    /// A variant among those of one run.
    VariantId
}

index_type! {
    /// A function among those of one file that have slots.
    FunctionId
}

index_type! {
    /// One copy of some code, among all that the edits of one file make.
    CopyId
}
