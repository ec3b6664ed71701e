//! Telling what a slot's two banks hold.

use super::device::Stop;
use super::format::{Bank, HEAD_LEN, Mark, RUN_MARK_LEN, RUNS, Version};
use super::frame::Value;
use super::layout::{Layout, Side};
use super::port::Port;
use super::replay::{Commit, Doubt, Replay};
use super::search::{Search, Sighting};
use super::table::Table;
use crate::error::Field;
use crate::storage::banks::{self, Found, Status, is_newer};

/// Why the newest save cannot be had whole.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Flaw {
    pub(crate) field: Field,
    pub(crate) found: u32,
    pub(crate) address: u32,
}

impl Flaw {
    pub(crate) const fn damage(address: u32) -> Self {
        Self::at(Field::Frame, address)
    }

    const fn at(field: Field, address: u32) -> Self {
        Self { field, found: 0, address }
    }
}

/// What a slot holds.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Contents {
    pub(super) commit: Option<Commit>,
    /// Without a commit: the address and length of the payload that `Banks` left in the range.
    pub(crate) whole: Option<(u32, u32)>,
    pub(crate) flaw: Option<Flaw>,
    /// Whether a newer commit was begun.
    pub(super) was_cut: bool,
    /// Whether the game has accepted the loss of what is damaged.
    pub(crate) is_salvaged: bool,
    /// Whether slot 0 has yet to carry over a payload, which can lie in this slot's banks.
    pub(crate) is_occupied: bool,
    /// The side that holds nothing of value.
    pub(super) spare: Side,
    /// No head or seal in the slot has a newer sequence number.
    pub(super) sequence: Option<u32>,
    /// The address of a seal that may be in the spare bank and does not count.
    pub(super) loose_seal: Option<u32>,
}

impl Contents {
    pub(super) const NOTHING: Self = Self {
        commit: None,
        whole: None,
        flaw: None,
        was_cut: false,
        is_salvaged: false,
        is_occupied: false,
        spare: Side::First,
        sequence: None,
        loose_seal: None,
    };

    pub(super) fn is_new(&self, sequence: u32) -> bool {
        self.sequence.is_none_or(|newest| is_newer(sequence, newest))
    }

    fn note(&mut self, sequence: u32) {
        if self.is_new(sequence) {
            self.sequence = Some(sequence);
        }
    }
}

/// The steps for one slot, in their order. Most are taken for both sides.
#[derive(Debug)]
#[allow(clippy::large_enum_variant, reason = "there is one, and no allocator")]
enum Stage {
    /// Looking for the magic of `Banks`.
    Probe,
    Head,
    /// From here to `Headless` the newer bank comes first, and the other only if that has no commit.
    RunMark(Bank),
    Tail(Replay),
    /// Looking for seals in a bank whose start is bad.
    Headless(Search),
    /// The rest is for a slot with no commit. It may hold a payload of `Banks`.
    WholeHead,
    Whole(Value),
    /// Looking for a head of this layout in this slot or a later one.
    Neighbour(u8),
    /// Looking for a head of another layout.
    OtherLayout(Search),
    Done,
}

/// A scan in progress, which fills in a [`Contents`] that starts as `NOTHING`.
#[derive(Debug)]
pub(super) struct Scan {
    stage: Stage,
    slot: u8,
    side: Side,
    /// Whether the other side has been examined.
    is_second: bool,
    banks: [Option<Bank>; 2],
    /// A head that is good, but not for this version or layout.
    misfit: Option<Flaw>,
    /// A seal of a bank that starts elsewhere.
    stray: Option<Flaw>,
    doubt: Option<Flaw>,
    wholes: [Found; 2],
    /// Whether frames may follow the last commit.
    pub(super) can_append: bool,
    /// Whether the table holds just the last commit's keys.
    pub(super) is_indexed: bool,
}

impl Scan {
    pub(super) const START: Self = Self {
        stage: Stage::Probe,
        slot: 0,
        side: Side::First,
        is_second: false,
        banks: [None; 2],
        misfit: None,
        stray: None,
        doubt: None,
        wholes: [Found::UNREADABLE; 2],
        can_append: true,
        is_indexed: false,
    };

    pub(super) fn run(
        &mut self,
        port: &mut Port<'_>,
        contents: &mut Contents,
        table: &mut Table,
    ) -> Result<(), Stop> {
        loop {
            match &mut self.stage {
                Stage::Probe => self.probe(port)?,
                Stage::Head => self.read_head(port, contents)?,
                Stage::RunMark(_) => self.read_run_mark(port, contents)?,
                Stage::Tail(replay) => {
                    replay.run(port, table)?;
                    self.judge_tail(port.layout, contents, table);
                }
                Stage::Headless(search) => {
                    match search.next_seal(port, port.layout.bank_at(self.slot, self.side))? {
                        Some(seal) => self.judge_seal(port.layout, contents, &seal),
                        None => self.end_side(port.layout, contents),
                    }
                }
                Stage::WholeHead | Stage::Whole(_) => self.check_whole(port, contents)?,
                &mut Stage::Neighbour(slot) => self.ask_neighbour(port, slot)?,
                Stage::OtherLayout(search) => {
                    let head = search.next_head(port)?.map(|at| Flaw::at(Field::Range, at));
                    contents.flaw = head.or(contents.flaw).or(self.stray);
                    self.stage = Stage::Done;
                }
                Stage::Done if self.slot == port.layout.slot => return Ok(()),
                // That was slot 0, on the way to this one.
                Stage::Done => {
                    let is_occupied = contents.whole.is_some();
                    *contents = Contents { is_occupied, ..Contents::NOTHING };
                    *table = Table::EMPTY;
                    *self = Self::START;
                    self.stage = Stage::Head;
                    self.slot = port.layout.slot;
                }
            }
        }
    }

