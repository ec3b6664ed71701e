//! The borrowed memory: the planes of each column, and the sets that a column can be in.

use super::Layout;
use super::marks::Marks;
use super::planes::{CLASS_PLANES, Classes, LEAST_KIND_PLANES, LIGHT_PLANES, Levels, number_at};
use super::ring::{Offset, Ring};
use crate::bits::bytes::{part, part_mut};
use crate::error::{Error, Invariant};
use crate::light::Brightness;

/// All is indexed by the ring's slots. What the slot of an unread column holds means nothing.
pub(super) struct Columns<'a> {
    pub(super) ring: Ring,
    pub(super) classes: &'a mut [[u32; CLASS_PLANES]],
    kinds: &'a mut [u32],
    kind_planes: usize,
    /// The sky light, or all light if the next is empty.
    pub(super) sky_light: &'a mut [Levels],
    pub(super) block_light: &'a mut [Levels],

    /// The columns that have entered the square and have not been read since.
    pub(super) unread: Marks<'a>,
    /// Those that were read, and have changed since.
    pub(super) stale: Marks<'a>,
    /// Those whose light may break the rule.
    pub(super) dirty: Marks<'a>,
    /// Those with something above the top that blocks light.
    pub(super) roofed: Marks<'a>,
    /// Those in which a cell glows, or its class does not tell whether it blocks light.
    pub(super) has_special_optics: Marks<'a>,
    /// Those in which a cell's value is not the very one of its kind.
    pub(super) has_variants: Marks<'a>,
}

impl<'a> Columns<'a> {
    /// The caller must [forget](Self::forget) what the memory holds.
    pub(super) fn new(layout: Layout, memory: &'a mut [u32]) -> Result<Self, Error> {
        let needed = layout.words();
        let mut rest = memory.get_mut(..needed).ok_or(Error::SliceTooShort { needed })?;
        let mut take = |len: usize| rest.split_off_mut(..len).must();
        let len = layout.columns();
        let marks_len = Marks::words_for(len);
        let block_light_len = if layout.has_separate_light { len * LIGHT_PLANES } else { 0 };
        Ok(Self {
            ring: Ring::new(layout.radius),
            classes: take(len * CLASS_PLANES)?.as_chunks_mut().0,
            kinds: take(len * layout.kind_planes())?,
            kind_planes: layout.kind_planes(),
            sky_light: take(len * LIGHT_PLANES)?.as_chunks_mut().0,
            block_light: take(block_light_len)?.as_chunks_mut().0,
            unread: Marks::new(take(marks_len)?),
            stale: Marks::new(take(marks_len)?),
            dirty: Marks::new(take(marks_len)?),
            roofed: Marks::new(take(marks_len)?),
            has_special_optics: Marks::new(take(marks_len)?),
            has_variants: Marks::new(take(marks_len)?),
        })
    }

    /// Makes every column unread.
    pub(super) fn forget(&mut self) {
        self.unread.fill();
        self.stale.clear();
        self.dirty.clear();
    }

    /// The slot of a column that lies in the square and has been read.
    pub(super) fn find(&self, offset: Offset) -> Option<usize> {
        if !self.ring.holds(offset) {
            return None;
        }
        Some(self.ring.slot(offset)).filter(|&slot| !self.unread.has(slot))
    }

    pub(super) fn classes(&self, slot: usize) -> Classes {
        Classes(self.classes.get(slot).must().copied().unwrap_or_default())
    }

    pub(super) fn kinds(&self, slot: usize) -> &[u32] {
        part(self.kinds, slot * self.kind_planes, self.kind_planes)
    }

    pub(super) fn kinds_mut(&mut self, slot: usize) -> &mut [u32] {
        part_mut(self.kinds, slot * self.kind_planes, self.kind_planes)
    }

    /// The number of a cell's kind.
    pub(super) fn kind_at(&self, slot: usize, y: u32) -> usize {
        // The planes that every layout has are a loop of known length, which is unrolled.
        match self.kinds(slot).split_first_chunk::<LEAST_KIND_PLANES>().must() {
            Ok((low, high)) => number_at(high, y) << LEAST_KIND_PLANES | number_at(low, y),
            Err(_) => 0,
        }
    }

    pub(super) fn light_at(&self, slot: usize, y: u32) -> Brightness {
        let level = |levels: &Levels| number_at(levels, y) as u8;
        let sky = self.sky_light.get(slot).must().map_or(0, level);
        Brightness { sky, block: self.block_light.get(slot).map_or(sky, level) }
    }

    /// The light in the cell above the top of a column.
    pub(super) fn light_above(&self, slot: usize) -> Brightness {
        let sky = if self.roofed.has(slot) { 0 } else { super::REACH };
        Brightness { sky, block: if self.block_light.is_empty() { sky } else { 0 } }
    }
}
