//! Saves: what differs from a world's base, kept safe from power cuts. No allocator is needed.
//!
//! ```text
//! | preamble | window | state length u32 | state | an entry for each changed chunk | CRC-32 |
//! ```
//!
//! | To | Use |
//! |---|---|
//! | Save to SRAM, flash or a file during play, so that a power cut loses nothing | [`Journal`] |
//! | Do that with a whole save, while the game is paused | [`Banks`] and [`Saving`] |
//! | Write or load a save on any stream | [`len`], [`write`](fn@write), [`load`] |
//! | Read the game's own state without a world | [`inspect`], [`read_state`] |
//! | Send or store one chunk's changes | [`write_changes`], [`apply_changes`] |
//!
//! ```
//! use pocketvox::save::{self, Banks, Saving, Sram, Status};
//! use pocketvox::world::{Scratch, Step};
//! use pocketvox::{Block, Region, World};
//!
//! let (mut buffer, mut sram, mut scratch) = ([0; 1024], [0; 512], Scratch::new());
//! let mut world = World::<_, _, 8>::over_air(&mut buffer, Region::sized([0; 3], [4; 3]))?;
//! let mut banks = Banks::new(Sram(&mut sram), 0..512);
//! assert_eq!(banks.scan()?, Status::Empty);
//!
//! world.set([9, 9, 9], Block::of::<1>())?;
//! let mut saving = Saving::new(&world, b"3 lives");
//! while saving.step(&mut world, &mut banks, 4, &mut scratch)? == Step::Pending {
//!     // Draw a frame.
//! }
//!
//! // After the next start:
//! world.reset(world.window())?;
//! save::load(&mut world, banks.reader()?, &mut scratch)?;
//! assert_eq!(world.get([9, 9, 9]), Some(Block::of::<1>()));
//! assert_eq!(save::read_state(banks.reader()?, &mut [0; 16])?, b"3 lives");
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! `docs/saves.md` gives the bytes.

mod changes;
mod chunks;
mod entry;
mod read;
mod write;

pub use changes::{apply_changes, changes_len, write_changes};
pub use read::{Info, inspect, load, read_state};
pub use write::{len, write};

use crate::codec::Preamble;
pub(crate) use crate::storage::banks::range_for;
pub use crate::storage::banks::{BankReader, BankWriter, Banks, Status};
#[cfg(feature = "std")]
pub use crate::storage::memory::File;
#[cfg(feature = "embedded-storage")]
pub use crate::storage::memory::Nor;
pub use crate::storage::memory::{ByteAccess, Ecc, Geometry, Sram, Storage, Stream};

const MAGIC: [u8; 4] = *b"PVXS";
const HEADER_LEN: usize = Preamble::LEN + Preamble::WINDOW_LEN + 4;

/// The size of a save with no changes and no state.
pub(crate) const EMPTY_LEN: usize = HEADER_LEN + Preamble::CRC_LEN;
