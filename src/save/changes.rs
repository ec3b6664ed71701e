//! One chunk's changes on their own.
//!
//! ```text
//! | preamble | chunk x, y, z as i32 | delta | CRC-32 |
//! ```

use embedded_io::Write;

use super::chunks::Chunks;
use super::delta::{self, At, Origin, Version};
use super::write::preamble;
use crate::bits::bytes;
use crate::buffer::Buffer;
use crate::codec::stream::{Input, Output, Progress};
use crate::codec::{Cursor, Preamble};
use crate::error::{Error, StreamError};
use crate::grid::Pos;
use crate::world::{Base, Scratch, World};

const MAGIC: [u8; 4] = *b"PVXC";
const HEADER_LEN: usize = Preamble::LEN + 12;

/// Exactly how many bytes [`write_changes`] writes.
///
/// # Errors
/// [`Error::OutOfBounds`].
pub fn changes_len<A: Base<EDGE>, B: Buffer, const EDGE: usize>(
    world: &World<A, B, EDGE>,
    chunk: Pos,
    scratch: &mut Scratch<A::Voxel, EDGE>,
) -> Result<usize, Error> {
    let _ = scratch;
    world.cells_of(chunk)?;
    let stored = &(world.deltas().patch_of(chunk), world.deltas().records_of(chunk));
    let delta_len = Output::measure(|output| delta::write(output, At::Skipping(0), stored));
    Ok(HEADER_LEN + delta_len as usize + Preamble::CRC_LEN)
}

/// Writes what differs from the base in one chunk, with its coordinates and a checksum.
///
/// ```
/// use pocketvox::world::Scratch;
/// use pocketvox::{Block, Fixed, Region, World, save};
///
/// let new = || World::<_, _, 8>::over_air(Fixed::<256>::new(), Region::sized([0; 3], [2; 3]));
/// let (mut host, mut guest, scratch) = (new()?, new()?, &mut Scratch::new());
/// host.set([9, 3, 3], Block::of::<1>())?;
///
/// let mut packet = [0; 64];
/// save::write_changes(&host, [1, 0, 0], &mut packet[..], scratch)?;
/// assert_eq!(save::apply_changes(&mut guest, &packet, scratch)?, [1, 0, 0]);
/// assert_eq!(guest.get([9, 3, 3]), Some(Block::of::<1>()));
/// # Ok::<(), pocketvox::Error>(())
/// ```
///
/// # Errors
/// The stream's error, [`Error::WriteZero`] or [`Error::OutOfBounds`].
pub fn write_changes<A: Base<EDGE>, B: Buffer, const EDGE: usize, W: Write>(
    world: &World<A, B, EDGE>,
    chunk: Pos,
    mut writer: W,
    scratch: &mut Scratch<A::Voxel, EDGE>,
) -> Result<(), StreamError<W::Error>> {
    let len = changes_len(world, chunk, scratch)? as u32;
    let identity = world.base().identity();
    let world = &world.deltas();
    Output::run(&mut writer, Progress::CHECKSUMMED, |output| {
        preamble(world, identity, len).write(output, MAGIC)?;
        Preamble::write_position(output, chunk)?;
        delta::write(output, At::Skipping(0), &(world.patch_of(chunk), world.records_of(chunk)))?;
        Preamble::write_checksum(output)
    })
}

/// Makes a chunk its base plus the changes from [`write_changes`], and returns its coordinates. It
/// counts as an edit. Bytes after the changes are ignored.
///
/// It takes a slice, so that the checksum is verified before anything changes.
///
/// # Errors
/// [`Error::Format`], [`Error::WrongBase`], [`Error::ChunkOutside`] or [`Error::Full`].
pub fn apply_changes<A: Base<EDGE>, B: Buffer, const EDGE: usize>(
    world: &mut World<A, B, EDGE>,
    changes: &[u8],
    scratch: &mut Scratch<A::Voxel, EDGE>,
) -> Result<Pos, Error> {
    Chunks::of(world, scratch).apply(changes)
}

impl Chunks<'_> {
    fn apply(&mut self, changes: &[u8]) -> Result<Pos, Error> {
        let (preamble, body) = Preamble::open(changes, MAGIC, HEADER_LEN + 1 + Preamble::CRC_LEN)?;
        self.check_base(&preamble)?;
        let chunk = Preamble::position_at(body, Preamble::LEN);
        if !self.window().contains(chunk) {
            return Err(Error::ChunkOutside { chunk });
        }
        self.link().check_whole(chunk)?;
        let delta = &mut Cursor::new(bytes::tail(body, HEADER_LEN));
        Input::run(delta, Progress::at(HEADER_LEN as u64), |input| {
            input.limit = body.len() as u64;
            self.install_alone(chunk, input, Version::of(&preamble), Origin::Changes)
        })?;
        Ok(chunk)
    }
}
