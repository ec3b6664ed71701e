//! A cube as rows of bits along x. Nothing here knows the cell type.

use crate::bits::{gather, lowest_bit};
use crate::grid::{Axis, Face};

/// A row of bits for each pair of the two slower coordinates.
pub(super) type Rows<const EDGE: usize> = [[u32; EDGE]; EDGE];

pub(super) struct Masks<const EDGE: usize> {
    pub(super) cubes: Rows<EDGE>,
    pub(super) opaque: Rows<EDGE>,
    /// The faces of one direction, while they are handed out.
    pub(super) faces: Rows<EDGE>,
    /// For each side, the faces on it that a cell outside hides.
    pub(super) hidden: [[u32; EDGE]; 6],
    /// All rows' see-through cells, joined. Most chunks have none, and skip a pass.
    pub(super) see_through: u32,
}

/// The place of each set bit, lowest first.
#[inline(always)] // It is the head of the hottest loops.
pub(super) fn set_bits(mut bits: u32) -> impl Iterator<Item = usize> {
    core::iter::from_fn(move || {
        let place = (bits != 0).then(|| lowest_bit(bits))?;
        bits &= bits - 1;
        Some(place)
    })
}

fn row_at<const EDGE: usize>(rows: &Rows<EDGE>, y: usize, z: usize) -> u32 {
    rows.get(z).and_then(|layer| layer.get(y)).copied().unwrap_or(0)
}

/// Writes each row's cubes that are not covered, and returns all those rows joined.
#[inline(always)] // Each direction gets a loop of its own, which a PC runs in vectors.
fn uncover<const EDGE: usize>(
    faces: &mut [u32; EDGE],
    cubes: &[u32; EDGE],
    cover: impl Fn(usize) -> u32,
) -> u32 {
    let mut any = 0;
    for y in 0..EDGE {
        faces[y] = cubes[y] & !cover(y);
        any |= faces[y];
    }
    any
}

impl<const EDGE: usize> Masks<EDGE> {
    pub(super) const EMPTY: Self = Self {
        cubes: [[0; EDGE]; EDGE],
        opaque: [[0; EDGE]; EDGE],
        faces: [[0; EDGE]; EDGE],
        hidden: [[0; EDGE]; 6],
        see_through: 0,
    };

    /// The coordinate of the cells on one side.
    pub(super) const fn side(face: Face) -> usize {
        if face.is_positive() { EDGE - 1 } else { 0 }
    }

    pub(super) fn is_see_through(&self, [x, y, z]: [usize; 3]) -> bool {
        (row_at(&self.cubes, y, z) & !row_at(&self.opaque, y, z)) >> x & 1 == 1
    }

    /// Whether any cube lies on this side, so that the cells beyond it matter.
    pub(super) fn touches(&self, face: Face) -> bool {
        let side = Self::side(face);
        match face.axis() {
            // Vectors join all rows sooner than a search finds one.
            Axis::X if usize::BITS == 64 => {
                self.cubes.as_flattened().iter().fold(0, |all, row| all | row) >> side & 1 == 1
            }
            Axis::X => self.cubes.as_flattened().iter().any(|row| row >> side & 1 == 1),
            Axis::Y => (0..EDGE).any(|z| row_at(&self.cubes, side, z) != 0),
            Axis::Z => (0..EDGE).any(|y| row_at(&self.cubes, y, side) != 0),
        }
    }

    /// Writes the faces of one direction that no opaque cell hides, as rows along x. Returns a bit
    /// for each z that has any.
    #[inline(never)] // In line, it takes the registers from the loops of merging.
    pub(super) fn cull(&mut self, face: Face) -> u32 {
        let (opaque, hidden) = (&self.opaque, &self.hidden[face]);
        let mut filled = 0;
        for (z, (faces, cubes)) in self.faces.iter_mut().zip(&self.cubes).enumerate() {
            let (own, on_side) = (&opaque[z], hidden[z]);
            let any = match face {
                Face::NegX => uncover(faces, cubes, |y| own[y] << 1 | on_side >> y & 1),
                Face::PosX => {
                    uncover(faces, cubes, |y| own[y] >> 1 | (on_side >> y & 1) << (EDGE - 1))
                }
                Face::NegY => uncover(faces, cubes, |y| {
                    own.get(y.wrapping_sub(1)).copied().unwrap_or(on_side)
                }),
                Face::PosY => uncover(faces, cubes, |y| own.get(y + 1).copied().unwrap_or(on_side)),
                Face::NegZ | Face::PosZ => {
                    let next_z = if face.is_positive() { z + 1 } else { z.wrapping_sub(1) };
                    let next = opaque.get(next_z).unwrap_or(hidden);
                    uncover(faces, cubes, |y| next[y])
                }
            };
            filled |= u32::from(any != 0) << z;
        }
        filled
    }

    /// Drops the faces between see-through cells inside the cube for which `are_joined` says so.
    #[inline(never)] // In line, it takes the registers from the loops of merging.
    pub(super) fn drop_joined(&mut self, face: Face, are_joined: &dyn Fn(usize, usize) -> bool) {
        let stride = [1, EDGE, EDGE * EDGE][face.axis()];
        for (z, layer) in self.faces.iter_mut().enumerate() {
            for (y, row) in layer.iter_mut().enumerate() {
                let own = *row & !row_at(&self.opaque, y, z);
                if own == 0 {
                    continue;
                }
                // Past the cube's side there is no row, and the border has already had its say.
                let next_cubes = match face {
                    Face::NegX => row_at(&self.cubes, y, z) << 1,
                    Face::PosX => row_at(&self.cubes, y, z) >> 1,
                    Face::NegY => row_at(&self.cubes, y.wrapping_sub(1), z),
                    Face::PosY => row_at(&self.cubes, y + 1, z),
                    Face::NegZ => row_at(&self.cubes, y, z.wrapping_sub(1)),
                    Face::PosZ => row_at(&self.cubes, y, z + 1),
                };
                for x in set_bits(own & next_cubes) {
                    let cell = x + (y + z * EDGE) * EDGE;
                    let next = if face.is_positive() { cell + stride } else { cell - stride };
                    *row &= !(u32::from(are_joined(cell, next)) << x);
                }
            }
        }
    }

    /// Faces that look along x cannot merge along it, so each layer's bits are transposed.
    #[inline(never)] // In line, it takes the registers from the loops of merging.
    pub(super) fn turn_faces_along_y(&mut self, filled: u32) {
        for z in set_bits(filled) {
            let Some(layer) = self.faces.get_mut(z) else { break };
            let rows = core::mem::replace(layer, [0; EDGE]);
            if usize::BITS == 64 {
                for x in set_bits(rows.iter().fold(0, |all, row| all | row)) {
                    if let Some(column) = layer.get_mut(x) {
                        *column = gather(&rows, |row| row >> x & 1 == 1) as u32;
                    }
                }
                continue;
            }
            // Without vectors it is cheaper to move the few faces than every column that has one.
            for (y, &row) in rows.iter().enumerate() {
                for x in set_bits(row) {
                    if let Some(column) = layer.get_mut(x) {
                        *column |= 1 << y;
                    }
                }
            }
        }
    }
}
