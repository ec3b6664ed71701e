//! Laying a box of any cells over the world, turned and mirrored if asked.

use crate::cells::{Cells, Held};
use crate::error::{Argument, Error};
use crate::grid::{self, Axis, Place, Pos, Region, Window};
use crate::metadata::Record;
use crate::stored::Stored;
use crate::voxel::{Transform, Voxel};
use crate::world::read::{Key, OwnRecord, Reader, Recipe, Style};

/// The cells that a source is asked for at once.
const PIECE: usize = if usize::BITS == 64 { 256 } else { 5 };

/// Where the cells of a box land.
#[derive(Clone, Copy)]
struct Landing {
    from: Region,
    target: Region,
    transform: Transform,
}

impl Landing {
    /// Turns the box and moves it to `to`, and says whether it stays within `i32`.
    #[inline(never)]
    fn aim(&mut self, to: &Pos) -> bool {
        let [x, y, z] = self.from.size();
        let size = if self.transform.quarter_turns() & 1 == 0 { [x, y, z] } else { [z, y, x] };
        self.target = Region::sized(*to, size);
        self.from.is_empty() || self.target.size() == size
    }

    /// Where a cell of the source's box lands.
    #[inline(never)]
    fn forward(&self, pos: &Pos) -> Pos {
        let ([x, y, z], [far_x, _, far_z]) =
            (grid::sub(*pos, self.from.min), grid::sub(self.from.max, *pos));
        let [x, z] = [[x, z], [z, far_x], [far_x, far_z], [far_z, x]]
            [usize::from(self.transform.quarter_turns() & 3)];
        self.mirrored(grid::add(self.target.min, [x, y, z]))
    }

    /// Where a cell of the target comes from.
    #[inline(never)]
    fn back(&self, pos: &Pos) -> Pos {
        let pos = self.mirrored(*pos);
        let ([x, y, z], [far_x, _, far_z]) =
            (grid::sub(pos, self.target.min), grid::sub(self.target.max, pos));
        let [x, z] = [[x, z], [far_z, x], [far_x, far_z], [z, far_x]]
            [usize::from(self.transform.quarter_turns() & 3)];
        grid::add(self.from.min, [x, y, z])
    }

    /// The way that the source is read along the target's x.
    fn along_x(&self) -> (Axis, i32) {
        let turns = self.transform.quarter_turns();
        (
            if turns & 1 == 0 { Axis::X } else { Axis::Z },
            if (turns >= 2) == self.transform.flips_x() { 1 } else { -1 },
        )
    }

    /// Moves on to the next piece of the source's box, and says if there is one. It starts empty.
    #[inline(never)]
    fn next_piece(&self, piece: &mut Region) -> bool {
        let (Region { min, max }, [x, y, z]) = (self.from, piece.max);
        let [x, y, z] = match (x < max[0], y < max[1], z < max[2]) {
            _ if piece.is_empty() => min,
            (true, ..) => [x + 1, y, z],
            (_, true, _) => [min[0], y + 1, z],
            (.., true) => [min[0], min[1], z + 1],
            _ => return false,
        };
        *piece = Region::new([x, y, z], [x.saturating_add(PIECE as i32 - 1).min(max[0]), y, z]);
        !self.from.is_empty()
    }

    /// The key of one of the source's records, if it lands in this chunk.
    #[inline(never)]
    fn key_of(&self, record: &Record<'_>, world: &Reader<'_>, place: &Place) -> Option<Key> {
        let pos = self.from.contains(record.pos).then(|| self.forward(&record.pos))?;
        place.cells.contains(pos).then(|| Key::of(world.edge(), place, &pos, record.kind))
    }

    fn mirrored(&self, pos: Pos) -> Pos {
        let flips = [self.transform.flips_x(), self.transform.flips_y(), self.transform.flips_z()];
        let other = grid::add(self.target.min, grid::sub(self.target.max, pos));
        grid::per_axis(|a| if flips[a] { other[a] } else { pos[a] })
    }
}

