//! Copying cells and records to a world of any edge, at a cost that follows what is there.

use std::collections::BTreeMap;
use std::vec;
use std::vec::Vec;

use super::error::Error;
use super::host_world::{HostWorld, blank};
use super::progress::{Progress, Report};
use crate::cells::{Cells, Flat};
use crate::grid::{self, Edge, Pos, Region};
use crate::level::solids_of;
use crate::metadata::Record;
use crate::voxel::Voxel;

/// Up to this many solid cells of a chunk are set one by one, which beats building whole chunks.
const FEW: usize = 8;

type Solid<V> = (Pos, V);

/// A world or a level, with its edge as a value.
pub(super) struct Source<'a, V> {
    cells: &'a dyn Cells<Voxel = V>,
    edge: Edge,
    chunks: Region,
    records: Vec<Record<'a>>,
}

impl<'a, V: Voxel> Source<'a, V> {
    pub(super) fn new<const EDGE: usize>(
        cells: &'a dyn Cells<Voxel = V>,
        records: impl Iterator<Item = Record<'a>>,
    ) -> Self {
        let chunks = grid::chunks_covering::<EDGE>(cells.bounds());
        Self { cells, edge: Edge::of::<EDGE>(), chunks, records: records.collect() }
    }

    /// Hands `visit` the solid cells of each chunk that has any.
    fn visit_solids(
        &self,
        report: Report,
        visit: &mut dyn FnMut(&[Solid<V>]),
    ) -> Result<(), Error> {
        let mut progress = Progress::new(report, "reading chunks", self.chunks.volume());
        let (mut buffer, mut solids) = (vec![V::AIR; self.edge.volume()], Vec::new());
        for chunk in self.chunks.positions() {
            let cells = self.edge.cells_at(self.edge.origin(chunk));
            if !self.cells.air_around(cells.min).is_some_and(|air| air.encloses(cells)) {
                self.cells.read_box(cells, &mut buffer)?;
                solids.clear();
                solids_of(&buffer).for_each(|(index, value)| {
                    solids.push((grid::add(cells.min, self.edge.position(index.into())), value));
                });
                visit(&solids);
            }
            progress.advance(1);
        }
        Ok(())
    }
}

/// Copies what `source` holds to a new, compact world that covers `cells`. Moved by `offset`, which
/// may wrap, it must all land there.
pub(super) fn copy<V: Voxel, const EDGE: usize>(
    source: &Source<'_, V>,
    cells: Region,
    offset: Pos,
    report: Report,
) -> Result<HostWorld<V, EDGE>, Error> {
    let mut world = blank::<V, EDGE>(cells)?;
    // The chunks to build whole, with their records, and the box around their solid cells.
    let (mut whole, mut dense) = (BTreeMap::<Pos, Vec<Record<'_>>>::new(), Region::EMPTY);
    let mut scattered = Vec::new();
    for record in &source.records {
        let (chunk, pos) = grid::split::<EDGE>(grid::add(record.pos, offset));
        whole.entry(chunk).or_default().push(Record { pos, ..*record });
    }
    source.visit_solids(report, &mut |solids| {
        let moved = solids.iter().map(|&(pos, value)| (grid::add(pos, offset), value));
        if solids.len() <= FEW {
            return scattered.extend(moved);
        }
        let solid_box = moved.fold(Region::EMPTY, |all, (pos, _)| all.union(Region::at(pos)));
        dense = dense.union(solid_box);
        for chunk in grid::chunks_covering::<EDGE>(solid_box) {
            whole.entry(chunk).or_default();
        }
    })?;

    let mut progress = Progress::new(report, "arranging chunks", whole.len() as u64);
    let (edge, mut buffer) = (Edge::of::<EDGE>(), vec![V::AIR; EDGE.pow(3)]);
    for (chunk, records) in whole {
        let origin = edge.origin(chunk);
        let part = edge.cells_at(origin).intersection(dense);
        let moved_back =
            |by: Pos| if part.is_empty() { part } else { part.shifted(grid::sub([0; 3], by)) };
        source.cells.read_box(moved_back(offset), &mut buffer)?;
        world.put_chunk(
            chunk,
            &Flat::new(moved_back(origin), &buffer)?,
            records.iter().copied(),
        )?;
        progress.advance(1);
    }
    scattered.into_iter().try_for_each(|(pos, value)| world.set(pos, value))?;
    world.compact();
    Ok(world)
}
