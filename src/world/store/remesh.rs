//! The set of chunks to remesh.
//!
//! It has two parts. Every chunk of the window is in it until it has been *handed out* once, and those
//! that have been are a box, which grows a layer at a time. A chunk in that box is in the set if its
//! delta has the mark, so a chunk that has no changes may have a delta for the mark alone. Where there is
//! no room for that, the box shrinks instead.

use super::{Deltas, Header, Mark, Store};
use crate::error::Broken;
use crate::grid::{Axis, Crop, Pos, Region, per_axis};
use crate::world::refusal::Refusal;
use crate::world::window::Window;

/// The chunks that have been handed out.
pub(super) struct HandedOut {
    whole: Region,
    /// A layer next to that box, whose chunks before `next` have been too.
    layer: Region,
    next: Pos,
}

impl HandedOut {
    pub(super) const NONE: Self = Self { whole: Region::EMPTY, layer: Region::EMPTY, next: [0; 3] };

    fn contains(&self, chunk: Pos) -> bool {
        let in_order = |[x, y, z]: Pos| (z, y, x);
        self.whole.contains(chunk)
            || self.layer.contains(chunk) && in_order(chunk) < in_order(self.next)
    }

    fn len(&self) -> u64 {
        let [width, height, _] = self.layer.size().map(u64::from);
        let [x, y, z] = per_axis(|a| u64::from(self.next[a].abs_diff(self.layer.min[a])));
        self.whole.volume() + if self.layer.is_empty() { 0 } else { x + (y + z * height) * width }
    }

    /// Hands out one more chunk of the window.
    fn take(&mut self, window: &Region) -> Option<Pos> {
        if self.layer.is_empty() {
            self.layer = self.next_layer(window)?;
            self.next = self.layer.min;
        }
        let chunk = self.next;
        match self.layer.after(chunk) {
            Some(next) => self.next = next,
            None => {
                self.whole = self.whole.union(self.layer);
                self.layer = Region::EMPTY;
            }
        }
        Some(chunk)
    }

    fn next_layer(&self, window: &Region) -> Option<Region> {
        if self.whole.is_empty() {
            return (!window.is_empty()).then_some(Region::at(window.min));
        }
        let mut layer = self.whole;
        for axis in Axis::ALL {
            let place = if layer.max[axis] < window.max[axis] {
                layer.max[axis] + 1
            } else if layer.min[axis] > window.min[axis] {
                layer.min[axis] - 1
            } else {
                continue;
            };
            layer.min[axis] = place;
            layer.max[axis] = place;
            return Some(layer);
        }
        None
    }

    /// Puts a chunk back in the set, by cutting the box off on one side of it.
    pub(super) fn forget(&mut self, chunk: Pos) {
        if !self.contains(chunk) {
            return;
        }
        self.layer = Region::EMPTY;
        if !self.whole.contains(chunk) {
            return;
        }
        // Windows are wider than they are high, so a cut across x loses little.
        let x = chunk[0];
        let whole = &mut self.whole;
        if x - whole.min[0] < whole.max[0] - x {
            whole.min[0] = x + 1;
        } else if x > whole.min[0] {
            whole.max[0] = x - 1;
        } else {
            *whole = Region::EMPTY;
        }
    }

    /// A mesh ends in walls at the window's sides, so a move also changes the chunks at the old sides
    /// and the new ones.
    fn follow(&mut self, from: &Region, to: &Region) {
        let mut same = from.intersection(*to);
        for axis in Axis::ALL {
            if from.min[axis] != to.min[axis] {
                same.min[axis] = same.min[axis].saturating_add(1);
                same.max[axis] = same.max[axis].saturating_sub(1);
            }
        }
        self.whole = self.whole.intersection(same);
        self.layer = Region::EMPTY;
    }
}

impl Deltas<'_> {
    pub(crate) fn remesh_len(&self) -> usize {
        let state = self.state;
        let new = state.window.chunks.volume() - state.handed_out.len();
        let marked =
            self.all().filter(|delta| delta.has(Mark::Remesh)).take(state.marked(Mark::Remesh));
        let changed = marked.filter(|delta| state.handed_out.contains(delta.chunk())).count();
        usize::try_from(new + changed as u64).unwrap_or(usize::MAX)
    }
}

impl Store<'_> {
    /// Takes a window of the same size. No delta is touched.
    pub(crate) fn move_window(&mut self, new: &Window) {
        let state = &mut *self.state;
        if new.chunks != state.window.chunks {
            state.handed_out.follow(&state.window.chunks, &new.chunks);
            state.window = *new;
            state.upkeep.begin_again();
            state.history.count();
        }
    }

    pub(crate) fn take_remesh(&mut self) -> Result<Option<Pos>, Broken> {
        while let Some(at) = self.next_marked(Mark::Remesh)? {
            let chunk = self.delta_at(at)?.chunk();
            self.change_marks(at, 0, Mark::Remesh.flag())?;
            self.drop_if_needless(at)?;
            // Otherwise it has left the window, or it will be handed out anyway.
            if self.state.handed_out.contains(chunk) {
                return Ok(Some(chunk));
            }
        }
        Ok(self.state.handed_out.take(&self.state.window.chunks))
    }

    /// Marks a chunk in which a box of cells has changed, and the chunks that the box touches. New deltas
    /// leave `promised` bytes free.
    pub(crate) fn mark_for_remesh(
        &mut self,
        chunk: Pos,
        cells: Crop,
        promised: usize,
    ) -> Result<(), Refusal> {
        if cells == Crop::EMPTY || self.state.handed_out.whole.is_empty() {
            return Ok(());
        }
        let edge = self.state.format.edge.len() as u8;
        let touched = Region::new(
            per_axis(|a| chunk[a].saturating_sub((cells.min[a] == 0).into())),
            per_axis(|a| chunk[a].saturating_add((cells.min[a] + cells.size[a] == edge).into())),
        );
        // The edit is done by now, so it must not be refused for its marks, which are small.
        self.may_stall = true;
        for chunk in touched {
            if !self.state.handed_out.contains(chunk) {
                continue;
            }
            let empty = &Header::empty(chunk, self.state.format);
            let at = match self.deltas().find(chunk).map(|delta| delta.at) {
                Some(at) => at,
                // Marks may use the reserve, since they give way when an edit needs it.
                None if self.admit_growth(0, empty.delta_len() + promised).is_ok() => {
                    let draft = &self.draft(chunk, empty)?;
                    self.publish(draft)?
                }
                None => {
                    self.state.handed_out.forget(chunk);
                    continue;
                }
            };
            self.change_marks(at, Mark::Remesh.flag(), 0)?;
        }
        Ok(())
    }
}
