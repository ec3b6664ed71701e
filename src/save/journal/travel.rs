//! Moving the window, and reading the chunks that it comes to.
//!
//! The new chunks are read beside the old, so that a failure changes nothing. If the buffer cannot
//! hold both, the old window's committed chunks leave first. The world then refuses edits until one
//! window or the other is whole again.

use super::Job;
use crate::error::Error;
use crate::grid::{Axis, Pos, Region};
use crate::storage::log::{Cursor, Stop};

/// How far a move of the window has got.
pub(super) struct Trip {
    min: Pos,
    /// The slab that is being read, once the trip has begun.
    cursor: Option<Cursor>,
    /// The new window without the slabs so far.
    rest: Region,
    /// Whether it follows a failure. The game does not hear of its errors, so damage is told later.
    is_way_back: bool,
}

impl Trip {
    pub(super) const fn to(min: Pos) -> Self {
        Self { min, cursor: None, rest: Region::EMPTY, is_way_back: false }
    }

    /// Begins again, towards the window that it came from. A second trip would cost stack.
    pub(super) const fn turn_back(&mut self, min: Pos) {
        self.min = min;
        self.cursor = None;
        self.is_way_back = true;
    }
}

impl Job<'_, '_> {
    pub(super) fn travel(&mut self, trip: &mut Trip) -> Result<(), Stop> {
        if trip.cursor.is_none() {
            self.begin_trip(trip)?;
        }
        while let Some(cursor) = &mut trip.cursor {
            match self.fetch(cursor) {
                Ok(()) => self.end_slab(trip)?,
                Err(stop) if self.port.state.is_full(stop) && !self.world.link().is_incomplete => {
                    self.drop_old_window()?;
                }
                Err(stop) => return Err(stop),
            }
        }
        Ok(())
    }

    /// Gives the trip a cursor, or arrives at once if the new window lacks nothing.
    #[inline(never)] // Its frame would lie under every install, past 2 KiB of stack.
    fn begin_trip(&mut self, trip: &mut Trip) -> Result<(), Stop> {
        let is_followed = self.follows() && !self.world.link().was_reset;
        // A game that moves through the journal has no need of chunks outside its window.
        self.world.link().may_drop |= is_followed && !self.engine.is_replacing;
        if trip.min == self.world.window().min && !self.world.link().is_incomplete {
            return self.arrive(trip.min);
        }
        let window = self.port.pass_on(self.world.window_at(trip.min))?.chunks;
        let wanted = window.intersection(self.world.link().evicted);
        if wanted.is_empty() {
            return self.arrive(trip.min);
        } else if !is_followed {
            return Err(self.port.refuse(Error::Evicted { chunk: wanted.min }));
        }
        self.engine.log.check_unchanged(self.port)?;
        self.world.link().expected = window;
        if !self.world.link().is_incomplete {
            trip.rest = window;
            return self.end_slab(trip);
        }
        // Any chunk of the old window may be missing, so the new one is read as one slab.
        trip.rest = Region::EMPTY;
        trip.cursor = Some(Cursor::new(wanted));
        self.drop_old_window()
    }

    fn drop_old_window(&mut self) -> Result<(), Stop> {
        self.world.link().is_incomplete = true;
        let window = self.world.link().expected;
        Ok(self.world.store.drop_committed(&window)?)
    }

    /// Turns to the next slab, or arrives.
    #[inline(never)] // As for `begin_trip`.
    fn end_slab(&mut self, trip: &mut Trip) -> Result<(), Stop> {
        let slab = take_slab(&mut trip.rest, self.world.window());
        trip.cursor = slab.map(|slab| Cursor::new(slab.intersection(self.world.link().evicted)));
        if slab.is_some() {
            return Ok(());
        } else if !trip.is_way_back {
            self.engine.refuse_for_damage(self.port)?;
        }
        self.arrive(trip.min)
    }

    fn arrive(&mut self, min: Pos) -> Result<(), Stop> {
        if min != self.world.window().min {
            let window = self.port.pass_on(self.world.window_at(min))?;
            self.world.store.move_window(&window);
        }
        self.world.link().is_incomplete = false;
        self.world.link().expected = Region::EMPTY;
        Ok(())
    }
}

/// Cuts off a part of `rest` that lies outside `old`, while there is one. Both had the same size.
fn take_slab(rest: &mut Region, old: Region) -> Option<Region> {
    if rest.is_empty() {
        return None;
    }
    let axis =
        Axis::ALL.into_iter().find(|&a| rest.min[a] < old.min[a] || rest.max[a] > old.max[a])?;
    let mut slab = *rest;
    if rest.min[axis] < old.min[axis] {
        slab.max[axis] = rest.max[axis].min(old.min[axis] - 1);
        rest.min[axis] = old.min[axis];
    } else {
        slab.min[axis] = rest.min[axis].max(old.max[axis] + 1);
        rest.max[axis] = old.max[axis];
    }
    Some(slab)
}
