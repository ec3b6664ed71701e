//! Reading a world, with its types erased.

use core::ops::ControlFlow;

use super::base::Ground;
use super::directory::{Entry, Home};
use super::slot::Slot;
use super::window::{Place, Window};
use crate::bits::bytes;
use crate::cells::Target;
use crate::grid::{self, Crop, MAX_EDGE, Pos, Region};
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
        let bytes = at
            .checked_sub(self.high_at)
            .map_or_else(|| bytes::tail(self.low, at), |at| bytes::tail(self.high, at));
        (Slot::parse::<V>(bytes, at), bytes)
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
            Home::Slot(at) => self.slot(at).0.slack != super::slot::Slack::Cached,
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

    #[inline(never)]
    fn packed(&self, at: usize) -> Packed<'a, V> {
        let (slot, bytes) = self.slot(at);
        slot.packed(bytes)
    }

    /// Writes the world's cells to a target that is all air.
    #[inline(never)]
    pub(crate) fn write_to(&self, target: &mut Target<'_, V>) {
        self.window.visit(self.window.chunks_touching(target.region), &mut |place| match self
            .home(place.index)
        {
            Home::Base => self.write_base(place, target),
            Home::Air => {}
            Home::Slot(at) => self.packed(at).write_to(place.cells.min, target),
        });
    }

    #[inline(never)]
    fn write_base(&self, place: &Place, target: &mut Target<'_, V>) {
        if !self.base.is_air(&place.cells) {
            target.write_rows(place.cells, place.cells.min, |local, row| {
                self.base.read_row(grid::add(local, place.cells.min), row)
            });
        }
    }

    /// Reads a row that lies inside the window, whatever chunks it crosses.
    #[inline(never)]
    pub(super) fn read_row(&self, start: &Pos, mut row: &mut [V]) {
        let (edge, mut start) = (self.window.edge, *start);
        while let Some((index, local)) = self.window.locate(edge, start)
            && let Some(part @ [_, ..]) =
                row.split_off_mut(..row.len().min(edge.len() - local[0] as usize))
        {
            match self.home(index) {
                Home::Base => self.base.read_row(start, part),
                Home::Air => part.fill(V::AIR),
                Home::Slot(at) => self.read_slot_row(at, &local, part),
            }
            start[0] = start[0].wrapping_add(part.len() as i32);
        }
    }

    #[inline(never)]
    fn read_slot_row(&self, at: usize, local: &Pos, row: &mut [V]) {
        self.packed(at).read_row(*local, row);
    }

    #[inline(never)]
    pub(crate) fn records(&self, place: &Place) -> ChunkRecords<'a, V> {
        let list = match self.home(place.index) {
            Home::Base => return self.base_records(place),
            Home::Air => &[],
            Home::Slot(at) => {
                let (slot, bytes) = self.slot(at);
                slot.records::<V>(bytes)
            }
        };
        ChunkRecords::Stored(Records::new(list, self.window.edge, place.cells.min))
    }

    pub(crate) fn base_records(&self, place: &Place) -> ChunkRecords<'a, V> {
        ChunkRecords::of_base(self.base, place)
    }

    /// Hands `visit` each cell of a box that `rows` gives differently from the base, with its index
    /// in the chunk, in their order.
    #[inline(never)]
    pub(super) fn compare_cells(
        &self,
        place: &Place,
        crop: Crop,
        rows: &dyn Fn(&Pos, &mut [V]),
        visit: &mut dyn FnMut(usize, V) -> ControlFlow<()>,
    ) -> ControlFlow<()> {
        // Half a row of each at a time, to spare the stack.
        const PIECE: usize = MAX_EDGE / 2;
        let (mut own, mut base) = ([V::AIR; PIECE], [V::AIR; PIECE]);
        for [x, y, z] in crop.rows() {
            for done in (0..crop.width().div_ceil(PIECE)).map(|piece| piece * PIECE) {
                let (local, len) = ([x + done as i32, y, z], PIECE.min(crop.width() - done));
                let (own, base) =
                    (bytes::part_mut(&mut own, 0, len), bytes::part_mut(&mut base, 0, len));
                rows(&grid::add(local, place.cells.min), own);
                self.base.read_row(grid::add(local, place.cells.min), base);
                report_differences(self.window.edge.index(local).unwrap_or(0), own, base, visit)?;
            }
        }
        ControlFlow::Continue(())
    }

    /// Hands `visit` each cell of a chunk that differs from the base, with its index.
    pub(crate) fn changed_cells(
        &self,
        place: &Place,
        visit: &mut dyn FnMut(usize, V) -> ControlFlow<()>,
    ) -> ControlFlow<()> {
        let crop = if self.base.is_air(&place.cells) {
            self.extent(place)
        } else {
            Crop::whole(self.window.edge)
        };
        self.compare_cells(place, crop, &|start, row| self.read_row(start, row), visit)
    }

    pub(crate) fn records_changed(&self, place: &Place) -> bool {
        !self.same_records_as_base(place, &|visit| self.visit_records(place, visit))
    }

    #[inline(never)]
    pub(super) fn visit_records(&self, place: &Place, visit: &mut dyn FnMut(&Record<'_>)) {
        self.records(place).for_each(|record| visit(&record));
    }

    #[inline(never)]
    pub(super) fn is_changed(&self, place: &Place) -> bool {
        self.may_differ(place.index)
            && (self.records_changed(place)
                || self.changed_cells(place, &mut |_, _| ControlFlow::Break(())).is_break())
    }

    /// Whether every key has the payloads that it has in the base. The order of different keys
    /// does not count, so that removing a record and putting it back is no change; but a record
    /// that has moved by 64 places or more is taken as changed.
    #[inline(never)]
    pub(super) fn same_records_as_base(&self, place: &Place, records: RecordSource<'_>) -> bool {
        let mut matcher = Matcher { unmatched: self.base_records(place), matched: 0, same: true };
        records(&mut |record| matcher.take(record));
        matcher.same && matcher.unmatched.next().is_none()
    }
}

