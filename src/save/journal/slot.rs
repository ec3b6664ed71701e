//! What can be done with a slot without a world: reading its state, measuring it and deleting it.

use super::fetch::{damage_at, decode};
use super::{Tie, identity};
use crate::codec::stream::Progress;
use crate::error::{Error, Invariant};
use crate::grid::Region;
use crate::save::{Info, read};
use crate::storage::banks::Status;
use crate::storage::log::{Allowance, Cursor, Label, Moved, Port, Reading, Room, Stop};

/// How full a slot of a [`Journal`](super::Journal) is, in bytes of one bank.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[non_exhaustive]
pub struct Usage {
    /// What the save takes. A chunk that was saved again since the last move between the banks may
    /// be counted twice, so it is never too low.
    pub used: usize,
    /// The most that it can take.
    pub capacity: usize,
}

/// How far a deletion has got.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Deletion {
    Beginning,
    MakingRoom,
    Sealing,
    Wiping,
}

impl Tie {
    /// Refuses a slot that has nothing to read.
    pub(super) fn check_readable(&self, port: &mut Port<'_>) -> Result<(), Stop> {
        match (self.store.contents.flaw, self.store.status()) {
            (Some(flaw), _) => Err(port.reject(flaw.field, flaw.found, flaw.address)),
            (_, Status::Empty) => Err(port.refuse(Error::NoSave)),
            _ => Ok(()),
        }
    }

    /// The save that `Banks` left, ready to be read in one piece.
    pub(super) fn whole(&self, port: &mut Port<'_>) -> Result<Reading, Stop> {
        let (address, len) = self.store.contents.whole.must()?;
        port.expect_reads(address, len)?;
        Ok(Reading::over(address, len))
    }

    pub(super) fn inspect(&mut self, port: &mut Port<'_>) -> Result<Info, Stop> {
        self.store.scan(port)?;
        self.check_readable(port)?;
        let Some(commit) = self.store.commit() else {
            let reading = &mut self.whole(port)?;
            let mut info = None;
            decode(port, reading, Progress::CHECKSUMMED, &mut |input| {
                read::inspect_erased(input).map(|read| info = Some(read))
            })?;
            return Ok(info.must()?);
        };
        let [cell_bytes, edge, ..] = commit.bank.label;
        Ok(Info {
            len: (commit.end - commit.bank.start) as usize,
            identity: identity(&commit.bank.label),
            window: commit.notes.window.unwrap_or(Region::EMPTY),
            edge: edge.into(),
            cell_bytes: cell_bytes.into(),
            state_len: commit.notes.state.map_or(0, |state| state.len()),
        })
    }

    /// Reads the game's state to the start of `buffer`, and returns its length.
    pub(super) fn read_state(
        &mut self,
        port: &mut Port<'_>,
        buffer: &mut [u8],
    ) -> Result<usize, Stop> {
        self.store.scan(port)?;
        self.check_readable(port)?;
        let Some(commit) = self.store.commit() else {
            let reading = &mut self.whole(port)?;
            let mut len = 0;
            decode(port, reading, Progress::CHECKSUMMED, &mut |input| {
                read::state_erased(input, buffer).map(|read| len = read)
            })?;
            return Ok(len);
        };
        let Some(state) = commit.notes.state else { return Ok(0) };
        let needed = state.len();
        let room =
            buffer.get_mut(..needed).ok_or_else(|| port.refuse(Error::SliceTooShort { needed }))?;
        loop {
            let reading = &mut state.reading_at_once(port)?;
            if reading.fill(port, room)? == 0 && state.confirms(port, reading)? {
                return Ok(needed);
            }
            self.doubt_state(port, state.start)?;
        }
    }

    /// Lets a state that was read wrong be read again, or else gives it up and tells of that.
    pub(super) fn doubt_state(&mut self, port: &mut Port<'_>, address: u32) -> Result<(), Stop> {
        if port.look_again(address) {
            return Ok(());
        }
        self.store.lose_state(address);
        Err(port.refuse(damage_at(address)))
    }

    pub(super) fn usage(&mut self, port: &mut Port<'_>) -> Result<Usage, Stop> {
        self.store.scan(port)?;
        let whole_len = self.store.contents.whole.map_or(0, |(_, len)| len);
        let used = port.layout.bank_len_for(self.store.live_len(port).max(whole_len));
        let capacity = port.layout.bank_len;
        Ok(Usage { used: used.min(capacity) as usize, capacity: capacity as usize })
    }

    /// Widens `extent` to the chunks that the cursor has yet to pass.
    pub(super) fn widen(
        &mut self,
        port: &mut Port<'_>,
        extent: &mut Region,
        cursor: &mut Cursor,
    ) -> Result<(), Stop> {
        self.store.scan(port)?;
        while let Some(chunk) = self.next_outside(port, Region::EMPTY, cursor)? {
            *extent = extent.union(Region::at(chunk));
            cursor.pass(&chunk);
        }
        self.damage_to_tell().map_or(Ok(()), |address| Err(port.refuse(damage_at(address))))
    }

    /// Commits a bank that holds nothing, or ends a wipe. The slot must have been scanned.
    pub(super) fn delete(&mut self, port: &mut Port<'_>, stage: &mut Deletion) -> Result<(), Stop> {
        loop {
            match stage {
                Deletion::Beginning => {
                    self.close();
                    // After a failed step, the memory may hold a commit that the store does not count.
                    if self.store.is_wiping() {
                        *stage = Deletion::Wiping;
                    } else if self.store.status() == Status::Empty && self.store.is_settled() {
                        return Ok(());
                    } else {
                        self.store.replace(port, Label::default());
                        *stage = Deletion::MakingRoom;
                    }
                    self.store.is_busy = true;
                }
                Deletion::MakingRoom if self.make_room_at_once(port, 0)? => {
                    *stage = Deletion::Sealing
                }
                Deletion::MakingRoom => {}
                Deletion::Sealing => break self.store.seal(port)?,
                Deletion::Wiping if self.store.is_wiping() => self.advance_at_once(port, 0)?,
                Deletion::Wiping => break,
            }
        }
        self.store.is_busy = false;
        Ok(())
    }

    /// Goes on towards room for these frames and a seal, and says whether there is.
    pub(super) fn make_room_at_once(
        &mut self,
        port: &mut Port<'_>,
        frames_len: u32,
    ) -> Result<bool, Stop> {
        let room = self.store.make_room(port, None, frames_len, &mut { Allowance::WHOLE })?;
        if room == Room::AfterMove {
            self.advance_at_once(port, frames_len)?;
        }
        Ok(room == Room::Ready)
    }

    fn advance_at_once(&mut self, port: &mut Port<'_>, frames_len: u32) -> Result<(), Stop> {
        match self.store.advance(port, &mut { Allowance::WHOLE }, &mut |_| false)? {
            Moved::Measured(len) => self.store.judge_fit(port, len.saturating_add(frames_len)),
            _ => Ok(()),
        }
    }
}
