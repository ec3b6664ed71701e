//! Finding the cells that pass a test, a piece of a chunk at a time.

use crate::grid::{Place, Pos, Region, Walk};
use crate::palette::Patch;
use crate::world::store::Blocks;

/// Which cells are still to be looked at. The cells themselves are the caller's to read.
#[derive(Clone)]
pub(in crate::world) struct Search {
    region: Region,
    step: [u32; 3],
    /// The part of the current chunk in which a cell may pass.
    part: Region,
    /// Where the next piece of it starts, unless it is done.
    next: Option<Pos>,
}

impl Search {
    /// The most cells in a piece.
    pub(in crate::world) const PIECE: usize = 100;

    pub(in crate::world) const fn new(region: Region) -> Self {
        Self { region, step: [0; 3], part: Region::EMPTY, next: None }
    }

    /// The next rows in which a cell may pass `test`. Unless air passes, `base` gives a box outside
    /// which none does in a chunk of the base.
    #[inline(never)]
    pub(in crate::world) fn next_piece(
        &mut self,
        world: &Blocks<'_>,
        test: &dyn Fn(u32) -> bool,
        base: &dyn Fn(&Region) -> Region,
    ) -> Option<Region> {
        if self.next.is_none() {
            let walk = Walk::touching(world.state.window(), &self.region);
            while self.next.is_none() {
                let place = &walk.next(world.state.window(), &mut self.step)?;
                self.part = passing_box(world, place, test, base).intersection(self.region);
                self.next = Some(self.part.min).filter(|_| !self.part.is_empty());
            }
        }
        let (min @ [x, y, z], mut max) = (self.next?, self.part.max);
        let (width, mut rows) = (self.part.width(), 1);
        while (rows + 1) * width <= Self::PIECE && (rows as u32) <= max[1].abs_diff(y) {
            rows += 1;
        }
        let top = y + (rows - 1) as i32;
        self.next = match (top < max[1], z < max[2]) {
            (true, _) => Some([x, top + 1, z]),
            (_, true) => Some([x, self.part.min[1], z + 1]),
            _ => None,
        };
        (max[1], max[2]) = (top, z);
        Some(Region::new(min, max))
    }
}

fn passing_box(
    world: &Blocks<'_>,
    place: &Place,
    test: &dyn Fn(u32) -> bool,
    base: &dyn Fn(&Region) -> Region,
) -> Region {
    if test(0) {
        return place.cells;
    }
    let within = |patch: &Patch<'_>| {
        let values = patch.values();
        match (0..patch.packing.values.into()).any(|entry| test(values.get(entry))) {
            true => patch.bounds(world.state.edge()).region().shifted(place.cells.min),
            false => Region::EMPTY,
        }
    };
    let slot = &world.slot(place.index);
    within(&world.patch(slot)).union(match world.cache(place.index) {
        _ if slot.hides_base => Region::EMPTY,
        Some(copy) => within(&copy),
        None => base(&place.cells),
    })
}
