//! A base as the engine sees it.

use super::Base;
use crate::bits::bytes;
use crate::grid::{Pos, Region, Runs};
use crate::metadata::Record;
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
    fn next_record(&self, chunk: &Pos, cursor: &mut usize) -> Option<Record<'_>>;
}

pub(in crate::world) struct Erased<A, const EDGE: usize>(pub(in crate::world) A);

impl<A: Base<EDGE>, const EDGE: usize> Ground for Erased<A, EDGE> {
    fn identity(&self) -> u32 {
        self.0.identity()
    }

    fn is_air(&self, &cells: &Region) -> bool {
        self.0.bounds().intersection(cells).is_empty()
            || self.0.air_around(cells.min).is_some_and(|air| air.encloses(cells))
    }

    fn get(&self, pos: &Pos) -> u32 {
        self.0.get(*pos).map_or(0, Stored::to_stored)
    }

    fn read_run(&self, start: &Pos, run: &mut [u32]) {
        let mut row = [A::Voxel::AIR; Runs::LONGEST];
        let row = bytes::part_mut(&mut row, 0, run.len());
        self.0.read_row(*start, row);
        run.iter_mut().zip(row).for_each(|(stored, value)| *stored = value.to_stored());
    }

    fn next_record(&self, chunk: &Pos, cursor: &mut usize) -> Option<Record<'_>> {
        self.0.next_record(*chunk, cursor)
    }
}
