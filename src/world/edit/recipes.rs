//! The edits whose cells come from nowhere but a world.

use crate::grid::{self, Place, Pos, Region, Walk};
use crate::metadata::Record;
use crate::world::read::{Key, OwnRecord, Reader, Recipe, RecordCursor, RecordLists, Style};

pub(in crate::world) struct Fill {
    pub(in crate::world) region: Region,
    pub(in crate::world) value: u32,
    /// Whether cells that equal the base's may be stored too, if that is smaller.
    pub(in crate::world) may_claim: bool,
}

impl Recipe for Fill {
    fn region(&self) -> &Region {
        &self.region
    }

    fn style(&self) -> Style {
        if self.may_claim { Style::Fill } else { Style::Other }
    }

    fn write_run(&self, _: &Reader<'_>, _: &Pos, run: &mut [u32]) -> u32 {
        run.fill(self.value);
        u32::MAX
    }
}

pub(in crate::world) struct ClearRecords(pub(in crate::world) Region);

impl Recipe for ClearRecords {
    fn has_records(&self) -> bool {
        true
    }

    fn drops(&self, record: &Record<'_>) -> bool {
        self.0.contains(record.pos)
    }
}

/// A box of a world, with its records, laid over the chunks.
pub(in crate::world) struct Transfer<'a> {
    /// `None` for the world itself.
    source: Option<&'a Reader<'a>>,
    target: Region,
    /// From a source position to its target. It may have wrapped.
    offset: Pos,
}

impl<'a> Transfer<'a> {
    #[inline(never)]
    pub(in crate::world) fn new(
        source: Option<&'a Reader<'a>>,
        source_bounds: Region,
        from: Region,
        to: Pos,
    ) -> Option<Self> {
        let target = from.moved_to(to).filter(|_| source_bounds.encloses(from))?;
        Some(Self { source, target, offset: grid::sub(to, from.min) })
    }

    /// The next of the source's chunks that land in this one. `step` starts as zeros.
    #[inline(never)]
    fn next_source(
        &self,
        source: &Reader<'_>,
        place: &Place,
        step: &mut [u32; 3],
    ) -> Option<Place> {
        let from = self.target.intersection(place.cells).shifted(grid::sub([0; 3], self.offset));
        Walk::touching(source.window(), &from).next(source.window(), step)
    }

    /// Gives one of the source's records its key where it lands, and says whether that is in this chunk.
    #[inline(never)]
    fn lands(
        &self,
        record: &mut OwnRecord<'_>,
        from: &RecordLists<'_, '_>,
        world: &Reader<'_>,
        place: &Place,
    ) -> bool {
        let landed = from.placed(record).map(|record| grid::add(record.pos, self.offset));
        let landed = landed.filter(|&pos| self.target.contains(pos) && place.cells.contains(pos));
        landed.map(|pos| record.key = Key::of(world.edge(), place, &pos, record.key.kind)).is_some()
    }
}

impl Recipe for Transfer<'_> {
    fn region(&self) -> &Region {
        &self.target
    }

    fn write_run(&self, world: &Reader<'_>, start: &Pos, run: &mut [u32]) -> u32 {
        self.source.unwrap_or(world).read_span(&mut grid::sub(*start, self.offset), run);
        u32::MAX
    }

    fn has_records(&self) -> bool {
        true
    }

    fn drops(&self, record: &Record<'_>) -> bool {
        self.target.contains(record.pos)
    }

    fn add_records(
        &self,
        world: &Reader<'_>,
        place: &Place,
        visit: &mut dyn FnMut(&OwnRecord<'_>),
    ) {
        let (source, mut step) = (self.source.unwrap_or(world), [0; 3]);
        while let Some(from) = &self.next_source(source, place, &mut step) {
            let (lists, mut cursor) = (&source.records_of(from), RecordCursor::START);
            while let Some(record) = &mut lists.next(&mut cursor) {
                if self.lands(record, lists, world, place) {
                    visit(record);
                }
            }
        }
    }
}
