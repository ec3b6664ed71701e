//! Copying the last commit of one journal to another.

use core::fmt;

use super::Tie;
use super::fetch::damage_at;
use crate::error::{Error, StreamError};
use crate::grid::Region;
use crate::storage::log::{Cursor, Heading, Label, Notes, Port, Reading, Stop, Value};

/// Why [`Journal::copy_to`](super::Journal::copy_to) failed. Both journals keep their last commit.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
pub enum CopyError<S, T> {
    /// The save could not be read.
    Source(StreamError<S>),
    /// It could not be written to the other journal.
    Target(StreamError<T>),
}

impl<S: fmt::Debug, T: fmt::Debug> fmt::Display for CopyError<S, T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Source(error) => write!(f, "the journal to copy: {error}"),
            Self::Target(error) => write!(f, "the journal to copy to: {error}"),
        }
    }
}

impl<S: fmt::Debug, T: fmt::Debug> core::error::Error for CopyError<S, T> {}

/// Lets `?` turn the failure of a copy within [`Sram`](crate::save::Sram) into a plain [`Error`].
impl From<CopyError<Error, Error>> for Error {
    fn from(error: CopyError<Error, Error>) -> Self {
        let (CopyError::Source(error) | CopyError::Target(error)) = error;
        error.into()
    }
}

/// Why a copy stopped, and at which end.
pub(super) enum CopyStop {
    Source(Stop),
    Target(Stop),
}

/// One end of a copy.
pub(super) struct End<'a, 'b> {
    pub(super) tie: &'a mut Tie,
    pub(super) port: &'a mut Port<'b>,
}

/// How far a copy has got.
pub(super) struct Copying {
    stage: Stage,
    notes: Notes,
    /// The value that is on its way.
    value: Option<(Value, Reading)>,
}

enum Stage {
    Scanning,
    Opening,
    /// The entries go to the target's run.
    Entries(Cursor),
    Notes,
    Sealing,
}

impl Copying {
    pub(super) const NEW: Self = Self { stage: Stage::Scanning, notes: Notes::NONE, value: None };

    pub(super) fn run(
        &mut self,
        source: &mut End<'_, '_>,
        target: &mut End<'_, '_>,
    ) -> Result<(), CopyStop> {
        use CopyStop::{Source, Target};
        loop {
            if let Some((value, reading)) = &mut self.value {
                copy_value(source, target, value, reading)?;
                self.value = None;
            }
            match &mut self.stage {
                Stage::Scanning => self.begin(source, target)?,
                Stage::Opening => {
                    let seed = source.tie.store.fingerprint();
                    if target.tie.store.begin_filling(target.port, seed).map_err(Target)? {
                        self.stage = Stage::Entries(Cursor::new(Region::ALL));
                    }
                }
                Stage::Entries(cursor) => {
                    let index = &mut source.tie.store.index;
                    let Some(row) = index.peek(source.port, cursor).map_err(Source)? else {
                        self.end_entries(source)?;
                        continue;
                    };
                    let value = index.value_of(source.port, &row).map_err(Source)?;
                    if let Some(value) = value.filter(|value| !value.is_empty()) {
                        let heading = &Heading::Entry(row.key);
                        let store = &mut target.tie.store;
                        if !store
                            .make_room_in_run(target.port, heading.frame_len(value.len()))
                            .map_err(Target)?
                        {
                            return Err(too_small(source, target));
                        }
                        store.begin_frame(target.port, heading, value.len()).map_err(Target)?;
                        self.value = Some((value, value.reading()));
                    }
                    cursor.pass(&row.key);
                }
                Stage::Notes => self.begin_notes(source, target)?,
                Stage::Sealing => {
                    target.tie.store.seal(target.port).map_err(Target)?;
                    target.tie.take_over(source.tie);
                    return Ok(());
                }
            }
        }
    }

