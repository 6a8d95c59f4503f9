//! The page of the history, in a real browser.

use serde_json::json;

use super::browser::Browser;
use crate::support::{firmcov, folder, write};

const HOSTILE: &str = "&lt;img src=x&gt;&lt;/td&gt;";

#[test]
fn the_page_draws_the_history_and_keeps_messages_as_text() {
    let project = folder(&[]);
    let root = project.path();
    for job in 0..40 {
        let flake = format!("<flakyFailure message='{HOSTILE}'/>");
        let flake = if job % 8 == 0 { &flake } else { "" };
        let report = format!(
            "<testsuite id='{job}'><testcase name='{HOSTILE}'>{flake}</testcase>\
             <testcase name='broken'><failure message='always'/></testcase></testsuite>"
        );
        write(root, &[(&format!("ci/{job}.xml"), &report)]);
    }
    firmcov(root, &["history", "import", "ci"]).exits(0);

    let arguments = ["history", "report", "--html=page.html", "--json"];
    let report = firmcov(root, &arguments).exits(0).json();
    // One fails 5 of 45 tries, and the other all.
    assert_eq!(
        report["repeat_rates"],
        json!([0, 1, 0, 0, 0, 0, 0, 0, 0, 1])
    );
    // The flake, which comes every 8 jobs, is 2 of the 22 failures in the later half.
    assert_eq!(report["enough_jobs"], 8);

    let browser = Browser::open(&root.join("page.html"));
    let count = |selector| browser.eval(&format!("document.querySelectorAll('{selector}').length"));
    assert_eq!(
        [count("img"), count("section > svg"), count(".span rect")],
        [0, 4, 45]
    );
    let text = browser.text("document.body.innerText");
    assert!(text.contains("<img src=x></td>") && text.contains("A baseline of 8 jobs is enough"));
    assert_eq!(browser.complaints(), json!([]));
}
