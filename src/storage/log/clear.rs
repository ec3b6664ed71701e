//! Making bytes unreadable as a save, without reading them.

use core::ops::Range;

use super::device::Stop;
use super::format::SEAL_LEN;
use super::layout::Side;
use super::port::Port;
use super::writer::Writer;
use crate::bits::bytes;
use crate::storage::memory::{round_down, round_up};

/// Erases whole units, and then writes zeros, since erasing changes nothing in SRAM or on a disk.
#[derive(Clone, Copy, Debug)]
pub(super) struct Clearing {
    pub(super) side: Side,
    /// Where the zeros go.
    start: u32,
    end: u32,
}

impl Clearing {
    pub(super) fn of_bank(port: &mut Port<'_>, side: Side) -> Self {
        Self::begin(port, side, 0..port.layout.bank_len)
    }

    pub(super) fn of_seal(port: &mut Port<'_>, side: Side, address: u32) -> Self {
        let offset = address - port.layout.bank(side).start;
        Self::begin(port, side, offset..offset + SEAL_LEN)
    }

    fn begin(port: &mut Port<'_>, side: Side, offsets: Range<u32>) -> Self {
        let bank_start = port.layout.bank(side).start;
        let in_whole = |unit: u32| {
            bank_start + round_down(offsets.start, unit)..bank_start + round_up(offsets.end, unit)
        };
        *port.writer(side) = Writer::among(in_whole(port.layout.units.erase));
        let Range { start, end } = in_whole(port.layout.units.write);
        Self { side, start, end }
    }

    pub(super) fn finish(&self, port: &mut Port<'_>) -> Result<(), Stop> {
        const ZEROS: [u8; 32] = [0; 32];
        let side = self.side;
        port.erase_for(side, u32::MAX)?;
        if port.writer(side).end() < self.start {
            port.writer(side).skip_to(self.start);
        }
        while let left @ 1.. = self.end - port.writer(side).end() {
            port.afford(1)?;
            let len = left.min(ZEROS.len() as u32).min(port.bytes_left());
            port.device.expect_writes()?;
            port.push(side, bytes::part(&ZEROS, 0, len as usize))?;
            port.spend(len);
        }
        port.flush(side)?;
        port.device.sync()?;
        *port.writer(side) = Writer::IDLE;
        Ok(())
    }
}
