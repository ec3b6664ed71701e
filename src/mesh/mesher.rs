//! Loading a cube into bitmasks, and culling its faces.

use core::fmt;
use core::ops::ControlFlow;

use super::{Class, Quad};
use crate::bits::bytes::{tail, tail_mut};
use crate::bits::gather;
use crate::cells::Cells;
use crate::error::Error;
use crate::grid::{Axis, Edge, Face, Pos, Region};
use crate::voxel::Voxel;

/// A row of bits for each pair of the two slower coordinates.
pub(super) type Rows<const EDGE: usize> = [[u32; EDGE]; EDGE];

/// The scratch space for meshing cubes of `EDGE`³ cells. One serves every chunk in turn; its size
/// is [`budget::mesher`](crate::budget::mesher).
///
/// ```
/// use core::ops::ControlFlow;
/// use pocketvox::mesh::{Class, Mesher};
/// use pocketvox::{Block, Chunk10, Region};
///
/// let mut chunk = Chunk10::new();
/// chunk.fill_box(Region::sized([1, 1, 1], [4, 2, 3]), Block::of::<1>())?;
///
/// let mut mesher = Mesher::<Block, 10>::new();
/// mesher.load(&chunk, [0; 3], Class::air_or_opaque)?;
/// assert_eq!((mesher.face_count(), mesher.quad_count()), (52, 6));
///
/// let mut vertices = Vec::new();
/// let _ = mesher.quads(|quad| {
///     vertices.extend(quad.corners());
///     if vertices.len() < 1000 { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
/// });
/// assert_eq!(vertices.len(), 24);
/// # Ok::<(), pocketvox::Error>(())
/// ```
pub struct Mesher<V, const EDGE: usize> {
    cubes: Rows<EDGE>,
    opaque: Rows<EDGE>,
    /// The faces of one direction, while they are handed out.
    pub(super) planes: Rows<EDGE>,
    /// For each side, the faces on it that a cell outside hides.
    hidden: [[u32; EDGE]; 6],
    pub(super) cells: [[[V; EDGE]; EDGE]; EDGE],
    border: [[V; EDGE]; EDGE],
    /// All rows' see-through cells, joined. Most chunks have none, and skip a pass.
    see_through: u32,
}

/// The place of each set bit, lowest first.
#[inline(always)]
pub(super) fn set_bits(mut bits: u32) -> impl Iterator<Item = usize> {
    core::iter::from_fn(move || {
        let place = (bits != 0).then(|| bits.trailing_zeros() as usize)?;
        bits &= bits - 1;
        Some(place)
    })
}

#[inline(always)]
fn row_at<const EDGE: usize>(rows: &Rows<EDGE>, y: usize, z: usize) -> u32 {
    rows.get(z).and_then(|layer| layer.get(y)).copied().unwrap_or(0)
}

/// The cubes in a row, and the opaque ones.
#[inline(always)]
fn classify_row<V: Voxel, const EDGE: usize>(
    row: &[V; EDGE],
    classify: &impl Fn(V) -> Class,
) -> (u32, u32) {
    if usize::BITS < 64 {
        return row.iter().rfold((0, 0), |(cubes, opaque), &value| {
            let class = classify(value);
            (
                cubes << 1 | u32::from(class != Class::NotCube),
                opaque << 1 | u32::from(class == Class::Opaque),
            )
        });
    }
    let cubes = gather(row, |&value| classify(value) != Class::NotCube);
    (cubes as u32, gather(row, |&value| classify(value) == Class::Opaque) as u32)
}

impl<V: Voxel, const EDGE: usize> Mesher<V, EDGE> {
    /// A mesher with nothing loaded. An edge outside 1..=32 fails to build.
    pub const fn new() -> Self {
        let _ = Edge::of::<EDGE>();
        Self {
            cubes: [[0; EDGE]; EDGE],
            opaque: [[0; EDGE]; EDGE],
            planes: [[0; EDGE]; EDGE],
            hidden: [[0; EDGE]; 6],
            cells: [[[V::AIR; EDGE]; EDGE]; EDGE],
            border: [[V::AIR; EDGE]; EDGE],
            see_through: 0,
        }
    }

