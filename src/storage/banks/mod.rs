//! Two copies of a payload in an address range; a new one overwrites the older.
//!
//! ```text
//! range: | bank 0 | bank 1 |, each a whole number of erase units
//! bank:  | PVXB | sequence u32 | length u32 | payload | CRC-32C of all before |
//! ```
//!
//! A copy is written front to back and counts only once it has been read back. Nothing in the other
//! bank is touched meanwhile. A deletion is a copy whose length is [`DELETED`], with no payload.

mod check;
mod reader;
mod scan;
mod writer;

use core::ops::Range;

pub use reader::BankReader;
pub use scan::Status;
pub(super) use scan::{Found, judge};
pub use writer::BankWriter;
pub(crate) use writer::Ticket;

use self::check::Check;
use self::scan::Stamp;
use self::writer::Draft;
use super::memory::{Geometry, Page, Storage, round_up};
use crate::error::{Argument, Error};

pub(super) const MAGIC: u32 = u32::from_le_bytes(*b"PVXB");
pub(super) const HEAD_LEN: u32 = 12;
const DELETED: u32 = u32::MAX;

/// The bytes of a bank that are not payload.
const OVERHEAD: u32 = HEAD_LEN + 4;

/// Two copies of a payload, so that a power cut during a write leaves the older one.
///
/// `PAGE` bytes inside it gather reads and writes into the storage's units. The default suits every
/// unit up to 256 bytes.
///
/// ```
/// use pocketvox::embedded_io::{Read, Write};
/// use pocketvox::save::{Banks, Sram, Status};
///
/// let mut sram = [0; 128];
/// let mut banks = Banks::new(Sram(&mut sram), 0..128);
/// let mut writer = banks.writer(5)?;
/// writer.write_all(b"hello")?;
/// writer.commit()?;
///
/// assert_eq!(banks.scan()?, Status::Good);
/// let mut payload = [0; 5];
/// banks.reader()?.read_exact(&mut payload)?;
/// assert_eq!(&payload, b"hello");
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Debug)]
pub struct Banks<S, const PAGE: usize = 256> {
    storage: S,
    range: Range<u32>,
    /// The newest good copy, once the banks have been scanned.
    newest: Option<Option<Stamp>>,
    task: Task,
    /// Counts the writes begun, so that a stale one cannot go on.
    generation: u32,
    page: Page<PAGE>,
}

/// What has the page.
#[derive(Clone, Copy, Debug)]
enum Task {
    None,
    Writing(Draft),
    Checking(Check),
}

impl<S: Storage> Banks<S> {
    /// Banks in this range of addresses, which must start on an erase unit. Nothing is read yet.
    ///
    /// The range decides where the second bank lies, so it must stay the same in every release of
    /// the game.
    pub const fn new(storage: S, range: Range<u32>) -> Self {
        Self::with_page(storage, range)
    }
}

/// The sizes that follow from a range and a geometry.
#[derive(Clone, Copy, Debug)]
pub(super) struct Plan {
    start: u32,
    pub(super) bank_len: u32,
    geometry: Geometry,
    /// The part of the page that is a whole number of read and write units.
    pub(super) page_len: u32,
}

impl Plan {
    const fn bank_at(&self, bank: u8) -> u32 {
        self.start + bank as u32 * self.bank_len
    }
}

impl<S: Storage, const PAGE: usize> Banks<S, PAGE> {
    /// [`Banks::new`] with a `PAGE` of your own: at least the storage's read and write units.
    pub const fn with_page(storage: S, range: Range<u32>) -> Self {
        const { assert!(PAGE >= 1 && PAGE <= 1 << 20, "the page must hold 1 byte to 1 MiB") };
        Self {
            storage,
            range,
            newest: None,
            task: Task::None,
            generation: 0,
            page: Page([0; PAGE]),
        }
    }

    /// The largest payload that fits.
    ///
    /// # Errors
    /// [`Error::Invalid`] if the range does not start on an erase unit, hold
    /// two of them or lie inside the storage, or if the units do not suit each other or the page.
    pub fn capacity(&self) -> Result<usize, Error> {
        Ok((self.plan()?.bank_len - OVERHEAD) as usize)
    }

    /// The storage.
    pub const fn storage(&self) -> &S {
        &self.storage
    }

    /// The storage, for the game's own data outside the banks' range. A write inside it goes unseen
    /// until the next [`Self::scan`].
    pub const fn storage_mut(&mut self) -> &mut S {
        &mut self.storage
    }

    /// Gives the storage back.
    pub fn into_storage(self) -> S {
        self.storage
    }

    fn plan(&self) -> Result<Plan, Argument> {
        plan(self.storage.geometry(), &self.range, PAGE as u32).ok_or(Argument::Geometry)
    }
}

pub(super) fn plan(geometry: Geometry, range: &Range<u32>, page: u32) -> Option<Plan> {
    let Geometry { capacity, read_size, write_size, erase_size } = geometry;
    let transfer = read_size.max(write_size);
    let unit = transfer.max(erase_size);
    let half = range.end.checked_sub(range.start)? / 2;
    let (bank_len, page_len) = (half - half.checked_rem(unit)?, page - page.checked_rem(transfer)?);
    let multiples = [
        (transfer, read_size),
        (transfer, write_size),
        (unit, transfer),
        (unit, erase_size),
        (range.start, unit),
    ];
    let aligned = multiples.iter().all(|&(size, of)| size.checked_rem(of) == Some(0));
    (aligned && range.end <= capacity && bank_len >= OVERHEAD && page_len != 0).then_some(Plan {
        start: range.start,
        bank_len,
        geometry,
        page_len,
    })
}

/// The address range that two copies of a payload take.
pub(crate) const fn range_for(payload_len: usize, erase_size: usize) -> usize {
    match payload_len.saturating_add(OVERHEAD as usize).checked_next_multiple_of(erase_size) {
        Some(bank) => bank.saturating_mul(2),
        None => usize::MAX,
    }
}
