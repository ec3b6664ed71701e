//! Moving the window through the journal.

use super::Book;
use super::followed::Followed;
use super::front::Work;
use super::load::{Target, install};
use super::locate::{Batch, Locating};
use crate::error::{Error, Invariant};
use crate::grid::{Pos, Region, Window};
use crate::storage::log::{Port, Stop};

/// How far a move of the window has got.
pub(super) struct Trip {
    min: Pos,
    /// The window there, once it has been checked.
    window: Option<Window>,
    /// Whether a first try found the buffer full.
    is_short: bool,
    is_located: bool,
    locating: Option<Locating>,
    pub(super) has_moved: bool,
}

impl Trip {
    pub(super) const NONE: Self = Self {
        min: [0; 3],
        window: None,
        is_short: false,
        is_located: false,
        locating: None,
        has_moved: false,
    };

    #[inline(never)]
    pub(super) fn begin(&mut self, min: &Pos) {
        *self = Self { min: *min, ..Self::NONE };
    }

    /// A first try that finds the buffer full is followed by one that lets more chunks leave it.
    #[inline(never)]
    fn may_retry(&mut self, port: &Port<'_>, stop: Stop) -> bool {
        let is_full = stop == Stop::Refused && matches!(port.held.failure, Error::Full { .. });
        let may_retry = is_full && !self.is_short;
        if may_retry {
            (self.is_short, self.is_located, self.locating) = (true, false, None);
        }
        may_retry
    }

    #[inline(never)]
    fn window(&mut self, port: &mut Port<'_>, world: &Followed<'_>) -> Result<&Window, Stop> {
        let moved = world.engine.window().moved_to(self.min);
        Ok(self.window.insert(moved.map_err(|error| port.refuse(error))?))
    }
}

impl Book {
    #[inline(never)]
    pub(super) fn travel(
        &mut self,
        port: &mut Port<'_>,
        world: &mut Followed<'_>,
        Work { trip, batch, target, .. }: &mut Work,
    ) -> Result<(), Stop> {
        while let Some(new) = self.prepare(port, world, trip, batch)? {
            let moved = match self.aim(port, world, new, target) {
                Ok(Some(target)) => install(port, world, target),
                Ok(None) => arrive(port, world, new).inspect(|()| trip.has_moved = true),
                Err(stop) => Err(stop),
            };
            if trip.has_moved || moved.is_err_and(|stop| !trip.may_retry(port, stop)) {
                return moved;
            }
        }
        Ok(())
    }

    /// Lets chunks leave RAM if that is due, and gives the new window unless it is the old.
    #[inline(never)]
    fn prepare<'a>(
        &mut self,
        port: &mut Port<'_>,
        world: &mut Followed<'_>,
        trip: &'a mut Trip,
        batch: &mut Batch,
    ) -> Result<Option<&'a Window>, Stop> {
        let stays = world.window().min == trip.min;
        // A player who builds without walking needs room too.
        trip.is_short |= stays && self.may_locate && world.engine.is_short();
        if !trip.is_located && (trip.is_short || !stays) {
            self.locate(port, world, batch, trip.is_short, &mut trip.locating)?;
            (trip.is_located, self.may_locate) = (true, !stays);
        }
        if stays { Ok(None) } else { trip.window(port, world).map(Some) }
    }

    /// Aims at a stub that this window would bring in.
    #[inline(never)]
    fn aim<'a>(
        &self,
        port: &mut Port<'_>,
        world: &mut Followed<'_>,
        new: &Window,
        target: &'a mut Option<Target>,
    ) -> Result<Option<&'a Target>, Stop> {
        let Some((chunk, address)) = &self.next_stub(port, world, new)? else { return Ok(None) };
        self.aim_at(port, world, chunk, *address, target)?;
        Ok(target.as_ref())
    }

    #[inline(never)]
    fn aim_at(
        &self,
        port: &mut Port<'_>,
        world: &Followed<'_>,
        chunk: &Pos,
        address: u32,
        target: &mut Option<Target>,
    ) -> Result<(), Stop> {
        let (bank, stored) = &self.stored(port, chunk, address)?;
        Target::of(port, world, bank, stored).map(|found| *target = Some(found))
    }

    #[inline(never)]
    fn next_stub(
        &self,
        port: &mut Port<'_>,
        world: &mut Followed<'_>,
        new: &Window,
    ) -> Result<Option<(Pos, u32)>, Stop> {
        match world.engine.expect(new) {
            Some(chunk) if !self.follows(world) => Err(port.refuse(Error::Evicted { chunk })),
            Some(chunk) => {
                Ok(Some((chunk, world.engine.find_stub(&Region::at(chunk)).must()?.address)))
            }
            None => Ok(None),
        }
    }
}

#[inline(never)]
fn arrive(port: &mut Port<'_>, world: &mut Followed<'_>, new: &Window) -> Result<(), Stop> {
    world.engine.move_to(new, true).map_err(|error| port.refuse(error))
}