    /// Reads the cube of `source` whose lowest corner is `origin`, and the cells that touch it.
    /// Cells outside the source's bounds count as air.
    ///
    /// # Errors
    /// [`Error::OutOfBounds`] if the cube leaves `i32`, or what `read_box` returns.
    pub fn load(
        &mut self,
        source: &impl Cells<Voxel = V>,
        origin: Pos,
        classify: impl Fn(V) -> Class,
    ) -> Result<(), Error> {
        let cube =
            Edge::of::<EDGE>().cells_at([0; 3]).moved_to(origin).ok_or(Error::OutOfBounds)?;
        if classify(V::AIR) == Class::NotCube
            && source.air_around(origin).is_some_and(|air| air.encloses(cube))
        {
            self.cubes.as_flattened_mut().fill(0);
            return Ok(());
        }
        source.read_box(cube, self.cells.as_flattened_mut().as_flattened_mut())?;
        self.classify(&classify);
        self.load_borders(source, &cube, &classify)
    }

    #[inline(never)]
    fn classify(&mut self, classify: &impl Fn(V) -> Class) {
        let mut see_through = 0;
        let masks = self.cubes.as_flattened_mut().iter_mut().zip(self.opaque.as_flattened_mut());
        for ((cubes, opaque), row) in masks.zip(self.cells.as_flattened()) {
            (*cubes, *opaque) = classify_row(row, classify);
            see_through |= *cubes & !*opaque;
        }
        self.see_through = see_through;
    }

    fn load_borders(
        &mut self,
        source: &impl Cells<Voxel = V>,
        cube: &Region,
        classify: &impl Fn(V) -> Class,
    ) -> Result<(), Error> {
        for face in Face::ALL {
            if !self.touches(face) {
                continue;
            }
            let (mut layer, axis) = (*cube, face.axis());
            let beyond = if face.is_positive() {
                cube.max[axis].checked_add(1)
            } else {
                cube.min[axis].checked_sub(1)
            };
            match beyond {
                Some(beyond) => {
                    (layer.min[axis], layer.max[axis]) = (beyond, beyond);
                    source.read_box(layer, self.border.as_flattened_mut())?;
                }
                None => self.border.as_flattened_mut().fill(V::AIR),
            }
            self.hide_side(face, classify);
        }
        Ok(())
    }

    /// Whether any cube lies on this side, so that the cells beyond it matter.
    #[inline(never)]
    fn touches(&self, face: Face) -> bool {
        let side = Self::side(face);
        match face.axis() {
            Axis::X => {
                self.cubes.as_flattened().iter().fold(0, |all, row| all | row) >> side & 1 == 1
            }
            Axis::Y => (0..EDGE).any(|z| row_at(&self.cubes, side, z) != 0),
            Axis::Z => (0..EDGE).any(|y| row_at(&self.cubes, y, side) != 0),
        }
    }

    #[inline(never)]
    fn hide_side(&mut self, face: Face, classify: &impl Fn(V) -> Class) {
        for (v, (row, hidden)) in self.border.iter().zip(&mut self.hidden[face]).enumerate() {
            let (cubes, opaque) = classify_row(row, classify);
            *hidden = opaque;
            for u in set_bits(cubes & !opaque) {
                let inside = value_at(&self.cells, place(face.axis(), Self::side(face), u, v));
                *hidden |= u32::from(row.get(u) == Some(&inside)) << u;
            }
        }
    }

    const fn side(face: Face) -> usize {
        if face.is_positive() { EDGE - 1 } else { 0 }
    }

    /// Writes the visible faces of one direction to `planes`, as rows along x.
    #[inline(never)]
    pub(super) fn cull(&mut self, face: Face) {
        let (axis, side, hidden) = (face.axis(), Self::side(face), &self.hidden[face]);
        let (cubes, opaque) = (self.cubes.as_flattened(), self.opaque.as_flattened());
        let rows = self.planes.as_flattened_mut();
        if axis == Axis::X {
            let (up, down) = if face.is_positive() { (0, 1) } else { (1, 0) };
            for ((row, cubes), opaque) in rows.iter_mut().zip(cubes).zip(opaque) {
                *row = cubes & !(opaque << up >> down);
            }
            for (layer, &hidden) in
                self.planes.iter_mut().zip(hidden).filter(|(_, hidden)| **hidden != 0)
            {
                layer
                    .iter_mut()
                    .enumerate()
                    .for_each(|(y, row)| *row &= !((hidden >> y & 1) << side));
            }
        } else {
            // The neighbouring row is a fixed step away, except on the side, which is set afterwards.
            let (step, across) = if axis == Axis::Y { (1, EDGE) } else { (EDGE, 1) };
            let (own, next) = if face.is_positive() { (0, step) } else { (step, 0) };
            for ((row, cubes), opaque) in
                tail_mut(rows, own).iter_mut().zip(tail(cubes, own)).zip(tail(opaque, next))
            {
                *row = cubes & !opaque;
            }
            for (v, hidden) in hidden.iter().enumerate() {
                let index = side * step + v * across;
                if let (Some(row), Some(cubes)) = (rows.get_mut(index), cubes.get(index)) {
                    *row = cubes & !hidden;
                }
            }
        }
        if self.see_through != 0 {
            self.drop_faces_between_equals(face);
        }
    }

