//! Telling what a slot's banks hold.

use super::cursor::{Cursor, Frame, FrameCheck};
use super::format::{
    self, Bank, FRAME_HEAD_LEN, HEAD_LEN, HeadView, Kind, MARK_LEN, SEAL, VERSION, is_newer,
};
use super::layout::Layout;
use super::port::{Port, Stop};
use super::search::Search;
use crate::bits::Crc32c;
use crate::error::Field;
use crate::storage::banks::{self, Found, Status};
use crate::storage::memory::round_up;

/// The last commit of a bank.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Commit {
    pub(crate) bank: Bank,
    pub(crate) state: Frame,
    /// The offset at which the next frame would start.
    pub(crate) end: u32,
    pub(super) chain: Crc32c,
}

/// Why the newest save cannot be had: the field at fault, its value and its address.
pub(crate) type Flaw = (Field, u32, u32);

/// What a slot holds.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Contents {
    pub(crate) commit: Option<Commit>,
    /// Without a commit: the address and length of the payload that `Banks` left in the range.
    pub(crate) whole: Option<(u32, u32)>,
    pub(crate) flaw: Option<Flaw>,
    /// Whether something newer was begun.
    pub(crate) was_cut: bool,
    /// Whether the log can go on behind the commit.
    pub(crate) can_append: bool,
    /// Whether slot 0 has yet to carry over a payload, which can lie in this slot's banks.
    pub(crate) is_occupied: bool,
    /// The side that holds nothing of value.
    pub(super) spare: u8,
    /// No head or seal in the slot has a newer sequence number.
    pub(crate) sequence: u32,
}

impl Contents {
    pub(crate) const NOTHING: Self = Self {
        commit: None,
        whole: None,
        flaw: None,
        was_cut: false,
        can_append: false,
        is_occupied: false,
        spare: 0,
        sequence: 0,
    };
}

#[derive(Clone, Copy, Debug)]
struct Walk {
    cursor: Cursor,
    chain: Crc32c,
    /// The frame at the cursor, and its check until that has passed.
    frame: Option<(Frame, Option<FrameCheck>)>,
}

/// The steps for one slot. Heads, walks and searches are each made for both sides, newer first.
#[derive(Clone, Copy, Debug)]
enum Stage {
    /// Looking for the magic of `Banks`.
    Probe,
    Head,
    Walk(Walk),
    /// With the offsets of the bytes that could not be followed.
    Search(Search, [u32; 2]),
    WholeHead,
    Whole(FrameCheck),
    Done,
}

/// A scan in progress, which fills in a [`Contents`] that starts as `NOTHING`.
#[derive(Debug)]
pub(crate) struct Scan {
    stage: Stage,
    slot: u8,
    side: u8,
    is_second: bool,
    has_sequence: bool,
    /// Of a head that is good, but not for this version or layout.
    misfit: Option<Flaw>,
    /// Of a last commit on a disk, whose seal may have torn the frames in its own block.
    doubt: Option<Flaw>,
    banks: [Option<(Bank, Crc32c)>; 2],
    wholes: [Found; 2],
}

impl Scan {
    pub(crate) const START: Self = Self {
        stage: Stage::Probe,
        slot: 0,
        side: 0,
        is_second: false,
        has_sequence: false,
        misfit: None,
        doubt: None,
        banks: [None; 2],
        wholes: [Found::unreadable(0), Found::unreadable(1)],
    };

    #[inline(never)]
    pub(crate) fn run(&mut self, port: &mut Port<'_>, contents: &mut Contents) -> Result<(), Stop> {
        loop {
            match self.stage {
                Stage::Probe => self.probe(port)?,
                Stage::Head => self.read_head(port, contents)?,
                Stage::Walk(_) => self.walk(port, contents)?,
                Stage::Search(..) => self.search(port, contents)?,
                Stage::WholeHead | Stage::Whole(_) => self.check_whole(port, contents)?,
                Stage::Done if self.slot == port.layout.slot => return Ok(()),
                Stage::Done => {
                    *contents =
                        Contents { is_occupied: contents.whole.is_some(), ..Contents::NOTHING };
                    *self = Self { stage: Stage::Head, slot: port.layout.slot, ..Self::START };
                }
            }
        }
    }

    const fn bank(&self) -> &Option<(Bank, Crc32c)> {
        &self.banks[self.side as usize & 1]
    }

