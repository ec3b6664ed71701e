//! A world on each base, at budgets small enough to fill, against its model.

mod checks;
mod edits;
mod travel;
mod wide;

use std::collections::BTreeMap;

pub use edits::landing;

use pocketvox::world::{Air, Base, BoxGenerator, Canvas, Generator, Step};
use pocketvox::{Block, Buffer, Error, Pos, Region, World, budget};

use super::terrain::{Terrain, hills};
use super::world_model::{Chunk, DELTA_EXTRA, Model};
use super::{Dice, Packed, Value};

const WINDOW: Region = Region::new([-1, -1, -1], [1, 0, 0]);

pub fn ops(data: &[u8]) {
    let mut dice = Dice::new(data);
    if dice.below(5) == 4 {
        return wide::ops(dice);
    }
    // The large edges are slow to model, so they come up less often.
    let kind = match dice.below(64) {
        rare @ 59.. => [10, 10, 10, 11, 12][rare - 59],
        common => common % 10,
    };
    let scale = dice.pick(&[60, 250, 800, 3000]) * [1, 1, 4, 30][kind.saturating_sub(9)];
    let spare = dice.below(scale);
    run_script(kind, spare, dice);
}

fn paint_hills(canvas: &mut Canvas<'_, '_, Block>) {
    canvas.region().positions().for_each(|pos| canvas.set(pos, hills(pos)));
}

/// Runs the edits in `dice` on one kind of world, with `spare` bytes besides those of an empty one. Returns
/// how many were refused as full.
pub fn run_script(kind: usize, spare: usize, dice: Dice<'_>) -> usize {
    fn run<const EDGE: usize>(
        base: impl Base<EDGE, Voxel: Value> + Copy,
        window: Region,
        spare: usize,
        dice: Dice<'_>,
    ) -> usize {
        let mut buffer = vec![0xA5; budget::EMPTY_WORLD + spare];
        let budget = buffer.len();
        Driver::run(base, &mut buffer[..], budget, window, dice)
    }
    let pair = Region::new([0, -1, 0], [0; 3]);
    match kind {
        0 | 1 => run::<4>(Air::<Block>::new(), WINDOW, spare, dice),
        2 => run::<7>(Generator::new(1, hills::<Block>), pair, spare, dice),
        #[cfg(feature = "alloc")]
        3 => Driver::<_, _, 4>::run(Air::<Block>::new(), Vec::new(), usize::MAX, WINDOW, dice),
        #[cfg(feature = "alloc")]
        4 | 8 => {
            let source =
                World::<_, _, 4>::with_window(Terrain::<Packed>::NEW, Vec::new(), WINDOW).unwrap();
            let rom = pocketvox::level::write(&source, &Default::default()).unwrap();
            let level = pocketvox::level::Level::<Packed, 4>::open(&rom).unwrap();
            let layered = pocketvox::world::Layered::new(level, [3, 2, -1], Terrain::NEW).unwrap();
            match kind {
                4 => run(level, WINDOW, spare, dice),
                _ => run(layered.carving(Region::new([-9; 3], [0; 3])), WINDOW, spare, dice),
            }
        }
        5 => {
            let (low, high) = (i32::MIN / 4, i32::MAX / 4);
            run::<4>(
                Terrain::<Packed>::NEW,
                Region::new([high - 2, -1, low], [high, 0, low + 1]),
                spare,
                dice,
            )
        }
        9 => run::<4>(BoxGenerator::new(2, paint_hills), WINDOW, spare, dice),
        10 => run::<10>(Terrain::<Block>::NEW, pair, spare, dice),
        11 => run::<16>(Terrain::<Packed>::NEW, Region::at([0, -1, 1]), spare, dice),
        12 => run::<32>(Terrain::<Block>::NEW, Region::at([0, -1, 1]), spare, dice),
        _ => run::<3>(Terrain::<Block>::NEW, WINDOW, spare, dice),
    }
}

struct Driver<A: Base<EDGE>, B, const EDGE: usize> {
    world: World<A, B, EDGE>,
    budget: usize,
    model: Model<A::Voxel, EDGE>,
    base: Model<A::Voxel, EDGE>,
    saved: Model<A::Voxel, EDGE>,
    /// Each chunk and its border, as it was when last taken for remeshing.
    meshed: BTreeMap<Pos, Vec<A::Voxel>>,
    /// The changed chunks that the world keeps outside its window.
    kept: Model<A::Voxel, EDGE>,
    /// The boxes that were filled, whose cells may count as changed.
    filled: Vec<Region>,
    /// The cells whose records were changed in place, which then count as changed.
    opened: Vec<Pos>,
    refusals: usize,
}

fn offset(pos: Pos, from: Pos, to: Pos) -> Pos {
    [0, 1, 2].map(|a| (i64::from(pos[a]) - i64::from(from[a]) + i64::from(to[a])) as i32)
}

impl<A: Base<EDGE, Voxel: Value> + Copy, B: Buffer, const EDGE: usize> Driver<A, B, EDGE> {
    fn run(base: A, buffer: B, budget: usize, window: Region, mut dice: Dice<'_>) -> usize {
        let (world, model) =
            (World::with_window(base, buffer, window).unwrap(), Model::of_base(&base, window));
        let (meshed, opened, kept, filled) = Default::default();
        let (base, saved, kept) = (model.clone(), model.clone(), Model(kept));
        let mut driver =
            Self { world, budget, base, saved, model, meshed, opened, kept, filled, refusals: 0 };
        for _ in 0..(100_000 / EDGE.pow(3)).max(4) {
            if !dice.has_more() {
                break;
            }
            let step = dice.below(52);
            driver.step(step, &mut dice);
            for (chunk, own) in Model::of_world(&driver.world).0 {
                let expected = &driver.model.0[&chunk];
                assert!(own.cells == expected.cells, "the cells of {chunk:?} after step {step}");
                assert!(
                    own == *expected,
                    "step {step} leaves {:?}, not {:?}",
                    own.records,
                    expected.records
                );
            }
            assert!(driver.world.used_bytes() <= budget);
        }
        driver.check_reads();
        driver.check_marks();
        driver.check_save();
        driver.check_compact();
        driver.refusals
    }

