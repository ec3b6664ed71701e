//! Saves: what differs from a world's base, kept safe from power cuts. No allocator is needed.
//!
//! ```text
//! | preamble | window | state length u32 | state | a delta for each changed chunk | CRC-32 |
//! ```
//!
//! | To | Use |
//! |---|---|
//! | Save to SRAM, flash or a file during play, so that a power cut loses nothing | [`Journal`] |
//! | Write or load a save on any stream | [`len`], [`write`](fn@write), [`load`] |
//! | Read the game's own state without a world | [`inspect`], [`read_state`] |
//! | Send or store one chunk's changes | [`write_changes`], [`apply_changes`] |
//! | Read a payload in the format `PVXB` | [`Banks`] |
//!
//! ```
//! use pocketvox::world::Scratch;
//! use pocketvox::{Block, Error, Region, World, save};
//!
//! let (mut buffer, mut file, mut scratch) = ([0; 1024], [0; 256], Scratch::new());
//! let mut world = World::<_, _, 8>::over_air(&mut buffer, Region::sized([0; 3], [4; 3]))?;
//! world.set([9, 9, 9], Block::of::<1>())?;
//! save::write(&world, b"3 lives", &mut file[..], &mut scratch)?;
//!
//! // After the next start:
//! world.reset(world.window())?;
//! save::load(&mut world, &file[..], &mut scratch)?;
//! assert_eq!(world.get([9, 9, 9]), Some(Block::of::<1>()));
//! assert_eq!(save::read_state(&file[..], &mut [0; 16])?, b"3 lives");
//! # Ok::<(), Error>(())
//! ```
//!
//! `docs/saves.md` gives the bytes.

mod changes;
mod chunks;
mod delta;
mod journal;
mod read;
mod write;

pub use changes::{apply_changes, changes_len, write_changes};
#[cfg(feature = "embedded-storage-async")]
pub use journal::AsyncJournal;
pub(crate) use journal::sizes as journal_sizes;
pub use journal::{CopyError, Journal, Usage};
pub use read::{Info, inspect, load, read_state};
pub use write::{len, write};

use crate::codec::Preamble;
pub use crate::storage::banks::{BankReader, Banks, Status};
pub use crate::storage::log::TableRow;
#[cfg(feature = "std")]
pub use crate::storage::memory::File;
#[cfg(feature = "embedded-storage")]
pub use crate::storage::memory::Nor;
pub use crate::storage::memory::{ByteAccess, Ecc, Geometry, Sram, Storage, Stream};

const MAGIC: [u8; 4] = *b"PVXS";
const HEADER_LEN: usize = Preamble::LEN + Preamble::WINDOW_LEN + 4;

/// The size of a save with no changes and no state.
pub(crate) const EMPTY_LEN: usize = HEADER_LEN + Preamble::CRC_LEN;
