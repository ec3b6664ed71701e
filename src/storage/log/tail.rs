//! Appending to a bank: erasing just ahead, writing through a page, and reading back.

use super::cursor::{Frame, FrameCheck};
use super::format::{
    self, Bank, FRAME_HEAD_LEN, FRAME_OVERHEAD, HEAD_LEN, Hash, Kind, Label, MARK_LEN, Mark, SEAL,
    SKIP,
};
use super::port::{Port, Stop};
use super::scan::{Commit, Contents};
use crate::bits::{Crc32c, bytes};
use crate::error::{Argument, Error, Invariant};
use crate::storage::memory::round_up;

/// The end of a log. After any error but a wait it must be dropped, and the log go on in the other
/// bank. Offsets count from the start of the bank.
#[derive(Debug)]
pub(crate) struct Tail {
    pub(crate) bank: Bank,
    /// What must come before the first frame.
    opening: Opening,
    /// Where the page's bytes will go, and how many it holds.
    offset: u32,
    filled: u32,
    erased_end: u32,
    last_entry: u32,
    /// The bytes from here to `offset` have yet to be read back.
    checked_end: u32,
    written: Hash,
    read: Hash,
    /// Then what is read back may be only in a cache.
    has_failed_sync: bool,
    /// Of the open frame.
    crc: Crc32c,
    missing: u32,
    chain: Crc32c,
    /// The last seal that was begun, and its offset.
    seal: Mark,
    sealed_at: u32,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Opening {
    None,
    Head,
    Skip { from: u32 },
}

/// Whether a frame can be written.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Room {
    Ready,
    /// Not without one more erase.
    Later,
    Full,
}

impl Tail {
    const fn new(bank: Bank, opening: Opening, offset: u32, chain: Crc32c) -> Self {
        let (written, read, crc) = (Hash::NEW, Hash::NEW, Crc32c::NEW);
        Self {
            bank,
            opening,
            offset,
            filled: 0,
            erased_end: offset,
            last_entry: 0,
            checked_end: offset,
            written,
            read,
            has_failed_sync: false,
            crc,
            missing: 0,
            chain,
            seal: [0; MARK_LEN as usize],
            sealed_at: 0,
        }
    }

    /// Starts the spare bank anew.
    pub(crate) fn in_spare(port: &Port<'_>, contents: &mut Contents, label: Label) -> Self {
        // An earlier try may have left a good commit, which must not pass for one of this try's.
        (contents.sequence, contents.can_append) = (contents.sequence.wrapping_add(1), false);
        let (layout, side, sequence) = (port.layout, contents.spare, contents.sequence);
        let (start, len) = (layout.bank_at(layout.slot, side), layout.bank_len);
        let bank = Bank { side, label, start, len, sequence, units: layout.units };
        Self::new(bank, Opening::Head, 0, Crc32c::NEW)
    }

    /// Goes on behind the commit that a scan found, if that can be done.
    pub(crate) fn after_scan(contents: &mut Contents) -> Option<Self> {
        let can_append = core::mem::take(&mut contents.can_append);
        let Commit { bank, state, end, chain } = contents.commit.filter(|_| can_append)?;
        let offset = round_up(end, bank.units.erase);
        let opening = if offset == end { Opening::None } else { Opening::Skip { from: end } };
        Some(Self { last_entry: state.previous, ..Self::new(bank, opening, offset, chain) })
    }

    /// Where the next frame will start.
    pub(crate) const fn end(&self) -> u32 {
        self.offset + self.filled + self.opening_len()
    }

    /// The bytes that the next frame brings with it.
    pub(crate) const fn opening_len(&self) -> u32 {
        match self.opening {
            Opening::None => 0,
            Opening::Head => HEAD_LEN,
            Opening::Skip { .. } => MARK_LEN,
        }
    }

    /// Differs after every frame, and between banks.
    pub(crate) const fn fingerprint(&self) -> [u32; 2] {
        [self.chain.value(), self.bank.start + self.offset]
    }

