//! One step of saving: entries for the chunks that are due, and a commit once there are none.

use super::followed::Followed;
use super::frames::{Position, window_positions};
use super::front::Work;
use super::locate::{Filter, Repointing};
use super::{Book, Draft};
use crate::codec::stream::{Halt, Output};
use crate::error::{Argument, Error, Invariant};
use crate::grid::Pos;
use crate::save::entry::{At, Entry, Version};
use crate::storage::banks::Status;
use crate::storage::log::{
    FRAME_OVERHEAD, Frame, FrameCheck, HEAD_LEN, Hash, Kind, Port, Room, Stop, Tail,
};
use crate::world::journaling::Due;
use crate::world::{ANNEX, Step};

/// What marking one chunk counts for in a step's budget, and how many any step marks.
const MARK_COST: u32 = 8;
const LEAST_MARKS: u32 = 16;

/// The frame of one changed cell. A step does not look for an entry with less than this left.
const LEAST_ENTRY_LEN: u32 = FRAME_OVERHEAD + 7;

/// How far a step has got.
pub(super) struct Pass {
    /// The bytes that it may still write.
    pub(super) budget: u32,
    may_erase: bool,
    entries: u32,
    stage: Stage,
    pub(super) outcome: Step,
}

enum Stage {
    Beginning,
    /// The step goes to chunks that have addresses in the old bank.
    Repointing,
    /// All chunks must go to the spare bank.
    Restarting,
    Marking,
    Appending,
    /// The first chunk that is due is a stub, and its entry is being copied.
    Copying(FrameCheck),
    /// Its entry is written or measured.
    Taking,
    /// The step is over but for reading back.
    Pausing,
    Checking(Frame),
    Sealing(Frame),
    Over,
}

impl Pass {
    pub(super) const NONE: Self = Self {
        budget: 0,
        may_erase: true,
        entries: 0,
        stage: Stage::Beginning,
        outcome: Step::Pending,
    };

    #[inline(never)]
    pub(super) fn begin(&mut self, budget: usize) {
        *self = Self { budget: u32::try_from(budget).unwrap_or(u32::MAX).max(1), ..Self::NONE };
    }
}

impl Book {
    const fn affords(&self, pass: &Pass, entry_len: u32) -> bool {
        entry_len <= pass.budget || pass.entries < self.pace
    }

    const fn run_out(&mut self, pass: &mut Pass) {
        (self.ran_out, pass.stage) = (true, Stage::Pausing);
    }

    /// Whether this is the world that the log describes, but for the chunks that are due.
    pub(super) fn follows(&self, world: &Followed<'_>) -> bool {
        self.token != 0 && self.token == world.engine.state().token()
    }

    /// Gives the world a token that no other world or journal is likely to have.
    pub(super) fn stamp(&mut self, world: &mut Followed<'_>, words: [u32; 2]) {
        let mut hash = Hash(self.token);
        hash.update(words.map(u32::to_le_bytes).as_flattened());
        self.token = hash.0.max(1);
        world.engine.set_token(self.token);
    }

    #[inline(never)]
    pub(super) fn step(
        &mut self,
        port: &mut Port<'_>,
        world: &mut Followed<'_>,
        state: &[u8],
        Work { pass, due, batch, .. }: &mut Work,
    ) -> Result<(), Stop> {
        loop {
            match pass.stage {
                Stage::Beginning => self.begin(port, world, state, pass)?,
                Stage::Repointing => {
                    self.repoint(port, world, batch, &mut pass.budget)?;
                    pass.stage = Stage::Over;
                }
                Stage::Appending if world.due() == 0 => {
                    self.append_state(port, world, state, pass)?
                }
                Stage::Appending if !self.affords(pass, LEAST_ENTRY_LEN) => self.run_out(pass),
                Stage::Appending => match next_due(world, self.turn, due).must()? {
                    due if due.stub != 0 => self.begin_copy(port, due, pass)?,
                    due => self.append(port, world, due, pass)?,
                },
                Stage::Taking => {
                    self.take(world, due.as_ref().must()?)?;
                    pass.stage = Stage::Appending;
                }
                Stage::Restarting | Stage::Marking => self.mark(port, world, pass),
                Stage::Over => return Ok(()),
                _ => self.finish_stage(port, world, state, pass)?,
            }
        }
    }

