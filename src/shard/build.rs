//! One way to build a project: a leg of a CI matrix.

use std::env::consts::{ARCH, OS};

use serde::{Deserialize, Serialize};

use crate::settings::Settings;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Build {
    /// Tells which shards belong together, and stands in the report of the union.
    pub name: String,
    /// A digest of the project's code and tests that no flag bears on.
    pub sources: Option<String>,
    /// A digest of the rules.
    pub rules: String,
}

impl Build {
    /// The user's name for it; else its platform, and the settings that choose what is compiled.
    pub fn name_under(settings: &Settings) -> String {
        if let Some(name) = &settings.build_name {
            return name.clone();
        }
        let mut words = vec![format!("{OS}-{ARCH}")];
        for package in &settings.packages {
            words.push(format!("--package {package}"));
        }
        if !settings.features.is_empty() {
            words.push(format!("--features {}", settings.features.join(",")));
        }
        if settings.doctests {
            words.push("--doctests".into());
        }
        if !settings.arguments.is_empty() {
            words.push(format!("-- {}", settings.arguments.join(" ")));
        }
        words.join(" ")
    }
}
