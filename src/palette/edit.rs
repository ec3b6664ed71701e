//! Editing a palette chunk's cells, with its edge and capacity erased.

use super::MAX_VALUES;
use super::layout::{Layout, Packed, index_bytes};
use super::renumber::{Remap, reshape};
use crate::bits::{self, bytes};
use crate::buffer::sealed::Bytes;
use crate::error::{Broken, Error, Invariant};
use crate::grid::{Crop, Edge, MAX_EDGE, Region};
use crate::voxel::Voxel;

/// What a palette chunk keeps outside its buffer.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Shape<V> {
    /// The only value while `width` is 0, when the buffer is unused.
    pub(crate) uniform: V,
    pub(crate) count: u16,
    pub(crate) palette_at: u16,
    pub(crate) width: u8,
    pub(crate) dirty: bool,
}

impl<V: Voxel> Shape<V> {
    pub(crate) const fn uniform(uniform: V) -> Self {
        Self { uniform, count: 1, palette_at: 0, width: 0, dirty: false }
    }

    /// The shape for two or more entries.
    pub(crate) const fn indexed(edge: Edge, count: usize) -> Self {
        let width = bits::width_for(count);
        let palette_at = index_bytes(edge.volume(), width) as u16;
        Self { uniform: V::AIR, count: count as u16, palette_at, width: width as u8, dirty: false }
    }

    pub(crate) const fn layout(&self, edge: Edge) -> Layout {
        Layout {
            crop: Crop::whole(edge),
            width: self.width,
            count: self.count,
            palette_at: self.palette_at,
        }
    }

    /// The bytes of the buffer that are in use.
    pub(crate) const fn len(&self) -> usize {
        if self.width == 0 { 0 } else { self.palette_at as usize + self.count as usize * V::BYTES }
    }

    /// The indices and palette, or `None` when there is one value.
    pub(crate) fn view<'a>(&self, edge: Edge, bytes: &'a [u8]) -> Option<Packed<'a, V>> {
        (self.width != 0).then(|| self.layout(edge).view(bytes))
    }

    /// Takes another shape. Only the caller clears the dirty flag.
    pub(crate) const fn become_like(&mut self, other: Self) {
        *self = Self { dirty: self.dirty, ..other };
    }
}

pub(crate) struct Editor<'a, V> {
    pub(crate) edge: Edge,
    pub(crate) shape: &'a mut Shape<V>,
    pub(crate) buffer: &'a mut dyn Bytes,
}

impl<V: Voxel> Editor<'_, V> {
    /// `region` must lie inside the chunk.
    #[inline(never)] // Inlined, it makes every set save more registers, and take a fifth longer.
    pub(super) fn fill_box(&mut self, region: Region, value: V) -> Result<(), Error> {
        let crop = Crop::of(region);
        if crop.volume() == self.edge.volume() {
            self.shape.become_like(Shape::uniform(value));
        } else if crop.volume() != 0 {
            let row = [self.entry_for(value, crop)? as u16; MAX_EDGE];
            let row = bytes::part(&row, 0, crop.width());
            for start in crop.rows() {
                let first = self.edge.index(start).must()?;
                bits::pack(self.buffer.bytes_mut(), first, self.shape.width.into(), row);
            }
        }
        self.shape.dirty = true;
        Ok(())
    }

    /// Finds or makes an entry for a value that is about to overwrite `overwritten`.
    fn entry_for(&mut self, value: V, overwritten: Crop) -> Result<usize, Error> {
        let count = usize::from(self.shape.count);
        let Some(packed) = self.shape.view(self.edge, self.buffer.bytes()) else {
            let same = value == self.shape.uniform;
            return Ok(if same { 0 } else { self.append(value, self.edge.len())? });
        };
        if let Some(entry) = packed.palette.find(value) {
            return Ok(entry);
        }
        let fits_as_is = count < 1 << self.shape.width
            && self.buffer.ensure(self.shape.len() + V::BYTES).is_ok();
        if !fits_as_is {
            if let Some(entry) = self.unused_entry() {
                self.shape.layout(self.edge).store_entry(self.buffer.bytes_mut(), entry, value);
                return Ok(entry);
            }
            self.drop_unused(overwritten, 1)?;
        }
        self.append(value, self.edge.len())
    }

    /// An entry of a small palette that no cell uses. Searching the indices a word at a time for each
    /// of a few entries costs far less than renumbering every cell.
    fn unused_entry(&self) -> Option<usize> {
        const WIDEST: u32 = 4;
        let (indices, width) = (self.buffer.bytes(), self.shape.width.into());
        let searched = if width <= WIDEST { usize::from(self.shape.count) } else { 0 };
        (0..searched).rfind(|&entry| !bits::contains(indices, self.edge.volume(), width, entry))
    }

    /// Drops the entries that no cell outside `ignored` uses, provided that `extra` more then fit.
    pub(super) fn drop_unused(&mut self, ignored: Crop, extra: usize) -> Result<(), Error> {
        let mut layout = self.shape.layout(self.edge);
        let remap = Remap::plan::<V>(&layout.view(self.buffer.bytes()), ignored);
        let live = remap.kept();
        if live + extra > MAX_VALUES {
            return Err(Error::TooManyValues { chunk: None });
        }
        self.buffer.ensure(Shape::<V>::indexed(self.edge, live + extra).len())?;
        remap.apply::<V>(self.buffer.bytes_mut(), &mut layout)?;
        self.shape.count = layout.count;
        if live == 1 {
            let only = layout.view(self.buffer.bytes()).palette.get(0);
            self.shape.become_like(Shape::uniform(only));
        } else {
            // Narrowing for `live` alone could be undone at once by the extra entry.
            let width = bits::width_for(live + extra).min(layout.width.into());
            if width < layout.width.into() {
                self.change_width(Shape::indexed(self.edge, live + extra), self.edge.len())?;
                self.shape.count = layout.count;
            }
        }
        Ok(())
    }

    /// Adds an entry, keeping the first `layers` layers of cells.
    pub(super) fn append(&mut self, value: V, layers: usize) -> Result<usize, Error> {
        let old = *self.shape;
        let entry = usize::from(old.count);
        let new = Shape::indexed(self.edge, entry + 1);
        self.buffer.ensure(new.len())?;
        if old.width == 0 {
            old.layout(self.edge).store_entry(self.buffer.bytes_mut(), 0, old.uniform);
        }
        if new.width != old.width {
            self.change_width(new, layers)?;
        }
        self.shape.become_like(new);
        new.layout(self.edge).store_entry(self.buffer.bytes_mut(), entry, value);
        Ok(entry)
    }

    /// Rewrites the first `layers` layers of indices at the width of `new`.
    fn change_width(&mut self, new: Shape<V>, layers: usize) -> Result<(), Broken> {
        let (from, to) = (self.shape.layout(self.edge), new.layout(self.edge));
        let cells = layers * self.edge.len() * self.edge.len();
        let bytes = self.buffer.bytes_mut();
        reshape::<V>(bytes, cells, from, to)?;
        // Zero padding makes equal edits give equal files.
        let end = cells * usize::from(to.width);
        let mut kept = bits::mask(end as u32 & 7) as u8;
        for byte in bytes.get_mut(end >> 3..to.palette_at.into()).unwrap_or_default() {
            *byte &= kept;
            kept = 0;
        }
        self.shape.become_like(new);
        Ok(())
    }
}
