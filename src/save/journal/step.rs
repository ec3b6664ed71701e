//! One step of saving: entries for the chunks that are due, a commit once there are none, and then a
//! share of any move between the banks.

use super::{Tie, identity};
use crate::codec::stream::{Halt, Output};
use crate::error::{Error, Invariant};
use crate::grid::Pos;
use crate::save::chunks::Chunks;
use crate::storage::log::{Allowance, Heading, Layout, Moved, Port, Room, SEAL_LEN, Stop, Store};
use crate::world::Step;

/// The steps from one commit to the next on a memory that wears: five seconds, at 60 frames a second.
const DEFAULT_SPACING: u16 = 300;

/// Steps with nothing to write look this seldom whether the memory is still the same.
const IDLE_STEPS_FOR_A_LOOK: u8 = 60;

/// A step that has written nothing else gives a move this many bytes, whatever its budget.
const LEAST_MOVE_LEN: u32 = 96;

/// How often steps commit, and how much they must write to keep up with the game.
#[derive(Debug)]
pub(super) struct Pace {
    /// The game's choice, if it has made one.
    pub(super) spacing: Option<u16>,
    /// The steps until the next commit may be begun.
    pub(super) rest: u16,
    idle_steps: u8,
    /// The chunks that were due when the last step began, if it ran out of budget.
    backlog: Option<usize>,
    /// The entries that a step takes whatever its budget. It doubles while steps do not gain.
    least_entries: u32,
}

impl Pace {
    pub(super) const NEW: Self =
        Self { spacing: None, rest: 0, idle_steps: 0, backlog: None, least_entries: 1 };

    pub(super) fn begin_rest(&mut self, layout: &Layout) {
        let default = if layout.erases_freely { 0 } else { DEFAULT_SPACING };
        *self = Self { spacing: self.spacing, rest: self.spacing.unwrap_or(default), ..Self::NEW };
    }
}

/// How far a step has got.
pub(super) struct Pass {
    stage: Stage,
    budget: u32,
    allowance: Allowance,
    /// Whether the game waits for the commit.
    is_urgent: bool,
    may_append: bool,
    /// The entries that it may still write beyond its budget. A commit counts as one.
    owed: u32,
    due_at_start: usize,
    /// The chunk that it is about to write.
    chunk: Option<Pos>,
    /// Whether the game's state is that of the last commit, once they have been compared.
    is_state_saved: Option<bool>,
    pub(super) outcome: Step,
    /// The address of damage that it has met.
    pub(super) damage: Option<u32>,
}

#[derive(Clone, Copy)]
enum Stage {
    Counting,
    Deciding,
    Appending,
    Sealing,
    /// What was appended is read back before a move can copy it.
    Checking,
    Moving,
    Ending,
    Over,
}

impl Pass {
    pub(super) fn new(budget: usize) -> Self {
        let budget = u32::try_from(budget).unwrap_or(u32::MAX).max(1);
        Self {
            stage: Stage::Counting,
            budget,
            allowance: Allowance { bytes: budget, may_erase: true },
            is_urgent: false,
            may_append: false,
            owed: 0,
            due_at_start: 0,
            chunk: None,
            is_state_saved: None,
            outcome: Step::Pending,
            damage: None,
        }
    }

    pub(super) fn urgent() -> Self {
        Self { is_urgent: true, ..Self::new(usize::MAX) }
    }
}

impl Tie {
    pub(super) fn step(
        &mut self,
        port: &mut Port<'_>,
        world: &mut Chunks<'_>,
        state: &[u8],
        pass: &mut Pass,
    ) -> Result<(), Stop> {
        loop {
            if self.store.is_busy {
                port.heed(self.make_up_for_losses(world, pass))?;
            }
            pass.stage = match pass.stage {
                Stage::Counting => {
                    self.pace.rest = self.pace.rest.saturating_sub(1);
                    self.pace.idle_steps = self.pace.idle_steps.saturating_add(1);
                    Stage::Deciding
                }
                Stage::Deciding => self.decide(port, world, state, pass)?,
                Stage::Appending if !pass.may_append => Stage::Moving,
                Stage::Appending if world.due_len() != 0 => self.append_entry(port, world, pass)?,
                Stage::Appending => self.append_notes(port, world, state, pass)?,
                Stage::Sealing => self.seal(port, world, pass)?,
                Stage::Checking => self.store.read_back(port).map(|()| Stage::Moving)?,
                Stage::Moving => self.advance_move(port, world, state, pass)?,
                Stage::Ending => {
                    self.store.read_back(port)?;
                    if self.is_saved(port, world, state, pass)? {
                        pass.outcome = Step::Done;
                    }
                    self.store.is_busy = false;
                    Stage::Over
                }
                Stage::Over => return Ok(()),
            };
        }
    }

