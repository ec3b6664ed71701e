//! A base with its types erased, so that the logic of edits is in flash once.

use super::Base;
use crate::bits::bytes;
use crate::grid::Pos;
use crate::metadata::Record;
use crate::stored::Stored;
use crate::voxel::Voxel;

pub(crate) trait AnyBase {
    fn is_nothing(&self) -> bool;
    /// Fills a row of one chunk with its stored values.
    fn read_row(&self, start: Pos, row: &mut [u32]);
    fn next_record(&self, chunk: Pos, cursor: &mut usize) -> Option<Record<'_>>;
}

pub(in crate::world) struct Erased<A, const EDGE: usize>(pub(in crate::world) A);

impl<A: Base<EDGE>, const EDGE: usize> AnyBase for Erased<A, EDGE> {
    fn is_nothing(&self) -> bool {
        self.0.is_nothing()
    }

    fn read_row(&self, start: Pos, row: &mut [u32]) {
        let mut cells = [A::Voxel::AIR; EDGE];
        self.0.read_row(start, bytes::part_mut(&mut cells, 0, row.len()));
        for (stored, cell) in row.iter_mut().zip(&cells) {
            *stored = cell.to_stored();
        }
    }

    fn next_record(&self, chunk: Pos, cursor: &mut usize) -> Option<Record<'_>> {
        self.0.next_record(chunk, cursor)
    }
}
