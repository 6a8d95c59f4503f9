//! The name of a Gradle project, without starting Gradle.

use std::fs;
use std::path::Path;

use crate::layout::GRADLE_SETTINGS;

/// Stands for a root project that would be named after the checkout's folder. `init.gradle` has it
/// too.
const UNNAMED_ROOT: &str = "root";

/// The name of the project in `folder`. Settings seldom rename any project but the root.
pub(in crate::project) fn module_name(folder: &Path) -> Option<String> {
    let Some(settings) = settings_in(folder) else {
        let is_subproject = folder.ancestors().any(|above| settings_in(above).is_some());
        if !is_subproject {
            return Some(UNNAMED_ROOT.into());
        }
        return Some(folder.file_name()?.to_str()?.into());
    };
    Some(root_name_in(&settings).unwrap_or(UNNAMED_ROOT).into())
}

fn settings_in(folder: &Path) -> Option<String> {
    let mut files = GRADLE_SETTINGS.iter().map(|name| folder.join(name));
    files.find_map(|file| fs::read_to_string(file).ok())
}

fn root_name_in(settings: &str) -> Option<&str> {
    let (_, assignment) = settings.split_once("rootProject.name")?;
    assignment.split(['"', '\'']).nth(1)
}
