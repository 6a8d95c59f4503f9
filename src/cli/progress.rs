//! Progress: bars on a terminal, and else a line now and then.

use std::collections::HashMap;
use std::sync::Mutex;
use std::time::{Duration, Instant};

use indicatif::{MultiProgress, ProgressBar, ProgressStyle};

use super::output::Output;
use crate::engine::{FAULTS, Progress};

const TICK: Duration = Duration::from_millis(120);
const BETWEEN_SIGNS_OF_LIFE: Duration = Duration::from_secs(15);

pub(super) struct Bars<'o> {
    output: &'o Output,
    all: MultiProgress,
    by_task: Mutex<HashMap<String, ProgressBar>>,
    last_sign_of_life: Mutex<Instant>,
}

impl<'o> Bars<'o> {
    pub fn new(output: &'o Output) -> Self {
        Self {
            output,
            all: MultiProgress::new(),
            by_task: Mutex::default(),
            last_sign_of_life: Mutex::new(Instant::now()),
        }
    }

    /// A log gets a line now and then, since trying faults may take long.
    fn show_sign_of_life(&self, task: &str, done: u64, total: Option<u64>) {
        if let (FAULTS, Some(total), Ok(mut last)) = (task, total, self.last_sign_of_life.lock())
            && last.elapsed() >= BETWEEN_SIGNS_OF_LIFE
        {
            *last = Instant::now();
            self.output
                .note(format_args!("{task}: {done} of {total} tried"));
        }
    }
}

impl Progress for Bars<'_> {
    fn advance(&self, task: &str, done: u64, total: Option<u64>) {
        if self.all.is_hidden() {
            return self.show_sign_of_life(task, done, total);
        }
        let Ok(mut bars) = self.by_task.lock() else {
            return;
        };
        let bar = bars.entry(task.into()).or_insert_with(|| {
            let bar = self
                .all
                .add(ProgressBar::no_length().with_prefix(task.to_owned()));
            bar.enable_steady_tick(TICK);
            bar
        });
        let state = match (done, total) {
            _ if task == FAULTS => "[{bar:30}] {pos}/{len}",
            (_, Some(_)) => "[{bar:30}] {pos}/{len} tests",
            (0, None) => "building",
            (_, None) => "{pos} tests",
        };
        if let Ok(style) =
            ProgressStyle::with_template(&format!("{{spinner}} {{prefix:20}} {state} {{elapsed}}"))
        {
            bar.set_style(style.progress_chars("=> "));
        }
        if let Some(total) = total {
            bar.set_length(total);
        }
        bar.set_position(done);
    }

    fn finish(&self, task: &str) {
        if let Some(bar) = self
            .by_task
            .lock()
            .ok()
            .and_then(|mut bars| bars.remove(task))
        {
            bar.finish_and_clear();
        }
    }

    fn note(&self, text: &str) {
        self.all.suspend(|| self.output.note(text));
    }
}
