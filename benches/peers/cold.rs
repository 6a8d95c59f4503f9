//! Both engines beside the peer, cold and after a function is added: the best of three.

use std::fs;

use walkdir::WalkDir;

use crate::checkout::Checkout;

const TRIES: usize = 3;

/// Wall times in seconds.
#[derive(Clone, Copy)]
struct Times {
    cold: f64,
    after_edit: f64,
}

impl Times {
    const UNMEASURED: Self = Self {
        cold: f64::INFINITY,
        after_edit: f64::INFINITY,
    };

    fn try_again(&mut self, project: &Checkout, time: impl Fn(&Checkout) -> f64) {
        let copy = project.copy();
        self.cold = self.cold.min(time(&copy));
        add_to_largest_source(&copy);
        self.after_edit = self.after_edit.min(time(&copy));
    }
}

pub fn compare(project: &Checkout) {
    let mut peer = Times::UNMEASURED;
    let mut one_pass = Times::UNMEASURED;
    let mut rerun = Times::UNMEASURED;
    // By turns, so that a busy machine slows all alike.
    for _ in 0..TRIES {
        peer.try_again(project, |it| it.peer().seconds);
        one_pass.try_again(project, |it| it.firmcov(&["--engine=one-pass"]).seconds);
        rerun.try_again(project, |it| it.firmcov(&["--engine=rerun"]).seconds);
    }

    print!("{}, cold: ", project.name);
    print_ratios(peer.cold, one_pass.cold, rerun.cold);
    print!("{}, after an edit: ", project.name);
    print_ratios(peer.after_edit, one_pass.after_edit, rerun.after_edit);
}

fn print_ratios(peer: f64, one_pass: f64, rerun: f64) {
    println!(
        "peer {peer:.2} s, one-pass {:.2}x, rerun {:.2}x",
        one_pass / peer,
        rerun / peer
    );
}

fn add_to_largest_source(project: &Checkout) {
    let (sources, addition) = if project.is_rust() {
        ("src", "#[allow(dead_code)] fn edited() -> u8 { 1 }\n")
    } else {
        (
            "src/main/java",
            "class Edited { int one() { return 1; } }\n",
        )
    };

    let entries = WalkDir::new(project.root().join(sources)).sort_by_file_name();
    let files = entries
        .into_iter()
        .flatten()
        .filter(|it| it.path().is_file());
    let largest = files.max_by_key(|it| it.metadata().unwrap().len()).unwrap();
    let content = fs::read(largest.path()).unwrap();
    fs::write(largest.path(), [&content, addition.as_bytes()].concat()).unwrap();
}