    /// Makes due what the store has given up or found damaged, where RAM still has it.
    fn make_up_for_losses(&mut self, world: &mut Chunks<'_>, pass: &mut Pass) -> Result<(), Error> {
        if core::mem::take(&mut self.store.has_lost_entries) {
            world.make_unsaved_due()?;
        }
        let damage = &mut self.store.index.damage;
        if core::mem::take(&mut damage.wants_values) {
            world.make_all_due()?;
        }
        pass.damage = damage.untold.take().or(pass.damage);
        Ok(())
    }

    /// Whether the last commit is the world and the state as they are now.
    fn is_saved(
        &mut self,
        port: &mut Port<'_>,
        world: &mut Chunks<'_>,
        state: &[u8],
        pass: &mut Pass,
    ) -> Result<bool, Stop> {
        Ok(world.due_len() == 0
            && self.store.is_settled()
            && !self.store.has_lost_entries
            && self.store.notes.window == Some(world.window())
            && self.is_state_saved(port, state, pass)?)
    }

    /// It compares the bytes themselves, since two states can have one hash.
    fn is_state_saved(
        &self,
        port: &mut Port<'_>,
        state: &[u8],
        pass: &mut Pass,
    ) -> Result<bool, Stop> {
        let Some(saved) = self.store.notes.state.filter(|saved| saved.len() == state.len()) else {
            return Ok(false);
        };
        if let Some(is_saved) = pass.is_state_saved {
            return Ok(is_saved);
        }
        let mut reading = saved.reading_at_once(port)?;
        let mut rest = state;
        while let piece @ [_, ..] = reading.take(port, usize::MAX)?
            && let Some(later) = rest.strip_prefix(piece)
        {
            rest = later;
        }
        let is_saved = rest.is_empty() && saved.confirms(port, &mut reading)?;
        Ok(*pass.is_state_saved.insert(is_saved))
    }

    fn decide(
        &mut self,
        port: &mut Port<'_>,
        world: &mut Chunks<'_>,
        state: &[u8],
        pass: &mut Pass,
    ) -> Result<Stage, Stop> {
        pass.may_append = pass.is_urgent || self.pace.rest == 0 || self.store.is_unsealed();
        if self.follows(world) && !self.must_replace(world) && !self.store.is_moving() {
            let is_saved = self.is_saved(port, world, state, pass)?;
            if is_saved && !pass.is_urgent && self.pace.idle_steps < IDLE_STEPS_FOR_A_LOOK {
                pass.outcome = Step::Done;
                return Ok(Stage::Over);
            } else if !is_saved && !pass.may_append {
                return Ok(Stage::Over);
            }
        }
        self.take_on(port, world)?;
        self.store.is_busy = true;
        self.pace.idle_steps = 0;
        pass.due_at_start = world.due_len();
        if self.pace.backlog.take().is_some_and(|backlog| pass.due_at_start >= backlog) {
            self.pace.least_entries = self.pace.least_entries.saturating_mul(2);
        }
        pass.owed = self.pace.least_entries;
        Ok(Stage::Appending)
    }

    fn must_replace(&self, world: &mut Chunks<'_>) -> bool {
        world.link().was_reset || self.is_replacing && !self.store.is_replacing()
    }

    /// Makes sure that this world may be written to what the slot now holds.
    fn take_on(&mut self, port: &mut Port<'_>, world: &mut Chunks<'_>) -> Result<(), Stop> {
        if self.follows(world) && !self.may_replace {
            self.check_unchanged(port)?;
        } else {
            self.refresh(port)?;
        }
        let is_new = !self.follows(world);
        if is_new {
            port.heed(self.check_newcomer(world))?;
        }
        if is_new || self.must_replace(world) {
            self.store.replace(port, world.label());
            self.is_replacing = true;
            port.heed(world.make_all_due())?;
            let link = world.link();
            link.was_reset = false;
            link.may_drop = false;
        }
        world.link().is_from_save = true;
        // A copy of the world as it was before this step is another world from now on.
        self.token = self.stamp(world);
        Ok(())
    }

    /// Refuses a world that the journal has not been following, unless it may replace the save.
    fn check_newcomer(&self, world: &mut Chunks<'_>) -> Result<(), Error> {
        let label = world.label();
        let link = world.link();
        match self.store.label().filter(|_| self.token.is_some() && !self.may_replace) {
            None if !self.is_free() => Err(Error::NotLoaded),
            Some(own) if identity(&own) != identity(&label) => {
                Err(Error::WrongBase { saved: identity(&own), current: identity(&label) })
            }
            // Two journals would take the world from each other in every frame.
            Some(own) if own != label || link.token.is_some() => Err(Error::NotLoaded),
            _ if !link.absent.is_empty() => Err(Error::Evicted { chunk: link.absent.min }),
            _ => Ok(()),
        }
    }