/// A box of a source, and its records unless it has none to speak of.
pub(in crate::world) struct Placing<'a, C, R> {
    source: &'a C,
    landing: Landing,
    /// `None` leaves the world's records alone.
    records: Option<&'a R>,
    pub(in crate::world) skips_air: bool,
    pub(in crate::world) style: Style,
}

impl<'a, 'r, C: Cells, R: Iterator<Item = Record<'r>> + Clone> Placing<'a, C, R> {
    #[inline(always)]
    pub(in crate::world) fn new(
        source: &'a C,
        from: Region,
        transform: Transform,
        records: Option<&'a R>,
    ) -> Self {
        let landing = Landing { from, target: Region::EMPTY, transform };
        Self { source, landing, records, skips_air: false, style: Style::Other }
    }

    /// Makes its lowest corner land on `to`, and checks all that can be wrong but the source's cells.
    #[inline(never)]
    pub(in crate::world) fn aim(&mut self, to: &Pos, window: &Window) -> Result<(), Error> {
        let is_too_long = |record: Record<'_>| {
            self.landing.from.contains(record.pos) && record.payload.len() > u16::MAX.into()
        };
        if self.records.is_some_and(|records| records.clone().any(is_too_long)) {
            return Err(Argument::Payload.into());
        }
        let is_inside = self.landing.aim(to) && window.cells().encloses(self.landing.target);
        if is_inside { Ok(()) } else { Err(Error::OutOfBounds) }
    }

    /// Asks the source for all the box in the way that can fail, so that it does before anything changes.
    #[inline(never)]
    pub(in crate::world) fn check_source(&self) -> Result<(), Error> {
        let (mut piece, mut line) = (Region::EMPTY, [C::Voxel::AIR; PIECE]);
        while self.landing.next_piece(&mut piece) {
            self.source.read_box(piece, &mut line)?;
        }
        Ok(())
    }

    /// Says whether the value counts, and moves on to the source's next cell.
    #[cfg_attr(target_pointer_width = "32", inline(never))]
    fn write_cell(&self, pos: &mut Pos, cell: &mut u32, value: u32) -> bool {
        let ((axis, step), counts) = (self.landing.along_x(), !self.skips_air || value != 0);
        pos[axis] = pos[axis].wrapping_add(step);
        if counts {
            *cell = self.landing.transform.turn_stored::<C::Voxel>(value);
        }
        counts
    }

    #[inline(never)]
    fn is_solid(&self, pos: &Pos) -> bool {
        self.source.get(*pos).is_some_and(|value| value != C::Voxel::AIR)
    }
}

impl<'r, C: Cells, R: Iterator<Item = Record<'r>> + Clone> Recipe for Placing<'_, C, R> {
    fn region(&self) -> &Region {
        &self.landing.target
    }

    fn style(&self) -> Style {
        self.style
    }

    fn write_run(&self, _: &Reader<'_>, start: &Pos, run: &mut [u32]) -> u32 {
        let (pos, held) = (&mut self.landing.back(start), &mut { Held::NOTHING });
        let mut written = 0;
        for cell in run.iter_mut() {
            let value = self.source.get_held(*pos, held).map_or(0, Stored::to_stored);
            written = written >> 1 | u32::from(self.write_cell(pos, cell, value)) << 31;
        }
        written >> (32 - run.len())
    }

    fn has_records(&self) -> bool {
        self.records.is_some()
    }

    /// Where air is skipped, a record stays unless one lands on its key.
    fn drops(&self, record: &Record<'_>) -> bool {
        let from = self.landing.target.contains(record.pos).then(|| self.landing.back(&record.pos));
        let (Some(records), Some(from)) = (self.records, from) else { return false };
        !self.skips_air
            || self.is_solid(&from)
            || records.clone().any(|new| (new.pos, new.kind) == (from, record.kind))
    }

    fn add_records(
        &self,
        world: &Reader<'_>,
        place: &Place,
        visit: &mut dyn FnMut(&OwnRecord<'_>),
    ) {
        let Some(records) = &mut self.records.cloned() else { return };
        while let Some(record) = &records.next() {
            if let Some(key) = self.landing.key_of(record, world, place) {
                visit(&OwnRecord { key, payload: Some(record.payload) });
            }
        }
    }
}
