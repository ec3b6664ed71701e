//! Reading chunks from the log into a world.

use super::Job;
use crate::codec::stream::{Halt, Input, Progress};
use crate::error::Error;
use crate::save::delta::{Origin, Version};
use crate::storage::log::{Cursor, Port, Stop, Value};

impl Job<'_, '_> {
    /// Installs the chunks that are left in the cursor's box, but for those that RAM has the truth about.
    /// Damaged ones stay the base's, and the log notes them.
    pub(super) fn fetch(&mut self, cursor: &mut Cursor) -> Result<(), Stop> {
        let Self { engine, port, world } = self;
        let index = &mut engine.log.index;
        while let Some((row, value)) = index.next(port, cursor, &mut |row| world.holds(row.key))? {
            let reading = &mut value.at_once(port)?;
            let installed = decode(port, reading, Progress::at(value.start.into()), &mut |input| {
                input.limit = value.end.into();
                world.install_alone(row.key, input, Version::Two, Origin::Journal)
            });
            // The checksum has held once, but a delta that is longer than a page was read anew.
            if matches!(installed, Err(Stop::Io | Stop::Wait)) || reading.confirm(port)? {
                installed?;
            } else {
                port.pass_on(world.store.discard(row.key).map_err(Error::from))?;
                if port.look_again(row.start) {
                    continue;
                }
                index.damage.note(row.start);
            }
            cursor.pass(&row.key);
        }
        Ok(())
    }
}

/// Runs a decoder on what is left of a value.
pub(super) fn decode(
    port: &mut Port<'_>,
    reading: &mut Value,
    progress: Progress,
    decoder: Decoder<'_>,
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

pub(super) type Decoder<'a> = &'a mut dyn FnMut(&mut Input<'_>) -> Result<(), Halt>;