    fn drop_faces_between_equals(&mut self, face: Face) {
        let (axis, rows) = (face.axis(), self.planes.iter_mut().zip(&self.opaque));
        for (z, (layer, opaque)) in rows.enumerate() {
            for (y, (row, opaque)) in layer.iter_mut().zip(opaque).enumerate() {
                for cell in set_bits(*row & !opaque)
                    .map(|x| [x, y, z])
                    .filter(|cell| cell[axis] != Self::side(face))
                {
                    let mut next = cell;
                    next[axis] = if face.is_positive() { cell[axis] + 1 } else { cell[axis] - 1 };
                    *row &=
                        !(u32::from(value_at(&self.cells, cell) == value_at(&self.cells, next))
                            << cell[0]);
                }
            }
        }
    }

    /// How many faces [`Self::faces`] gives.
    pub fn face_count(&mut self) -> usize {
        let mut count = 0;
        for face in Face::ALL {
            self.cull(face);
            count += self
                .planes
                .as_flattened()
                .iter()
                .map(|row| row.count_ones() as usize)
                .sum::<usize>();
        }
        count
    }

    /// Hands `emit` each visible face as a 1×1 quad, until it breaks.
    pub fn faces<B>(&mut self, mut emit: impl FnMut(Quad<V>) -> ControlFlow<B>) -> ControlFlow<B> {
        for face in Face::ALL {
            self.cull(face);
            // Each loop's end is a wrong guess for the processor, so a word takes as many rows as fit.
            let (row_bits, per_word) = if EDGE <= 16 {
                (16, usize::BITS as usize / 16)
            } else {
                (32, usize::BITS as usize / 32)
            };
            for (z, (layer, cells)) in self.planes.iter().zip(&self.cells).enumerate() {
                for first in (0..EDGE.div_ceil(per_word)).map(|word| word * per_word) {
                    let row = |step: usize| {
                        layer
                            .get(first + step)
                            .map_or(0, |&row| (row as usize) << (step * row_bits))
                    };
                    let mut word = (0..per_word).fold(0, |word, step| word | row(step));
                    while word != 0 {
                        let bit = word.trailing_zeros() as usize;
                        let (x, y) = (bit % row_bits, first + bit / row_bits);
                        let value =
                            cells.as_flattened().get(x + y * EDGE).copied().unwrap_or(V::AIR);
                        emit(Quad {
                            cell: [x as u8, y as u8, z as u8],
                            size: [1, 1],
                            face,
                            value,
                        })?;
                        word &= word - 1;
                    }
                }
            }
        }
        ControlFlow::Continue(())
    }
}

/// The cell at `u` and `v` in a layer square to `axis`.
#[inline(always)]
pub(super) const fn place(axis: Axis, layer: usize, u: usize, v: usize) -> [usize; 3] {
    match axis {
        Axis::X => [layer, u, v],
        Axis::Y => [u, layer, v],
        Axis::Z => [u, v, layer],
    }
}

#[inline(always)]
fn value_at<V: Voxel, const EDGE: usize>(
    cells: &[[[V; EDGE]; EDGE]; EDGE],
    [x, y, z]: [usize; 3],
) -> V {
    cells.as_flattened().as_flattened().get(x + (y + z * EDGE) * EDGE).copied().unwrap_or(V::AIR)
}

impl<V: Voxel, const EDGE: usize> Default for Mesher<V, EDGE> {
    fn default() -> Self {
        Self::new()
    }
}

impl<V, const EDGE: usize> fmt::Debug for Mesher<V, EDGE> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Mesher").field("edge", &EDGE).finish_non_exhaustive()
    }
}