    /// Erases towards `end`: one unit, if `may_erase`, which it then clears.
    #[inline(never)]
    pub(crate) fn make_room(
        &mut self,
        port: &mut Port<'_>,
        end: u32,
        may_erase: &mut bool,
    ) -> Result<Room, Stop> {
        let (units, erases_freely) = (self.bank.units, port.layout.erases_freely);
        let end = round_up(end, units.write);
        if end > self.bank.len {
            return Ok(Room::Full);
        }
        if end > self.erased_end && (*may_erase || erases_freely) {
            if self.erased_end == 0 {
                // The commit that is about to be relied on may have been found in a cache.
                port.device.sync()?;
            }
            let len = if erases_freely { end - self.erased_end } else { units.erase };
            port.held.forget();
            port.device.erase(self.bank.start + self.erased_end, len)?;
            (self.erased_end, *may_erase) = (self.erased_end + len, false);
        }
        Ok(if end <= self.erased_end { Room::Ready } else { Room::Later })
    }

    /// Erases the next unit, if less than one is ready.
    #[cfg(feature = "embedded-storage-async")]
    pub(crate) fn erase_ahead(&mut self, port: &mut Port<'_>) -> Result<(), Stop> {
        let end = (self.end() + self.bank.units.erase).min(self.bank.len);
        self.make_room(port, end, &mut true).map(drop)
    }

    /// Begins a frame for which there is room. No call on the device may
    /// wait from here to [`Self::close`], but in [`Self::copy`].
    #[inline(never)]
    pub(crate) fn open(
        &mut self,
        port: &mut Port<'_>,
        kind: Kind,
        payload_len: u32,
    ) -> Result<Frame, Stop> {
        port.check_reach(payload_len + FRAME_OVERHEAD + HEAD_LEN)?;
        port.device.expect_writes()?;
        match core::mem::replace(&mut self.opening, Opening::None) {
            Opening::None => {}
            Opening::Head => {
                let head = self.bank.head(port.layout);
                self.chain = format::chain_from(&head);
                self.push(port, &head)?;
            }
            Opening::Skip { from } => {
                self.push(port, &format::mark(SKIP, self.bank.sequence, from, self.offset))?;
            }
        }
        let frame = Frame { offset: self.end(), payload_len, previous: self.last_entry, kind };
        if kind == Kind::Entry {
            self.last_entry = frame.offset;
        }
        (self.crc, self.missing) = (Crc32c::NEW, FRAME_HEAD_LEN + payload_len);
        self.put(port, frame.head().as_flattened()).map(|()| frame)
    }

    /// Adds to the open frame's payload.
    #[inline(never)]
    pub(crate) fn put(&mut self, port: &mut Port<'_>, bytes: &[u8]) -> Result<(), Stop> {
        // Only a base that changed its answers makes an entry differ from its measure.
        let missing = (self.missing as usize).checked_sub(bytes.len());
        self.missing = missing.ok_or_else(|| port.refuse(Argument::ImpureBase))? as u32;
        self.crc.update(bytes);
        self.push_inline(port, bytes)
    }

    /// [`Self::put`] for the start of the page that the port lent.
    #[inline(never)]
    pub(crate) fn put_page(&mut self, port: &mut Port<'_>, len: usize) -> Result<(), Stop> {
        let page = core::mem::take(&mut port.input);
        let put = self.put(port, bytes::part(page, 0, len));
        port.input = page;
        put
    }

    /// Adds what is left of another frame's payload, and checks that frame.
    #[inline(never)]
    pub(crate) fn copy(
        &mut self,
        port: &mut Port<'_>,
        bank: &Bank,
        source: &mut FrameCheck,
    ) -> Result<(), Stop> {
        loop {
            // No piece is taken until it can be written.
            port.device.expect_writes()?;
            let mut piece = [0; 32];
            let taken = source.take(port, piece.len() as u32)?;
            let piece = bytes::part_mut(&mut piece, 0, taken.len());
            bytes::copy(piece, 0, taken);
            if piece.is_empty() {
                return source.finish(port, bank);
            }
            self.put(port, piece)?;
        }
    }

    /// Ends the open frame.
    #[inline(never)]
    pub(crate) fn close(&mut self, port: &mut Port<'_>) -> Result<(), Stop> {
        if self.missing != 0 {
            return Err(port.refuse(Argument::ImpureBase));
        }
        let checksum = (self.crc.value() ^ self.bank.sequence).to_le_bytes();
        self.chain.update(&checksum);
        self.push(port, &checksum)
    }

    #[inline(never)]
    fn push(&mut self, port: &mut Port<'_>, bytes: &[u8]) -> Result<(), Stop> {
        self.push_inline(port, bytes)
    }

