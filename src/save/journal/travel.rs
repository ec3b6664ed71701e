//! Moving the window through the journal.

use super::Book;
use super::followed::Followed;
use super::front::Work;
use super::load::{Target, install};
use super::locate::Locating;
use crate::error::{Error, Invariant};
use crate::grid::{Pos, Region, Window};
use crate::storage::log::{Port, Stop};

/// How far a move of the window has got.
pub(super) struct Trip {
    min: Pos,
    /// Whether a first try found the buffer full.
    is_short: bool,
    is_located: bool,
    locating: Option<Locating>,
    pub(super) has_moved: bool,
}

impl Trip {
    pub(super) const fn to(min: Pos) -> Self {
        Self { min, is_short: false, is_located: false, locating: None, has_moved: false }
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
        let stays = world.window().min == trip.min;
        loop {
            // A player who builds without walking needs room too.
            trip.is_short |= stays && self.may_locate && world.engine.is_short();
            if !trip.is_located && (trip.is_short || !stays) {
                self.locate(port, world, batch, trip.is_short, &mut trip.locating)?;
                (trip.is_located, self.may_locate) = (true, !stays);
            }
            if stays {
                return Ok(());
            }
            let moved = match self.aim(port, world, &trip.min, target) {
                Ok(Some(target)) => install(port, world, target),
                Ok(None) => arrive(port, world, &trip.min).inspect(|()| trip.has_moved = true),
                Err(stop) => Err(stop),
            };
            match moved {
                Ok(()) if !trip.has_moved => {}
                Err(Stop::Refused)
                    if matches!(port.held.failure, Error::Full { .. }) && !trip.is_short =>
                {
                    (trip.is_short, trip.is_located, trip.locating) = (true, false, None);
                }
                result => return result,
            }
        }
    }

    /// Aims at a stub that a window with this lowest chunk would bring in.
    #[inline(never)]
    fn aim<'a>(
        &self,
        port: &mut Port<'_>,
        world: &mut Followed<'_>,
        min: &Pos,
        target: &'a mut Option<Target>,
    ) -> Result<Option<&'a Target>, Stop> {
        let Some((chunk, address)) = &self.next_stub(port, world, min)? else { return Ok(None) };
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
        min: &Pos,
    ) -> Result<Option<(Pos, u32)>, Stop> {
        let new = &moved(port, world, min)?;
        match world.engine.expect(new) {
            Some(chunk) if !self.follows(world) => Err(port.refuse(Error::Evicted { chunk })),
            Some(chunk) => {
                Ok(Some((chunk, world.engine.find_stub(&Region::at(chunk)).must()?.address)))
            }
            None => Ok(None),
        }
    }
}

fn moved(port: &mut Port<'_>, world: &Followed<'_>, min: &Pos) -> Result<Window, Stop> {
    world.engine.window().moved_to(*min).map_err(|error| port.refuse(error))
}

#[inline(never)]
fn arrive(port: &mut Port<'_>, world: &mut Followed<'_>, min: &Pos) -> Result<(), Stop> {
    let new = &moved(port, world, min)?;
    world.engine.move_to(new, true).map_err(|error| port.refuse(error))
}
