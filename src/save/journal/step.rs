//! One step of saving: the deltas that are due, a commit once there are none, and then a share of any
//! move between the banks.

use super::{Job, identity};
use crate::codec::stream::{Halt, Output};
use crate::error::{Error, Invariant};
use crate::grid::{Pos, Region};
use crate::storage::log::{Allowance, Heading, Layout, Log, Moved, SEAL_LEN, Stop};
use crate::world::{Mark, Step};

/// The steps from one commit to the next on a memory that wears: five seconds, at 60 frames a second.
const DEFAULT_SPACING: u16 = 300;

/// Steps with nothing to write look this seldom whether a second journal has changed the slot.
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
    /// The deltas that a step takes whatever its budget. It doubles while steps do not gain.
    least_deltas: u32,
}

impl Pace {
    pub(super) const NEW: Self =
        Self { spacing: None, rest: 0, idle_steps: 0, backlog: None, least_deltas: 1 };

    pub(super) fn begin_rest(&mut self, layout: &Layout) {
        let default = if layout.erases_freely { 0 } else { DEFAULT_SPACING };
        *self = Self { spacing: self.spacing, rest: self.spacing.unwrap_or(default), ..Self::NEW };
    }
}

/// How far a step has got.
pub(super) struct Stepping<'a> {
    stage: Stage,
    /// The game's own bytes.
    state: &'a [u8],
    budget: u32,
    /// Whether the game waits for the commit.
    is_urgent: bool,
    /// The deltas that it may still write beyond its budget. A commit counts as one.
    owed: u32,
    due_at_start: usize,
    /// The chunk that it is about to write.
    chunk: Option<Pos>,
    /// Whether the game's state is that of the last commit, once they have been compared.
    is_state_saved: Option<bool>,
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
    Over(Step),
}

impl<'a> Stepping<'a> {
    /// Without a budget it is urgent.
    pub(super) fn new(state: &'a [u8], budget: Option<usize>) -> Self {
        Self {
            stage: Stage::Counting,
            state,
            budget: budget.and_then(|bytes| bytes.max(1).try_into().ok()).unwrap_or(u32::MAX),
            is_urgent: budget.is_none(),
            owed: 0,
            due_at_start: 0,
            chunk: None,
            is_state_saved: None,
        }
    }
}

impl Job<'_, '_> {
    pub(super) fn step(&mut self, step: &mut Stepping<'_>) -> Result<Step, Stop> {
        loop {
            if self.engine.log.is_busy {
                self.make_up_for_losses()?;
            }
            let next = match step.stage {
                Stage::Counting => Ok(self.count(step)),
                Stage::Deciding => self.decide(step),
                Stage::Appending if self.world.due_len() != 0 => self.append_delta(step),
                Stage::Appending => self.append_notes(step),
                Stage::Sealing => self.seal(step),
                Stage::Checking => self.engine.log.read_back(self.port).map(|()| Stage::Moving),
                Stage::Moving => self.advance_move(step),
                Stage::Ending => self.end(step),
                Stage::Over(outcome) => return Ok(outcome),
            };
            step.stage = match (next, step.stage) {
                (Err(Stop::Later), Stage::Appending) => Stage::Checking,
                (Err(Stop::Later), _) => Stage::Ending,
                (next, _) => next?,
            };
        }
    }

    /// Makes due what the log has given up or found damaged, where RAM still has it.
    fn make_up_for_losses(&mut self) -> Result<(), Stop> {
        if core::mem::take(&mut self.engine.log.has_lost_values) {
            self.world.store.make_written_due()?;
        }
        if core::mem::take(&mut self.engine.log.index.damage.wants_values) {
            self.world.store.make_all_due()?;
        }
        Ok(())
    }

    fn count(&mut self, step: &Stepping<'_>) -> Stage {
        let pace = &mut self.engine.pace;
        pace.rest = pace.rest.saturating_sub(1);
        pace.idle_steps = pace.idle_steps.saturating_add(1);
        self.port.state.allowance = Some(Allowance { bytes: step.budget, may_erase: true });
        Stage::Deciding
    }

    /// Whether the last commit is the world and the state as they are now.
    fn is_saved(&mut self, step: &mut Stepping<'_>) -> Result<bool, Stop> {
        let log = &self.engine.log;
        Ok(self.world.due_len() == 0
            && log.is_settled()
            && !log.has_lost_values
            && log.notes.window == Some(self.world.window())
            && self.is_state_saved(step)?)
    }

