//! Encoding one chunk in its smallest layout.
//!
//! Layouts are compared from the list of cells that differ from the commonest value, so a large box
//! with few solid cells costs little more than those cells.

use alloc::vec::Vec;
use core::iter::repeat_n;

use super::append::{append, append_ranked, append_stream, collect, push};
use super::blob::{Form, HEAD_LEN, ROW_COUNT_LEN, line_count, line_of};
use super::distinct::Distinct;
use super::ranked;
use crate::bits::{packed_len, width_for};
use crate::error::{Error, Full, Invariant};
use crate::grid::{Axis, Crop, Edge, Region, per_axis};
use crate::voxel::Voxel;

/// The cells of a chunk that are not air, with their numbers in the chunk.
pub(crate) fn solids_of<V: Voxel>(cells: &[V]) -> impl Iterator<Item = (u16, V)> {
    /// A test of this many cells at once compiles to a few vector instructions.
    const BLOCK: usize = 64;
    let blocks = cells.chunks(BLOCK).enumerate();
    blocks
        .filter(|(_, block)| block.iter().fold(false, |any, &value| any | (value != V::AIR)))
        .flat_map(|(number, block)| ((number * BLOCK) as u16..).zip(block.iter().copied()))
        .filter(|&(_, value)| value != V::AIR)
}

/// The cells of a chunk's solid box, as indices into its palette.
struct Indexed<V> {
    crop: Crop,
    /// The commonest value comes first, as the exceptions layout needs.
    palette: Vec<V>,
    /// The place in the box and the index of each cell whose index is not 0, in the order of cells.
    exceptions: Vec<([u8; 3], u16)>,
}

/// The lines of a box along one axis, of which equal ones share a row.
struct SharedRows {
    len: usize,
    /// The exceptions, line by line: the place along the line, and the index.
    exceptions: Vec<(u8, u16)>,
    /// Where each line starts among them, and where the last one ends.
    starts: Vec<usize>,
    /// In rising order, the lines that have exceptions and the first that has none.
    listed: Vec<usize>,
    /// The rows that the listed lines share.
    rows: Distinct,
}

/// Appends the blob for a whole chunk's cells, given with their [`solids_of`]. It has at least one.
pub(super) fn append_blob<V: Voxel>(
    out: &mut Vec<u8>,
    edge: Edge,
    cells: &[V],
    solids: &[(u16, V)],
) -> Result<(), Error> {
    let chunk = Indexed::of(edge, cells, solids)?;
    let (count, width) = (chunk.palette.len(), width_for(chunk.palette.len()));
    let (form, lines) = chunk.smallest_layout()?;
    let code = Form::ALL.iter().position(|&known| known == form).must()?;
    let head = u64::from(chunk.crop.to_bits()) | (code as u64) << 30 | (count as u64 - 1) << 33;
    append(out, &head.to_le_bytes()[..HEAD_LEN])?;
    if let Some(lines) = &lines {
        append(out, &(lines.rows.firsts.len() as u16).to_le_bytes())?;
    }
    for value in &chunk.palette {
        append(out, &value.to_stored().to_le_bytes()[..V::BYTES])?;
    }
    if let Some(lines) = &lines {
        append_stream(out, width_for(lines.rows.firsts.len()), lines.row_numbers()?)?;
        append_stream(out, width, lines.row_indices()?.into_iter().map(usize::from))?;
    } else if form == Form::Exceptions {
        append_ranked(out, &collect(chunk.indices()?.iter().map(|&index| index != 0))?)?;
        let indices = chunk.exceptions.iter().map(|&(_, index)| usize::from(index) - 1);
        append_stream(out, width_for(count - 1), indices)?;
    } else if count > 1 {
        append_stream(out, width, chunk.indices()?.into_iter().map(usize::from))?;
    }
    Ok(())
}

impl<V: Voxel> Indexed<V> {
    fn of(edge: Edge, cells: &[V], solids: &[(u16, V)]) -> Result<Self, Error> {
        let position = |cell: u16| edge.position(cell.into());
        let solid_box = solids
            .iter()
            .fold(Region::EMPTY, |all, solid| all.union(Region::at(position(solid.0))));
        let crop = Crop::of(solid_box);
        let palette = Self::palette(solids, crop.volume() - solids.len())?;
        let (&commonest, others) = palette.split_first().must()?;
        let mut exceptions = Vec::new();
        let mut add = |pos: [i32; 3], value: &V| -> Result<(), Error> {
            if *value != commonest {
                let index = others.binary_search(value).ok().must()? as u16 + 1;
                push(&mut exceptions, (per_axis(|a| (pos[a] - solid_box.min[a]) as u8), index))?;
            }
            Ok(())
        };
        if commonest == V::AIR {
            solids.iter().try_for_each(|(cell, value)| add(position(*cell), value))?;
        } else {
            solid_box.positions().try_for_each(|pos| add(pos, &cells[edge.index(pos).must()?]))?;
        }
        Ok(Self { crop, palette, exceptions })
    }

