//! Moving the window, and reading the chunks that it comes to.
//!
//! The new chunks are read beside the old, so that a failure changes nothing. If the buffer cannot
//! hold both, the old window's committed chunks leave first. The world then refuses edits until one
//! window or the other is whole again.

use super::Tie;
use super::fetch::damage_at;
use crate::error::Error;
use crate::grid::{Axis, Pos, Region};
use crate::save::chunks::Chunks;
use crate::storage::log::{Cursor, Port, Stop};

/// How far a move of the window has got.
pub(super) struct Trip {
    min: Pos,
    stage: Stage,
    /// The slab that is being read.
    cursor: Cursor,
    /// The new window without the slabs so far.
    rest: Region,
    /// Whether it follows a failure. The game does not hear of its errors, so damage is told later.
    is_way_back: bool,
}

#[derive(Clone, Copy)]
enum Stage {
    Beginning,
    Fetching,
    Arriving,
}

impl Trip {
    pub(super) const fn to(min: Pos) -> Self {
        Self {
            min,
            stage: Stage::Beginning,
            cursor: Cursor::new(Region::EMPTY),
            rest: Region::EMPTY,
            is_way_back: false,
        }
    }

    /// Begins again, towards the window that it came from.
    pub(super) const fn turn_back(&mut self, min: Pos) {
        self.min = min;
        self.stage = Stage::Beginning;
        self.cursor = Cursor::new(Region::EMPTY);
        self.rest = Region::EMPTY;
        self.is_way_back = true;
    }
}

impl Tie {
    pub(super) fn travel(
        &mut self,
        port: &mut Port<'_>,
        world: &mut Chunks<'_>,
        trip: &mut Trip,
    ) -> Result<(), Stop> {
        loop {
            match trip.stage {
                Stage::Beginning => self.begin_trip(port, world, trip)?,
                Stage::Fetching => {
                    self.fetch_making_room(port, world, &mut trip.cursor)?;
                    self.end_slab(port, world, trip)?;
                }
                Stage::Arriving => return arrive(port, world, trip.min),
            }
        }
    }

    #[inline(never)] // Its frame would lie under every install, past 2 KiB of stack.
    fn end_slab(
        &mut self,
        port: &mut Port<'_>,
        world: &mut Chunks<'_>,
        trip: &mut Trip,
    ) -> Result<(), Stop> {
        if let Some(slab) = take_slab(&mut trip.rest, world.window()) {
            trip.cursor = Cursor::new(slab.intersection(world.link().absent));
        } else if !trip.is_way_back
            && let Some(address) = self.damage_to_tell()
        {
            return Err(port.refuse(damage_at(address)));
        } else {
            trip.stage = Stage::Arriving;
        }
        Ok(())
    }

    #[inline(never)] // Its frame would lie under every install, past 2 KiB of stack.
    fn begin_trip(
        &mut self,
        port: &mut Port<'_>,
        world: &mut Chunks<'_>,
        trip: &mut Trip,
    ) -> Result<(), Stop> {
        let is_followed = self.follows(world) && !world.link().was_reset;
        // A game that moves through the journal has no need of chunks outside its window.
        world.link().may_drop |= is_followed && !self.is_replacing;
        let is_there = trip.min == world.window().min && !world.link().has_holes;
        let window = if is_there { Region::EMPTY } else { port.heed(world.window_at(trip.min))? };
        let wanted = window.intersection(world.link().absent);
        if wanted.is_empty() {
            trip.stage = Stage::Arriving;
            return Ok(());
        } else if !is_followed {
            return Err(port.refuse(Error::Evicted { chunk: wanted.min }));
        }
        self.check_unchanged(port)?;
        world.link().expected = window;
        if world.link().has_holes {
            port.heed(world.drop_committed(window))?;
            trip.cursor = Cursor::new(wanted);
        } else {
            trip.rest = window;
        }
        trip.stage = Stage::Fetching;
        Ok(())
    }

    fn fetch_making_room(
        &mut self,
        port: &mut Port<'_>,
        world: &mut Chunks<'_>,
        cursor: &mut Cursor,
    ) -> Result<(), Stop> {
        loop {
            let fetched = self.fetch(port, world, cursor);
            let is_full =
                fetched == Err(Stop::Refused) && matches!(port.state.failure, Error::Full { .. });
            let link = world.link();
            if !is_full || link.has_holes {
                return fetched;
            }
            link.has_holes = true;
            let window = link.expected;
            port.heed(world.drop_committed(window))?;
        }
    }
}

#[inline(never)] // Its frame would lie under every install, past 2 KiB of stack.
fn arrive(port: &mut Port<'_>, world: &mut Chunks<'_>, min: Pos) -> Result<(), Stop> {
    if min != world.window().min {
        port.heed(world.move_to(min))?;
    }
    let link = world.link();
    link.has_holes = false;
    link.expected = Region::EMPTY;
    Ok(())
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
