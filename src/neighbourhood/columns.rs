//! The borrowed memory: the planes of each column, and the sets that a column can be in.

use super::column_set::ColumnSet;
use super::planes::{
    COLUMN_PLANES, Column, LOW_KIND_PLANES, Levels, Planes, make_unseen, number_at,
};
use super::ring::{Offset, Ring};
use super::{HEIGHT, Layout, REACH};
use crate::bits::bytes::{part, part_mut};
use crate::error::{Error, Invariant};
use crate::light::Brightness;

/// All is indexed by the ring's slots. An unread column has no cubes and no models, so the view needs
/// no check for it. Its other planes mean nothing.
pub(super) struct Columns<'a> {
    pub(super) ring: Ring,
    pub(super) planes: &'a mut [Planes],
    /// The further digits of the kinds, if there are more than 16.
    high_kinds: &'a mut [u32],
    high_kind_planes: usize,
    /// It is empty unless sky light and block light are kept apart.
    pub(super) block_light: &'a mut [Levels],

    /// The columns that have entered the square and have not been read since.
    pub(super) unread: ColumnSet<'a>,
    /// Those that were read, and have changed since.
    pub(super) stale: ColumnSet<'a>,
    /// Those whose light may break the rule.
    pub(super) dirty: ColumnSet<'a>,
    /// Those with something above the top that blocks light.
    pub(super) roofed: ColumnSet<'a>,
    /// Those in which a cell glows, or its class does not tell whether it blocks light.
    pub(super) has_special_optics: ColumnSet<'a>,
    /// Those in which a cell's value is not the very one of its kind.
    pub(super) has_variants: ColumnSet<'a>,
}

impl<'a> Columns<'a> {
    /// The caller must [forget](Self::forget) what the memory holds.
    pub(super) fn new(layout: Layout, memory: &'a mut [u32]) -> Result<Self, Error> {
        let needed = layout.words();
        let mut rest = memory.get_mut(..needed).ok_or(Error::SliceTooShort { needed })?;
        let mut take = |len: usize| rest.split_off_mut(..len).must();
        let len = layout.columns();
        let set_len = ColumnSet::words_for(len);
        Ok(Self {
            ring: Ring::new(layout.radius),
            planes: take(len * COLUMN_PLANES)?.as_chunks_mut().0,
            high_kinds: take(len * layout.high_kind_planes())?,
            high_kind_planes: layout.high_kind_planes(),
            block_light: take(len * layout.block_light_planes())?.as_chunks_mut().0,
            unread: ColumnSet::new(take(set_len)?),
            stale: ColumnSet::new(take(set_len)?),
            dirty: ColumnSet::new(take(set_len)?),
            roofed: ColumnSet::new(take(set_len)?),
            has_special_optics: ColumnSet::new(take(set_len)?),
            has_variants: ColumnSet::new(take(set_len)?),
        })
    }

    /// Makes every column unread.
    pub(super) fn forget(&mut self) {
        self.unread.fill();
        self.planes.iter_mut().for_each(make_unseen);
        self.stale.clear();
        self.dirty.clear();
    }

    /// Makes the column in a slot unread.
    pub(super) fn forget_one(&mut self, slot: usize) {
        self.unread.set(slot, true);
        self.stale.set(slot, false);
        if let Ok(planes) = self.planes.get_mut(slot).must() {
            make_unseen(planes);
        }
    }

    /// The slot of a column that lies in the square and has been read.
    pub(super) fn find(&self, offset: Offset) -> Option<usize> {
        if !self.ring.holds(offset) {
            return None;
        }
        Some(self.ring.slot(offset)).filter(|&slot| !self.unread.has(slot))
    }

    pub(super) fn column(&self, slot: usize) -> Column<'_> {
        Column { planes: self.planes.get(slot).must().unwrap_or(&[0; COLUMN_PLANES]), slot }
    }

    /// The column at a slot that may lie up to one turn outside the ring.
    ///
    /// One comparison checks the bounds and finds the turns, which spares a small core a jump.
    pub(super) fn column_round(&self, slot: i32) -> Column<'_> {
        match self.planes.get(slot as usize) {
            Some(planes) => Column { planes, slot: slot as usize },
            None => self.column(self.ring.wrapped(slot) as usize),
        }
    }

    pub(super) fn high_kinds(&self, slot: usize) -> &[u32] {
        part(self.high_kinds, slot * self.high_kind_planes, self.high_kind_planes)
    }

    pub(super) fn high_kinds_mut(&mut self, slot: usize) -> &mut [u32] {
        part_mut(self.high_kinds, slot * self.high_kind_planes, self.high_kind_planes)
    }

    pub(super) const fn has_high_kinds(&self) -> bool {
        self.high_kind_planes != 0
    }

    /// All planes of a column's kinds.
    pub(super) fn kinds(&self, slot: usize) -> impl DoubleEndedIterator<Item = u32> {
        self.column(slot).low_kinds().iter().chain(self.high_kinds(slot)).copied()
    }

    /// The number of a cell's kind.
    pub(super) fn kind_at(&self, column: Column<'_>, y: u32) -> usize {
        let low = number_at(column.low_kinds(), y);
        if self.has_high_kinds() { low + self.high_kind_at(column.slot, y) } else { low }
    }

    // In line, its loop takes registers from every face of a game that has few kinds.
    #[cold]
    #[inline(never)]
    fn high_kind_at(&self, slot: usize, y: u32) -> usize {
        number_at(self.high_kinds(slot), y) << LOW_KIND_PLANES
    }

    pub(super) fn light_at(&self, column: Column<'_>, y: u32) -> Brightness {
        let sky = number_at(column.light(), y) as u8;
        let block =
            self.block_light.get(column.slot).map_or(sky, |levels| number_at(levels, y) as u8);
        Brightness { sky, block }
    }

    /// The light in the cell above one. Above the top there is only the sky's.
    pub(super) fn light_above(&self, column: Column<'_>, y: u32) -> Brightness {
        if y + 1 < HEIGHT {
            return self.light_at(column, y + 1);
        }
        let sky = if self.roofed.has(column.slot) { 0 } else { REACH };
        Brightness { sky, block: if self.block_light.is_empty() { sky } else { 0 } }
    }

    /// The light in the cell below one. Below the floor it is dark.
    pub(super) fn light_below(&self, column: Column<'_>, y: u32) -> Brightness {
        y.checked_sub(1).map(|y| self.light_at(column, y)).unwrap_or_default()
    }
}
