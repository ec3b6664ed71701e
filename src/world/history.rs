//! Counting a world's edits, and remembering where the last ones were.

use crate::grid::Region;

/// The edits whose boxes are known exactly.
const RECENT: usize = 4;
/// How many older edits share one box.
const RUN: u8 = 64;

/// A box around the cells of some edits, and the count after the last of them.
#[derive(Clone, Copy)]
struct Change {
    cells: Region,
    until: u32,
}

pub(super) struct History {
    /// It wraps round.
    pub(super) edits: u32,
    /// A ring, whose latest change is at `latest`.
    recent: [Change; RECENT],
    latest: u8,
    /// The run that takes what leaves the ring, with its length, and the run before it.
    run: Change,
    run_len: u8,
    last_run: Change,
    /// The count up to which nothing is known any more.
    forgotten: u32,
    /// Whether the latest edit was the load of a chunk.
    is_loading: bool,
}

impl History {
    const NOTHING: Change = Change { cells: Region::EMPTY, until: 0 };

    pub(super) const NEW: Self = Self {
        edits: 0,
        recent: [Self::NOTHING; RECENT],
        latest: 0,
        run: Self::NOTHING,
        run_len: 0,
        last_run: Self::NOTHING,
        forgotten: 0,
        is_loading: false,
    };

    /// Counts an edit that changes no cell.
    pub(super) const fn count(&mut self) {
        self.edits = self.edits.wrapping_add(1);
        self.is_loading = false;
    }

    /// Counts an edit of these cells.
    pub(super) fn note(&mut self, cells: &Region) {
        self.count();
        self.latest = self.latest.wrapping_add(1);
        let new = Change { cells: *cells, until: self.edits };
        let old = core::mem::replace(&mut self.recent[usize::from(self.latest) % RECENT], new);
        if self.run_len == RUN {
            self.forgotten = self.last_run.until;
            self.last_run = core::mem::replace(&mut self.run, Self::NOTHING);
            self.run_len = 0;
        }
        self.run = Change { cells: self.run.cells.union(old.cells), until: old.until };
        self.run_len += 1;
    }

    /// Counts the load of a chunk. Loads that follow one another lie side by side, and share a box.
    pub(super) fn note_load(&mut self, cells: &Region) {
        if self.is_loading {
            self.count();
            let latest = &mut self.recent[usize::from(self.latest) % RECENT];
            *latest = Change { cells: latest.cells.union(*cells), until: self.edits };
        } else {
            self.note(cells);
        }
        self.is_loading = true;
    }

    /// Hands `visit` boxes around every cell that has changed since the count was `edits`.
    pub(super) fn changes_since(&self, edits: u32, visit: &mut dyn FnMut(Region)) {
        let is_later = |until: u32| self.edits.wrapping_sub(until) < self.edits.wrapping_sub(edits);
        if edits == self.edits {
            return;
        }
        if is_later(self.forgotten) {
            return visit(Region::ALL);
        }
        for change in self.recent.iter().chain([&self.run, &self.last_run]) {
            if is_later(change.until) && !change.cells.is_empty() {
                visit(change.cells);
            }
        }
    }
}
