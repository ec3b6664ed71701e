//! Telling the caller how far long work has got.

/// Takes what is being done, how much of it is, and how much there is in all.
pub(super) type Report = fn(&'static str, u64, u64);

/// Reports about every hundredth part, and the end however the work ends.
pub(super) struct Progress {
    report: Report,
    label: &'static str,
    done: u64,
    next: u64,
    total: u64,
}

impl Progress {
    pub(super) const fn new(report: Report, label: &'static str, total: u64) -> Self {
        Self { report, label, done: 0, next: 0, total }
    }

    pub(super) fn advance(&mut self, by: u64) {
        self.done += by;
        if self.next <= self.done && self.done < self.total {
            (self.report)(self.label, self.done, self.total);
            self.next = self.done + self.total / 100;
        }
    }
}

impl Drop for Progress {
    fn drop(&mut self) {
        (self.report)(self.label, self.total, self.total);
    }
}

pub(super) fn unreported(_: &'static str, _: u64, _: u64) {}
