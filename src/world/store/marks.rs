//! The three marks on a chunk: to be remeshed, unsaved, and due in the journal.
//!
//! A chunk that is due is always unsaved too, so one bit of its entry leads to both. Once
//! the journal has taken it, it is neither, and one flag stands for all such chunks until the commit.

use super::directory::{DUE, ENTRY_LEN, Entry, FIRST_BLOCK, Mark};
use super::slot::IS_DUE;
use super::{Blocks, Kept, KeptAs, Span, State, Store};
use crate::bits::bytes;
use crate::grid::{Axis, Pos, Region, Walk, Window, per_axis};

#[derive(Clone, Copy, Debug)]
pub(super) struct Marks {
    to_remesh: u32,
    unsaved: u32,
    due: u32,
    pub(super) unsaved_outside: u32,
    pub(super) due_outside: u32,
    has_taken: bool,
    remesh_span: Span,
    unsaved_span: Span,
    due_span: Span,
}

impl Marks {
    pub(super) const NONE: Self = Self::all_to_remesh(0);

    pub(super) const fn all_to_remesh(chunks: usize) -> Self {
        Self {
            to_remesh: chunks as u32,
            unsaved: 0,
            due: 0,
            unsaved_outside: 0,
            due_outside: 0,
            has_taken: false,
            remesh_span: Span::all(chunks),
            unsaved_span: Span::EMPTY,
            due_span: Span::EMPTY,
        }
    }

    #[inline]
    fn remesh(&mut self, buffer: &mut [u8], index: usize) {
        if set_mark(buffer, index, Mark::Remesh, true) {
            self.to_remesh += 1;
            self.remesh_span.include(index);
        }
    }
}

/// Sets or clears a mark, and says whether that changed it.
#[inline]
fn set_mark(buffer: &mut [u8], index: usize, mark: Mark, on: bool) -> bool {
    let Some(low) = buffer.get_mut(index * ENTRY_LEN) else { return false };
    let changes = (*low & mark as u8 != 0) != on;
    if changes {
        *low ^= mark as u8;
    }
    changes
}

/// Takes indices off `span` up to the first whose entry has the mark.
#[inline(never)]
fn pop_marked(buffer: &[u8], span: &mut Span, mark: Mark) -> Option<usize> {
    let entries = bytes::part(buffer.as_chunks::<ENTRY_LEN>().0, 0, span.end);
    let skipped =
        bytes::tail(entries, span.start).iter().position(|entry| entry[0] & mark as u8 != 0);
    span.start = skipped.map_or(usize::MAX, |skipped| span.start + skipped);
    span.pop()
}

impl State {
    pub(in crate::world) const fn remesh_len(&self) -> usize {
        self.marks.to_remesh as usize
    }

    pub(in crate::world) const fn has_unsaved(&self) -> bool {
        self.marks.unsaved != 0 || self.marks.unsaved_outside != 0 || self.marks.has_taken
    }

    /// How many chunks are due in the journal: in the window, and outside it.
    pub(crate) const fn due(&self) -> [usize; 2] {
        [self.marks.due as usize, self.marks.due_outside as usize]
    }
}

impl Blocks<'_> {
    pub(in crate::world) fn is_unsaved(&self, index: usize) -> bool {
        Entry::read(self.low, index).has(Mark::Unsaved)
    }

    pub(in crate::world) fn is_due(&self, index: usize) -> bool {
        match self.home(index) {
            home @ ..FIRST_BLOCK => home & DUE != 0,
            at => bytes::u8_at(self.from(at), 1) & IS_DUE != 0,
        }
    }

    /// The first chunk from `index` on whose entry is not simply the base's.
    #[inline(never)]
    pub(crate) fn next_in_use(&self, index: usize) -> Option<usize> {
        let entries = bytes::part(self.low.as_chunks::<ENTRY_LEN>().0, 0, self.state.window.len());
        let is_in_use = |&[low, a, b, c]: &[u8; ENTRY_LEN]| low >> 2 | a | b | c != 0;
        Some(index + bytes::tail(entries, index).iter().position(is_in_use)?)
    }
}