    #[inline(never)]
    fn begin(
        &mut self,
        port: &mut Port<'_>,
        world: &mut Followed<'_>,
        state: &[u8],
        pass: &mut Pass,
    ) -> Result<(), Stop> {
        if self.contents.is_occupied || !(self.is_open || self.status() == Status::Empty) {
            return Err(port.refuse(Error::NotLoaded));
        }
        if core::mem::take(&mut self.is_busy) {
            self.lose_draft();
        }
        if !self.follows(world) {
            world.drop_addresses().map_err(|error| port.refuse(error))?;
            // None of the old entries is this world's.
            (self.is_open, self.repointing, self.taken) = (true, None, Filter::FULL);
            self.lose_draft();
            self.stamp(world, [port.layout.address(), self.contents.sequence]);
        } else if self.repointing.is_some() {
            let is_idle = self.is_idle(world, state);
            (pass.stage, pass.outcome) =
                (Stage::Repointing, if is_idle { Step::Done } else { Step::Pending });
            return Ok(());
        } else if self.is_idle(world, state) {
            (pass.stage, pass.outcome) = (Stage::Over, Step::Done);
            world.engine.store.mark_saved();
            return Ok(());
        }
        let ran_out = core::mem::take(&mut self.ran_out);
        if world.due() >= self.backlog && (ran_out || self.pace == 1) {
            self.pace = self.pace.saturating_mul(2);
        }
        (self.backlog, self.is_busy) = (world.due(), true);
        if self.draft == Draft::Nothing {
            self.tail = self.tail.take().or_else(|| Tail::after_scan(&mut self.contents));
            self.draft = if self.tail.is_some() { Draft::Appending } else { Draft::Lost };
        }
        pass.stage = match self.draft {
            Draft::Lost | Draft::TooLarge => Stage::Restarting,
            _ if self.marking.is_some() => Stage::Marking,
            _ => Stage::Appending,
        };
        Ok(())
    }

    fn is_idle(&self, world: &Followed<'_>, state: &[u8]) -> bool {
        self.draft == Draft::Nothing && world.due() == 0 && hash_of(state) == self.state_hash
    }

    /// Begins a move or its measuring, or goes on making all chunks due for it.
    #[inline(never)]
    fn mark(&mut self, port: &Port<'_>, world: &mut Followed<'_>, pass: &mut Pass) {
        if matches!(pass.stage, Stage::Restarting) {
            self.marking = Some(world.engine.begin_marking());
            (self.draft, self.tail) = match self.draft {
                Draft::TooLarge => (Draft::Measuring(HEAD_LEN), None),
                _ => (Draft::Moving, Some(Tail::in_spare(port, &mut self.contents, world.label()))),
            };
        }
        let chunks = (pass.budget / MARK_COST).max(LEAST_MARKS) as usize;
        self.marking.take_if(|marking| world.engine.mark_some(marking, chunks));
        let goes_on = self.marking.is_none() && world.due() <= chunks / 2;
        (self.backlog, pass.stage) =
            (usize::MAX, if goes_on { Stage::Appending } else { Stage::Pausing });
    }

    /// Makes room for what ends at `end`, and says whether it can be written now. If not, the pass
    /// knows what to do next.
    #[inline(never)]
    fn make_room(&mut self, port: &mut Port<'_>, end: u32, pass: &mut Pass) -> Result<bool, Stop> {
        match self.tail.as_mut().must()?.make_room(port, end, &mut pass.may_erase)? {
            Room::Ready => return Ok(true),
            Room::Later => pass.stage = Stage::Pausing,
            Room::Full if self.draft == Draft::Appending => pass.stage = Stage::Restarting,
            Room::Full => return Err(self.too_large(port, end)),
        }
        Ok(false)
    }

    fn too_large(&mut self, port: &mut Port<'_>, bank_len: u32) -> Stop {
        self.draft = Draft::TooLarge;
        port.refuse(Error::Full { needed: port.layout.range_for(bank_len) })
    }

    /// Opens a frame for an entry, and says so, unless the budget, the room or measuring stands against it.
    #[inline(never)]
    fn open_entry(
        &mut self,
        port: &mut Port<'_>,
        payload_len: u32,
        pass: &mut Pass,
    ) -> Result<bool, Stop> {
        let len = payload_len.saturating_add(FRAME_OVERHEAD);
        let cost = len.saturating_add(self.tail.as_ref().map_or(0, Tail::opening_len));
        if !self.affords(pass, cost) {
            self.run_out(pass);
            return Ok(false);
        }
        let is_opened = if let Draft::Measuring(total) = &mut self.draft {
            *total = total.saturating_add(len);
            false
        } else {
            let end = self.tail.as_ref().must()?.end().saturating_add(len);
            if !self.make_room(port, end, pass)? {
                return Ok(false);
            }
            self.tail.as_mut().must()?.open(port, Kind::Entry, payload_len)?;
            true
        };
        pass.stage = Stage::Taking;
        (pass.budget, pass.entries) =
            (pass.budget.saturating_sub(cost), pass.entries.saturating_add(1));
        Ok(is_opened)
    }