    /// Makes room for an entry or a commit. If it cannot be written now, returns the next stage.
    fn make_room(
        &mut self,
        port: &mut Port<'_>,
        chunk: Option<&Pos>,
        frames_len: u32,
        pass: &mut Pass,
    ) -> Result<Option<Stage>, Stop> {
        // Nothing is spoilt by this refusal, so the next step has nothing to erase.
        Store::check_len(port, frames_len).inspect_err(|_| self.store.is_busy = false)?;
        let cost = frames_len + self.store.skip_len() + if chunk.is_some() { 0 } else { SEAL_LEN };
        if cost > pass.allowance.bytes && pass.owed == 0 {
            self.pace.backlog = Some(pass.due_at_start);
            return Ok(Some(Stage::Checking));
        }
        if self.store.make_room(port, chunk, frames_len, &mut pass.allowance)? != Room::Ready {
            return Ok(Some(Stage::Checking));
        }
        pass.allowance.spend(cost);
        pass.owed = pass.owed.saturating_sub(1);
        Ok(None)
    }

    fn append_entry(
        &mut self,
        port: &mut Port<'_>,
        world: &mut Chunks<'_>,
        pass: &mut Pass,
    ) -> Result<Stage, Stop> {
        if pass.chunk.is_none() {
            pass.chunk = port.heed(world.next_due())?;
        }
        let chunk = pass.chunk.must()?;
        let heading = &Heading::Entry(chunk);
        let len = world.entry_len(chunk);
        if let Some(stage) = self.make_room(port, Some(&chunk), heading.frame_len(len), pass)? {
            return Ok(stage);
        }
        self.store.begin_frame(port, heading, len)?;
        if len != 0 {
            let mut stop = Stop::Broken;
            let mut push = |bytes: &[u8]| {
                self.store.push_value(port, bytes).map_err(|error| stop = error).is_ok()
            };
            Output::feed(&mut push, |output| world.write_entry(chunk, output))
                .map_err(|Halt| stop)?;
        }
        self.store.end_frame(port)?;
        port.heed(world.clear_due(chunk))?;
        pass.chunk = None;
        Ok(Stage::Appending)
    }

    /// Writes the window and the state, where they have changed.
    fn append_notes(
        &mut self,
        port: &mut Port<'_>,
        world: &mut Chunks<'_>,
        state: &[u8],
        pass: &mut Pass,
    ) -> Result<Stage, Stop> {
        if self.is_saved(port, world, state, pass)? {
            return Ok(if pass.is_urgent { Stage::Ending } else { Stage::Checking });
        }
        let window = world.window();
        let notes = [
            (self.store.notes.window != Some(window)).then_some((Heading::Window(window), &[][..])),
            (!self.is_state_saved(port, state, pass)?).then_some((Heading::State, state)),
        ];
        let notes = notes.iter().flatten();
        let lens = notes.clone().map(|(heading, value)| heading.frame_len(value.len()));
        if let Some(stage) = self.make_room(port, None, lens.fold(0, u32::saturating_add), pass)? {
            return Ok(stage);
        }
        for (heading, value) in notes {
            self.store.put(port, heading, value)?;
        }
        Ok(Stage::Sealing)
    }

    fn seal(
        &mut self,
        port: &mut Port<'_>,
        world: &mut Chunks<'_>,
        pass: &mut Pass,
    ) -> Result<Stage, Stop> {
        self.store.seal(port)?;
        port.heed(world.mark_committed())?;
        self.may_replace = false;
        self.is_replacing = false;
        self.pace.begin_rest(port.layout);
        pass.is_state_saved = Some(true);
        Ok(if pass.is_urgent { Stage::Ending } else { Stage::Moving })
    }

    fn advance_move(
        &mut self,
        port: &mut Port<'_>,
        world: &mut Chunks<'_>,
        state: &[u8],
        pass: &mut Pass,
    ) -> Result<Stage, Stop> {
        if pass.allowance.bytes == pass.budget {
            // Where edits outrun the budget, a move that they wait for must keep up as they do.
            let least = self.pace.least_entries.div_ceil(2).saturating_mul(LEAST_MOVE_LEN);
            pass.budget = pass.budget.max(least);
            pass.allowance.bytes = pass.budget;
        }
        pass.owed = 0;
        match self.store.advance(port, &mut pass.allowance, &mut |chunk| world.is_due(*chunk))? {
            Moved::Nothing | Moved::Partly => Ok(Stage::Ending),
            // The old bank cannot be given up before the new one has a seal.
            Moved::Wholly => {
                pass.may_append = true;
                Ok(Stage::Appending)
            }
            Moved::Measured(kept_len) => {
                let len = kept_len.saturating_add(port.heed(commit_len(world, state))?);
                self.store.judge_fit(port, len).inspect_err(|_| self.store.is_busy = false)?;
                Ok(Stage::Ending)
            }
        }
    }
}

/// The bytes of the frames that a new bank would be given now.
fn commit_len(world: &mut Chunks<'_>, state: &[u8]) -> Result<u32, Error> {
    let window_len = Heading::Window(world.window()).frame_len(0);
    let mut len = Heading::State.frame_len(state.len()).saturating_add(window_len);
    for _ in 0..world.due_len() {
        if let Some(chunk) = world.next_due()? {
            len = len.saturating_add(Heading::Entry(chunk).frame_len(world.entry_len(chunk)));
        }
    }
    Ok(len)
}
