//! The typed side of a view: reading masks from a source, and turning bits into faces.

use core::cell::Cell;
use core::ops::ControlFlow;

use super::Seen;
use super::flood::Flood;
use crate::bits::lowest_bit;
use crate::cells::{Cells, Class, LastChunk, Mask, Materials, are_joined};
use crate::grid::{Axis, Face, Pos, Region};
use crate::voxel::Voxel;

/// The see-through values that have been read so far.
#[derive(Clone, Copy)]
enum Clear<V> {
    None,
    /// All are of this one's material, so no face lies between any two and none need be compared.
    Like(V),
    Mixed,
}

pub(super) struct Source<'a, C: Cells, K, M> {
    cells: &'a C,
    classify: K,
    materials: &'a M,
    clear: Cell<Clear<C::Voxel>>,
    /// Whether the box that is being read may have any.
    has_clear: Cell<bool>,
}

impl<'a, C: Cells, K: Fn(C::Voxel) -> Class, M: Materials<C::Voxel>> Source<'a, C, K, M> {
    pub(super) const fn new(cells: &'a C, classify: K, materials: &'a M) -> Self {
        Self {
            cells,
            classify,
            materials,
            clear: Cell::new(Clear::None),
            has_clear: Cell::new(false),
        }
    }

    /// Masks the opaque cells of a box, and the see-through ones if it says that it may have any.
    /// A model is in both masks.
    #[inline(always)]
    pub(super) fn read(&self, region: &Region, [opaque, clear]: [&mut [u32]; 2]) -> bool {
        self.has_clear.set(false);
        self.mask(region, &|value| self.is_opaque(value), opaque);
        if self.has_clear.get() {
            let is_clear =
                |value| matches!((self.classify)(value), Class::SeeThrough | Class::Model);
            self.mask(region, &is_clear, clear);
        }
        self.has_clear.get()
    }

    #[inline(never)]
    fn mask(&self, region: &Region, test: &dyn Fn(C::Voxel) -> bool, rows: &mut [u32]) {
        Mask::read(self.cells, region, test, rows);
    }

    #[inline(always)]
    fn is_opaque(&self, value: C::Voxel) -> bool {
        let class = (self.classify)(value);
        if class == Class::SeeThrough {
            self.has_clear.set(true);
            self.clear.set(match self.clear.get() {
                Clear::None => Clear::Like(value),
                Clear::Like(known) if are_joined(self.materials, known, value) => {
                    Clear::Like(known)
                }
                _ => Clear::Mixed,
            });
        }
        if class == Class::Model {
            self.has_clear.set(true);
        }
        matches!(class, Class::Opaque | Class::Model)
    }

    pub(super) fn model_at(&self, pos: Pos) -> Option<C::Voxel> {
        let value = self.cells.get_nearby(pos, &mut { LastChunk::NONE })?;
        ((self.classify)(value) == Class::Model).then_some(value)
    }

    /// Hands over the faces of a tile that has been flooded.
    #[inline(never)]
    pub(super) fn faces<B>(
        &self,
        flood: &Flood<'_>,
        emit: &mut impl FnMut(Seen<C::Voxel>) -> ControlFlow<B>,
    ) -> ControlFlow<B> {
        let mut last_chunk = LastChunk::NONE;
        let mut cubes = Cubes::new(flood, !matches!(self.clear.get(), Clear::Mixed));
        while cubes.advance(flood) {
            let (pos, value) = (&cubes.pos, self.value_at(&cubes.pos, &mut last_chunk));
            if (self.classify)(value) == Class::Model {
                emit(Seen::model(*pos, value, cubes.depth))?;
                continue;
            }
            for axis in Axis::ALL {
                let (entered, way) = (cubes.entered >> axis as u8, i32::from(cubes.ways[axis]));
                if entered & 1 == 0 {
                    continue;
                } else if entered & Cubes::DOUBT != 0 {
                    let mut before = *pos;
                    before[axis] = pos[axis].wrapping_sub(way);
                    if are_joined(self.materials, value, self.value_at(&before, &mut last_chunk)) {
                        continue;
                    }
                }
                emit(Seen {
                    pos: *pos,
                    face: Face::new(axis, way < 0),
                    value,
                    depth: cubes.depth,
                    is_model: false,
                })?;
            }
        }
        ControlFlow::Continue(())
    }

    /// A source of the game's own may take back what it said of a cell.
    #[inline(never)]
    fn value_at(&self, pos: &Pos, last_chunk: &mut LastChunk) -> C::Voxel {
        self.cells.get_nearby(*pos, last_chunk).unwrap_or(C::Voxel::AIR)
    }
}

/// A tile's cubes that have faces: row by row, and outwards from the eye's column, first to the right.
struct Cubes {
    /// The rows after this one, and this one's cubes that are still to come.
    rows: u32,
    left: u32,
    right: u32,
    number: u8,
    /// Whether all see-through cells are of one material.
    is_uniform: bool,
    pos: Pos,
    depth: u16,
    /// Which way the flood went on each axis.
    ways: [i8; 3],
    /// A bit for each axis along which it entered, and three more for those from a see-through cell.
    entered: u8,
}

impl Cubes {
    const DOUBT: u8 = 1 << 3;

    #[inline(always)]
    const fn new(flood: &Flood<'_>, is_uniform: bool) -> Self {
        let ([y, z], rows) = (flood.quadrant.signs, flood.struck);
        let (number, ways) = (0, [0, y as i8, z as i8]);
        Self {
            rows,
            left: 0,
            right: 0,
            number,
            is_uniform,
            pos: [0; 3],
            depth: 0,
            ways,
            entered: 0,
        }
    }

    #[inline(never)]
    fn advance(&mut self, flood: &Flood<'_>) -> bool {
        while self.left | self.right == 0 {
            if !self.next_row(flood) {
                return false;
            }
        }
        let Some(row) = flood.entered(self.number.into()) else { return false };
        let bit = if self.right != 0 { lowest_bit(self.right) } else { highest_bit(self.left) };
        self.ways[0] = if self.right != 0 { 1 } else { -1 };
        (self.left, self.right) = (self.left & !(1 << bit), self.right & !(1 << bit));
        let bits =
            |kind: usize| row.iter().rfold(0, |all, axis| all << 1 | (axis[kind] >> bit & 1) as u8);
        self.entered = match row[0][1] | row[1][1] | row[2][1] {
            0 => bits(0),
            _ if self.is_uniform => bits(0) & !bits(1),
            _ => bits(0) | (bits(1) * Self::DOUBT),
        };
        (self.pos, self.depth) = flood.locate(self.number.into(), bit as i32);
        true
    }

    #[inline(never)]
    fn next_row(&mut self, flood: &Flood<'_>) -> bool {
        if self.rows == 0 {
            return false;
        }
        self.number = lowest_bit(self.rows) as u8;
        self.rows &= self.rows - 1;
        let Some(row) = flood.entered(self.number.into()) else { return false };
        let joined = if self.is_uniform { u32::MAX } else { 0 };
        let cubes = row.iter().fold(0, |cubes, [all, doubtful]| cubes | all & !(doubtful & joined));
        self.right = cubes & u32::MAX.unbounded_shl(flood.eye_bit().max(0) as u32);
        self.left = cubes & !self.right;
        true
    }
}

/// The place of the highest set bit of a word that has one.
#[inline(always)]
fn highest_bit(bits: u32) -> usize {
    31 - (bits | 1).leading_zeros() as usize
}