    #[inline(never)]
    fn take(&mut self, world: &mut Followed<'_>, due: &Due) -> Result<(), Stop> {
        self.taken.insert(&due.place.chunk);
        // In a move, a chunk that is edited all the time waits for its next turn.
        self.turn = if self.draft == Draft::Appending || due.place.index == ANNEX {
            0
        } else {
            due.place.index + 1
        };
        Ok(world.engine.clear_due(due.place.index)?)
    }

    #[inline(always)]
    fn append(
        &mut self,
        port: &mut Port<'_>,
        world: &mut Followed<'_>,
        due: &Due,
        pass: &mut Pass,
    ) -> Result<(), Stop> {
        // Most entries fit the page for reading, which spares encoding them a second time.
        let (page, mut len) = (port.lend_page(), 0usize);
        let mut keep = |piece: &[u8]| {
            page.iter_mut().skip(len).zip(piece).for_each(|(kept, &byte)| *kept = byte);
            len = len.saturating_add(piece.len());
            true
        };
        encode(world, due, &mut keep).is_ok().must()?;
        if !self.open_entry(port, u32::try_from(len).unwrap_or(u32::MAX), pass)? {
            return Ok(());
        }
        let tail = self.tail.as_mut().must()?;
        if len <= port.input.len() {
            tail.put_page(port, len)?;
        } else {
            let mut stop = Stop::Broken;
            let mut push =
                |bytes: &[u8]| tail.put(port, bytes).map_err(|error| stop = error).is_ok();
            encode(world, due, &mut push).map_err(|Halt| stop)?;
        }
        tail.close(port)
    }

    #[inline(never)]
    fn begin_copy(&mut self, port: &mut Port<'_>, due: &Due, pass: &mut Pass) -> Result<(), Stop> {
        let (bank, stored) = &self.stored(port, &due.place.chunk, due.stub)?;
        if self.open_entry(port, stored.frame.payload_len, pass)? {
            pass.stage = Stage::Copying(FrameCheck::new(bank, &stored.frame));
        }
        Ok(())
    }

    #[inline(never)]
    fn append_state(
        &mut self,
        port: &mut Port<'_>,
        world: &mut Followed<'_>,
        state: &[u8],
        pass: &mut Pass,
    ) -> Result<(), Stop> {
        let [min, size] = &window_positions(world.window());
        let len = u32::try_from(state.len()).map_err(|_| port.refuse(Argument::FileSize))?;
        let len = len.saturating_add(min.len() + size.len());
        if let Draft::Measuring(total) = self.draft {
            match port.layout.commit_end(total, len) {
                end if end > port.layout.bank_len => return Err(self.too_large(port, end)),
                _ => pass.stage = Stage::Restarting,
            }
            return Ok(());
        }
        let start = self.tail.as_ref().must()?.end();
        let end = port.layout.commit_end(start, len);
        let is_owed = pass.entries == 0 || self.pace > 1 && pass.entries <= self.pace;
        if end - start > pass.budget && !is_owed {
            self.run_out(pass);
        } else if self.make_room(port, end, pass)? {
            let tail = self.tail.as_mut().must()?;
            pass.stage = Stage::Checking(write_state(
                port,
                tail,
                &[min.as_bytes(), size.as_bytes(), state],
                len,
            )?);
        }
        Ok(())
    }