    /// The commonest value, or the greatest of several, and then the others in rising order.
    fn palette(solids: &[(u16, V)], air_cells: usize) -> Result<Vec<V>, Error> {
        // A chunk has at most 32,768 cells.
        let runs = solids.chunk_by(|a, b| a.1 == b.1).map(|run| (run[0].1, run.len() as u16));
        let mut runs = collect(runs.chain((air_cells != 0).then_some((V::AIR, air_cells as u16))))?;
        runs.sort_unstable_by_key(|&(value, _)| value);
        let counts = runs
            .chunk_by(|a, b| a.0 == b.0)
            .map(|runs| (runs.iter().map(|&(_, len)| len).sum::<u16>(), runs[0].0));
        let (_, commonest) = counts.clone().max().must()?;
        let others = counts.map(|(_, value)| value).filter(|&value| value != commonest);
        Ok(collect([commonest].into_iter().chain(others))?)
    }

    fn smallest_layout(&self) -> Result<(Form, Option<SharedRows>), Full> {
        let (count, volume) = (self.palette.len(), self.crop.volume());
        if count == 1 {
            return Ok((Form::Plain, None));
        }
        let mut best = (packed_len(volume, width_for(count)), Form::Plain, None);
        let len =
            ranked::stored_len(volume) + packed_len(self.exceptions.len(), width_for(count - 1));
        if len < best.0 {
            best = (len, Form::Exceptions, None);
        }
        for axis in Axis::ALL {
            let lines = SharedRows::of(self.crop.size, axis, &self.exceptions)?;
            let rows = lines.rows.firsts.len();
            let len = ROW_COUNT_LEN
                + packed_len(line_count(self.crop.size, axis), width_for(rows))
                + packed_len(rows * lines.len, width_for(count));
            if len < best.0 {
                best = (len, Form::Rows(axis), Some(lines));
            }
        }
        Ok((best.1, best.2))
    }

    /// The index of every cell of the box.
    fn indices(&self) -> Result<Vec<u16>, Full> {
        let mut indices = collect(repeat_n(0, self.crop.volume()))?;
        for &(place, index) in &self.exceptions {
            let cell = place.map(usize::from);
            indices[line_of(self.crop.size, Axis::X, cell) * self.crop.width() + cell[0]] = index;
        }
        Ok(indices)
    }
}

impl SharedRows {
    fn of(size: [u8; 3], axis: Axis, cells: &[([u8; 3], u16)]) -> Result<Self, Full> {
        let line_at = |place: [u8; 3]| line_of(size, axis, place.map(usize::from));
        // A counting sort: each entry becomes its line's end, and is counted down to its start.
        let mut starts = collect(repeat_n(0, line_count(size, axis) + 1))?;
        cells.iter().for_each(|&(place, _)| starts[line_at(place)] += 1);
        let first_blank = starts[..starts.len() - 1].iter().position(|&count| count == 0);
        let mut listed = Vec::new();
        let mut end = 0;
        for (line, entry) in starts.iter_mut().enumerate() {
            if *entry != 0 || Some(line) == first_blank {
                push(&mut listed, line)?;
            }
            end += *entry;
            *entry = end;
        }
        let mut exceptions = collect(repeat_n((0, 0), cells.len()))?;
        for &(place, index) in cells.iter().rev() {
            let start = &mut starts[line_at(place)];
            *start -= 1;
            exceptions[*start] = (place[axis], index);
        }
        let contents = |item: usize| &exceptions[starts[listed[item]]..starts[listed[item] + 1]];
        let rows = Distinct::of(listed.len(), contents)?;
        Ok(Self { len: size[axis].into(), exceptions, starts, listed, rows })
    }

    fn exceptions_of(&self, line: usize) -> &[(u8, u16)] {
        &self.exceptions[self.starts[line]..self.starts[line + 1]]
    }

    /// The row of every line.
    fn row_numbers(&self) -> Result<Vec<usize>, Full> {
        let listed = self.listed.iter().copied().zip(self.rows.numbers.iter().copied());
        let blank = listed.clone().find(|&(line, _)| self.exceptions_of(line).is_empty());
        // With no blank line, all are listed.
        let mut numbers =
            collect(repeat_n(blank.map_or(0, |(_, row)| row), self.starts.len() - 1))?;
        listed.for_each(|(line, row)| numbers[line] = row);
        Ok(numbers)
    }

    /// The index of every cell of every row.
    fn row_indices(&self) -> Result<Vec<u16>, Full> {
        let mut indices = collect(repeat_n(0, self.rows.firsts.len() * self.len))?;
        for (row, &first) in indices.chunks_mut(self.len).zip(&self.rows.firsts) {
            for &(along, index) in self.exceptions_of(self.listed[first]) {
                row[usize::from(along)] = index;
            }
        }
        Ok(indices)
    }
}
