//! Reading a new copy back before it counts.

use super::scan::Stamp;
use super::{Banks, OVERHEAD, Storage, Task, round_up};
use crate::bits::{Crc32c, bytes};
use crate::error::{Error, StreamError};

/// How far the reading has got. It lives in [`Banks`], so that it can span frames.
#[derive(Clone, Copy, Debug)]
pub(super) struct Check {
    copy: Stamp,
    /// The checksum that was written. Comparing with it tells this copy from an older, valid one.
    written: u32,
    offset: u32,
    crc: Crc32c,
    stored: u32,
}

impl Check {
    pub(super) const fn new(copy: Stamp, written: u32) -> Self {
        Self { copy, written, offset: 0, crc: Crc32c::NEW, stored: 0 }
    }
}

impl<S: Storage, const PAGE: usize> Banks<S, PAGE> {
    /// Reads whole pages until `budget` bytes are spent, and says whether the copy now counts.
    #[inline(never)]
    pub(super) fn check(&mut self, mut budget: usize) -> Result<bool, StreamError<S::Error>> {
        let plan = self.plan()?;
        let Task::Checking(mut check) = core::mem::replace(&mut self.task, Task::None) else {
            return Err(Error::Aborted.into());
        };
        let end = check.copy.payload_len() + OVERHEAD;
        while check.offset < end {
            if budget == 0 {
                self.task = Task::Checking(check);
                return Ok(false);
            }
            let len = (end - check.offset).min(plan.page_len);
            let padded = round_up(len, plan.geometry.read_size);
            let page = bytes::part_mut(&mut self.page.0, 0, padded as usize);
            match self.storage.read(plan.bank_at(check.copy.bank) + check.offset, page) {
                Ok(()) => {}
                Err(error) if self.storage.is_damage(&error) => return Err(Error::NotKept.into()),
                Err(error) => return Err(StreamError::Io(error)),
            }
            let page = bytes::part(page, 0, len as usize);
            let body_len = (end - 4).saturating_sub(check.offset).min(len) as usize;
            check.crc.update(bytes::part(page, 0, body_len));
            for &byte in bytes::tail(page, body_len) {
                check.stored = check.stored >> 8 | u32::from(byte) << 24;
            }
            (check.offset, budget) = (check.offset + len, budget.saturating_sub(len as usize));
        }
        if check.crc.value() != check.written || check.stored != check.written {
            return Err(Error::NotKept.into());
        }
        self.newest = Some(Some(check.copy));
        Ok(true)
    }
}
