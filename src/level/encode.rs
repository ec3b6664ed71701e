//! Encoding one chunk in its smallest layout.

use alloc::vec::Vec;

use super::append::{append, append_ranked, append_stream, collect};
use super::blob::{Form, HEAD_LEN, line_count, line_of};
use super::distinct::Distinct;
use super::ranked;
use crate::bits::{packed_len, width_for};
use crate::error::Full;
use crate::grid::{Axis, Crop, Edge, Region, per_axis};
use crate::voxel::Voxel;

/// The cells of a chunk's solid box, as indices.
struct Indexed<V> {
    crop: Crop,
    /// The commonest value comes first, as the exceptions layout needs.
    palette: Vec<V>,
    slots: Vec<u16>,
}

/// The lines of a box along one axis.
struct Lines {
    len: usize,
    slots: Vec<u16>,
    distinct: Distinct,
}

/// Appends the blob for a whole chunk's cells. Air has none.
pub(super) fn append_blob<V: Voxel>(
    out: &mut Vec<u8>,
    edge: Edge,
    cells: &[V],
) -> Result<(), Full> {
    let Some(chunk) = Indexed::of(edge, cells)? else { return Ok(()) };
    let (count, volume, width) =
        (chunk.palette.len(), chunk.slots.len(), width_for(chunk.palette.len()));
    let exceptions =
        chunk.slots.iter().filter(|&&slot| slot != 0).map(|&slot| usize::from(slot) - 1);
    let mut best = (packed_len(volume, width), Form::Plain, None);
    if count > 1 {
        let len = ranked::stored_len(volume)
            + packed_len(exceptions.clone().count(), width_for(count - 1));
        if len < best.0 {
            best = (len, Form::Exceptions, None);
        }
        for axis in Axis::ALL {
            let lines = chunk.lines(axis)?;
            let rows = lines.distinct.firsts.len();
            let len = 2
                + packed_len(lines.distinct.numbers.len(), width_for(rows))
                + packed_len(rows * lines.len, width);
            if len < best.0 {
                best = (len, Form::Rows(axis), Some(lines));
            }
        }
    }
    let (_, form, lines) = best;
    let code = Form::ALL.iter().position(|&known| known == form).unwrap_or(0);
    let head = u64::from(chunk.crop.to_bits()) | (code as u64) << 30 | (count as u64 - 1) << 33;
    append(out, &head.to_le_bytes()[..HEAD_LEN])?;
    if let Some(lines) = &lines {
        append(out, &(lines.distinct.firsts.len() as u16).to_le_bytes())?;
    }
    chunk
        .palette
        .iter()
        .try_for_each(|value| append(out, &value.to_stored().to_le_bytes()[..V::BYTES]))?;
    if let Some(Lines { len, slots, distinct }) = &lines {
        append_stream(out, width_for(distinct.firsts.len()), distinct.numbers.iter().copied())?;
        let rows = distinct.firsts.iter().flat_map(|line| &slots[line * len..][..*len]);
        append_stream(out, width, rows.map(|&slot| slot.into()))
    } else if form == Form::Exceptions {
        append_ranked(out, &collect(chunk.slots.iter().map(|&slot| slot != 0))?)?;
        append_stream(out, width_for(count - 1), exceptions)
    } else {
        append_stream(out, width, chunk.slots.iter().map(|&slot| slot.into()))
    }
}

impl<V: Voxel> Indexed<V> {
    fn of(edge: Edge, cells: &[V]) -> Result<Option<Self>, Full> {
        let solids = cells.iter().enumerate().filter(|(_, value)| **value != V::AIR);
        let solid_box = solids
            .fold(Region::EMPTY, |all, (index, _)| all.union(Region::at(edge.position(index))));
        if solid_box.is_empty() {
            return Ok(None);
        }
        let values =
            collect(solid_box.positions().filter_map(|pos| cells.get(edge.index(pos)?).copied()))?;
        let mut sorted = collect(values.iter().copied())?;
        sorted.sort_unstable();
        let commonest =
            sorted.chunk_by(V::eq).max_by_key(|run| run.len()).map_or(V::AIR, |run| run[0]);
        sorted.dedup();
        sorted.retain(|&value| value != commonest);
        let slots = collect(
            values
                .iter()
                .map(|value| sorted.binary_search(value).map_or(0, |slot| slot as u16 + 1)),
        )?;
        let palette = collect([commonest].into_iter().chain(sorted))?;
        Ok(Some(Self { crop: Crop::of(solid_box), palette, slots }))
    }

    fn lines(&self, axis: Axis) -> Result<Lines, Full> {
        let (size, len) = (self.crop.size, usize::from(self.crop.size[axis]));
        let mut slots = collect(self.slots.iter().copied())?;
        for (pos, &slot) in Region::sized([0; 3], size.map(u32::from)).positions().zip(&self.slots)
        {
            let cell = per_axis(|a| pos[a] as usize);
            slots[line_of(size, axis, cell) * len + cell[axis]] = slot;
        }
        let distinct = Distinct::of(line_count(size, axis), |line| &slots[line * len..][..len])?;
        Ok(Lines { len, slots, distinct })
    }
}