    /// An entry's bytes come from deep in the stack, so they take no further call.
    #[inline(always)]
    fn push_inline(&mut self, port: &mut Port<'_>, mut rest: &[u8]) -> Result<(), Stop> {
        while !rest.is_empty() {
            let room = (port.layout.page_len - self.filled) as usize;
            let (piece, later) = rest.split_at_checked(room).unwrap_or((rest, &[]));
            bytes::copy(port.output, self.filled as usize, piece);
            (self.filled, rest) = (self.filled + piece.len() as u32, later);
            if piece.len() == room {
                self.write(port, self.filled)?;
            }
        }
        Ok(())
    }

    /// Writes the first `len` bytes of the page, which are whole units.
    #[inline(never)]
    fn write(&mut self, port: &mut Port<'_>, len: u32) -> Result<(), Stop> {
        (self.offset + len <= self.erased_end).must()?;
        port.held.forget();
        let units = bytes::part(port.output, 0, len as usize);
        self.written.update(units);
        port.device.write(self.bank.start + self.offset, units)?;
        (self.offset, self.filled) = (self.offset + len, self.filled - len);
        Ok(())
    }

    /// Fills the last unit, so that all is written.
    pub(crate) fn pad(&mut self, port: &mut Port<'_>) {
        let filled = round_up(self.filled, self.bank.units.write);
        bytes::part_mut(port.output, self.filled as usize, (filled - self.filled) as usize)
            .fill(0xFF);
        self.filled = filled;
    }

    /// Writes the page's whole units, and syncs if anything has yet to be read back.
    fn flush(&mut self, port: &mut Port<'_>) -> Result<(), Stop> {
        let unit = self.bank.units.write;
        let len = round_up(self.filled + 1, unit) - unit;
        if len != 0 {
            port.device.expect_writes()?;
            self.write(port, len)?;
            bytes::shift(port.output, len as usize, 0, self.filled as usize);
        }
        if self.checked_end == self.offset {
            return Ok(());
        }
        port.device.sync().inspect_err(|stop| self.has_failed_sync |= *stop == Stop::Io)
    }

    /// Makes all whole units safe, and reads back those that are new.
    #[inline(never)]
    pub(crate) fn read_back(&mut self, port: &mut Port<'_>) -> Result<(), Stop> {
        self.flush(port)?;
        while self.checked_end != self.offset {
            match port.piece(self.bank.start + self.checked_end, self.offset - self.checked_end, 0)
            {
                Ok(piece) => {
                    self.read.update(piece);
                    self.checked_end += piece.len() as u32;
                }
                Err(Stop::Unreadable) => return Err(port.refuse(Error::NotKept)),
                Err(stop) => return Err(stop),
            }
        }
        if self.read == self.written { Ok(()) } else { Err(port.refuse(Error::NotKept)) }
    }

    /// Writes the seal of a state that was padded and read back, reads the seal back too, and makes
    /// this the slot's last commit.
    #[inline(never)]
    pub(crate) fn seal(
        &mut self,
        port: &mut Port<'_>,
        state: &Frame,
        contents: &mut Contents,
    ) -> Result<(), Stop> {
        let offset = state.seal_offset(&self.bank);
        if self.end() == offset {
            (self.checked_end == offset).must()?;
            port.device.expect_writes()?;
            self.seal = format::mark(SEAL, self.bank.sequence, self.chain.value(), offset);
            self.sealed_at = offset;
            self.push(port, &{ self.seal })?;
            self.pad(port);
        }
        self.flush(port)?;
        if self.confirm(port, state, contents)? { Ok(()) } else { Err(port.refuse(Error::NotKept)) }
    }

    /// Makes a state the slot's last commit if its seal is there, and says whether it is. This alone
    /// may be called after an error in [`Self::seal`].
    #[inline(never)]
    pub(crate) fn confirm(
        &mut self,
        port: &mut Port<'_>,
        state: &Frame,
        contents: &mut Contents,
    ) -> Result<bool, Stop> {
        let (bank, offset) = (self.bank, state.seal_offset(&self.bank));
        let mut found = [0; MARK_LEN as usize];
        let is_sealed = !self.has_failed_sync
            && self.sealed_at == offset
            && port.try_fill(bank.start + offset, &mut found, 0)?
            && format::is_sealed(&found, &self.seal);
        if is_sealed {
            let end = round_up(offset + MARK_LEN, bank.units.commit);
            (self.offset, self.checked_end, self.read) = (end, end, self.written);
            *contents = Contents {
                commit: Some(Commit { bank, state: *state, end, chain: self.chain }),
                spare: bank.side ^ 1,
                sequence: contents.sequence,
                ..Contents::NOTHING
            };
        }
        Ok(is_sealed)
    }
}
