//! A base as the engine sees it.

use super::{Base, OwnRecord};
use crate::bits::bytes;
use crate::grid::{Edge, Place, Pos, Region, Runs};
use crate::stored::Stored;
use crate::voxel::Voxel;

/// A base with its type, edge and cell type erased, so that the world's logic is in flash once.
pub(crate) trait Ground {
    fn identity(&self) -> u32;
    /// False if it is not known.
    fn is_air(&self, cells: &Region) -> bool;
    fn get(&self, pos: &Pos) -> u32;
    /// Fills a run of at most [`Runs::LONGEST`] cells of one chunk with their stored values.
    fn read_run(&self, start: &Pos, run: &mut [u32]);
    /// A chunk's next record, but for those that break the limits. `cursor` starts at 0.
    fn next_record(&self, place: &Place, cursor: &mut usize) -> Option<OwnRecord<'_>>;
}

pub(in crate::world) struct Erased<A, const EDGE: usize>(pub(in crate::world) A);

impl<A: Base<EDGE>, const EDGE: usize> Ground for Erased<A, EDGE> {
    fn identity(&self) -> u32 {
        self.0.identity()
    }

    fn is_air(&self, cells: &Region) -> bool {
        self.0.is_air_chunk(cells)
    }

    fn get(&self, pos: &Pos) -> u32 {
        self.0.get(*pos).map_or(0, Stored::to_stored)
    }

    fn read_run(&self, start: &Pos, run: &mut [u32]) {
        let mut row = [A::Voxel::AIR; Runs::LONGEST];
        self.0.read_row(*start, bytes::part_mut(&mut row, 0, run.len()));
        widen(&row, run);
    }

    fn next_record(&self, place: &Place, cursor: &mut usize) -> Option<OwnRecord<'_>> {
        loop {
            let Some(record) = &self.0.next_record(place.chunk, cursor) else { return None };
            if let kept @ Some(_) = OwnRecord::of(record, Edge::of::<EDGE>(), place) {
                return kept;
            }
        }
    }
}

/// It walks the whole row, so that a small core unrolls it and does not call `memcpy`.
#[inline(always)]
fn widen<V: Voxel>(row: &[V; Runs::LONGEST], run: &mut [u32]) {
    for (at, value) in row.iter().enumerate() {
        if let Some(stored) = run.get_mut(at) {
            *stored = value.to_stored();
        }
    }
}