    /// It compares the bytes themselves, since two states can have one hash.
    fn is_state_saved(&mut self, step: &mut Stepping<'_>) -> Result<bool, Stop> {
        let mut rest = step.state;
        let Some(saved) = self.engine.log.notes.state.filter(|saved| saved.len() == rest.len())
        else {
            return Ok(false);
        };
        if let Some(is_saved) = step.is_state_saved {
            return Ok(is_saved);
        }
        let mut reading = saved.at_once(self.port)?;
        while let piece @ [_, ..] = reading.take(self.port, usize::MAX)?
            && let Some(later) = rest.strip_prefix(piece)
        {
            rest = later;
        }
        let is_saved = rest.is_empty() && reading.confirm(self.port)?;
        Ok(*step.is_state_saved.insert(is_saved))
    }

    fn decide(&mut self, step: &mut Stepping<'_>) -> Result<Stage, Stop> {
        let may_append =
            step.is_urgent || self.engine.pace.rest == 0 || self.engine.log.is_unsealed();
        if self.follows() && !self.must_replace() && !self.engine.log.is_moving() {
            let is_saved = self.is_saved(step)?;
            if is_saved && !step.is_urgent && self.engine.pace.idle_steps < IDLE_STEPS_FOR_A_LOOK {
                if self.engine.log.has_last_seal(self.port)? {
                    return Ok(Stage::Over(Step::Done));
                }
                // The card may have been swapped, so the closer look comes now.
                self.engine.pace.idle_steps = IDLE_STEPS_FOR_A_LOOK;
            } else if !is_saved && !may_append {
                return Ok(Stage::Over(Step::Pending));
            }
        }
        self.take_on()?;
        self.engine.log.is_busy = true;
        let pace = &mut self.engine.pace;
        pace.idle_steps = 0;
        step.due_at_start = self.world.due_len();
        if pace.backlog.take().is_some_and(|backlog| step.due_at_start >= backlog) {
            pace.least_deltas = pace.least_deltas.saturating_mul(2);
        }
        step.owed = pace.least_deltas;
        Ok(if may_append { Stage::Appending } else { Stage::Moving })
    }

    fn must_replace(&mut self) -> bool {
        self.world.link().was_reset
            || self.engine.is_replacing && self.engine.log.replacement.is_none()
    }

    /// Makes sure that this world may be written to what the slot now holds.
    fn take_on(&mut self) -> Result<(), Stop> {
        if self.follows() && !self.engine.log.is_unchanged(self.port)? {
            // These refusals come before the old card is forgotten, so that it can be put back.
            if !self.engine.may_replace {
                return Err(self.port.refuse(Error::NotLoaded));
            }
            self.port.pass_on(self.world.link().check_present(&Region::ALL))?;
        }
        self.engine.refresh(self.port)?;
        let is_new = !self.follows();
        if is_new {
            self.check_newcomer().map_err(|error| self.port.refuse(error))?;
        }
        if is_new || self.must_replace() {
            self.engine.log.replace(self.port, self.world.label());
            self.engine.is_replacing = true;
            self.world.store.make_all_due()?;
            self.world.link().was_reset = false;
            self.world.link().may_drop = false;
        }
        self.world.link().is_from_save = true;
        // A copy of the world as it was before this step is another world from now on.
        self.engine.token = self.engine.stamp(&mut self.world);
        Ok(())
    }

    /// Refuses a world that the journal has not been following, unless it may replace the save.
    fn check_newcomer(&mut self) -> Result<(), Error> {
        let label = self.world.label();
        let link = self.world.link();
        let engine = &self.engine;
        match engine.log.label().filter(|_| engine.token.is_some() && !engine.may_replace) {
            None if !engine.is_free() => Err(Error::NotLoaded),
            Some(own) if identity(&own) != identity(&label) => {
                Err(Error::WrongBase { saved: identity(&own), current: identity(&label) })
            }
            // Two journals would take the world from each other in every frame.
            Some(own) if own != label || link.token.is_some() => Err(Error::NotLoaded),
            _ => link.check_present(&Region::ALL),
        }
    }

    /// Makes room for a delta or a commit, or leaves it for later.
    fn make_room(&mut self, step: &mut Stepping<'_>, frames_len: u32) -> Result<(), Stop> {
        let log = &mut self.engine.log;
        // Nothing is spoilt by this refusal, so the next step has nothing to erase.
        Log::check_len(self.port, frames_len).inspect_err(|_| log.is_busy = false)?;
        let cost = frames_len + log.skip_len() + if step.chunk.is_some() { 0 } else { SEAL_LEN };
        if cost > self.port.bytes_left() && step.owed == 0 {
            self.engine.pace.backlog = Some(step.due_at_start);
            return Err(Stop::Later);
        } else if !log.make_room(self.port, step.chunk.as_ref(), frames_len)? {
            return Err(Stop::Later);
        }
        self.port.spend(cost);
        step.owed = step.owed.saturating_sub(1);
        Ok(())
    }

