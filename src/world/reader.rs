//! Reading a world, with its types erased.

use core::ops::ControlFlow;

use super::base::Ground;
use super::directory::{Entry, Home};
use super::slot::Slot;
use super::window::{Place, Window};
use crate::bits::bytes;
use crate::cells::Target;
use crate::grid::{self, MAX_EDGE, Pos, Region};
use crate::metadata::{Record, Records};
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
pub(crate) type RecordSource<'a> = &'a dyn Fn(&mut dyn FnMut(Record<'_>));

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
    pub(super) fn stored_len(&self, index: usize) -> usize {
        if let Home::Slot(at) = self.home(index) { self.slot(at).0.len::<V>() } else { 0 }
    }

    /// False if the chunk is known to equal the base without a comparison.
    pub(crate) fn may_differ(&self, index: usize) -> bool {
        match self.home(index) {
            Home::Slot(at) => self.slot(at).0.slack != super::slot::Slack::Cached,
            home => home == Home::Air,
        }
    }

    /// A box outside which the chunk is all air.
    pub(crate) fn extent(&self, place: &Place) -> Region {
        match self.home(place.index) {
            Home::Base if !self.base.is_air(place.cells) => place.cells,
            Home::Slot(at) => self.slot(at).0.layout.crop.region().shifted(place.cells.min),
            _ => Region::EMPTY,
        }
    }

    /// Writes the world's cells to a target that is all air.
    pub(crate) fn write_to(&self, target: &mut Target<'_, V>) {
        for place in self.window.places(self.window.chunks_touching(target.region)) {
            match self.home(place.index) {
                Home::Base => self.base.write_part(place.cells.intersection(target.region), target),
                Home::Air => {}
                Home::Slot(at) => {
                    let (slot, bytes) = self.slot(at);
                    slot.packed(bytes).write_to(place.cells.min, target);
                }
            }
        }
    }

    /// Reads a row that lies inside one chunk.
    pub(super) fn read_row(&self, place: &Place, start: Pos, row: &mut [V]) {
        match self.home(place.index) {
            Home::Base => self.base.read_row(start, row),
            Home::Air => row.fill(V::AIR),
            Home::Slot(at) => {
                let (slot, bytes) = self.slot(at);
                slot.packed(bytes).read_row(grid::sub(start, place.cells.min), row);
            }
        }
    }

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

    /// Hands `visit` each cell that `rows` gives differently from the base, in their order.
    #[inline(never)]
    pub(super) fn compare_cells(
        &self,
        region: Region,
        rows: &dyn Fn(Pos, &mut [V]),
        visit: &mut dyn FnMut(Pos, V) -> ControlFlow<()>,
    ) -> ControlFlow<()> {
        let (mut own, mut base) = ([V::AIR; MAX_EDGE], [V::AIR; MAX_EDGE]);
        for [x, y, z] in region.row_starts() {
            let (own, base) = (
                bytes::part_mut(&mut own, 0, region.width()),
                bytes::part_mut(&mut base, 0, region.width()),
            );
            rows([x, y, z], own);
            self.base.read_row([x, y, z], base);
            for (step, (&own, _)) in
                own.iter().zip(base.iter()).enumerate().filter(|(_, (own, base))| own != base)
            {
                visit([x + step as i32, y, z], own)?;
            }
        }
        ControlFlow::Continue(())
    }

    /// Hands `visit` each cell of a chunk that differs from the base.
    pub(crate) fn changed_cells(
        &self,
        place: &Place,
        visit: &mut dyn FnMut(Pos, V) -> ControlFlow<()>,
    ) -> ControlFlow<()> {
        let region = if self.base.is_air(place.cells) { self.extent(place) } else { place.cells };
        self.compare_cells(region, &|start, row| self.read_row(place, start, row), visit)
    }

    pub(crate) fn records_changed(&self, place: &Place) -> bool {
        !self.same_records_as_base(place, &|visit| self.records(place).for_each(visit))
    }

    pub(super) fn is_changed(&self, place: &Place) -> bool {
        self.may_differ(place.index)
            && (self.records_changed(place)
                || self.changed_cells(place, &mut |_, _| ControlFlow::Break(())).is_break())
    }

    /// Whether every key has the payloads that it has in the base. The order of different keys
    /// does not count, so that removing a record and putting it back is no change.
    #[inline(never)]
    pub(super) fn same_records_as_base(&self, place: &Place, records: RecordSource<'_>) -> bool {
        let mut base = self.base_records(place);
        let (mut count, mut in_step, mut same) = (0, 0, true);
        records(&mut |record| {
            let twin = base.next();
            same &= twin.is_some();
            in_step += usize::from(in_step == count && twin == Some(record));
            count += 1;
        });
        same &= base.next().is_none();
        let mut number = 0;
        records(&mut |record| {
            if same && number >= in_step {
                let has_key =
                    |other: &Record<'_>| (other.pos, other.kind) == (record.pos, record.kind);
                let (mut seen, mut earlier) = (0, 0);
                records(&mut |other| {
                    earlier += usize::from(seen < number && has_key(&other));
                    seen += 1;
                });
                same = self.base_records(place).filter(has_key).nth(earlier) == Some(record);
            }
            number += 1;
        });
        same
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
    visit: &mut dyn FnMut(Record<'_>),
) {
    for record in ChunkRecords::of_base(base, place) {
        visit(Record { pos: grid::sub(record.pos, place.cells.min), ..record });
    }
}
