//! Which sources the user chose.

use globset::{GlobBuilder, GlobSet, GlobSetBuilder};

use crate::error::{Error, Result};
use crate::settings::Settings;

/// The include and exclude globs.
pub(crate) struct SourceFilter {
    include: PathGlobs,
    exclude: PathGlobs,
}

impl SourceFilter {
    pub fn new(settings: &Settings) -> Result<Self> {
        Ok(Self {
            include: PathGlobs::new(&settings.include, settings)?,
            exclude: PathGlobs::new(&settings.exclude, settings)?,
        })
    }

    pub fn takes(&self, path: &str) -> bool {
        let is_included = self.include.0.is_empty() || self.include.match_any(path);
        is_included && !self.exclude.match_any(path)
    }

    /// A warning for each glob that matches none of `paths`: all the sources, chosen or not.
    pub fn unmatched(&self, paths: &[&str]) -> Vec<String> {
        let mut warnings = Vec::new();
        for (kind, globs) in [("include", &self.include), ("exclude", &self.exclude)] {
            for glob in &globs.0 {
                // A workspace's glob may well be meant for another of its members.
                let is_inherited = !glob.member_folder.is_empty();
                if !is_inherited && !paths.iter().any(|path| glob.matches(path)) {
                    let typed = &glob.typed;
                    warnings.push(format!("the {kind} glob `{typed}` matches no source"));
                }
            }
        }
        warnings
    }
}

struct PathGlobs(Vec<PathGlob>);

impl PathGlobs {
    fn new(typed_globs: &[String], settings: &Settings) -> Result<Self> {
        let mut globs = Vec::new();
        for typed in typed_globs {
            let forms = compile(typed).map_err(|cause| {
                Error::input(format!("in --include or --exclude: {cause}")).caused_by(cause)
            })?;
            globs.push(PathGlob {
                typed: typed.clone(),
                forms,
                member_folder: settings.folder_seen_from_glob(typed).to_owned(),
            });
        }
        Ok(Self(globs))
    }

    fn match_any(&self, path: &str) -> bool {
        self.0.iter().any(|glob| glob.matches(path))
    }
}

struct PathGlob {
    typed: String,
    forms: GlobSet,
    /// For a glob of a workspace's file, the way from there to the project, such as `core/`.
    member_folder: String,
}

impl PathGlob {
    fn matches(&self, path: &str) -> bool {
        self.forms.is_match(format!("{}{path}", self.member_folder))
    }
}

/// As in .gitignore: a folder stands for all in it, a bare name for that name anywhere, and a
/// leading `/` for the project's folder.
fn compile(typed: &str) -> std::result::Result<GlobSet, globset::Error> {
    let glob = typed.trim_start_matches("./").trim_end_matches('/');
    let whole = if glob.contains('/') {
        glob.trim_start_matches('/').to_owned()
    } else {
        format!("**/{glob}")
    };

    let mut forms = GlobSetBuilder::new();
    for form in [format!("{whole}/**"), whole] {
        forms.add(GlobBuilder::new(&form).literal_separator(true).build()?);
    }
    forms.build()
}

#[cfg(test)]
mod tests {
    use super::*;

    const PATHS: [&str; 3] = ["src/pay.rs", "core/src/pay.rs", "src/lib.rs"];

    fn filter(include: &[&str], exclude: &[&str]) -> SourceFilter {
        let mut settings = Settings::default();
        settings.include = include.iter().map(|&glob| glob.into()).collect();
        settings.exclude = exclude.iter().map(|&glob| glob.into()).collect();
        SourceFilter::new(&settings).unwrap()
    }

    #[test]
    fn a_slash_anchors_a_glob_and_a_bare_name_matches_anywhere() {
        for (glob, expected) in [
            ("pay.rs", [true, true, false]),
            ("src/", [true, true, true]),
            ("/src", [true, false, true]),
            ("/src/pay.rs", [true, false, false]),
            ("src/*.rs", [true, false, true]),
            ("/pay.rs", [false, false, false]),
        ] {
            let filter = filter(&[glob], &[]);
            assert_eq!(PATHS.map(|path| filter.takes(path)), expected, "{glob}");
        }
    }

    #[test]
    fn each_glob_that_matches_nothing_is_named() {
        assert_eq!(
            filter(&["src", "src/pya.rs"], &["lib.rs", "!core"]).unmatched(&PATHS),
            [
                "the include glob `src/pya.rs` matches no source",
                "the exclude glob `!core` matches no source"
            ]
        );
    }
}