    fn step(&mut self, step: usize, dice: &mut Dice<'_>) {
        let (bounds, window) = (self.world.bounds(), self.world.window());
        let moved = |dice: &mut Dice<'_>| {
            [0, 1, 2].map(|a| window.min[a] + dice.pick(&[0, 0, 1, -1, -1, 1, 3]))
        };
        match step {
            0..11 => self.set(dice.pos(bounds), dice.value()),
            11..14 => self.try_set(dice.pos(bounds), dice.value()),
            14..18 => {
                // Undoes a change, so that chunks become the base's again.
                let mut changed =
                    bounds.positions().filter(|&pos| self.model.get(pos) != self.base.get(pos));
                let pos = changed.nth(dice.below(2)).unwrap_or(bounds.min);
                self.set(pos, self.base.get(pos).unwrap());
            }
            18..21 => self.fill(dice.region(bounds), dice.value()),
            21..24 => self.copy(dice),
            24..29 => self.edit_records(dice),
            29 | 30 => self.put(dice.pos(window), dice),
            31 => self.set_with_records(dice),
            40 => self.open_record(dice),
            32 => {
                let (chunk, base) = (dice.pos(window), self.base.clone());
                let revert = |model: &mut Model<_, EDGE>| {
                    drop(model.0.insert(chunk, base.0[&chunk].clone()))
                };
                self.edit(window.contains(chunk), revert, |world| world.revert_chunk(chunk));
            }
            33 | 34 => self.send_changes(dice),
            35 => self.check_compact(),
            36 | 37 => self.check_marks(),
            38 => self.check_save(),
            39 => self.check_reads(),
            41..44 => self.scatter(dice),
            44..46 => self.stamp(dice),
            46 => self.clear_records(dice.region(bounds)),
            47..50 => self.travel(moved(dice)),
            _ => {
                let edits = self.world.edits();
                let _ = (0..dice.pick(&[1, 3, 1000])).find(|_| self.world.maintain() == Step::Done);
                assert_eq!(self.world.edits(), edits);
            }
        }
    }

    fn edit(
        &mut self,
        valid: bool,
        on_model: impl FnOnce(&mut Model<A::Voxel, EDGE>),
        on_world: impl FnOnce(&mut World<A, B, EDGE>) -> Result<(), Error>,
    ) {
        self.edit_with(valid, 0, on_model, on_world);
    }

    /// For an edit that may need `extra` bytes beyond its result and the reserve.
    fn edit_with(
        &mut self,
        valid: bool,
        extra: usize,
        on_model: impl FnOnce(&mut Model<A::Voxel, EDGE>),
        on_world: impl FnOnce(&mut World<A, B, EDGE>) -> Result<(), Error>,
    ) {
        let edits = self.world.edits();
        let result = on_world(&mut self.world);
        if !valid {
            return assert_eq!((result, self.world.edits()), (Err(Error::OutOfBounds), edits));
        }
        let mut after = self.model.clone();
        on_model(&mut after);
        let Err(error) = result else {
            assert!(after == self.model || self.world.edits() != edits);
            self.model = after;
            return;
        };
        let Error::Full { needed } = error else { panic!("{error}") };
        assert!(needed > self.budget && self.world.edits() == edits);
        self.refusals += 1;
        let sizes = |model| self.most_bytes(model).into_values();
        let longer = sizes(&self.model).zip(sizes(&after)).map(|(old, new)| old.max(new));
        // A chunk that becomes the base's again keeps a delta until it is saved.
        let longer = longer.map(|bytes| bytes.max(12 + DELTA_EXTRA));
        let most = with_reserve(longer.chain(self.most_bytes(&self.kept).into_values()));
        assert!(needed <= most + extra, "{needed} > {most}");
    }

    /// The most that each chunk takes after compaction.
    fn most_bytes(&self, model: &Model<A::Voxel, EDGE>) -> BTreeMap<Pos, usize> {
        let bytes = |(&chunk, own): (&Pos, &Chunk<_>)| {
            let base = Model::<_, EDGE>::of_base(self.world.base(), Region::at(chunk));
            (chunk, own.most_bytes(&base.0[&chunk], EDGE, self.may_store_same(chunk)))
        };
        model.0.iter().map(bytes).collect()
    }

    fn may_store_same(&self, chunk: Pos) -> bool {
        let cells = Model::<A::Voxel, EDGE>::cells(chunk);
        self.filled.iter().any(|filled| !filled.intersection(cells).is_empty())
            || self.opened.iter().any(|&pos| cells.contains(pos))
    }

    /// The most that the whole world takes after compaction, without its marks.
    fn most_in_all(&self) -> usize {
        let [inside, outside] =
            [&self.model, &self.kept].map(|model| self.most_bytes(model).into_values());
        with_reserve(inside.chain(outside))
    }
}

fn with_reserve(deltas: impl Iterator<Item = usize>) -> usize {
    let (sum, largest) =
        deltas.fold((0, 0), |(sum, largest), bytes| (sum + bytes, bytes.max(largest)));
    budget::EMPTY_WORLD + sum + largest
}