    fn begin(
        &mut self,
        source: &mut End<'_, '_>,
        target: &mut End<'_, '_>,
    ) -> Result<(), CopyStop> {
        let (label, notes) = source.tie.begin_copy(source.port).map_err(CopyStop::Source)?;
        target.tie.refresh(target.port).map_err(CopyStop::Target)?;
        if !target.tie.is_free() {
            return Err(CopyStop::Target(target.port.refuse(Error::NotLoaded)));
        }
        target.tie.token = None;
        target.tie.store.replace(target.port, label);
        target.tie.store.is_busy = true;
        self.notes = notes;
        self.stage = Stage::Opening;
        Ok(())
    }

    /// The game hears of damage once, and the next copy goes through without the damaged chunks.
    fn end_entries(&mut self, source: &mut End<'_, '_>) -> Result<(), CopyStop> {
        if let Some(address) = source.tie.damage_to_tell() {
            return Err(CopyStop::Source(source.port.refuse(damage_at(address))));
        }
        self.stage = Stage::Notes;
        Ok(())
    }

    fn begin_notes(
        &mut self,
        source: &mut End<'_, '_>,
        target: &mut End<'_, '_>,
    ) -> Result<(), CopyStop> {
        let Notes { window, state } = self.notes;
        let window = window.map(Heading::Window);
        let len = window.map_or(0, |window| window.frame_len(0))
            + state.map_or(0, |state| Heading::State.frame_len(state.len()));
        let is_ready = target.tie.make_room_at_once(target.port, len).map_err(CopyStop::Target)?;
        let store = &mut target.tie.store;
        if !store.is_unsealed() {
            // They did not fit, and the store has given the new bank up.
            return Err(too_small(source, target));
        } else if !is_ready {
            return Ok(());
        }
        if let Some(window) = &window {
            store.put(target.port, window, &[]).map_err(CopyStop::Target)?;
        }
        if let Some(state) = state {
            store
                .begin_frame(target.port, &Heading::State, state.len())
                .map_err(CopyStop::Target)?;
            self.value = Some((state, state.reading()));
        }
        self.stage = Stage::Sealing;
        Ok(())
    }
}

fn copy_value(
    source: &mut End<'_, '_>,
    target: &mut End<'_, '_>,
    value: &Value,
    reading: &mut Reading,
) -> Result<(), CopyStop> {
    loop {
        // No bytes are taken until they can be written.
        target.port.device.expect_writes().map_err(CopyStop::Target)?;
        match reading.take(source.port, 32).map_err(CopyStop::Source)? {
            [] => break,
            piece => target.tie.store.push_value(target.port, piece).map_err(CopyStop::Target)?,
        }
    }
    if !value.confirms(source.port, reading).map_err(CopyStop::Source)? {
        return Err(CopyStop::Source(source.port.refuse(damage_at(value.start))));
    }
    target.tie.store.end_frame(target.port).map_err(CopyStop::Target)
}

fn too_small(source: &mut End<'_, '_>, target: &mut End<'_, '_>) -> CopyStop {
    let layout = target.port.layout;
    let needed = layout.range_for(layout.bank_len_for(source.tie.store.live_len(source.port)));
    CopyStop::Target(target.port.refuse(Error::Full { needed }))
}

impl Tie {
    /// Lets the store show just its last commit.
    fn begin_copy(&mut self, port: &mut Port<'_>) -> Result<(Label, Notes), Stop> {
        self.store.rewind(port);
        self.store.scan(port)?;
        self.check_unchanged(port)?;
        self.check_readable(port)?;
        // A save that `Banks` left has no entries until it has been loaded and saved.
        let commit = self.store.commit().ok_or_else(|| port.refuse(Error::NotLoaded))?;
        let (label, notes) = (commit.bank.label, commit.notes);
        if let Some(state) = notes.state {
            loop {
                let reading = &mut state.reading_at_once(port)?;
                if state.confirms(port, reading)? {
                    break;
                }
                self.doubt_state(port, state.start)?;
            }
        }
        Ok((label, notes))
    }

    /// Follows the world of the journal whose commit this one now has.
    fn take_over(&mut self, source: &Self) {
        self.close();
        self.token = source.token;
        self.is_replacing = source.is_replacing;
        self.store.has_lost_entries = true;
        self.store.index.damage.wants_values = source.store.index.damage.wants_values;
        self.store.is_busy = false;
    }
}