impl Store<'_> {
    /// Marks a chunk in the window as unsaved, and as due if a journal follows the world.
    #[inline]
    pub(in crate::world) fn mark_edited(&mut self, index: usize) {
        self.mark_unsaved(index);
        if self.state.token != 0 {
            self.set_due(index, true);
        }
    }

    #[inline]
    pub(in crate::world) fn mark_unsaved(&mut self, index: usize) {
        if set_mark(self.buffer.bytes_mut(), index, Mark::Unsaved, true) {
            self.state.marks.unsaved += 1;
            self.state.marks.unsaved_span.include(index);
        }
    }

    #[inline(never)]
    pub(crate) fn set_due(&mut self, index: usize, on: bool) {
        if self.blocks().is_due(index) == on {
            return;
        }
        match self.blocks().home(index) {
            home @ ..FIRST_BLOCK => self.rehome(index, home, home ^ DUE),
            at => self
                .buffer
                .bytes_mut()
                .get_mut(at + 1)
                .into_iter()
                .for_each(|flags| *flags ^= IS_DUE),
        }
        if on {
            self.mark_unsaved(index);
            self.state.marks.due_span.include(index);
        }
        let due = &mut self.state.marks.due;
        *due = if on { *due + 1 } else { *due - 1 };
    }

    /// The first chunk of the window that is due from index `from` on, or else the first of all.
    #[inline(never)]
    pub(crate) fn next_due(&mut self, from: usize) -> Option<usize> {
        let Marks { due, due_span: Span { start, end }, .. } = self.state.marks;
        let first_in = |start, end| {
            let span = &mut Span { start, end };
            let mut marked =
                core::iter::from_fn(|| pop_marked(self.buffer.bytes(), span, Mark::Unsaved));
            marked.find(|&index| self.blocks().is_due(index))
        };
        if due == 0 {
            return None;
        } else if due == 1 && self.blocks().is_due(end - 1) {
            return Some(end - 1);
        }
        let from = from.max(start).min(end);
        let (found, span) = match first_in(from, end) {
            Some(index) => (index, Span { start: if from == start { index } else { start }, end }),
            None => first_in(start, from).map(|index| (index, Span { start: index, end: from }))?,
        };
        self.state.marks.due_span = span;
        Some(found)
    }

    /// Clears both marks of a chunk in the window that the journal has taken.
    #[inline(never)]
    pub(crate) fn take_due(&mut self, index: usize) {
        self.set_due(index, false);
        let was_unsaved = set_mark(self.buffer.bytes_mut(), index, Mark::Unsaved, false);
        let marks = &mut self.state.marks;
        (marks.unsaved, marks.has_taken) = (marks.unsaved - u32::from(was_unsaved), true);
        if marks.due == 0 {
            marks.due_span = Span::EMPTY;
        }
        if marks.unsaved == 0 {
            marks.unsaved_span = Span::EMPTY;
        }
    }

    /// [`Self::take_due`] for a chunk outside the window.
    pub(crate) fn take_due_outside(&mut self, kept: &Kept) {
        self.state.marks.has_taken = true;
        match kept.kept_as {
            KeptAs::Base => self.forget(kept),
            _ => self.update(kept, &Kept { is_due: false, is_unsaved: false, ..*kept }),
        }
    }

    /// Clears the unsaved marks of all chunks that are not due.
    #[inline(never)]
    pub(crate) fn mark_saved(&mut self) {
        self.state.marks.has_taken = false;
        let mut span = core::mem::replace(&mut self.state.marks.unsaved_span, Span::EMPTY);
        while let Some(index) = pop_marked(self.buffer.bytes(), &mut span, Mark::Unsaved) {
            set_mark(self.buffer.bytes_mut(), index, Mark::Unsaved, false);
            self.state.marks.unsaved -= 1;
            if self.state.marks.due != 0 && self.blocks().is_due(index) {
                self.mark_unsaved(index);
            }
        }
        let mut at = 0;
        while self.state.marks.unsaved_outside > self.state.marks.due_outside
            && let Some(kept) = &self.blocks().next_kept(&mut at, usize::MAX)
        {
            match kept.kept_as {
                KeptAs::Base if !kept.is_due => self.forget(kept),
                _ => self.update(kept, &Kept { is_unsaved: kept.is_due, ..*kept }),
            }
        }
    }

    pub(in crate::world) fn take_remesh(&mut self) -> Option<usize> {
        let (marks, buffer) = (&mut self.state.marks, self.buffer.bytes_mut());
        let index = pop_marked(buffer, &mut marks.remesh_span, Mark::Remesh)?;
        set_mark(buffer, index, Mark::Remesh, false);
        marks.to_remesh -= 1;
        Some(index)
    }

    /// [`Self::mark_around`] for one cell, by steps from its own chunk's index.
    #[inline(never)]
    pub(in crate::world) fn mark_around_cell(&mut self, index: usize, pos: &Pos, local: &Pos) {
        let (window, buffer) = (&self.state.window, self.buffer.bytes_mut());
        let (cells, last) = (window.cells(), window.edge.len() as i32 - 1);
        let below = per_axis(|a| usize::from(local[a] == 0 && pos[a] != cells.min[a]));
        let above = per_axis(|a| usize::from(local[a] == last && pos[a] != cells.max[a]));
        let [_, row, layer] = window.strides();
        let first = index - below[0] - below[1] * row - below[2] * layer;
        for z in 0..1 + below[2] + above[2] {
            for y in 0..1 + below[1] + above[1] {
                for x in 0..1 + below[0] + above[0] {
                    self.state.marks.remesh(buffer, first + x + y * row + z * layer);
                }
            }
        }
    }

    /// Marks the chunks whose meshes can depend on these cells.
    #[inline(never)]
    pub(in crate::world) fn mark_around(&mut self, cells: &Region) {
        let (walk, mut step) = (Walk::touching(&self.state.window, &cells.with_border(1)), [0; 3]);
        while let Some(place) = &walk.next(&self.state.window, &mut step) {
            self.state.marks.remesh(self.buffer.bytes_mut(), place.index);
        }
    }

    /// Takes a window of the same size. The entries of chunks that leave must be the base's; those
    /// that come in are.
    #[inline(never)]
    pub(in crate::world) fn shift_window(&mut self, new: &Window) {
        let old = core::mem::replace(&mut self.state.window, *new);
        let (from, to) = (old.chunks(), new.chunks());
        let settled = unaffected(from, to);
        // All entries move by one distance, so walking towards it overwrites none too early.
        let backwards = [to.min[2], to.min[1], to.min[0]] < [from.min[2], from.min[1], from.min[0]];
        let (walk, mut step) = (Walk::new(to, [backwards; 3]), [0; 3]);
        let Marks { unsaved_outside, due_outside, has_taken, .. } = self.state.marks;
        self.state.marks = Marks {
            unsaved_outside,
            due_outside,
            has_taken,
            remesh_span: Span::all(new.len()),
            ..Marks::NONE
        };
        while let Some(place) = &walk.next(new, &mut step) {
            let buffer = self.buffer.bytes_mut();
            let entry =
                old.index_of(place.chunk).map_or(Entry::FRESH, |was| Entry::read(buffer, was));
            let entry =
                if settled.contains(place.chunk) { entry } else { entry.with(Mark::Remesh) };
            entry.write(buffer, place.index);
            self.renumber(place.index);
            self.count_marks(place.index, entry);
        }
        let chores = &mut self.state.chores;
        for span in [&mut chores.loose, &mut chores.unsettled, &mut chores.cached] {
            *span = if span.is_empty() { Span::EMPTY } else { Span::all(new.len()) };
        }
    }

    fn count_marks(&mut self, index: usize, entry: Entry) {
        let is_due = self.blocks().is_due(index);
        let marks = &mut self.state.marks;
        marks.to_remesh += u32::from(entry.has(Mark::Remesh));
        if entry.has(Mark::Unsaved) {
            marks.unsaved += 1;
            marks.unsaved_span.include(index);
        }
        if is_due {
            marks.due += 1;
            marks.due_span.include(index);
        }
    }
}

/// The chunks that keep all their neighbours, and so their meshes.
fn unaffected(from: Region, to: Region) -> Region {
    let mut kept = from.intersection(to);
    for axis in Axis::ALL.into_iter().filter(|&axis| from.min[axis] != to.min[axis]) {
        (kept.min[axis], kept.max[axis]) =
            (kept.min[axis].saturating_add(1), kept.max[axis].saturating_sub(1));
    }
    kept
}
