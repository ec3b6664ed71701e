//! Progress on the terminal for work that takes a while. Off a terminal nothing is drawn.

use std::cell::RefCell;
use std::time::Duration;

use indicatif::{MultiProgress, ProgressBar, ProgressFinish, ProgressStyle};

/// Quicker work shows nothing.
const PAUSE: Duration = Duration::from_millis(300);
/// A level of this many bytes takes that long to write.
const LARGE: usize = 1 << 20;

thread_local! {
    /// Keeps bars that overlap in time on lines of their own.
    static LINES: MultiProgress = MultiProgress::new();
    /// The library's present piece of work.
    static REPORTED: RefCell<Option<Progress>> = const { RefCell::new(None) };
}

/// One line, which goes when it is dropped.
pub(crate) struct Progress {
    bar: ProgressBar,
    is_shown: bool,
    done: u64,
    /// The bar reads the clock, so it hears only of every thousandth part.
    next: u64,
}

impl Progress {
    pub(crate) fn new(label: &str, total: u64) -> Self {
        let progress = Self::hidden(label, "{msg} {wide_bar} {percent}%");
        progress.bar.set_length(total);
        progress
    }

    /// A spinner, for one long call on a level of this size that cannot report.
    pub(crate) fn waiting(label: &str, bytes: usize) -> Self {
        let mut progress = Self::hidden(label, "{msg} {spinner}");
        if bytes > LARGE {
            progress.show();
            progress.bar.enable_steady_tick(PAUSE);
        }
        progress
    }

    fn hidden(label: &str, template: &str) -> Self {
        let style = ProgressStyle::with_template(template).expect("the templates are fixed");
        let bar = ProgressBar::hidden().with_style(style).with_message(label.to_owned());
        Self { bar: bar.with_finish(ProgressFinish::AndClear), is_shown: false, done: 0, next: 0 }
    }

    fn show(&mut self) {
        LINES.with(|lines| lines.add(self.bar.clone()));
        self.is_shown = true;
    }

    pub(crate) fn advance(&mut self, by: u64) {
        self.done += by;
        if self.done < self.next {
            return;
        }
        self.next = self.done + self.bar.length().map_or(0, |total| total / 1000);
        self.bar.set_position(self.done);
        if !self.is_shown && self.bar.elapsed() > PAUSE {
            self.show();
        }
    }
}

/// Shows what the library reports.
pub(crate) fn report(label: &'static str, done: u64, total: u64) {
    REPORTED.with_borrow_mut(|current| {
        if done == total {
            *current = None;
        } else {
            let progress = current.get_or_insert_with(|| Progress::new(label, total));
            progress.advance(done - progress.done);
        }
    });
}
