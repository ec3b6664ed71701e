//! The header of a VWR1 world.
//!
//! ```text
//! 0      4         5      6      7       8        12      16     20        24        28      40
//! | VWR1 | version | edge | side | flags | chunks | table | data | scenery | mission | spawn |
//! ```
//!
//! Version 1 ends at byte 32, and has zeros from byte 20.

use super::ROW_LEN;
use crate::bits::bytes::{store, u32_at};
use crate::codec::stream::{Halt, Input};
use crate::error::{Argument, Field};
use crate::grid::{Pos, Region};

const MAGIC: u32 = u32::from_le_bytes(*b"VWR1");
const VERSION: u8 = 2;
const COMMON_LEN: usize = 20;

/// What a VWR1 file says besides its chunks. Make one with [`Self::new`], then set fields.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[cfg_attr(feature = "arbitrary", derive(arbitrary::Arbitrary))]
#[non_exhaustive]
pub struct VwrHeader {
    /// The chunks along each side of the cube, at least 1.
    pub chunks_per_axis: u8,
    /// Bit 0 of the flags, which belongs to the game. New worlds set it.
    pub game_flag: bool,
    /// Which sky to draw.
    pub sky: u8,
    /// Which music track to play.
    pub music: u8,
    /// The mission's number.
    pub mission: u32,
    /// The cell where the player starts, inside the cube.
    pub spawn: Option<Pos>,
}

impl VwrHeader {
    /// The edge of every chunk in a VWR1 file.
    pub const EDGE: usize = 10;
    pub(crate) const LEN: usize = 40;

    /// The header of a new world.
    pub const fn new(chunks_per_axis: u8) -> Self {
        Self { chunks_per_axis, game_flag: true, sky: 0, music: 0, mission: 0, spawn: None }
    }

    /// The cube, in chunks.
    pub const fn chunks(&self) -> Region {
        Region::sized([0; 3], [self.chunks_per_axis as u32; 3])
    }

    /// The cube, in cells.
    pub const fn bounds(&self) -> Region {
        Region::sized([0; 3], [self.chunks_per_axis as u32 * Self::EDGE as u32; 3])
    }

    /// Whether Galaxy Eggbert, the game that defines VWR1, loads a world of this size: it stops at
    /// 10 chunks an axis.
    pub const fn fits_the_game(&self) -> bool {
        self.chunks_per_axis <= 10
    }

    pub(super) const fn chunk_count(&self) -> u32 {
        (self.chunks_per_axis as u32).pow(3)
    }

    pub(super) const fn data_offset(&self) -> u32 {
        Self::LEN as u32 + self.chunk_count() * ROW_LEN as u32
    }

    /// Returns the header and the table's offset.
    pub(crate) fn read(input: &mut Input<'_>) -> Result<(Self, u32), Halt> {
        let bytes = input.array::<COMMON_LEN>()?;
        let [_, _, _, _, version, edge, side, flags, ..] = bytes;
        let mut header = Self { game_flag: flags == 1, ..Self::new(side) };
        let (table, len) = (u32_at(&bytes, 12), if version == 1 { 32 } else { Self::LEN as u32 });
        let mut reject = |field, found, at| Err(input.reject(field, found, COMMON_LEN - at));
        if u32_at(&bytes, 0) != MAGIC {
            return reject(Field::Magic, u32_at(&bytes, 0), 0);
        } else if version != 1 && version != VERSION {
            return reject(Field::Version, version.into(), 4);
        } else if usize::from(edge) != Self::EDGE {
            return Err(input.reject_for(Field::Edge, edge, Self::EDGE as u8, COMMON_LEN - 5));
        } else if side == 0 {
            return reject(Field::ChunksPerAxis, 0, 6);
        } else if flags > 1 {
            return reject(Field::Flags, flags.into(), 7);
        } else if u32_at(&bytes, 8) != header.chunk_count() {
            return reject(Field::ChunkCount, u32_at(&bytes, 8), 8);
        } else if table < len {
            return reject(Field::TableOffset, table, 12);
        }
        if version == 1 {
            for _ in 0..3 {
                let reserved = u32::from_le_bytes(input.array()?);
                if reserved != 0 {
                    return Err(input.reject(Field::Reserved, reserved, 4));
                }
            }
        } else {
            header.read_game_fields(input)?;
        }
        Ok((header, table))
    }

    fn read_game_fields(&mut self, input: &mut Input<'_>) -> Result<(), Halt> {
        let bytes = input.array::<20>()?;
        [self.sky, self.music, ..] = bytes;
        self.mission = u32_at(&bytes, 4);
        let stored = [u32_at(&bytes, 8), u32_at(&bytes, 12), u32_at(&bytes, 16)];
        if stored == [0; 3] {
            return Ok(());
        }
        for (found, back) in stored.into_iter().zip([12, 8, 4]) {
            if found == 0 || found > u32::from(self.chunks_per_axis) * Self::EDGE as u32 {
                return Err(input.reject(Field::Spawn, found, back));
            }
        }
        self.spawn = Some(crate::grid::per_axis(|a| stored[a] as i32 - 1));
        Ok(())
    }

    pub(crate) fn to_bytes(self) -> Result<[u8; Self::LEN], Argument> {
        if self.chunks_per_axis == 0 {
            return Err(Argument::ChunksPerAxis);
        }
        if self.spawn.is_some_and(|spawn| !self.bounds().contains(spawn)) {
            return Err(Argument::Spawn);
        }
        let [x, y, z] = self.spawn.unwrap_or([-1; 3]);
        let words = [
            MAGIC,
            u32::from_le_bytes([
                VERSION,
                Self::EDGE as u8,
                self.chunks_per_axis,
                self.game_flag.into(),
            ]),
            self.chunk_count(),
            Self::LEN as u32,
            self.data_offset(),
            u32::from_le_bytes([self.sky, self.music, 0, 0]),
            self.mission,
            (x + 1) as u32,
            (y + 1) as u32,
            (z + 1) as u32,
        ];
        let mut bytes = [0; Self::LEN];
        for (place, word) in words.into_iter().enumerate() {
            store(&mut bytes, 4 * place, 4, word);
        }
        Ok(bytes)
    }
}
