//! Voxel storage for consoles, handhelds and microcontrollers.
//!
//! The caller owns all memory, no call panics, and every size is known before the game ships. An
//! error changes nothing, except that a load which fails midway leaves its target as if new.
//!
//! ```
//! use pocketvox::{Block, Chunk10, Region};
//!
//! let mut chunk = Chunk10::new(); // 1,000 cells and 16 values in 556 bytes.
//! chunk.fill_box(Region::sized([0, 0, 0], [10, 3, 10]), Block::of::<1>())?;
//! chunk.set([4, 2, 4], Block::AIR)?;
//! assert_eq!(chunk.solids().count(), 299);
//! # Ok::<(), pocketvox::Error>(())
//! ```
//!
//! | To | Use |
//! |---|---|
//! | Hold one dense chunk | [`PaletteChunk`], or the aliases [`Chunk10`] and [`Chunk16`] |
//! | Hold scattered cells | [`sparse`] |
//! | Edit a whole level, or endless terrain, in one buffer | [`World`] |
//! | Read a level from ROM | [`level`] |
//! | Save the player's changes while the game goes on | [`save::Journal`] |
//! | Draw, light, aim and collide | [`mesh`], [`view`], [`light`], [`query`] |
//! | Keep the cells around a first-person player unpacked and lit | [`neighbourhood`] |
//! | Read and write VCH1 and VWR1 | [`codec`] |
//! | Know what it costs | [`budget`] |
//! | Turn a `.vox` file into a level in `build.rs` | `art`, with the feature of that name |
//!
//! # Features
//!
//! | Feature | Adds |
//! |---|---|
//! | `alloc` (default) | Buffers that grow, and the level writer |
//! | `std` | `std::io` adapters, and saves in a file |
//! | `defmt` | `defmt::Format` on public values |
//! | `arbitrary` | `arbitrary::Arbitrary` on public values |
//! | `embedded-storage` | Saves in NOR flash |
//! | `embedded-storage-async` | The journal on flash with an awaited driver |
//! | `art` | Reading and writing the files of voxel editors. It needs `std` |
//! | `single-core` | Builds for a machine with no atomics, such as the Game Boy Advance. It promises that there is one core, in a privileged mode |
//! | `simd` | Vector kernels on x86-64 |
//! | `cli` | The `pocketvox` tool |

#![no_std]
#![forbid(unsafe_code, unstable_features)]
#![warn(missing_debug_implementations, unreachable_pub, clippy::missing_errors_doc)]

#[cfg(feature = "alloc")]
extern crate alloc;
#[cfg(any(feature = "std", test))]
extern crate std;

#[cfg(feature = "art")]
pub mod art;
mod bits;
pub mod budget;
mod buffer;
mod cells;
pub mod codec;
mod error;
pub mod grid;
pub mod level;
pub mod light;
pub mod mesh;
mod metadata;
pub mod neighbourhood;
mod palette;
pub mod query;
pub mod save;
pub mod sparse;
mod storage;
mod stored;
mod transfer;
pub mod view;
mod voxel;
pub mod world;

pub use buffer::{Buffer, Fixed, OwnedBuffer};
// The tests compare what light and views see with it.
#[doc(hidden)]
pub use cells::read_extent;
pub use cells::{Cells, Flat};
pub use embedded_io;
pub use error::{Argument, Error, Field, FormatError, StreamError};
pub use grid::{Axis, Face, Pos, Region};
pub use metadata::{Record, Records};
pub use palette::PaletteChunk;
pub use voxel::{Block, PackedVoxel, Transform, Voxel, VoxelEntry};
pub use world::World;

/// A 10³ chunk of up to 16 different blocks, in 556 bytes.
///
/// It has no room for records. For those, give [`PaletteChunk`] a second buffer.
pub type Chunk10 = PaletteChunk<Block, 10, Fixed<{ budget::palette_chunk::<Block>(10, 16) }>>;

/// A 16³ chunk of up to 16 different blocks, in 2,100 bytes. It has no room for records.
pub type Chunk16 = PaletteChunk<Block, 16, Fixed<{ budget::palette_chunk::<Block>(16, 16) }>>;

/// A chunk on the heap, which grows to 256 different values and any records.
#[cfg(feature = "alloc")]
pub type GrowingChunk<V, const EDGE: usize> =
    PaletteChunk<V, EDGE, alloc::vec::Vec<u8>, alloc::vec::Vec<u8>>;

/// Compiles and runs the examples in the manual.
#[cfg(all(doctest, feature = "std"))]
#[doc = include_str!("../README.md")]
#[doc = include_str!("../memory-budget.md")]
#[cfg_attr(feature = "art", doc = include_str!("../docs/from-vox-to-firmware.md"))]
#[doc = include_str!("../docs/seeing.md")]
#[doc = include_str!("../docs/first-person.md")]
#[doc = include_str!("../docs/journal.md")]
mod manual {}
