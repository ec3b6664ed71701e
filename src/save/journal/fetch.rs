//! Reading chunks from the store into a world.

use super::Tie;
use crate::codec::stream::{Halt, Input, Progress};
use crate::error::{Error, Field, FormatError};
use crate::grid::{Pos, Region};
use crate::save::chunks::Chunks;
use crate::storage::log::{Cursor, Port, Reading, Stop, TableRow};

impl Tie {
    /// Installs the chunks that are left in the cursor's box, but for those that RAM has the truth about.
    /// Damaged ones stay the base's, and the store notes them.
    pub(super) fn fetch(
        &mut self,
        port: &mut Port<'_>,
        world: &mut Chunks<'_>,
        cursor: &mut Cursor,
    ) -> Result<(), Stop> {
        while let Some(row) = self.store.index.peek(port, cursor)? {
            while !world.holds(row.key) && !self.install(port, world, &row)? {}
            cursor.pass(&row.key);
        }
        Ok(())
    }

    /// Says whether the chunk is dealt with. If not, its bytes were misread.
    fn install(
        &mut self,
        port: &mut Port<'_>,
        world: &mut Chunks<'_>,
        row: &TableRow,
    ) -> Result<bool, Stop> {
        let Some(value) = self.store.index.value_of(port, row)?.filter(|value| !value.is_empty())
        else {
            return Ok(true);
        };
        let mut reading = value.reading_at_once(port)?;
        let installed =
            decode(port, &mut reading, Progress::at(value.start.into()), &mut |input| {
                input.limit = value.end.into();
                world.install(row.key, input)
            });
        if matches!(installed, Err(Stop::Io | Stop::Wait)) {
            return installed.map(|()| false);
        }
        // The checksum has held once, but an entry that is longer than a page was read anew.
        let is_confirmed = value.confirms(port, &mut reading)?;
        if is_confirmed {
            return installed.map(|()| true);
        }
        port.heed(world.discard(row.key))?;
        let gives_up = !port.look_again(row.start);
        if gives_up {
            self.store.index.damage.note(row.start);
        }
        Ok(gives_up)
    }

    /// The cursor's next chunk outside a box.
    pub(super) fn next_outside(
        &mut self,
        port: &mut Port<'_>,
        region: Region,
        cursor: &mut Cursor,
    ) -> Result<Option<Pos>, Stop> {
        while let Some(row) = self.store.index.peek(port, cursor)? {
            if !region.contains(row.key)
                && self.store.index.value_of(port, &row)?.is_some_and(|value| !value.is_empty())
            {
                return Ok(Some(row.key));
            }
            cursor.pass(&row.key);
        }
        Ok(None)
    }
}

/// Runs a decoder on what is left of a reading.
pub(super) fn decode(
    port: &mut Port<'_>,
    reading: &mut Reading,
    progress: Progress,
    decoder: &mut dyn FnMut(&mut Input<'_>) -> Result<(), Halt>,
) -> Result<(), Stop> {
    let mut stop = None;
    let mut pull = |buffer: &mut [u8]| match stop {
        Some(_) => buffer.len(),
        None => reading.fill(port, buffer).unwrap_or_else(|error| {
            stop = Some(error);
            buffer.len()
        }),
    };
    let mut input = Input::over(&mut pull, progress);
    let decoded = decoder(&mut input);
    let failure = input.failure();
    decoded.map_err(|Halt| stop.unwrap_or_else(|| port.refuse(failure)))
}

/// The error that tells of damage at an address.
pub(super) fn damage_at(address: u32) -> Error {
    FormatError::new(Field::Frame, 0, address.into()).into()
}
