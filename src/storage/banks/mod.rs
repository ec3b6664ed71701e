//! Reading the two copies of a payload that games kept in an address range before the journal.
//!
//! ```text
//! range: | bank 0 | bank 1 |, each a whole number of erase units
//! bank:  | PVXB | sequence u32 | length u32 | payload | CRC-32C of all before |
//! ```
//!
//! A deletion is a copy whose length is [`DELETED`], with no payload.

mod reader;
mod scan;

use core::ops::Range;

pub use reader::BankReader;
pub use scan::Status;
pub(super) use scan::{Found, is_marked, judge};

use self::scan::Stamp;
use super::memory::{Geometry, Page, Storage, round_up};
use crate::error::Argument;

const MAGIC: u32 = u32::from_le_bytes(*b"PVXB");
pub(super) const HEAD_LEN: u32 = 12;
const DELETED: u32 = u32::MAX;

/// The bytes of a bank that are not payload.
const OVERHEAD: u32 = HEAD_LEN + 4;

/// Reads a payload that is kept in two copies, in the format `PVXB`. To go on saving a world that was
/// kept so, open a [`Journal`](crate::save::Journal) on the same range.
///
/// `PAGE` bytes inside it gather reads into the storage's units. The default suits every unit up to
/// 256 bytes.
///
/// ```
/// use pocketvox::embedded_io::Read;
/// use pocketvox::save::{Banks, Sram, Status};
///
/// let mut sram = [0; 128];
/// sram[..21].copy_from_slice(b"PVXB\0\0\0\0\x05\0\0\0hello\xa1\x23\x47\x30");
/// let mut banks = Banks::new(Sram(&mut sram), 0..128);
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
    page: Page<PAGE>,
}

impl<S: Storage> Banks<S> {
    /// Banks in the range of addresses that they were written in. Nothing is read yet.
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
        Self { storage, range, newest: None, page: Page([0; PAGE]) }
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
