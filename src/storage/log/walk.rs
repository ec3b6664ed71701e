//! Following a tail from frame to frame, through its seals and skips, and over damage.

use super::device::Stop;
use super::format::{Bank, SEAL, SEAL_LEN, SKIP};
use super::frame::Frame;
use super::inspection::{Fault, Obstacle};
use super::port::Port;
use super::verify::KnownWord;
use crate::bits::Crc32c;

pub(super) enum Found {
    /// The port has it as its [last](Port::last_frame).
    Frame,
    /// With the address of its checksum.
    Seal(KnownWord),
    /// The walk stays before it. It is the end of the tail, unless a seal follows.
    Obstacle(Obstacle),
    End,
}

/// A place between two frames.
#[derive(Clone, Copy, Debug)]
pub(super) struct Walk {
    pub(super) address: u32,
    /// What the next seal must hold. It cannot be known behind damage.
    pub(super) chain: Option<Crc32c>,
    place: Place,
    /// The start of the next erase unit once it has been looked at, and where its skip comes from.
    skip: Option<(u32, Option<u32>)>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Place {
    AfterFrame,
    /// The tail may go on behind a skip.
    AfterSeal,
    /// Any byte may start the next frame.
    InDamage,
}

impl Walk {
    /// It starts at the tail, or at a frame of the run.
    pub(super) fn new(bank: &Bank, address: u32) -> Self {
        Self { address, chain: Some(bank.first_link()), place: Place::AfterFrame, skip: None }
    }

    pub(super) const fn after_seal(address: u32, chain: Option<Crc32c>) -> Self {
        Self { address, chain, place: Place::AfterSeal, skip: None }
    }

    /// Goes past the next frame or seal before `limit`.
    pub(super) fn next(
        &mut self,
        port: &mut Port<'_>,
        bank: &Bank,
        limit: u32,
    ) -> Result<Found, Stop> {
        loop {
            let found = self.next_at_a_glance(port, bank, limit)?;
            let is_sure = !matches!(found, Found::Obstacle(_)) || self.place == Place::InDamage;
            if is_sure || !port.look_again(self.address) {
                return Ok(found);
            }
        }
    }

    /// [`Self::next`], where an obstacle may be no more than a wrong read.
    pub(super) fn next_at_a_glance(
        &mut self,
        port: &mut Port<'_>,
        bank: &Bank,
        limit: u32,
    ) -> Result<Found, Stop> {
        if self.place == Place::AfterSeal && self.address < limit {
            self.take_skip(port, bank)?;
            self.place = Place::AfterFrame;
        }
        if self.address >= limit {
            return Ok(Found::End);
        }
        // A frame comes first, so that no bytes of a payload are ever taken for a seal.
        Ok(match port.frame_at(bank, self.address, limit)? {
            Ok(frame) => {
                self.pass(bank, frame);
                Found::Frame
            }
            Err(obstacle) if obstacle.fault != Fault::Header => Found::Obstacle(obstacle),
            Err(obstacle) => {
                self.pass_seal(port, bank, limit)?.map_or(Found::Obstacle(obstacle), Found::Seal)
            }
        })
    }

    /// Goes past an obstacle that is known to be damage, or past its first byte.
    pub(super) fn step_over(&mut self, obstacle: &Obstacle) {
        if obstacle.fault != Fault::Header {
            self.address = obstacle.end;
        } else if self.place == Place::InDamage {
            self.address += 1;
        }
        // Otherwise it may be a good seal behind frames that are not its own, so it is tried again.
        self.place = Place::InDamage;
        self.chain = None;
    }

    fn pass(&mut self, bank: &Bank, frame: &Frame) {
        if let Some(chain) = &mut self.chain
            && frame.start >= bank.run_end
        {
            chain.update(&frame.checksum(bank).to_le_bytes());
        }
        self.address = frame.end();
        self.place = Place::AfterFrame;
    }

    fn pass_seal(
        &mut self,
        port: &mut Port<'_>,
        bank: &Bank,
        limit: u32,
    ) -> Result<Option<KnownWord>, Stop> {
        let address = bank.aligned(self.address, bank.units.write);
        // In damage, the bytes before the next unit may yet start a frame.
        if self.place == Place::InDamage && address != self.address {
            return Ok(None);
        }
        let seal = port.mark(bank, SEAL, address, limit)?;
        let seal =
            seal.filter(|seal| self.chain.is_none_or(|chain| chain.value() == seal.values[0]));
        Ok(seal.map(|seal| {
            self.address = bank.aligned(address + SEAL_LEN, bank.units.commit);
            self.place = Place::AfterSeal;
            KnownWord::of_seal(address, &seal)
        }))
    }

    fn take_skip(&mut self, port: &mut Port<'_>, bank: &Bank) -> Result<(), Stop> {
        let unit = bank.aligned(self.address, bank.units.erase);
        if unit == self.address {
            return Ok(());
        }
        if self.skip.is_none_or(|(seen, _)| seen != unit) {
            let from = port.mark(bank, SKIP, unit, 0)?.map(|skip| skip.values[0]);
            self.skip = Some((unit, from));
        }
        if self.skip == Some((unit, Some(self.address - bank.start))) {
            self.address = unit + SEAL_LEN;
        }
        Ok(())
    }
}