#[inline(never)]
fn report_differences<V: Voxel>(
    first: usize,
    own: &[V],
    base: &[V],
    visit: &mut dyn FnMut(usize, V) -> ControlFlow<()>,
) -> ControlFlow<()> {
    own.iter()
        .zip(base)
        .zip(first..)
        .filter(|((own, base), _)| own != base)
        .try_for_each(|((&own, _), cell)| visit(cell, own))
}

/// Pairs records off with the base's.
struct Matcher<'a, V> {
    /// The base's records, from the first that has no partner yet.
    unmatched: ChunkRecords<'a, V>,
    /// A bit for each of those that has one.
    matched: u64,
    same: bool,
}

impl<V: Voxel> Matcher<'_, V> {
    #[inline(never)]
    fn take(&mut self, record: &Record<'_>) {
        let mut bit = u64::from(self.same);
        self.same = false;
        for other in self.unmatched.clone() {
            if bit == 0
                || (self.matched & bit == 0 && (other.pos, other.kind) == (record.pos, record.kind))
            {
                (self.same, self.matched) =
                    (bit != 0 && other.payload == record.payload, self.matched | bit);
                break;
            }
            bit <<= 1;
        }
        while self.matched & 1 == 1 {
            self.unmatched.next();
            self.matched >>= 1;
        }
    }
}

/// One chunk's records at their world positions, from its slot or from the base.
#[derive(Clone)]
pub(crate) enum ChunkRecords<'a, V> {
    Stored(Records<'a>),
    Base { base: &'a dyn Ground<V>, chunk: Pos, cells: Region, cursor: usize },
}

impl<'a, V> ChunkRecords<'a, V> {
    pub(crate) const fn of_base(base: &'a dyn Ground<V>, place: &Place) -> Self {
        Self::Base { base, chunk: place.chunk, cells: place.cells, cursor: 0 }
    }
}

impl<'a, V> Iterator for ChunkRecords<'a, V> {
    type Item = Record<'a>;

    #[inline(never)]
    fn next(&mut self) -> Option<Record<'a>> {
        match self {
            Self::Stored(records) => records.next(),
            Self::Base { base, chunk, cells, cursor } => loop {
                let record = base.next_record(*chunk, cursor)?;
                if cells.contains(record.pos) && record.payload.len() <= u16::MAX.into() {
                    break Some(record);
                }
            },
        }
    }
}

/// Hands `visit` the base's records of a chunk, in the chunk's own coordinates.
pub(crate) fn visit_base_records<V>(
    base: &dyn Ground<V>,
    place: &Place,
    visit: &mut dyn FnMut(&Record<'_>),
) {
    for record in ChunkRecords::of_base(base, place) {
        visit(&Record { pos: grid::sub(record.pos, place.cells.min), ..record });
    }
}
