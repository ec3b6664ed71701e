//! Laying a box of any cells over the world, turned and mirrored if asked.

use crate::cells::{Cells, Held};
use crate::error::{Argument, Error};
use crate::grid::{self, Axis, Place, Pos, Region};
use crate::metadata::Record;
use crate::stored::Stored;
use crate::voxel::{Transform, Voxel};
use crate::world::read::{Reader, Recipe, Style};

/// The cells that a source is asked for at once.
const PIECE: usize = if usize::BITS == 64 { 256 } else { 10 };

/// Where the cells of a box land.
#[derive(Clone, Copy)]
struct Landing {
    from: Region,
    target: Region,
    transform: Transform,
}

impl Landing {
    #[inline(never)]
    fn new(from: Region, to: Pos, transform: Transform) -> Option<Self> {
        let [x, y, z] = from.size();
        let size = if transform.quarter_turns() & 1 == 0 { [x, y, z] } else { [z, y, x] };
        let target = Some(Region::sized(to, size))
            .filter(|target| from.is_empty() || target.size() == size)?;
        Some(Self { from, target, transform })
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
    records: Option<R>,
    pub(in crate::world) skips_air: bool,
    pub(in crate::world) style: Style,
}

impl<'a, 'r, C: Cells, R: Iterator<Item = Record<'r>> + Clone> Placing<'a, C, R> {
    #[inline(always)]
    pub(in crate::world) fn new(
        source: &'a C,
        from: Region,
        to: Pos,
        transform: Transform,
        records: Option<R>,
    ) -> Result<Self, Error> {
        if records
            .clone()
            .into_iter()
            .flatten()
            .any(|record| from.contains(record.pos) && record.payload.len() > u16::MAX.into())
        {
            return Err(Argument::Payload.into());
        }
        let landing = Landing::new(from, to, transform).ok_or(Error::OutOfBounds)?;
        Ok(Self { source, landing, records, skips_air: false, style: Style::Other })
    }

    /// Asks the source for all the box in the way that can fail, so that it does before anything changes.
    #[inline(never)]
    pub(in crate::world) fn check_source(&self) -> Result<(), Error> {
        let (Region { min, max }, mut line) = (self.landing.from, [C::Voxel::AIR; PIECE]);
        let (mut start, mut is_done) = (min, self.landing.from.is_empty());
        while !is_done {
            let [x, y, z] = start;
            let end = x.saturating_add(PIECE as i32 - 1).min(max[0]);
            self.source.read_box(Region::new(start, [end, y, z]), &mut line)?;
            (start, is_done) = match (end < max[0], y < max[1], z < max[2]) {
                (true, ..) => ([end + 1, y, z], false),
                (_, true, _) => ([min[0], y + 1, z], false),
                (.., has_more) => ([min[0], min[1], z.wrapping_add(1)], !has_more),
            };
        }
        Ok(())
    }

    fn landed(&self) -> impl Iterator<Item = Record<'r>> {
        let inside = self
            .records
            .clone()
            .into_iter()
            .flatten()
            .filter(|record| self.landing.from.contains(record.pos));
        inside.map(|record| Record { pos: self.landing.forward(&record.pos), ..record })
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
        let (mut pos, mut held, (axis, step)) =
            (self.landing.back(start), Held::NOTHING, self.landing.along_x());
        let (mut written, mut bit) = (0, 1u32);
        for cell in run {
            let value = self.source.get_held(pos, &mut held).map_or(0, Stored::to_stored);
            if !self.skips_air || value != 0 {
                (*cell, written) =
                    (self.landing.transform.turn_stored::<C::Voxel>(value), written | bit);
            }
            (pos[axis], bit) = (pos[axis].wrapping_add(step), bit << 1);
        }
        written
    }

    fn has_records(&self) -> bool {
        self.records.is_some()
    }

    /// Where air is skipped, a record stays unless one lands on its key.
    fn drops(&self, record: &Record<'_>) -> bool {
        let is_written = || {
            self.source
                .get(self.landing.back(&record.pos))
                .is_some_and(|value| value != C::Voxel::AIR)
        };
        let is_replaced =
            || self.landed().any(|new| (new.pos, new.kind) == (record.pos, record.kind));
        self.records.is_some()
            && self.landing.target.contains(record.pos)
            && (!self.skips_air || is_written() || is_replaced())
    }

    fn add_records(&self, _: &Reader<'_>, place: &Place, visit: &mut dyn FnMut(&Record<'_>)) {
        self.landed()
            .filter(|record| place.cells.contains(record.pos))
            .for_each(|record| visit(&record));
    }
}
