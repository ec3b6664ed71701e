//! Changing a whole chunk's layout in place: another width, or fewer entries.

use super::layout::{Layout, Packed, Palette, read_entries};
use crate::bits::{self, ByteSet, bytes};
use crate::error::Broken;
use crate::grid::{Crop, MAX_EDGE};
use crate::voxel::Voxel;

/// The entries that are moved at once. Long runs suit the kernels of 64-bit machines.
const RUN: usize = if usize::BITS == 64 { 256 } else { 32 };

/// Rewrites the first `cells` indices with another width, and keeps the entries that both layouts have.
///
/// Widening runs back to front and narrowing front to back, so no index is overwritten before it is
/// read.
pub(super) fn reshape<V: Voxel>(
    bytes: &mut [u8],
    cells: usize,
    from: Layout,
    to: Layout,
) -> Result<(), Broken> {
    let palette_len = usize::from(from.count.min(to.count)) * V::BYTES;
    let grows = to.width > from.width;
    if grows {
        bytes::shift(bytes, from.palette_at.into(), to.palette_at.into(), palette_len)?;
    }
    let (mut entries, runs) = ([0; RUN], cells.div_ceil(RUN));
    for first in (0..runs).map(|run| RUN * if grows { runs - 1 - run } else { run }) {
        let entries = bytes::part_mut(&mut entries, 0, RUN.min(cells - first));
        if from.width != 0 {
            read_entries(bytes, first, from.width.into(), entries);
        }
        bits::pack(bytes, first, to.width.into(), entries);
    }
    if !grows {
        bytes::shift(bytes, from.palette_at.into(), to.palette_at.into(), palette_len)?;
    }
    Ok(())
}

/// A plan to drop a palette's unused and repeated entries.
pub(super) struct Remap {
    /// The entries whose entry stays.
    kept: ByteSet,
    /// Whether cells use an entry that repeats a kept one.
    has_twins: bool,
}

impl Remap {
    /// Plans as if the cells in `ignored` used no entry.
    pub(super) fn plan<V: Voxel>(packed: &Packed<'_, V>, ignored: Crop) -> Self {
        let (mut remap, mut row) = (Self { kept: ByteSet::EMPTY, has_twins: false }, [0; MAX_EDGE]);
        let row = bytes::part_mut(&mut row, 0, packed.crop.width());
        for (line, start) in packed.crop.rows().enumerate() {
            read_entries(packed.indices, line * row.len(), packed.width, row);
            let mut skipped = ignored.bits_in_row(start);
            for &entry in &*row {
                if skipped & 1 == 0 {
                    remap.kept.insert(entry as u8);
                }
                skipped >>= 1;
            }
        }
        for entry in (0..packed.palette.len()).map(|entry| entry as u8) {
            if remap.kept.contains(entry) && remap.first_twin(packed.palette, entry) != entry {
                remap.kept.remove(entry);
                remap.has_twins = true;
            }
        }
        remap
    }

    /// How many entries stay.
    pub(super) fn kept(&self) -> usize {
        self.kept.len()
    }

    /// The first kept entry with the same value, or else the entry itself.
    fn first_twin<V: Voxel>(&self, palette: Palette<'_, V>, entry: u8) -> u8 {
        let value = |entry: u8| palette.get(entry.into());
        (0..entry)
            .find(|&other| value(other) == value(entry) && self.kept.contains(other))
            .unwrap_or(entry)
    }

    /// Where an entry goes. One that is dropped goes to any valid entry.
    fn target<V: Voxel>(&self, palette: Palette<'_, V>, entry: u8) -> u16 {
        let entry = if self.has_twins { self.first_twin(palette, entry) } else { entry };
        if self.kept.contains(entry) { self.kept.count_below(entry) as u16 } else { 0 }
    }

    /// Carries the plan out. The width stays, and ignored cells are left with any valid entry.
    pub(super) fn apply<V: Voxel>(
        &self,
        bytes: &mut [u8],
        layout: &mut Layout,
    ) -> Result<(), Broken> {
        if self.kept() == usize::from(layout.count) {
            return Ok(());
        }
        let (mut row, mut done, mut previous) = ([0; MAX_EDGE], 0, (u16::MAX, 0));
        while done < layout.crop.volume() {
            let row = bytes::part_mut(&mut row, 0, MAX_EDGE.min(layout.crop.volume() - done));
            read_entries(bytes, done, layout.width.into(), row);
            for entry in row.iter_mut() {
                if *entry != previous.0 {
                    previous = (*entry, self.target::<V>(layout.view(bytes).palette, *entry as u8));
                }
                *entry = previous.1;
            }
            bits::pack(bytes, done, layout.width.into(), row);
            done += row.len();
        }
        let kept = (0..usize::from(layout.count)).filter(|&entry| self.kept.contains(entry as u8));
        for (to, from) in kept.enumerate() {
            bytes::shift(bytes, layout.entry_at::<V>(from), layout.entry_at::<V>(to), V::BYTES)?;
        }
        layout.count = self.kept() as u16;
        Ok(())
    }
}
