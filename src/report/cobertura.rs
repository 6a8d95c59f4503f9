//! The original's coverage as Cobertura XML: a package a folder, a class a file.

use std::collections::BTreeMap;

use super::listing::{Listing, covered_of};
use crate::text::printable;

pub(super) fn document(listings: &[Listing]) -> String {
    let all: Vec<&Listing> = listings.iter().collect();
    let ([lines_covered, lines], [branches_covered, branches]) = counts(&all);
    let mut xml = vec![
        r#"<?xml version="1.0" encoding="UTF-8"?>"#.to_owned(),
        format!(
            r#"<coverage {} lines-covered="{lines_covered}" lines-valid="{lines}" branches-covered="{branches_covered}" branches-valid="{branches}" version="firmcov {}" timestamp="{}">"#,
            rates(&all),
            env!("CARGO_PKG_VERSION"),
            jiff::Timestamp::now().as_millisecond(),
        ),
        "<sources><source>.</source></sources>\n<packages>".to_owned(),
    ];
    let mut folders: BTreeMap<&str, Vec<&Listing>> = BTreeMap::new();
    for listing in listings {
        folders
            .entry(
                listing
                    .path
                    .rsplit_once('/')
                    .map_or(".", |(folder, _)| folder),
            )
            .or_default()
            .push(listing);
    }
    for (folder, files) in folders {
        xml.push(format!(
            r#"<package name="{}" {}><classes>"#,
            escape(&folder.replace('/', ".")),
            rates(&files)
        ));
        xml.extend(files.into_iter().flat_map(class));
        xml.push("</classes></package>".into());
    }
    xml.join("\n") + "\n</packages>\n</coverage>\n"
}

fn class(listing: &Listing) -> Vec<String> {
    let path = escape(&listing.path);
    let mut xml = vec![format!(
        r#"<class name="{path}" filename="{path}" {}><methods/><lines>"#,
        rates(&[listing])
    )];
    for (line, facts) in listing.executable_lines() {
        let branches = match covered_of(facts.branches.iter().copied()) {
            [_, 0] => r#"branch="false""#.to_owned(),
            [taken, all] => format!(
                r#"branch="true" condition-coverage="{}% ({taken}/{all})""#,
                100 * taken / all
            ),
        };
        xml.push(format!(
            r#"<line number="{line}" hits="{}" {branches}/>"#,
            u8::from(facts.hit)
        ));
    }
    xml.push("</lines></class>".into());
    xml
}

/// Covered and all, of lines and of branches.
fn counts(listings: &[&Listing]) -> ([usize; 2], [usize; 2]) {
    let sum = |of: fn(&Listing) -> [usize; 2]| {
        listings
            .iter()
            .map(|listing| of(listing))
            .fold([0, 0], |sum, part| [sum[0] + part[0], sum[1] + part[1]])
    };
    (sum(Listing::line_counts), sum(Listing::branch_counts))
}

fn rates(listings: &[&Listing]) -> String {
    let rate = |[covered, total]: [usize; 2]| {
        if total == 0 {
            1.0
        } else {
            covered as f64 / total as f64
        }
    };
    let (lines, branches) = counts(listings);
    format!(
        r#"line-rate="{:.4}" branch-rate="{:.4}" complexity="0""#,
        rate(lines),
        rate(branches)
    )
}

fn escape(text: &str) -> String {
    quick_xml::escape::escape(printable(text)).into_owned()
}