    /// Slot 0 is scanned first wherever it may hold a payload of `Banks`.
    #[inline(never)]
    fn probe(&mut self, port: &mut Port<'_>) -> Result<(), Stop> {
        let mut magic = [0; 4];
        let is_read = port.try_fill(port.layout.bank_at(0, self.side), &mut magic, 0)?;
        if is_read && u32::from_le_bytes(magic) == banks::MAGIC {
            (self.stage, self.side) = (Stage::Head, 0);
        } else if self.side == 0 {
            self.side = 1;
        } else {
            (self.stage, self.side, self.slot) = (Stage::Head, 0, port.layout.slot);
        }
        Ok(())
    }

    #[inline(never)]
    fn read_head(&mut self, port: &mut Port<'_>, contents: &mut Contents) -> Result<(), Stop> {
        let (layout, side) = (port.layout, self.side);
        let (start, mut bytes) = (layout.bank_at(self.slot, side), [0; HEAD_LEN as usize]);
        if port.try_fill(start, &mut bytes, 0)?
            && let Some(head) = HeadView::of(&bytes)
        {
            let (sequence, units) = (head.sequence(), head.units());
            self.note(contents, sequence);
            if head.version() != VERSION {
                self.misfit = Some((Field::Version, head.version().into(), start + 4));
            } else if !suits(&head, layout, start) {
                self.misfit = Some((Field::Range, head.half(), start + 20));
            } else {
                let bank = Bank {
                    side,
                    label: head.label(),
                    start,
                    len: layout.bank_len,
                    sequence,
                    units,
                };
                self.banks[side as usize & 1] = Some((bank, format::chain_from(&bytes)));
            }
        }
        if side == 0 {
            self.side = 1;
        } else {
            self.side = match &self.banks {
                [Some((first, _)), Some((second, _))] => is_newer(second.sequence, first.sequence),
                [_, second] => second.is_some(),
            }
            .into();
            self.begin_side(layout);
        }
        Ok(())
    }

    fn note(&mut self, contents: &mut Contents, sequence: u32) {
        if !self.has_sequence || is_newer(sequence, contents.sequence) {
            (self.has_sequence, contents.sequence) = (true, sequence);
        }
    }

    fn begin_side(&mut self, layout: &Layout) {
        self.stage = match *self.bank() {
            Some((_, chain)) => Stage::Walk(Walk { cursor: Cursor::START, chain, frame: None }),
            None => {
                Stage::Search(Search::new(layout.bank_at(self.slot, self.side), 0), [0, HEAD_LEN])
            }
        };
    }

    #[inline(never)]
    fn walk(&mut self, port: &mut Port<'_>, contents: &mut Contents) -> Result<(), Stop> {
        if let (Stage::Walk(walk), Some((bank, _))) =
            (&mut self.stage, &self.banks[self.side as usize & 1])
        {
            loop {
                match walk.advance(port, bank, contents) {
                    Ok(true) => {}
                    Ok(false) | Err(Stop::Unreadable) => break,
                    Err(stop) => return Err(stop),
                }
            }
            let offset = walk.cursor.offset;
            let end = offset + walk.frame.map_or(FRAME_HEAD_LEN, |(frame, _)| frame.len());
            self.stage = Stage::Search(Search::new(bank.start, offset), [offset, end]);
        }
        Ok(())
    }

    #[inline(never)]
    fn search(&mut self, port: &mut Port<'_>, contents: &mut Contents) -> Result<(), Stop> {
        let Stage::Search(search, [from, end]) = &mut self.stage else { return Err(Stop::Broken) };
        search.run(port)?;
        let address = port.layout.bank_at(self.slot, self.side) + *from;
        let (only, end) = (search.only, *end);
        if let Some(sequence) = search.newest {
            let is_stale = match (self.bank(), &contents.commit) {
                (Some((bank, _)), _) => is_newer(bank.sequence, sequence),
                (None, Some(commit)) => !is_newer(sequence, commit.bank.sequence),
                (None, None) => false,
            };
            let units = self.bank().map_or(port.layout.units, |(bank, _)| bank.units);
            let shares_block = |seal: u32| round_up(end, units.commit) > seal;
            let is_doubtful = units.commit > units.write && only.is_some_and(shares_block);
            if !is_stale {
                let flaw = if is_doubtful { &mut self.doubt } else { &mut contents.flaw };
                flaw.get_or_insert((Field::Frame, sequence, address));
            }
            self.note(contents, sequence);
        }
        self.side ^= 1;
        let is_older = contents.commit.is_some() && self.bank().is_some();
        if !core::mem::replace(&mut self.is_second, true) && !is_older {
            self.begin_side(port.layout);
        } else if let Some(Commit { bank, .. }) = &contents.commit {
            let is_newest = contents.sequence == bank.sequence;
            contents.flaw = self.misfit.filter(|_| !is_newest).or(contents.flaw);
            let is_whole = is_newest && self.doubt.is_none();
            contents.was_cut |= !is_whole;
            contents.can_append =
                is_whole && contents.flaw.is_none() && bank.units == port.layout.units;
            (contents.spare, self.stage) = (bank.side ^ 1, Stage::Done);
        } else {
            contents.flaw = self.misfit.or(contents.flaw).or(self.doubt);
            (self.side, self.stage) =
                (0, if self.slot == 0 { Stage::WholeHead } else { Stage::Done });
        }
        Ok(())
    }