    const fn bank_start(&self, layout: &Layout) -> u32 {
        layout.bank_at(self.slot, self.side)
    }

    /// Turns to the other side, and says whether that has yet to have its turn.
    const fn turn(&mut self) -> bool {
        self.side = self.side.other();
        matches!(self.side, Side::Second)
    }

    /// Slot 0 is scanned first wherever it may hold a payload of `Banks`.
    fn probe(&mut self, port: &mut Port<'_>) -> Result<(), Stop> {
        if port.word(self.bank_start(port.layout), 0)?.is_some_and(banks::is_marked) {
            self.side = Side::First;
            self.stage = Stage::Head;
        } else if !self.turn() {
            self.slot = port.layout.slot;
            self.stage = Stage::Head;
        }
        Ok(())
    }

    fn read_head(&mut self, port: &mut Port<'_>, contents: &mut Contents) -> Result<(), Stop> {
        let layout = port.layout;
        let address = self.bank_start(layout);
        if let Some(head) = port.head(address)? {
            contents.note(head.sequence);
            match head.bank(layout, self.side, address) {
                Some(_) if !head.suits(layout, address) => {
                    self.misfit = Some(Flaw::at(Field::Range, address));
                }
                Some(bank) => self.banks[self.side as usize] = Some(bank),
                None => {
                    let found = head.version.into();
                    self.misfit = Some(Flaw { field: Field::Version, found, address });
                }
            }
        }
        if !self.turn() {
            let is_second_newer = match &self.banks {
                [Some(first), Some(second)] => is_newer(second.sequence, first.sequence),
                [_, second] => second.is_some(),
            };
            self.side = if is_second_newer { Side::Second } else { Side::First };
            self.begin_side(layout);
        }
        Ok(())
    }

    fn begin_side(&mut self, layout: &Layout) {
        match self.banks[self.side as usize] {
            Some(bank) if bank.version == Version::One => self.begin_tail(bank, bank.run_end),
            Some(bank) => self.stage = Stage::RunMark(bank),
            None => self.begin_headless(layout),
        }
    }

    fn begin_tail(&mut self, bank: Bank, from: u32) {
        self.stage = Stage::Tail(Replay::new(bank, from));
    }

    fn begin_headless(&mut self, layout: &Layout) {
        let start = self.bank_start(layout);
        self.stage = Stage::Headless(Search::among(start..start + layout.bank_len));
    }

    fn read_run_mark(&mut self, port: &mut Port<'_>, contents: &mut Contents) -> Result<(), Stop> {
        let Stage::RunMark(mut bank) = self.stage else { return Err(Stop::Broken) };
        let stored = &mut [0; RUN_MARK_LEN as usize];
        let is_read = bank.run_start() <= bank.end && port.fill(bank.run_mark(), stored, 0)?;
        let is_blank = [0, 0xFF].iter().any(|fill| stored.iter().all(|byte| byte == fill));
        let mark = Mark::parse(stored, RUNS, bank.run_mark() - bank.start).filter(|_| is_read);
        if is_read && is_blank || mark.as_ref().is_some_and(|mark| mark.sequence != bank.sequence) {
            // The move to this bank was not finished, so it never had a seal.
            self.end_side(port.layout, contents);
        } else if let Some(Mark { values: [run_end, last_block, salt], .. }) = mark
            && [bank.units.run_start(), last_block, run_end, port.layout.bank_len].is_sorted()
        {
            bank.run_end = bank.start + run_end;
            bank.salt = salt;
            self.begin_tail(bank, bank.start + last_block);
        } else {
            self.begin_headless(port.layout);
        }
        Ok(())
    }

    fn judge_tail(&mut self, layout: &Layout, contents: &mut Contents, table: &mut Table) {
        let Stage::Tail(replay) = &self.stage else { return };
        contents.commit = replay.commit;
        contents.flaw = contents.flaw.or(replay.damage.map(Flaw::damage));
        if let Some(Doubt { address, seal }) = replay.doubt {
            self.doubt = Some(Flaw::damage(address));
            contents.loose_seal = Some(seal).filter(|_| replay.commit.is_none());
        }
        if replay.commit.is_some() {
            contents.was_cut |= replay.has_leftovers;
            self.is_indexed = !replay.has_leftover_rows && replay.doubt.is_none();
        } else {
            // A torn seal there may yet come to be read as whole, so the older bank takes no more.
            contents.was_cut = true;
            self.can_append = false;
            *table = Table::EMPTY;
        }
        self.end_side(layout, contents);
    }

