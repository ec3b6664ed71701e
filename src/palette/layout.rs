//! Where indices and palette lie, and reading cells from them.

use core::marker::PhantomData;

use crate::bits::{self, bytes};
use crate::cells::{self, Indices, Sink, StoredBox, TABLE_WIDTH, Table, Target};
use crate::grid::{Crop, Edge, MAX_EDGE, Pos};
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
    pub(crate) fn get(self, entry: usize) -> V {
        cells::entry(self.0, entry)
    }

    /// The first entry that holds `value`.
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
    #[inline]
    pub(crate) const fn entry_at<V: Voxel>(self, entry: usize) -> usize {
        self.palette_at as usize + entry * V::BYTES
    }

    pub(crate) fn store_entry<V: Voxel>(self, bytes: &mut [u8], entry: usize, value: V) {
        bytes::store(bytes, self.entry_at::<V>(entry), V::BYTES, value.to_stored());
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
        let entry = |index| self.palette.get(bits::get(self.indices, index, self.width));
        self.crop.index(local).map_or(V::AIR, entry)
    }

    /// Fills `out` with consecutive stored cells.
    #[inline(never)]
    pub(crate) fn read_run(&self, first: usize, out: &mut [V]) {
        let palette = self.palette;
        if self.width == 0 {
            out.fill(palette.get(0));
        } else {
            bits::unpack(self.indices, first, self.width, out, |entry| palette.get(entry));
        }
    }

    /// Fills `out` with the stored cells from the first on.
    pub(crate) fn read_all(&self, out: &mut [V]) {
        let done = bits::expand(
            self.indices,
            self.width,
            self.palette.len(),
            |entry| self.palette.get(entry),
            out,
        );
        let (rest, mut table) = (bytes::tail_mut(out, done), Table::AIR);
        match (usize::BITS < 64 && self.has_table()).then(|| table.of(self.palette.0)).flatten() {
            Some(table) => table.read_run(self.indices, self.width, done, rest),
            None => self.read_run(done, rest),
        }
    }

    /// Writes what is stored to a target of air, for a chunk whose lowest corner is `origin`.
    pub(crate) fn write_to(&self, origin: Pos, target: &mut Target<'_, V>) {
        target.put_box(&mut StoredBox {
            chunk: &Edge::of::<MAX_EDGE>().cells_at(origin),
            crop: self.crop,
            palette: self.palette.0,
            width: self.width as u8,
            has_gaps: false,
            is_over_air: true,
            indices: Indices::Plain(self.indices),
        });
    }

    #[inline(always)]
    fn has_table(&self) -> bool {
        (1..=TABLE_WIDTH).contains(&self.width)
    }
}

pub(super) fn read_entries(indices: &[u8], first: usize, width: u32, out: &mut [u16]) {
    let done = bits::unpack_groups(indices, first, width, out);
    bits::unpack(indices, first + done, width, bytes::tail_mut(out, done), |entry| entry as u16);
}
