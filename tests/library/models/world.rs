//! A world on each base, at budgets small enough to fill, against its model.

use std::collections::BTreeMap;

use pocketvox::world::{Air, Base, Generator, Scratch};
use pocketvox::{
    Block, Buffer, Cells, Error, Fixed, Flat, PaletteChunk, Pos, Record, Region, World, save,
};

use super::io::{Pipe, written};
use super::terrain::{Terrain, hills};
use super::world_model::{Chunk, Model};
use super::{Dice, Packed, Value, cells_of, read_box};

const WINDOW: Region = Region::new([-1, -1, -1], [1, 0, 0]);

pub fn ops(data: &[u8]) {
    let mut dice = Dice::new(data);
    let (kind, scale) = (dice.below(8), dice.pick(&[60, 250, 800, 3000]));
    let spare = dice.below(scale);
    run_script(kind, spare, dice);
}

/// Runs the edits in `dice` on one kind of world, with `spare` bytes besides its directory. Returns
/// how many were refused as full.
pub fn run_script(kind: usize, spare: usize, dice: Dice<'_>) -> usize {
    let mut buffer = vec![0xA5; 4 * WINDOW.volume() as usize + spare];
    let budget = buffer.len();
    match kind {
        0 | 1 => Driver::<_, _, 4>::run(Air::<Block>::new(), &mut buffer[..], budget, WINDOW, dice),
        2 => Driver::<_, _, 7>::run(
            Generator::new(1, hills::<Block>),
            &mut buffer[..],
            budget,
            Region::new([0, -1, 0], [0; 3]),
            dice,
        ),
        #[cfg(feature = "alloc")]
        3 => Driver::<_, _, 4>::run(Air::<Block>::new(), Vec::new(), usize::MAX, WINDOW, dice),
        #[cfg(feature = "alloc")]
        4 => {
            let source =
                World::<_, _, 4>::with_window(Terrain::<Packed>::NEW, Vec::new(), WINDOW).unwrap();
            let rom = pocketvox::level::write(&source, &Default::default()).unwrap();
            let level = pocketvox::level::Level::<Packed, 4>::open(&rom).unwrap();
            Driver::run(level, &mut buffer[..], budget, WINDOW, dice)
        }
        5 => {
            let (low, high) = (i32::MIN / 4, i32::MAX / 4);
            Driver::<_, _, 4>::run(
                Terrain::<Packed>::NEW,
                &mut buffer[..],
                budget,
                Region::new([high - 2, -1, low], [high, 0, low + 1]),
                dice,
            )
        }
        _ => Driver::<_, _, 3>::run(Terrain::<Block>::NEW, &mut buffer[..], budget, WINDOW, dice),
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
    /// The chunks that left the window.
    kept: BTreeMap<Pos, (Vec<u8>, Chunk<A::Voxel>)>,
    refusals: usize,
}

/// Which refusals an edit is allowed.
#[derive(PartialEq)]
enum Rule {
    Exact,
    Bulk(Region),
}

fn offset(pos: Pos, from: Pos, to: Pos) -> Pos {
    [0, 1, 2].map(|a| (i64::from(pos[a]) - i64::from(from[a]) + i64::from(to[a])) as i32)
}

impl<A: Base<EDGE, Voxel: Value> + Copy, B: Buffer, const EDGE: usize> Driver<A, B, EDGE> {
    fn run(base: A, buffer: B, budget: usize, window: Region, mut dice: Dice<'_>) -> usize {
        let (world, model) =
            (World::with_window(base, buffer, window).unwrap(), Model::of_base(&base, window));
        let (meshed, kept) = Default::default();
        let mut driver = Self {
            world,
            budget,
            base: model.clone(),
            saved: model.clone(),
            model,
            meshed,
            kept,
            refusals: 0,
        };
        while dice.has_more() {
            driver.step(&mut dice);
            assert_eq!(Model::of_world(&driver.world), driver.model);
            assert!(driver.world.used_bytes() <= budget);
        }
        driver.check_reads();
        driver.check_marks();
        driver.check_compact();
        driver.check_save();
        driver.refusals
    }

    fn step(&mut self, dice: &mut Dice<'_>) {
        let (bounds, window) = (self.world.bounds(), self.world.window());
        match dice.below(40) {
            0..14 => self.set(dice.pos(bounds), dice.value()),
            14..18 => {
                // Undoes a change, so that chunks become the base's again.
                let mut changed =
                    bounds.positions().filter(|&pos| self.model.get(pos) != self.base.get(pos));
                let pos = changed.nth(dice.below(2)).unwrap_or(bounds.min);
                self.set(pos, self.base.get(pos).unwrap());
            }
            18..21 => {
                let (region, value) = (dice.region(bounds), dice.value());
                let fill = |model: &mut Model<_, EDGE>| {
                    region.positions().for_each(|pos| model.set(pos, value))
                };
                self.edit(bounds.encloses(region), Rule::Bulk(region), fill, |world| {
                    world.fill_box(region, value)
                });
            }
            21..24 => self.copy(dice),
            24..29 => self.edit_records(dice),
            29 | 30 => self.put(dice.pos(window), dice),
            31 => {
                let (chunk, edits) = (dice.pos(window), self.world.edits());
                assert_eq!(
                    self.world.cache_chunk(chunk, &mut Scratch::new()) == Err(Error::OutOfBounds),
                    !window.contains(chunk)
                );
                assert_eq!(self.world.edits(), edits);
            }
            32 => {
                let (chunk, base) = (dice.pos(window), self.base.clone());
                let revert = |model: &mut Model<_, EDGE>| {
                    drop(model.0.insert(chunk, base.0[&chunk].clone()))
                };
                self.edit(window.contains(chunk), Rule::Exact, revert, |world| {
                    world.revert_chunk(chunk)
                });
            }
            33 | 34 => self.move_window(
                [0, 1, 2].map(|a| window.min[a] + dice.pick(&[0, 0, 1, -1, -1, 1, 3])),
            ),
            35 => self.check_compact(),
            36 | 37 => self.check_marks(),
            38 => self.check_save(),
            _ => self.check_reads(),
        }
    }

    fn edit(
        &mut self,
        valid: bool,
        rule: Rule,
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
        let Rule::Bulk(region) = rule else { return assert_eq!(needed, after.bytes(&self.base)) };
        let chunks = pocketvox::grid::chunks_covering::<EDGE>(region).positions();
        let sizes = chunks.map(|chunk| {
            (self.model.chunk_bytes(chunk, &self.base), after.chunk_bytes(chunk, &self.base))
        });
        let growth: usize = sizes.clone().map(|(old, new)| new.saturating_sub(old)).sum();
        assert!(
            needed
                <= self.model.bytes(&self.base) + growth + sizes.map(|(old, _)| old).max().unwrap()
        );
    }

    fn set(&mut self, pos: Pos, value: A::Voxel) {
        self.edit(
            self.world.bounds().contains(pos),
            Rule::Exact,
            |model| model.set(pos, value),
            |world| world.set(pos, value),
        );
    }

    fn copy(&mut self, dice: &mut Dice<'_>) {
        let (bounds, before, kind) = (self.world.bounds(), self.model.clone(), dice.below(4));
        let from = dice.region(bounds);
        let slack = [0, 1, 2]
            .map(|a| bounds.size()[a].saturating_sub(from.size()[a]).min(bounds.size()[a] - 1) + 1);
        let to = dice.pos(Region::sized(bounds.min, slack));
        let target = Region::sized(to, from.size());
        let valid =
            bounds.encloses(from) && bounds.encloses(target) && target.size() == from.size();
        let source = if kind == 1 { self.base.clone() } else { before };
        let on_model = |model: &mut Model<_, EDGE>| {
            from.positions()
                .for_each(|pos| model.set(offset(pos, from.min, to), source.get(pos).unwrap()));
            if kind != 0 {
                model
                    .0
                    .values_mut()
                    .for_each(|chunk| chunk.records.retain(|record| !target.contains(record.0)));
                for (pos, kind, payload) in source
                    .0
                    .values()
                    .flat_map(|chunk| &chunk.records)
                    .filter(|record| from.contains(record.0))
                {
                    let pos = offset(*pos, from.min, to);
                    model.records_at(pos).push((pos, *kind, payload.clone()));
                }
            }
        };
        self.edit(valid, Rule::Bulk(target), on_model, |world| match kind {
            0 => world.paste(&Flat::new(bounds, &read_box(world, bounds))?, from, to),
            1 => world.copy_from(
                &World::with_window(*world.base(), Fixed::<48>::new(), world.window())?,
                from,
                to,
            ),
            _ => world.copy_within(from, to),
        });
    }

    fn edit_records(&mut self, dice: &mut Dice<'_>) {
        let bounds = self.world.bounds();
        let known = self
            .model
            .0
            .values()
            .chain(self.base.0.values())
            .flat_map(|chunk| &chunk.records)
            .nth(dice.below(24));
        let (pos, kind, payload) =
            known.cloned().unwrap_or_else(|| (dice.pos(bounds), dice.below(2) as u16, vec![]));
        let (choice, valid) = (dice.below(5), bounds.contains(pos));
        if choice < 3 {
            let payload = if choice == 0 { payload } else { dice.payload() };
            let set = |model: &mut Model<_, EDGE>| {
                super::set_record(model.records_at(pos), (pos, kind, payload.clone()))
            };
            return self.edit(valid, Rule::Exact, set, |world| {
                world
                    .set_record(pos, kind, &payload)
                    .map(|()| assert_eq!(world.record(pos, kind), Some(&payload[..])))
            });
        }
        let key = Some(kind).filter(|_| choice == 3);
        let count = if valid {
            super::remove_records(&mut self.model.records_at(pos).clone(), pos, key)
        } else {
            0
        };
        let remove = |model: &mut Model<_, EDGE>| {
            assert_eq!(super::remove_records(model.records_at(pos), pos, key), count)
        };
        self.edit(valid, Rule::Exact, remove, |world| match key {
            Some(kind) => world.remove_record(pos, kind).map(|was| assert_eq!(was, count != 0)),
            None => world.remove_records(pos).map(|removed| assert_eq!(removed, count)),
        });
    }

    fn put(&mut self, chunk: Pos, dice: &mut Dice<'_>) {
        let (values, first) = (dice.pick(&[1, 2, 5, 33, 70, 256, 257, 343]), dice.below(2));
        let cells: Vec<A::Voxel> =
            (0..EDGE.pow(3)).map(|cell| Value::nth((first + cell % values) as u16)).collect();
        let flat = Flat::new(Model::<A::Voxel, EDGE>::cells([0; 3]), &cells).unwrap();
        let records = vec![Record { pos: [1, 0, 2], kind: 1, payload: b"chest" }; dice.below(3)];
        let replace = |model: &mut Model<_, EDGE>| {
            let origin = Model::<A::Voxel, EDGE>::cells(chunk).min;
            let records = records.iter().map(|record| {
                (offset(record.pos, [0; 3], origin), record.kind, record.payload.to_vec())
            });
            model.0.insert(chunk, Chunk { cells: cells.clone(), records: records.collect() });
        };
        self.edit(self.world.window().contains(chunk), Rule::Exact, replace, |world| {
            world.put_chunk(chunk, &flat, records.clone())
        });
    }

    fn move_window(&mut self, min: Pos) {
        let (kept, model) = (&mut self.kept, &self.model);
        let mut handed = Vec::new();
        let moved = self.world.move_window(min, |world, chunk| {
            let changes =
                written(|pipe| save::write_changes(world, chunk, pipe, &mut Scratch::new()));
            assert_eq!(changes.len(), save::changes_len(world, chunk, &mut Scratch::new())?);
            kept.insert(chunk, (changes, model.0[&chunk].clone()));
            handed.push(chunk);
            Ok::<(), Error>(())
        });
        let window = self.world.window();
        assert_eq!(moved.is_ok(), window.min == min);
        for (chunk, contents) in &self.model.0 {
            assert!(
                window.contains(*chunk)
                    || handed.contains(chunk)
                    || *contents == self.base.0[chunk]
            );
        }
        self.base = Model::of_base(self.world.base(), window);
        for model in [&mut self.model, &mut self.saved] {
            model.0 = self
                .base
                .0
                .iter()
                .map(|(chunk, base)| (*chunk, model.0.get(chunk).unwrap_or(base).clone()))
                .collect();
        }
        self.meshed.retain(|chunk, _| window.contains(*chunk));
        for chunk in window.positions() {
            if let Some((changes, contents)) = self.kept.remove(&chunk) {
                let apply = |world: &mut _| {
                    save::apply_changes(world, &changes, &mut Scratch::new())
                        .map(|at| assert_eq!(at, chunk))
                };
                self.edit(true, Rule::Exact, |model| drop(model.0.insert(chunk, contents)), apply);
            }
        }
    }

    fn check_reads(&self) {
        let bounds = self.world.bounds();
        assert!(
            cells_of(&self.world)
                .into_iter()
                .eq(bounds.positions().map(|pos| self.model.get(pos).unwrap()))
        );
        let solids = bounds.positions().filter_map(|pos| {
            Some((pos, self.model.get(pos).filter(|&value| value != Value::nth(0))?))
        });
        assert_eq!(self.world.solids().collect::<BTreeMap<_, _>>(), solids.collect());
        for (&chunk, contents) in &self.model.0 {
            assert_eq!(self.world.is_changed(chunk), Some(*contents != self.base.0[&chunk]));
            let air = self
                .world
                .air_around(Model::<A::Voxel, EDGE>::cells(chunk).max)
                .unwrap_or(Region::EMPTY);
            assert!(air.positions().all(|pos| self.model.get(pos) == Some(Value::nth(0))));
            let mut out = PaletteChunk::<A::Voxel, EDGE, Fixed<1400>, Fixed<{ 1 << 16 }>>::new();
            match self.world.read_chunk(chunk, &mut out) {
                Ok(()) => assert!(
                    cells_of(&out) == contents.cells
                        && out.records().count() == contents.records.len()
                ),
                Err(error) => assert!(
                    error == Error::TooManyValues { chunk: Some(chunk) }
                        && super::distinct(&contents.cells) > 256
                ),
            }
        }
    }

    fn check_marks(&mut self) {
        let padded = |world: &World<A, B, EDGE>, chunk| {
            read_box(world, Model::<A::Voxel, EDGE>::cells(chunk).with_border(1))
        };
        for _ in 0..self.world.remesh_len() {
            let chunk = self.world.take_remesh().unwrap();
            self.meshed.insert(chunk, padded(&self.world, chunk));
        }
        assert_eq!(self.world.take_remesh(), None);
        let unsaved: Vec<_> = self.world.unsaved_chunks().collect();
        assert_eq!(self.world.has_unsaved(), !unsaved.is_empty());
        for (chunk, contents) in &self.model.0 {
            assert_eq!(
                self.meshed[chunk],
                padded(&self.world, *chunk),
                "the mesh of {chunk:?} is stale"
            );
            assert!(unsaved.contains(chunk) || *contents == self.saved.0[chunk]);
        }
        self.world.mark_saved();
        self.saved = self.model.clone();
    }

    fn check_compact(&mut self) {
        self.world.compact();
        assert_eq!(self.world.used_bytes(), self.model.bytes(&self.base));
        for &chunk in self.model.0.keys() {
            assert_eq!(
                self.world.chunk_bytes(chunk),
                Some(self.model.chunk_bytes(chunk, &self.base))
            );
        }
    }

    fn check_save(&self) {
        let file = written(|pipe| save::write(&self.world, b"state", pipe, &mut Scratch::new()));
        assert_eq!(Ok(file.len()), save::len(&self.world, 5, &mut Scratch::new()));
        assert_eq!(file.len() == pocketvox::budget::empty_save(5), self.model == self.base);
        let mut buffer = vec![0; self.model.bytes(&self.base)];
        let mut loaded =
            World::with_window(*self.world.base(), &mut buffer[..], self.world.window()).unwrap();
        save::load(&mut loaded, Pipe::choppy(&file), &mut Scratch::new()).unwrap();
        assert_eq!(Model::of_world(&loaded), self.model);
        #[cfg(feature = "alloc")]
        {
            let rom = pocketvox::level::write(&self.world, &Default::default()).unwrap();
            let level = pocketvox::level::Level::<A::Voxel, EDGE>::open(&rom).unwrap();
            assert_eq!(Model::of_base(&level, level.window()), self.model);
            assert_eq!(cells_of(&level), cells_of(&self.world));
        }
    }
}
