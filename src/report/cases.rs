//! A case, in words.
