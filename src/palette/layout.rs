//! Where indices and palette lie, and reading cells from them.

use core::marker::PhantomData;

use crate::bits::{self, bytes};
use crate::cells::{self, Part, TABLE_WIDTH, Table, Target, Values};
use crate::grid::{Crop, Pos, Runs};
use crate::voxel::Voxel;

/// The size of a whole chunk's indices, which VCH1 pads to 64-bit words.
#[inline]
pub(crate) const fn index_bytes(cells: usize, width: u32) -> usize {
    (cells * width as usize).div_ceil(64) * 8
}

/// The stored value at byte `at`.
#[inline(always)]
pub(crate) fn value_at<V: Voxel>(bytes: &[u8], at: usize) -> Option<V> {
    let field = bytes.get(at..at.wrapping_add(V::BYTES))?;
    let stored = match V::BYTES {
        2 => bytes::number::<2>(field.first_chunk()?),
        _ => bytes::number::<4>(field.first_chunk()?),
    };
    Some(V::from_stored(stored as u32))
}

/// Stored values, one after another.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Palette<'a, V>(&'a [u8], PhantomData<V>);

impl<'a, V: Voxel> Palette<'a, V> {
    #[inline]
    pub(crate) const fn new(bytes: &'a [u8]) -> Self {
        Self(bytes, PhantomData)
    }

    #[inline]
    pub(crate) const fn len(self) -> usize {
        self.0.len() / V::BYTES
    }

    #[inline(always)]
    pub(crate) fn get(self, slot: usize) -> V {
        cells::entry(self.0, slot)
    }

    /// The first slot that holds `value`.
    #[inline]
    pub(crate) fn find(self, value: V) -> Option<usize> {
        bits::find(self.0, V::BYTES, value.to_stored())
    }
}

/// The sizes of a palette and its indices.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Layout {
    pub(crate) crop: Crop,
    pub(crate) width: u8,
    pub(crate) count: u16,
    /// At most 32³ cells × 15 bits, which fits.
    pub(crate) palette_at: u16,
}

impl Layout {
    pub(crate) const EMPTY: Self = Self::cropped(Crop::EMPTY, 0);

    /// The tightest layout for `count` values over `crop`.
    pub(crate) const fn cropped(crop: Crop, count: usize) -> Self {
        Self::with_width(crop, count, bits::width_for(count))
    }

    pub(crate) const fn with_width(crop: Crop, count: usize, width: u32) -> Self {
        let palette_at = bits::packed_len(crop.volume(), width) as u16;
        Self { crop, width: width as u8, count: count as u16, palette_at }
    }

    #[inline]
    pub(crate) const fn len<V: Voxel>(self) -> usize {
        self.entry_at::<V>(self.count as usize)
    }

    #[inline]
    pub(crate) const fn entry_at<V: Voxel>(self, slot: usize) -> usize {
        self.palette_at as usize + slot * V::BYTES
    }

    pub(crate) fn store_entry<V: Voxel>(self, bytes: &mut [u8], slot: usize, value: V) {
        bytes::store(bytes, self.entry_at::<V>(slot), V::BYTES, value.to_stored());
    }

    #[inline]
    pub(crate) fn view<V: Voxel>(self, bytes: &[u8]) -> Packed<'_, V> {
        let palette =
            bytes::part(bytes, self.palette_at.into(), usize::from(self.count) * V::BYTES);
        Packed {
            crop: self.crop,
            width: self.width.into(),
            indices: bytes,
            palette: Palette::new(palette),
        }
    }
}

/// Indices and a palette, wherever they lie. Cells outside the crop are air.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Packed<'a, V> {
    pub(crate) crop: Crop,
    pub(crate) width: u32,
    pub(crate) indices: &'a [u8],
    pub(crate) palette: Palette<'a, V>,
}

impl<V: Voxel> Packed<'_, V> {
    #[inline]
    pub(crate) fn get(&self, local: Pos) -> V {
        let slot = |index| self.palette.get(bits::get(self.indices, index, self.width));
        self.crop.index(local).map_or(V::AIR, slot)
    }

    /// Fills `out` with consecutive stored cells.
    #[inline(never)]
    pub(crate) fn read_run(&self, first: usize, out: &mut [V]) {
        let palette = self.palette;
        if self.width == 0 {
            out.fill(palette.get(0));
        } else {
            bits::unpack(self.indices, first, self.width, out, |slot| palette.get(slot));
        }
    }

    /// Fills `out` with the stored cells from the first on.
    pub(crate) fn read_all(&self, out: &mut [V]) {
        let done = bits::expand(
            self.indices,
            self.width,
            self.palette.len(),
            |slot| self.palette.get(slot),
            out,
        );
        let (rest, mut table) = (bytes::tail_mut(out, done), Table::AIR);
        match (usize::BITS < 64 && self.has_table()).then(|| table.of(self.palette.0)).flatten() {
            Some(table) => table.read_run(self.indices, self.width, done, rest),
            None => self.read_run(done, rest),
        }
    }

    /// Fills a row along x, which may reach outside the crop.
    #[inline(always)]
    pub(crate) fn read_row(&self, start: Pos, row: &mut [V]) {
        row.fill(V::AIR);
        if let Some((start, part)) = self.crop.clip(start, row) {
            self.read_run(self.crop.index(start).unwrap_or(0), part);
        }
    }

    /// Writes what is stored to `target`, for a chunk whose lowest corner is `origin`.
    #[inline(never)]
    pub(crate) fn write_to(&self, origin: Pos, target: &mut Target<'_, V>) {
        if let Some(part) = &Part::of(&self.crop, &origin, &target.region, &target.places()) {
            let (palette, mut table) = (self.palette.0, Table::AIR);
            let table = if self.has_table() { table.of(palette) } else { None };
            let values = &mut Values { palette, table, cells: target.cells_mut() };
            part.read_plain(&self.crop, self.indices, self.width, values);
        }
    }

    #[inline(always)]
    fn has_table(&self) -> bool {
        (1..=TABLE_WIDTH).contains(&self.width)
    }

    /// Hands `visit` the slots of each stored run along x, with its first position.
    #[inline(never)]
    pub(crate) fn visit_rows(&self, visit: &mut dyn FnMut(Pos, &[u16])) {
        let (mut run, mut start, mut first) = ([0; Runs::LONGEST], Runs::first(self.crop), 0);
        while let len @ 1.. = start.len {
            let run = bytes::part_mut(&mut run, 0, len);
            read_slots(self.indices, first, self.width, run);
            visit(start.pos, run);
            first += len;
            start.advance();
        }
    }
}

#[inline(never)]
pub(super) fn read_slots(indices: &[u8], first: usize, width: u32, out: &mut [u16]) {
    let done = bits::unpack_groups(indices, first, width, out);
    bits::unpack(indices, first + done, width, bytes::tail_mut(out, done), |slot| slot as u16);
}
