//! Reading a world, with its types erased.

use core::ops::ControlFlow;

use super::base::Ground;
use super::base_records;
use super::directory::{Entry, Home};
use super::recipe::{Job, Recipe};
use super::slot::{self, Slot};
use super::walk::Walk;
use crate::bits::bytes;
use crate::cells::Target;
use crate::grid::{self, Crop, Place, Pos, Window};
use crate::metadata::{Record, Records};
use crate::palette::Packed;
use crate::voxel::Voxel;

pub(crate) struct Reader<'a, V> {
    pub(crate) window: &'a Window,
    pub(crate) base: &'a dyn Ground<V>,
    /// The buffer, in two pieces while a new slot between them is being written.
    pub(super) low: &'a [u8],
    pub(super) high: &'a [u8],
    pub(super) high_at: usize,
}

/// Hands each of some records to a visitor, as often as it is called.
pub(crate) type RecordSource<'a> = &'a dyn Fn(&mut dyn FnMut(&Record<'_>));

impl<'a, V: Voxel> Reader<'a, V> {
    pub(super) const fn new(window: &'a Window, buffer: &'a [u8], base: &'a dyn Ground<V>) -> Self {
        Self { window, base, low: buffer, high: &[], high_at: usize::MAX }
    }

    pub(super) fn home(&self, index: usize) -> Home {
        Entry::read(self.low, index).home()
    }

    /// A slot, and the bytes from its start on.
    pub(super) fn slot(&self, at: usize) -> (Slot, &'a [u8]) {
        (Slot::parse::<V>(self.bytes_from(at), at), self.bytes_from(at))
    }

    #[inline(always)]
    fn bytes_from(&self, at: usize) -> &'a [u8] {
        at.checked_sub(self.high_at)
            .map_or_else(|| bytes::tail(self.low, at), |at| bytes::tail(self.high, at))
    }

    /// The bytes that a chunk takes besides its directory entry.
    #[inline(never)]
    pub(super) fn stored_len(&self, index: usize) -> usize {
        if let Home::Slot(at) = self.home(index) { self.slot(at).0.len::<V>() } else { 0 }
    }

    /// False if the chunk is known to equal the base without a comparison.
    #[inline(never)]
    pub(crate) fn may_differ(&self, index: usize) -> bool {
        match self.home(index) {
            Home::Slot(at) => self.slot(at).0.slack != slot::Slack::Cached,
            home => home == Home::Air,
        }
    }

    /// A box outside which the chunk is all air.
    #[inline(never)]
    pub(crate) fn extent(&self, place: &Place) -> Crop {
        match self.home(place.index) {
            Home::Base if !self.base.is_air(&place.cells) => Crop::whole(self.window.edge),
            Home::Slot(at) => self.packed(at).crop,
            _ => Crop::EMPTY,
        }
    }

    #[inline(always)]
    fn packed(&self, at: usize) -> Packed<'a, V> {
        slot::packed(self.bytes_from(at))
    }

    /// Writes the world's cells to a target that is all air.
    #[inline(always)]
    pub(crate) fn write_to(&self, target: &mut Target<'_, V>) {
        let (walk, mut step) = (Walk::touching(self.window, &target.region), [0; 3]);
        while let Some(place) = &walk.next(self.window, &mut step) {
            match self.home(place.index) {
                Home::Base => self.write_base(place, target),
                Home::Air => {}
                Home::Slot(at) => self.write_slot(at, place, target),
            }
        }
    }

    #[inline(never)]
    fn write_slot(&self, at: usize, place: &Place, target: &mut Target<'_, V>) {
        self.packed(at).write_to(place.cells.min, target);
    }

    #[inline(never)]
    fn write_base(&self, place: &Place, target: &mut Target<'_, V>) {
        if !self.base.is_air(&place.cells) {
            target.write_rows(place.cells, place.cells.min, |local, row| {
                self.base.read_row(&grid::add(local, place.cells.min), row)
            });
        }
    }

    /// Reads part of a row of one chunk, from a position in its own coordinates.
    #[inline(always)]
    pub(super) fn read_own(&self, place: &Place, local: &Pos, row: &mut [V]) {
        self.read_from(place.index, local, &grid::add(*local, place.cells.min), row);
    }

    #[inline(always)]
    fn read_from(&self, index: usize, local: &Pos, start: &Pos, row: &mut [V]) {
        if !self.read_stored(index, local, row) {
            self.base.read_row(start, row);
        }
    }

    /// Says false if the chunk is the base's.
    #[inline(never)]
    fn read_stored(&self, index: usize, local: &Pos, row: &mut [V]) -> bool {
        match self.home(index) {
            Home::Base => return false,
            Home::Air => row.fill(V::AIR),
            Home::Slot(at) => self.packed(at).read_row(*local, row),
        }
        true
    }

    /// Reads a row that lies inside the window, whatever chunks it crosses.
    #[inline(always)]
    pub(super) fn read_span(&self, start: &mut Pos, mut row: &mut [V]) {
        while let Some((index, local)) = &self.locate(start)
            && let Some(part @ [_, ..]) =
                row.split_off_mut(..row.len().min(self.window.edge.len() - local[0] as usize))
        {
            self.read_from(*index, local, start, part);
            start[0] = start[0].wrapping_add(part.len() as i32);
        }
    }

    #[inline(never)]
    fn locate(&self, pos: &Pos) -> Option<(usize, Pos)> {
        self.window.locate(self.window.edge, *pos)
    }

    /// A chunk's next record, at its world position. `cursor` starts at 0.
    #[inline(always)]
    pub(crate) fn next_record(&self, place: &Place, cursor: &mut usize) -> Option<Record<'a>> {
        if self.home(place.index) != Home::Base {
            return self.next_stored_record(place, cursor);
        }
        base_records::next(self.base, place, cursor)
    }

    #[inline(never)]
    fn next_stored_record(&self, place: &Place, cursor: &mut usize) -> Option<Record<'a>> {
        let Home::Slot(at) = self.home(place.index) else { return None };
        let list = self.slot(at).0.records::<V>(self.bytes_from(at));
        let record =
            Records::new(bytes::tail(list, *cursor), self.window.edge, place.cells.min).next();
        record.inspect(|record| *cursor += record.stored_len())
    }

    #[inline(always)]
    pub(crate) fn records<'s>(&'s self, place: &'s Place) -> impl Iterator<Item = Record<'a>> + 's {
        let mut cursor = 0;
        core::iter::from_fn(move || self.next_record(place, &mut cursor))
    }

    #[inline(never)]
    pub(crate) fn record_count(&self, place: &Place) -> usize {
        self.records(place).count()
    }

    /// The chunk as it is.
    #[inline(always)]
    pub(super) const fn job<'p>(&self, place: &'p Place) -> Job<'p, V>
    where
        'a: 'p,
    {
        Job { world: Reader { ..*self }, place, recipe: &AsItIs }
    }

    /// Hands `visit` each cell of a chunk that differs from the base, with its index.
    #[inline(always)]
    pub(crate) fn changed_cells(
        &self,
        place: &Place,
        visit: &mut dyn FnMut(usize, V) -> ControlFlow<()>,
    ) -> ControlFlow<()> {
        self.job(place).compare_cells(visit)
    }

    #[inline(never)]
    pub(crate) fn records_changed(&self, place: &Place) -> bool {
        !self.job(place).gives_base_records()
    }

    #[inline(always)]
    pub(super) fn visit_records(&self, place: &Place, visit: &mut dyn FnMut(&Record<'_>)) {
        let mut cursor = 0;
        while let Some(record) = &self.next_record(place, &mut cursor) {
            visit(record);
        }
    }

    #[inline(never)]
    pub(super) fn is_changed(&self, place: &Place) -> bool {
        self.may_differ(place.index) && !self.job(place).gives_base()
    }
}

/// The recipe that changes nothing.
pub(super) struct AsItIs;

impl<V: Voxel> Recipe<V> for AsItIs {
    fn extent(&self, world: &Reader<'_, V>, place: &Place) -> Crop {
        world.extent(place)
    }

    fn read_row(&self, world: &Reader<'_, V>, place: &Place, start: &Pos, row: &mut [V]) {
        world.read_own(place, start, row);
    }

    fn visit_records(
        &self,
        world: &Reader<'_, V>,
        place: &Place,
        visit: &mut dyn FnMut(&Record<'_>),
    ) {
        world.visit_records(place, visit);
    }

    fn reads_world(&self) -> bool {
        true
    }
}
