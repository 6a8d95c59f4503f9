//! What `firmcov transform` says of its result.

use serde_json::{Value, json};
use similar::TextDiff;

use super::entries::{SetAside, Sites};
use crate::coverage::Unmeasured;
use crate::engine::TransformedVariant;

pub(crate) fn json(variants: &[TransformedVariant], unparsed: &[Unmeasured]) -> Value {
    let mut rules = Vec::new();
    for variant in variants {
        let changed_files: Vec<&String> = variant.files.iter().map(|file| &file.path).collect();
        rules.push(json!({
            "name": variant.name,
            "engine": null,
            "sites": sites(variant),
            "changed_files": changed_files,
        }));
    }
    json!({"rules": rules, "set_aside": set_aside(variants), "unmeasured": unparsed})
}

/// A line for each rule, and one for each file that was left alone.
pub(crate) fn remarks(variants: &[TransformedVariant], unparsed: &[Unmeasured]) -> Vec<String> {
    let mut lines = Vec::new();
    for variant in variants {
        let sites = sites(variant);
        lines.push(format!(
            "{}: {} of {} sites rewritten, {} skipped, {} reverted",
            variant.name, sites.rewritten, sites.found, sites.skipped, sites.reverted
        ));
    }
    for file in unparsed {
        lines.push(format!(
            "warning: {} is left as it is, since {}",
            file.path, file.reason
        ));
    }
    lines
}

pub(crate) fn skipped_sites(variants: &[TransformedVariant]) -> String {
    let mut text = String::new();
    for site in set_aside(variants) {
        text += &format!(
            "{}:{}: {} {}: {}\n",
            site.path, site.line, site.rule, site.fate, site.reason
        );
    }
    text
}

pub(crate) fn patch(variants: &[TransformedVariant]) -> String {
    let mut patch = String::new();
    for file in variants.iter().flat_map(|variant| &variant.files) {
        patch += &TextDiff::from_lines(&file.before, &file.after)
            .unified_diff()
            .header(&format!("a/{}", file.path), &format!("b/{}", file.path))
            .to_string();
    }
    patch
}

fn sites(variant: &TransformedVariant) -> Sites {
    Sites::count(variant.sites.iter().map(|site| &site.fate))
}

fn set_aside(variants: &[TransformedVariant]) -> Vec<SetAside> {
    let mut all = Vec::new();
    for variant in variants {
        for site in &variant.sites {
            all.extend(SetAside::new(
                &site.path,
                site.line,
                &variant.name,
                &site.fate,
            ));
        }
    }
    all
}