    fn append_delta(&mut self, step: &mut Stepping<'_>) -> Result<Stage, Stop> {
        if step.chunk.is_none() {
            step.chunk = self.world.store.next_due()?;
        }
        let chunk = step.chunk.must()?;
        let heading = &Heading::Key(chunk);
        let len = self.world.delta_len(chunk);
        self.make_room(step, heading.frame_len(len))?;
        let log = &mut self.engine.log;
        log.begin_frame(self.port, heading, len)?;
        let mut stop = Stop::Broken;
        let mut push =
            |bytes: &[u8]| log.push_value(self.port, bytes).map_err(|e| stop = e).is_ok();
        Output::feed(&mut push, |output| self.world.write_delta(chunk, output))
            .map_err(|Halt| stop)?;
        log.end_frame(self.port)?;
        self.world.store.mark_written(chunk)?;
        step.chunk = None;
        Ok(Stage::Appending)
    }

    /// Writes the window and the state, where they have changed.
    fn append_notes(&mut self, step: &mut Stepping<'_>) -> Result<Stage, Stop> {
        if self.is_saved(step)? {
            return Ok(if step.is_urgent { Stage::Ending } else { Stage::Checking });
        }
        let window = self.world.window();
        let has_moved = self.engine.log.notes.window != Some(window);
        let notes = [
            has_moved.then_some((Heading::Window(window), &[][..])),
            (!self.is_state_saved(step)?).then_some((Heading::State, step.state)),
        ];
        let lens = notes.iter().flatten().map(|(heading, value)| heading.frame_len(value.len()));
        self.make_room(step, lens.fold(0, u32::saturating_add))?;
        for (heading, value) in notes.iter().flatten() {
            self.engine.log.put(self.port, heading, value)?;
        }
        Ok(Stage::Sealing)
    }

    fn seal(&mut self, step: &mut Stepping<'_>) -> Result<Stage, Stop> {
        self.engine.log.seal(self.port)?;
        self.world.store.mark_saved(Mark::Written)?;
        self.engine.may_replace = false;
        self.engine.is_replacing = false;
        // The commit has left behind whatever damage was told.
        self.engine.has_told_of_damage = false;
        self.engine.pace.begin_rest(self.port.layout);
        step.is_state_saved = Some(true);
        Ok(if step.is_urgent { Stage::Ending } else { Stage::Moving })
    }

    fn advance_move(&mut self, step: &mut Stepping<'_>) -> Result<Stage, Stop> {
        let allowance = self.port.state.allowance.as_mut().must()?;
        if allowance.bytes == step.budget {
            // Where edits outrun the budget, a move that they wait for must keep up as they do.
            let least = self.engine.pace.least_deltas.div_ceil(2).saturating_mul(LEAST_MOVE_LEN);
            step.budget = step.budget.max(least);
            allowance.bytes = step.budget;
        }
        step.owed = 0;
        match self.engine.log.advance(self.port, &mut |chunk| self.world.is_due(*chunk))? {
            Moved::Nothing => Ok(Stage::Ending),
            Moved::Opened => Ok(Stage::Moving),
            // The old bank cannot be given up before the new one has a seal.
            Moved::Wholly => Ok(Stage::Appending),
            Moved::Measured(kept_len) => {
                let len = kept_len.saturating_add(self.commit_len(step.state)?);
                let log = &mut self.engine.log;
                log.judge_fit(self.port, len).inspect_err(|_| log.is_busy = false)?;
                Ok(Stage::Ending)
            }
        }
    }

    /// The bytes of the frames that a new bank would be given now.
    fn commit_len(&mut self, state: &[u8]) -> Result<u32, Stop> {
        let window_len = Heading::Window(self.world.window()).frame_len(0);
        let mut len = Heading::State.frame_len(state.len()).saturating_add(window_len);
        for _ in 0..self.world.due_len() {
            let chunk = self.world.store.next_due()?.must()?;
            len = len.saturating_add(Heading::Key(chunk).frame_len(self.world.delta_len(chunk)));
        }
        Ok(len)
    }

    fn end(&mut self, step: &mut Stepping<'_>) -> Result<Stage, Stop> {
        self.engine.log.read_back(self.port)?;
        let outcome = if self.is_saved(step)? { Step::Done } else { Step::Pending };
        self.engine.log.is_busy = false;
        Ok(Stage::Over(outcome))
    }
}
