//! Copying the last commit of one journal to another.

use core::fmt;

use self::CopyStop::{Source, Target};
use super::Engine;
use crate::error::{Error, Field, StreamError};
use crate::grid::Region;
use crate::storage::log::{Cursor, Heading, Label, Port, Stop, Value};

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
type Opened<'a> = Result<(&'a mut Engine, Port<'a>), Stop>;

/// How far a copy has got.
pub(super) struct Copying {
    stage: Stage,
    /// The value that is on its way.
    value: Option<Value>,
}

enum Stage {
    Scanning,
    Opening,
    /// The deltas go to the target's run.
    Deltas(Cursor),
    Notes,
    Sealing,
}

impl Copying {
    pub(super) const NEW: Self = Self { stage: Stage::Scanning, value: None };

    pub(super) fn run(&mut self, source: Opened<'_>, target: Opened<'_>) -> Result<(), CopyStop> {
        let (source, from) = &mut source.map_err(Source)?;
        let (target, to) = &mut target.map_err(Target)?;
        loop {
            if let Some(reading) = &mut self.value {
                copy_value(reading, from, target, to)?;
                self.value = None;
            }
            match &mut self.stage {
                Stage::Scanning => {
                    let label = source.begin_as_source(from).map_err(Source)?;
                    target.begin_as_target(to, label).map_err(Target)?;
                    self.stage = Stage::Opening;
                }
                Stage::Opening => {
                    target.log.begin_filling(to, source.log.fingerprint()).map_err(Target)?;
                    self.stage = Stage::Deltas(Cursor::new(Region::ALL));
                }
                Stage::Deltas(cursor) => {
                    let next = source.log.index.next(from, cursor, &mut |_| false);
                    let Some((row, value)) = next.map_err(Source)? else {
                        source.refuse_for_damage(from).map_err(Source)?;
                        self.stage = Stage::Notes;
                        continue;
                    };
                    if !target.log.fill(to, row.key, value).map_err(Target)? {
                        return Err(Target(to.refuse_as_full(source.log.live_len(from))));
                    }
                    self.value = Some(value);
                    cursor.pass(&row.key);
                }
                Stage::Notes => {
                    self.value = target.begin_notes(to, source, from).map_err(Target)?;
                    self.stage = Stage::Sealing;
                }
                Stage::Sealing => return target.take_over(to, source).map_err(Target),
            }
        }
    }
}

fn copy_value(
    reading: &mut Value,
    from: &mut Port<'_>,
    target: &mut Engine,
    to: &mut Port<'_>,
) -> Result<(), CopyStop> {
    loop {
        // No bytes are taken until they can be written.
        to.device.expect_writes().map_err(Target)?;
        match reading.take(from, 32).map_err(Source)? {
            [] => break,
            piece => target.log.push_value(to, piece).map_err(Target)?,
        }
    }
    // Bytes that could not be read have not been written, even if they can be read now.
    if !reading.is_empty() || !reading.confirm(from).map_err(Source)? {
        return Err(Source(from.reject(Field::Frame, 0, reading.end)));
    }
    target.log.end_frame(to).map_err(Target)
}

impl Engine {
    /// Lets the log show just its last commit.
    fn begin_as_source(&mut self, port: &mut Port<'_>) -> Result<Label, Stop> {
        self.log.rewind(port);
        self.log.scan(port)?;
        self.log.check_unchanged(port)?;
        self.check_readable(port)?;
        self.check_state(port, &mut [])?;
        // A save that `Banks` left has no frames until it has been loaded and saved.
        Ok(self.log.commit().ok_or_else(|| port.refuse(Error::NotLoaded))?.bank.label)
    }

    fn begin_as_target(&mut self, port: &mut Port<'_>, label: Label) -> Result<(), Stop> {
        self.refresh(port)?;
        if !self.is_free() {
            return Err(port.refuse(Error::NotLoaded));
        }
        self.token = None;
        self.log.replace(port, label);
        self.log.is_busy = true;
        Ok(())
    }

    /// Ends the run, writes the source's window, and begins the frame of its state if it has one.
    fn begin_notes(
        &mut self,
        to: &mut Port<'_>,
        source: &Self,
        from: &Port<'_>,
    ) -> Result<Option<Value>, Stop> {
        let notes = &source.log.notes;
        self.log.advance_alone(to)?;
        if !self.log.make_room(to, None, notes.frames_len())? {
            return Err(to.refuse_as_full(source.log.live_len(from)));
        }
        if let Some(window) = notes.window {
            self.log.put(to, &Heading::Window(window), &[])?;
        }
        if let Some(state) = notes.state {
            self.log.begin_frame(to, &Heading::State, state.len())?;
        }
        Ok(notes.state)
    }

    /// Commits the copy, and follows the world that the source follows.
    fn take_over(&mut self, port: &mut Port<'_>, source: &Self) -> Result<(), Stop> {
        self.log.seal(port)?;
        self.close();
        self.token = source.token;
        self.is_replacing = source.is_replacing;
        self.log.has_lost_values = true;
        self.log.index.damage.wants_values = source.log.index.damage.wants_values;
        self.log.is_busy = false;
        Ok(())
    }
}
