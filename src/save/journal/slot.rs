//! What can be done with a slot without a world: reading its state, and measuring it.

use super::fetch::{Decoder, decode};
use super::{Engine, identity};
use crate::codec::stream::Progress;
use crate::error::{Error, Field, Invariant};
use crate::grid::Region;
use crate::save::{Info, read};
use crate::storage::banks::Status;
use crate::storage::log::{Cursor, Port, Stop, Value};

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

impl Engine {
    /// Scans the slot, and refuses it if it has nothing to read.
    pub(super) fn check_readable(&mut self, port: &mut Port<'_>) -> Result<(), Stop> {
        self.log.scan(port)?;
        match (self.log.contents.flaw, self.log.status()) {
            (Some(flaw), _) => Err(port.reject(flaw.field, flaw.found, flaw.address)),
            (_, Status::Empty) => Err(port.refuse(Error::NoSave)),
            _ => Ok(()),
        }
    }

    /// Runs a decoder on the save that `Banks` left.
    pub(super) fn decode_whole(
        &self,
        port: &mut Port<'_>,
        decoder: Decoder<'_>,
    ) -> Result<(), Stop> {
        let (address, len) = self.log.contents.whole.must()?;
        let whole = &mut Value::over(address, len).at_once(port)?;
        decode(port, whole, Progress::CHECKSUMMED, decoder)
    }

    /// What the last commit says about itself. The game's state goes to the start of `room`, if that
    /// is given.
    pub(super) fn inspect(
        &mut self,
        port: &mut Port<'_>,
        mut room: Option<&mut [u8]>,
    ) -> Result<Info, Stop> {
        self.check_readable(port)?;
        let Some(commit) = self.log.commit() else {
            let mut info = None;
            self.decode_whole(port, &mut |input| {
                read::summary(input, room.as_deref_mut()).map(|read| info = Some(read))
            })?;
            return Ok(info.must()?);
        };
        let [cell_bytes, edge, ..] = commit.bank.label;
        let info = Info {
            len: (commit.end - commit.bank.start) as usize,
            identity: identity(&commit.bank.label),
            window: commit.notes.window.unwrap_or(Region::EMPTY),
            edge: edge.into(),
            cell_bytes: cell_bytes.into(),
            state_len: commit.notes.state.map_or(0, |state| state.len()),
        };
        if let Some(room) = room {
            if info.state_len > room.len() {
                return Err(port.refuse(Error::SliceTooShort { needed: info.state_len }));
            }
            self.check_state(port, room)?;
        }
        Ok(info)
    }

    /// Reads the last commit's state, and keeps as much as fits in `room`. One that is damaged is
    /// given up.
    pub(super) fn check_state(&mut self, port: &mut Port<'_>, room: &mut [u8]) -> Result<(), Stop> {
        let Some(state) = self.log.commit().and_then(|commit| commit.notes.state) else {
            return Ok(());
        };
        loop {
            let reading = &mut state.at_once(port)?;
            reading.fill(port, room)?;
            if reading.confirm(port)? {
                return Ok(());
            } else if !port.look_again(state.start) {
                self.log.lose_state(state.start);
                return Err(port.reject(Field::Frame, 0, state.start));
            }
        }
    }

    pub(super) fn usage(&mut self, port: &mut Port<'_>) -> Result<Usage, Stop> {
        self.log.scan(port)?;
        let whole_len = self.log.contents.whole.map_or(0, |(_, len)| len);
        let used = port.layout.bank_len_for(self.log.live_len(port).max(whole_len));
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
        self.log.scan(port)?;
        while let Some((row, _)) = self.log.index.next(port, cursor, &mut |_| false)? {
            *extent = extent.union(Region::at(row.key));
            cursor.pass(&row.key);
        }
        self.refuse_for_damage(port)
    }
}
