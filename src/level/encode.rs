//! Encoding one chunk in its smallest layout. Every allocation here can fail without a panic.

use alloc::vec::Vec;

use super::blob::{Form, HEAD_LEN, line_count, line_of};
use super::ranked::{self, BLOCK};
use crate::bits::{packed_len, width_for};
use crate::error::Full;
use crate::grid::{Axis, Crop, Edge, Region, per_axis};
use crate::voxel::Voxel;

pub(super) fn push<T>(list: &mut Vec<T>, item: T) -> Result<(), Full> {
    list.try_reserve(1).map_err(|_| Full(size_of_val(list.as_slice()) + size_of::<T>()))?;
    list.push(item);
    Ok(())
}

pub(super) fn append(list: &mut Vec<u8>, bytes: &[u8]) -> Result<(), Full> {
    list.try_reserve(bytes.len()).map_err(|_| Full(list.len().saturating_add(bytes.len())))?;
    list.extend_from_slice(bytes);
    Ok(())
}

pub(super) fn collect<T>(items: impl IntoIterator<Item = T>) -> Result<Vec<T>, Full> {
    let mut list = Vec::new();
    items.into_iter().try_for_each(|item| push(&mut list, item))?;
    Ok(list)
}

/// Appends a bit stream of fields up to 32 bits wide, padded to a whole byte.
pub(super) fn append_stream(
    out: &mut Vec<u8>,
    width: u32,
    fields: impl IntoIterator<Item = usize>,
) -> Result<(), Full> {
    let (mut word, mut filled) = (0u64, 0);
    for field in fields {
        (word, filled) = (word | (field as u64) << filled, filled + width);
        while filled >= 8 {
            push(out, word as u8)?;
            (word, filled) = (word >> 8, filled - 8);
        }
    }
    if filled == 0 { Ok(()) } else { push(out, word as u8) }
}

pub(super) fn append_ranked(out: &mut Vec<u8>, bitmap: &[bool]) -> Result<(), Full> {
    append_stream(out, 1, bitmap.iter().map(|&bit| bit.into()))?;
    let running = bitmap.chunks(BLOCK).scan(0, |total, block| {
        let before = *total;
        *total += block.iter().filter(|&&bit| bit).count();
        Some(before)
    });
    append_stream(out, ranked::count_width(bitmap.len()), running.skip(1))
}

/// Items that are told apart by their contents.
pub(super) struct Distinct {
    /// For each item, the number of its kind.
    pub(super) numbers: Vec<usize>,
    /// For each kind, in the order of their first appearance, the first item of it.
    pub(super) firsts: Vec<usize>,
}

impl Distinct {
    pub(super) fn of<K: Ord>(items: usize, contents: impl Fn(usize) -> K) -> Result<Self, Full> {
        let mut sorted = collect(0..items)?;
        sorted.sort_unstable_by_key(|&item| (contents(item), item));
        let mut numbers = collect(0..items)?;
        for kind in sorted.chunk_by(|&a, &b| contents(a) == contents(b)) {
            kind.iter().for_each(|&item| numbers[item] = kind[0]);
        }
        let mut firsts = Vec::new();
        for item in 0..items {
            numbers[item] = if numbers[item] == item {
                push(&mut firsts, item)?;
                firsts.len() - 1
            } else {
                numbers[numbers[item]]
            };
        }
        Ok(Self { numbers, firsts })
    }
}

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
