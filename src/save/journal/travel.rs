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
}

enum Stage {
    Beginning,
    /// It reads the slab at the cursor. `rest` is the new window without the slabs so far.
    Fetching {
        cursor: Cursor,
        rest: Region,
    },
    Over,
}

impl Trip {
    pub(super) const fn to(min: Pos) -> Self {
        Self { min, stage: Stage::Beginning }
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
            match &mut trip.stage {
                Stage::Beginning => trip.stage = self.begin_trip(port, world, trip.min)?,
                Stage::Fetching { cursor, rest } => {
                    self.fetch_making_room(port, world, cursor)?;
                    if let Some(slab) = take_slab(rest, world.window()) {
                        *cursor = Cursor::new(slab.intersection(world.link().absent));
                        continue;
                    }
                    if let Some(address) = self.damage_to_tell() {
                        return Err(port.refuse(damage_at(address)));
                    }
                    trip.stage = Stage::Over;
                }
                Stage::Over => {
                    if trip.min != world.window().min {
                        port.heed(world.move_to(trip.min))?;
                    }
                    let link = world.link();
                    link.has_holes = false;
                    link.expected = Region::EMPTY;
                    return Ok(());
                }
            }
        }
    }

    #[inline(never)] // Its frame would lie under every install, past 2 KiB of stack.
    fn begin_trip(
        &mut self,
        port: &mut Port<'_>,
        world: &mut Chunks<'_>,
        min: Pos,
    ) -> Result<Stage, Stop> {
        let is_followed = self.follows(world) && !world.link().was_reset;
        let is_staying = min == world.window().min;
        // A game that moves through the journal has no need of chunks outside its window.
        world.link().may_drop |= is_followed && !self.is_replacing;
        if is_staying && !world.link().has_holes {
            return Ok(Stage::Over);
        }
        let window = port.heed(world.window_at(min))?;
        let wanted = window.intersection(world.link().absent);
        if wanted.is_empty() {
            return Ok(Stage::Over);
        } else if !is_followed {
            return Err(port.refuse(Error::Evicted { chunk: wanted.min }));
        }
        self.check_unchanged(port)?;
        world.link().expected = window;
        if world.link().has_holes {
            port.heed(world.drop_committed(window))?;
            return Ok(Stage::Fetching { cursor: Cursor::new(wanted), rest: Region::EMPTY });
        }
        Ok(Stage::Fetching { cursor: Cursor::new(Region::EMPTY), rest: window })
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
