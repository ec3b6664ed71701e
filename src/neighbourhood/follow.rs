//! Keeping up with the player and with edits: what a step does next.

use super::columns::Columns;
use super::ring::Offset;
use super::{Neighbourhood, Progress};
use crate::cells::{Cells, ROOF_SEARCH};
use crate::grid::{Pos, Region};
use crate::voxel::Voxel;

/// The search for unread columns. It goes round ever larger squares, so it finds the nearest first.
#[derive(Clone, Copy)]
pub(super) struct Spiral {
    /// All columns nearer than this have been read.
    pub(super) distance: i32,
    /// How far round the square at that distance it has got. It takes the four sides in turn.
    step: i32,
}

impl Spiral {
    pub(super) const fn at(distance: i32) -> Self {
        Self { distance, step: 0 }
    }

    const fn offset(self) -> Offset {
        let distance = self.distance;
        let along = (self.step >> 2) - distance;
        match self.step & 3 {
            0 => Offset { x: along, z: -distance },
            1 => Offset { x: distance, z: along },
            2 => Offset { x: -along, z: distance },
            _ => Offset { x: -distance, z: -along },
        }
    }

    const fn advance(&mut self) {
        self.step += 1;
        if self.step >= 8 * self.distance {
            *self = Self::at(self.distance + 1);
        }
    }
}

impl<V: Voxel> Neighbourhood<'_, V> {
    /// Moves to the player's cell, takes in the changes of `cells`, and works until `budget` is spent.
    ///
    /// Mending a column's light costs 1, and reading a column costs [`READ_COST`](super::READ_COST).
    /// Light comes first, and columns are read from the nearest outwards. A step ends with the
    /// column that spends the budget, so a game can take small ones for as long as its timer allows.
    ///
    /// A [`World`](crate::World) tells of its edits and loads. The cell of a set is read again at
    /// once, even with a budget of 0. Other cells need [`Self::refresh`].
    pub fn step(&mut self, cells: &impl Cells<Voxel = V>, player: Pos, budget: u32) -> Progress {
        self.move_to(player);
        self.take_in_changes(cells);
        let mut spent = 0u32;
        let mut is_settled = false;
        while spent < budget && !is_settled {
            if let Some(slot) = self.columns.dirty.take() {
                self.relight(slot);
                spent += 1;
            } else if let Some(offset) = self.next_to_read() {
                spent = spent.saturating_add(self.read(cells, offset));
            } else {
                is_settled = true;
            }
        }
        Progress { read: self.spiral.distance as u32, is_settled }
    }

    /// Has the next steps read a box of cells again. Until then its old faces are seen.
    ///
    /// Only cells that do not [tell of their changes](Cells::changes_since) need it.
    pub fn refresh(&mut self, cells: Region) {
        // A change above the top may roof a column.
        let mut watched = self.bounds();
        watched.max[1] = watched.max[1].saturating_add(ROOF_SEARCH);
        let changed = watched.intersection(cells);
        if changed.is_empty() {
            return;
        }
        let Columns { ring, unread, stale, .. } = &mut self.columns;
        let first = ring.offset_of(changed.min);
        let last = ring.offset_of(changed.max);
        for z in first.z..last.z + 1 {
            for x in first.x..last.x + 1 {
                let slot = ring.slot(Offset { x, z });
                if !unread.has(slot) {
                    stale.set(slot, true);
                }
            }
        }
    }

    fn take_in_changes(&mut self, cells: &impl Cells<Voxel = V>) {
        self.edits = cells.changes_since(self.edits, &mut |changed| match self
            .locate(changed.min)
            .filter(|_| changed.min == changed.max)
        {
            Some((column, y)) => self.read_cell(cells, changed.min, column.slot, y),
            None => self.refresh(changed),
        });
    }

    /// Stale columns and unread ones take turns, so that neither a walk nor a stream of edits keeps
    /// the other waiting.
    fn next_to_read(&mut self) -> Option<Offset> {
        self.is_turn_of_stale = !self.is_turn_of_stale;
        if self.is_turn_of_stale {
            self.next_stale().or_else(|| self.next_unread())
        } else {
            self.next_unread().or_else(|| self.next_stale())
        }
    }

    fn next_stale(&mut self) -> Option<Offset> {
        self.columns.stale.take().map(|slot| self.columns.ring.offset_in(slot))
    }

    fn next_unread(&mut self) -> Option<Offset> {
        let ring = &self.columns.ring;
        while self.spiral.distance <= ring.radius {
            let offset = self.spiral.offset();
            self.spiral.advance();
            if self.columns.unread.has(ring.slot(offset)) {
                return Some(offset);
            }
        }
        None
    }

    fn move_to(&mut self, [x, y, z]: Pos) {
        let ring = &mut self.columns.ring;
        // At the ends of `i32` the square stops.
        let inside = |at: i32| at.max(i32::MIN + ring.radius).min(i32::MAX - ring.radius);
        let middle = [inside(x), y, inside(z)];
        let by = ring.offset_of(middle);
        if by.distance() == 0 {
            return;
        }
        if by.distance() >= ring.side as u32 {
            ring.middle = [middle[0], ring.middle[1], middle[2]];
            self.columns.forget();
            self.spiral = Spiral::at(0);
            return;
        }
        self.shift(by.x, |across, along| Offset { x: across, z: along });
        self.shift(by.z, |across, along| Offset { x: along, z: across });
        self.spiral = Spiral::at((self.spiral.distance - by.distance() as i32).max(0));
    }

    /// Moves the square along one axis. `offset` makes a place from steps along that and the other.
    // In line, it adds over a kilobyte to a step, which a game may keep in its small, fast RAM.
    #[inline(never)]
    fn shift(&mut self, steps: i32, offset: fn(i32, i32) -> Offset) {
        if steps == 0 {
            return;
        }
        let columns = &mut self.columns;
        columns.ring.shift(offset(steps, 0));
        let radius = columns.ring.radius;
        let way = steps.signum();
        for along in -radius..radius + 1 {
            // The last columns have lost the neighbours behind them, and any light that those gave.
            columns.dirty.set(columns.ring.slot(offset(-way * radius, along)), true);
            for entered in 0..steps.abs() {
                columns.forget_one(columns.ring.slot(offset(way * (radius - entered), along)));
            }
        }
    }
}