    /// Judges a bank of `Banks` as they do.
    #[inline(never)]
    fn check_whole(&mut self, port: &mut Port<'_>, contents: &mut Contents) -> Result<(), Stop> {
        let (layout, found) = (port.layout, &mut self.wholes[self.side as usize & 1]);
        let start = layout.bank_at(0, self.side);
        if let Stage::Whole(check) = &mut self.stage {
            found.good = match check.checksum(port, 0) {
                Err(Stop::Unreadable) => false,
                checksum => checksum?.is_some(),
            };
        } else {
            // A head that cannot be read may as well be a log's that was cut short.
            let mut head = [0; banks::HEAD_LEN as usize];
            if !port.try_fill(start, &mut head, 0)? {
                head.fill(0);
            }
            if let Some(len) = found.parse(&head, layout.half) {
                self.stage = Stage::Whole(FrameCheck::over(start, len));
                return Ok(());
            }
        }
        if self.side == 0 {
            (self.side, self.stage) = (1, Stage::WholeHead);
            return Ok(());
        }
        let (copy, status) = banks::judge(&self.wholes);
        contents.was_cut = status == Status::Recovered;
        if status == Status::Damaged {
            contents.flaw.get_or_insert((Field::Checksum, 0, layout.start));
        }
        if let Some(copy) = copy {
            let payload = (layout.bank_at(0, copy.bank) + banks::HEAD_LEN, copy.len);
            (contents.whole, contents.spare) =
                ((!copy.is_deletion()).then_some(payload), copy.bank ^ 1);
        }
        self.stage = Stage::Done;
        Ok(())
    }
}

/// Whether a head was written for this place in this range.
fn suits(head: &HeadView<'_>, layout: &Layout, start: u32) -> bool {
    (head.slots(), head.half(), head.offset()) == (layout.slots, layout.half, start - layout.start)
        && head.units().are_sound()
}

impl Walk {
    /// Checks one frame, and says whether it was good.
    fn advance(
        &mut self,
        port: &mut Port<'_>,
        bank: &Bank,
        contents: &mut Contents,
    ) -> Result<bool, Stop> {
        if self.frame.is_none() {
            self.frame = self
                .cursor
                .frame(port, bank)?
                .map(|frame| (frame, Some(FrameCheck::new(bank, &frame))));
        }
        let Some((frame, check)) = &mut self.frame else { return Ok(false) };
        if let Some(running) = check {
            let Some(checksum) = running.checksum(port, bank.sequence)? else { return Ok(false) };
            self.chain.update(&checksum);
            (contents.was_cut, *check) = (true, None);
        }
        let chain = self.chain;
        if frame.kind == Kind::State {
            let (offset, mut found) = (frame.seal_offset(bank), [0; MARK_LEN as usize]);
            if offset + MARK_LEN > bank.len {
                return Ok(false);
            }
            port.fill(bank.start + offset, &mut found, bank.start + bank.len)?;
            if !format::is_sealed(&found, &format::mark(SEAL, bank.sequence, chain.value(), offset))
            {
                return Ok(false);
            }
        }
        self.cursor.pass(bank, frame);
        if frame.kind == Kind::State {
            contents.commit =
                Some(Commit { bank: *bank, state: *frame, end: self.cursor.offset, chain });
            contents.was_cut = false;
        }
        self.frame = None;
        Ok(true)
    }
}

impl Commit {
    /// Differs from that of any other commit.
    pub(crate) const fn fingerprint(&self) -> u32 {
        self.chain.value()
    }
}