    #[inline(never)]
    fn finish_stage(
        &mut self,
        port: &mut Port<'_>,
        world: &mut Followed<'_>,
        state: &[u8],
        pass: &mut Pass,
    ) -> Result<(), Stop> {
        let last = self.contents.commit.map(|commit| commit.bank);
        match (&mut pass.stage, &mut self.tail) {
            (Stage::Copying(source), Some(tail)) => {
                tail.copy(port, &last.must()?, source)?;
                tail.close(port)?;
                pass.stage = Stage::Taking;
                return Ok(());
            }
            (Stage::Checking(frame), Some(tail)) => {
                tail.read_back(port)?;
                (self.sealing, pass.stage) = (Some(*frame), Stage::Sealing(*frame));
                return Ok(());
            }
            (Stage::Sealing(frame), Some(tail)) => {
                tail.seal(port, frame, &mut self.contents)?;
                if let Some(old) =
                    last.filter(|_| self.draft == Draft::Moving && world.engine.state().kept() != 0)
                {
                    self.repointing = Some(Repointing { old, next: frame.previous });
                }
                (self.draft, self.backlog, self.pace, self.taken) =
                    (Draft::Nothing, usize::MAX, 1, Filter::EMPTY);
                (self.state_hash, self.turn, self.may_locate) = (hash_of(state), 0, true);
                (self.sealing, pass.outcome) = (None, Step::Done);
                world.engine.store.mark_saved();
            }
            (Stage::Pausing, Some(tail)) => tail.read_back(port)?,
            (Stage::Pausing, None) => {}
            _ => return Err(Stop::Broken),
        }
        let words = self.tail.as_ref().map_or([0; 2], Tail::fingerprint);
        self.stamp(world, words);
        (self.is_busy, pass.stage) = (false, Stage::Over);
        Ok(())
    }

    /// Commits an empty state in the spare bank.
    #[inline(never)]
    pub(super) fn delete(&mut self, port: &mut Port<'_>, pass: &mut Pass) -> Result<(), Stop> {
        loop {
            match (&pass.stage, &mut self.tail) {
                (Stage::Beginning, _) => {
                    // After a failed step, the memory may hold a commit that the book does not know.
                    if self.status() == Status::Empty && self.draft == Draft::Nothing {
                        return Ok(());
                    }
                    (self.token, self.repointing, self.is_busy, self.draft) =
                        (0, None, true, Draft::Lost);
                    self.tail = Some(Tail::in_spare(port, &mut self.contents, [0; 6]));
                    pass.stage = Stage::Appending;
                }
                (Stage::Appending, Some(tail)) => {
                    match tail.make_room(port, port.layout.commit_end(tail.end(), 0), &mut true)? {
                        Room::Ready => {
                            pass.stage = Stage::Checking(write_state(port, tail, &[], 0)?)
                        }
                        room => (room == Room::Later).must()?,
                    }
                }
                (&Stage::Checking(frame), Some(tail)) => {
                    tail.read_back(port)?;
                    (self.sealing, pass.stage) = (Some(frame), Stage::Sealing(frame));
                }
                (Stage::Sealing(frame), Some(tail)) => {
                    tail.seal(port, frame, &mut self.contents)?;
                    (self.is_busy, self.draft, self.tail) = (false, Draft::Nothing, None);
                    self.sealing = None;
                    return Ok(());
                }
                _ => return Err(Stop::Broken),
            }
        }
    }
}

#[inline(never)]
fn next_due<'a>(
    world: &mut Followed<'_>,
    turn: usize,
    due: &'a mut Option<Due>,
) -> Option<&'a Due> {
    *due = world.engine.next_due(turn).ok();
    due.as_ref()
}

/// Hands `push` the payload of a chunk's frame, while it returns `true`.
#[inline(never)]
fn encode(
    world: &mut Followed<'_>,
    due: &Due,
    push: &mut dyn FnMut(&[u8]) -> bool,
) -> Result<(), Halt> {
    let reader = &world.engine.reader();
    let entry = &Entry::of(reader, &due.place, &due.slot, Version::Two);
    Output::feed(push, |output| {
        write_position(output, &due.place.chunk)?;
        if entry.is_empty() { Ok(()) } else { entry.write(output, At::Skipping(0), world.bench) }
    })
}

#[inline(never)]
fn write_position(output: &mut Output<'_>, chunk: &Pos) -> Result<(), Halt> {
    output.put(Position::of(chunk).as_bytes())
}

fn write_state(
    port: &mut Port<'_>,
    tail: &mut Tail,
    parts: &[&[u8]],
    len: u32,
) -> Result<Frame, Stop> {
    let frame = tail.open(port, Kind::State, len)?;
    parts.iter().try_for_each(|part| tail.put(port, part))?;
    tail.close(port)?;
    tail.pad(port);
    Ok(frame)
}

fn hash_of(state: &[u8]) -> Hash {
    let mut hash = Hash::NEW;
    hash.update(state);
    hash
}