    /// A seal that is newer than the last commit shows that the bank's start has been damaged.
    fn judge_seal(&mut self, layout: &Layout, contents: &mut Contents, seal: &Sighting) {
        let Some(sequence) = seal.sequence else {
            self.stray = Some(Flaw::at(Field::Range, seal.address));
            return;
        };
        let is_stale = match (&self.banks[self.side as usize], &contents.commit) {
            (Some(own), _) => is_newer(own.sequence, sequence),
            (None, Some(commit)) => !is_newer(sequence, commit.bank.sequence),
            (None, None) => false,
        };
        if is_stale {
            // A bank is written from its start, so nothing newer lies behind this.
            return self.end_side(layout, contents);
        }
        contents.note(sequence);
        let start = self.bank_start(layout);
        let units = layout.units;
        if units.tear_by_the_block() && seal.address - start < units.commit.max(HEAD_LEN) {
            // Writing the seal may have torn the head beside it.
            self.doubt = Some(Flaw::damage(start));
            contents.loose_seal = Some(seal.address);
        } else {
            contents.flaw.get_or_insert(Flaw::damage(start));
        }
    }

    fn end_side(&mut self, layout: &Layout, contents: &mut Contents) {
        self.side = self.side.other();
        let is_older = contents.commit.is_some() && self.banks[self.side as usize].is_some();
        if !self.is_second && !is_older {
            self.is_second = true;
            self.begin_side(layout);
        } else if let Some(Commit { bank, .. }) = &contents.commit {
            let is_newest = contents.sequence == Some(bank.sequence);
            contents.flaw = self.misfit.filter(|_| !is_newest).or(contents.flaw);
            contents.was_cut |= self.doubt.is_some();
            contents.spare = bank.side.other();
            self.can_append &= self.doubt.is_none()
                && contents.flaw.is_none()
                && bank.version == Version::Two
                && bank.units == layout.units;
            self.stage = Stage::Done;
        } else {
            contents.flaw = self.misfit.or(contents.flaw);
            self.side = Side::First;
            if self.slot == 0 {
                self.stage = Stage::WholeHead;
            } else {
                self.end_without_commit(contents);
            }
        }
    }

    /// Judges a bank of `Banks` as they do.
    fn check_whole(&mut self, port: &mut Port<'_>, contents: &mut Contents) -> Result<(), Stop> {
        let layout = port.layout;
        let start = self.bank_start(layout);
        let found = &mut self.wholes[self.side as usize];
        if let Stage::Whole(reading) = &mut self.stage {
            found.is_good =
                reading.finish(port)? && port.word(reading.end, 0)? == Some(reading.crc.value());
        } else {
            // A head that cannot be read may as well be a journal's that was cut short.
            let mut head = [0; banks::HEAD_LEN as usize];
            if !port.fill(start, &mut head, 0)? {
                head.fill(0);
            }
            if let Some(len) = found.parse(&head, layout.half) {
                self.stage = Stage::Whole(Value::over(start, len));
                return Ok(());
            }
        }
        self.stage = Stage::WholeHead;
        if found.is_marked && !found.is_good && port.look_again(start) || self.turn() {
            return Ok(());
        }
        let (newest, status) = banks::judge(&self.wholes);
        contents.was_cut = status == Status::Recovered;
        if status == Status::Damaged {
            contents.flaw.get_or_insert(Flaw::at(Field::Checksum, layout.start));
        }
        let Some(newest) = newest else {
            self.end_without_commit(contents);
            return Ok(());
        };
        let side = if newest == 0 { Side::First } else { Side::Second };
        let payload = layout.bank_at(0, side) + banks::HEAD_LEN;
        contents.whole = self.wholes[side as usize].len.map(|len| (payload, len));
        contents.spare = side.other();
        self.stage = Stage::Done;
        Ok(())
    }

    fn end_without_commit(&mut self, contents: &mut Contents) {
        // With nothing to go back to, a commit that is in doubt can only be called damaged.
        contents.flaw = contents.flaw.or(self.doubt);
        // Stale seals of another layout look like damage, and to salvage that would give its save up.
        let is_unexplained = contents.flaw.is_none_or(|flaw| flaw.field == Field::Frame);
        self.stage =
            if is_unexplained && !contents.is_occupied { Stage::Neighbour(0) } else { Stage::Done };
    }

    /// One head of this layout shows that the game has taken the range over.
    fn ask_neighbour(&mut self, port: &mut Port<'_>, slot: u8) -> Result<(), Stop> {
        let layout = port.layout;
        let address = layout.bank_at(slot, self.side);
        if port.head(address)?.is_some_and(|head| head.suits(layout, address)) {
            self.stage = Stage::Done;
        } else if !self.turn() {
            self.stage = if slot + 1 < layout.slots {
                Stage::Neighbour(slot + 1)
            } else {
                Stage::OtherLayout(Search::among(layout.start..layout.start + 2 * layout.half))
            };
        }
        Ok(())
    }
}
