//! A percentage on the terminal for work that takes a while.

use std::io::{self, IsTerminal, Write};
use std::time::{Duration, Instant};

const PAUSE: Duration = Duration::from_millis(300);

pub(crate) struct Progress {
    label: String,
    done: u64,
    total: u64,
    /// When to draw next; `None` off a terminal.
    due: Option<Instant>,
    drawn: bool,
}

impl Progress {
    pub(crate) fn new(label: &str, total: u64) -> Self {
        let due = io::stderr().is_terminal().then(|| Instant::now() + PAUSE);
        Self { label: label.to_owned(), done: 0, total: total.max(1), due, drawn: false }
    }

    pub(crate) fn advance(&mut self, by: u64) {
        self.done += by;
        if self.due.is_some_and(|due| Instant::now() >= due) {
            self.draw();
        }
    }

    /// Shows the line now, before one long call that cannot report.
    pub(crate) fn draw(&mut self) {
        if self.due.is_some() {
            let _ =
                write!(io::stderr(), "\r\x1b[K{}: {}%", self.label, self.done * 100 / self.total);
            (self.due, self.drawn) = (Some(Instant::now() + PAUSE), true);
        }
    }
}

impl Drop for Progress {
    fn drop(&mut self) {
        if self.drawn {
            let _ = write!(io::stderr(), "\r\x1b[K");
        }
    }
}
