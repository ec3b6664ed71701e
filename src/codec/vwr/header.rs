//! The header of a VWR1 world.
//!
//! ```text
//! 0      4         5      6      7       8        12      16     20        24        28      40
//! | VWR1 | version | edge | side | flags | chunks | table | data | scenery | mission | spawn |
//! ```
//!
//! Version 1 ends at byte 32, and has zeros from byte 20.

use core::ops::Range;

use super::ROW_LEN;
use crate::bits::bytes::copy;
use crate::codec::fields::{self, Fields};
use crate::codec::stream::{Halt, Input};
use crate::error::{Argument, Field};
use crate::grid::{Axis, Pos, Region};

const MAGIC: Range<usize> = 0..4;
const VERSION: Range<usize> = 4..5;
const EDGE: Range<usize> = 5..6;
const SIDE: Range<usize> = 6..7;
const FLAGS: Range<usize> = 7..8;
const CHUNKS: Range<usize> = 8..12;
const TABLE: Range<usize> = 12..16;
const DATA: Range<usize> = 16..HALF_LEN;
const HALF_LEN: usize = 20;
const V1_LEN: u32 = 32;

// The second half, which version 1 lacks.
const SKY: Range<usize> = 0..1;
const MUSIC: Range<usize> = 1..2;
const MISSION: Range<usize> = 4..8;
/// Each coordinate is stored plus one, so that zeros mean no spawn.
const SPAWN: [Range<usize>; 3] = [8..12, 12..16, 16..HALF_LEN];

const VWR1: u32 = u32::from_le_bytes(*b"VWR1");
const NEWEST: u32 = 2;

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
        let bytes = input.array::<HALF_LEN>()?;
        let mut fields = Fields::new(&bytes, input);
        fields.check(Field::Magic, MAGIC, |magic| magic == VWR1)?;
        let version = fields.check(Field::Version, VERSION, |n| (1..=NEWEST).contains(&n))?;
        if fields.get(EDGE) as usize != Self::EDGE {
            return Err(fields.mismatch(Field::Edge, EDGE, Self::EDGE as u8));
        }
        let side = fields.check(Field::ChunksPerAxis, SIDE, |side| side != 0)?;
        let flags = fields.check(Field::Flags, FLAGS, |flags| flags <= 1)?;
        let mut header = Self { game_flag: flags == 1, ..Self::new(side as u8) };
        fields.check(Field::ChunkCount, CHUNKS, |count| count == header.chunk_count())?;
        let len = if version == 1 { V1_LEN } else { Self::LEN as u32 };
        let table = fields.check(Field::TableOffset, TABLE, |offset| offset >= len)?;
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
        let bytes = input.array::<HALF_LEN>()?;
        let mut fields = Fields::new(&bytes, input);
        self.sky = fields.get(SKY) as u8;
        self.music = fields.get(MUSIC) as u8;
        self.mission = fields.get(MISSION);
        if SPAWN.into_iter().any(|at| fields.get(at) != 0) {
            let inside = 1..=u32::from(self.chunks_per_axis) * Self::EDGE as u32;
            let mut spawn = [0; 3];
            for (a, at) in Axis::ALL.into_iter().zip(SPAWN) {
                spawn[a] = fields.check(Field::Spawn, at, |n| inside.contains(&n))? as i32 - 1;
            }
            self.spawn = Some(spawn);
        }
        Ok(())
    }

    pub(crate) fn to_bytes(self) -> Result<[u8; Self::LEN], Argument> {
        if self.chunks_per_axis == 0 {
            return Err(Argument::ChunksPerAxis);
        }
        if self.spawn.is_some_and(|spawn| !self.bounds().contains(spawn)) {
            return Err(Argument::Spawn);
        }
        let mut bytes = fields::to_bytes(&[
            (MAGIC, VWR1),
            (VERSION, NEWEST),
            (EDGE, Self::EDGE as u32),
            (SIDE, self.chunks_per_axis.into()),
            (FLAGS, self.game_flag.into()),
            (CHUNKS, self.chunk_count()),
            (TABLE, Self::LEN as u32),
            (DATA, self.data_offset()),
        ]);
        let ([x, y, z], [x_at, y_at, z_at]) = (self.spawn.unwrap_or([-1; 3]), SPAWN);
        let second_half = fields::to_bytes::<HALF_LEN>(&[
            (SKY, self.sky.into()),
            (MUSIC, self.music.into()),
            (MISSION, self.mission),
            (x_at, (x + 1) as u32),
            (y_at, (y + 1) as u32),
            (z_at, (z + 1) as u32),
        ]);
        copy(&mut bytes, HALF_LEN, &second_half);
        Ok(bytes)
    }
}
