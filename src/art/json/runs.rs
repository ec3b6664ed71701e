//! The run-length chunks from version 3 on.
//!
//! `runs` alternates a length and a value, where value n is palette entry n − 1. Without `cells`, the
//! runs cover the whole chunk and 0 is air. With it, they cover only the solid cells, and each number
//! in `cells` is how many cells lie before the next of those.

use std::format;

use super::schema::{Chunk, Whole};
use crate::art::error::Error;
use crate::art::placement::Point;
use crate::voxel::PackedVoxel;

/// A chunk's cells can then be counted in 64 bits, and a scene is no wider anyway.
pub(super) const MAX_CHUNK_SIZE: u64 = 1 << 16;

/// Equal, solid cells that follow each other in a chunk: x fastest, then y, then z.
#[derive(Clone, Copy)]
pub(super) struct Run {
    origin: Point,
    size: u64,
    start: u64,
    pub(super) len: u64,
    pub(super) voxel: PackedVoxel,
}

impl Run {
    pub(super) const fn single(point: Point, voxel: PackedVoxel) -> Self {
        Self { origin: point, size: 1, start: 0, len: 1, voxel }
    }

    fn point(&self, index: u64) -> Point {
        let local = [index % self.size, index / self.size % self.size, index / self.size.pow(2)];
        [0, 1, 2].map(|a| self.origin[a] + local[a] as i64)
    }

    pub(super) fn points(self) -> impl Iterator<Item = Point> {
        (self.start..self.start + self.len).map(move |index| self.point(index))
    }

    /// Two opposite corners of the box around it.
    pub(super) fn corners(&self) -> [Point; 2] {
        let (mut first, mut last) = (self.point(self.start), self.point(self.start + self.len - 1));
        // A run that goes on to another row or layer touches both ends of the faster axes.
        for a in [1, 0] {
            if first[a + 1] != last[a + 1] || first[2] != last[2] {
                (first[a], last[a]) = (self.origin[a], self.origin[a] + self.size as i64 - 1);
            }
        }
        [first, last]
    }
}

/// Hands `visit` a chunk's runs, unexpanded, in time that follows the length of its lists.
pub(super) fn visit_runs(
    chunk: &Chunk,
    size: u64,
    position: Point,
    palette: &[PackedVoxel],
    visit: &mut dyn FnMut(Run) -> Result<(), Error>,
) -> Result<(), Error> {
    let at = chunk.at.map(|Whole(n)| i64::from(n));
    let refuse = |cause: &str| Error::malformed(format_args!("chunk {at:?}: {cause}"));
    let (volume, origin) = (size.pow(3), [0, 1, 2].map(|a| at[a] * size as i64 + position[a]));
    let (pairs, []) = chunk.runs.as_chunks() else {
        return Err(refuse("its runs end in a length with no value"));
    };
    let covered = pairs.iter().fold(0, |sum: u64, [Whole(len), _]| sum.saturating_add(*len));
    let cells = chunk.cells.as_ref().map_or(volume, |gaps| gaps.len() as u64);
    if covered != cells {
        return Err(refuse(&format!("its runs cover {covered} cells, and it has {cells}")));
    }
    let (mut gaps, mut next) = (chunk.cells.as_ref().map(|gaps| gaps.iter()), 0u64);
    for &[Whole(len), Whole(value)] in pairs {
        if len == 0 {
            return Err(refuse("a run has length 0"));
        } else if value == 0 && gaps.is_none() {
            next += len;
            continue;
        }
        let entry =
            usize::try_from(value.wrapping_sub(1)).ok().and_then(|entry| palette.get(entry));
        let &voxel = entry.ok_or_else(|| {
            refuse(&format!("a run has value {value}, and the palette has 1 to {}", palette.len()))
        })?;
        let Some(gaps) = &mut gaps else {
            visit(Run { origin, size, start: next, len, voxel })?;
            next += len;
            continue;
        };
        for &Whole(gap) in gaps.take(len as usize) {
            let start = next.saturating_add(gap);
            if start >= volume {
                return Err(refuse(&format!("its cells run past the {volume} of a chunk")));
            }
            visit(Run { origin, size, start, len: 1, voxel })?;
            next = start + 1;
        }
    }
    Ok(())
}
