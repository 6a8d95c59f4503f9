//! Where Cargo, Maven and Gradle keep things: a project's own files, and its output.

mod inputs;
mod names;
mod neighbours;

pub(crate) use inputs::{is_build_output, is_left_out, walk_inputs};
pub(crate) use names::{
    CACHE_TAG, GRADLE_SETTINGS, MANIFESTS, RESULTS_FOLDER, VERSION_FILES, holds_manifest,
    is_code_or_manifest,
};
pub(crate) use neighbours::parts_of;
