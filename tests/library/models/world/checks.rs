//! What must hold of a world between edits.

use std::collections::BTreeMap;

use pocketvox::world::{Base, Scratch};
use pocketvox::{
    Buffer, Cells, Error, Fixed, PaletteChunk, Pos, Region, World, budget, grid, save,
};

use super::super::io::{Pipe, refusal, written};
use super::super::terrain::Mended;
use super::super::world_model::{DELTA_EXTRA, Model};
use super::super::{Value, cells_of, distinct, read_box};
use super::Driver;

impl<A: Base<EDGE, Voxel: Value> + Copy, B: Buffer, const EDGE: usize> Driver<A, B, EDGE> {
    pub fn check_reads(&self) {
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
        let (part, wanted) =
            (Region::new(bounds.min.map(|n| n + 1), bounds.max), [0, 1, 3].map(Value::nth));
        for wanted in wanted {
            let found = part.positions().filter(|&pos| self.model.get(pos) == Some(wanted));
            let mut listed: Vec<_> = self.world.find(part, |value| value == wanted).collect();
            listed.sort_by_key(|&([x, y, z], _)| [z, y, x]);
            assert!(listed.into_iter().eq(found.map(|pos| (pos, wanted))));
        }
        for (&chunk, contents) in &self.model.0 {
            assert_eq!(self.world.is_changed(chunk), Some(*contents != self.base.0[&chunk]));
            let mut shown = self.base.0[&chunk].cells.clone();
            for (pos, value) in self.world.changed_cells(chunk) {
                let cell = grid::index::<EDGE>(grid::split::<EDGE>(pos).1).unwrap();
                assert!(shown[cell] != value || self.may_store_same(chunk));
                shown[cell] = value;
            }
            assert!(shown == contents.cells);
            let air = self
                .world
                .air_around(Model::<A::Voxel, EDGE>::cells(chunk).max)
                .unwrap_or(Region::EMPTY);
            assert!(air.positions().all(|pos| self.model.get(pos) == Some(Value::nth(0))));
            let mut out = PaletteChunk::<A::Voxel, EDGE, Fixed<34_000>, Fixed<{ 1 << 16 }>>::new();
            match self.world.read_chunk(chunk, &mut out) {
                Ok(()) => assert!(
                    cells_of(&out) == contents.cells
                        && out.records().count() == contents.records.len()
                ),
                Err(error) => assert!(
                    error == Error::TooManyValues { chunk: Some(chunk) }
                        && distinct(&contents.cells) > 256
                ),
            }
        }
    }

    pub fn check_marks(&mut self) {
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

    pub fn check_compact(&mut self) {
        // Marks take deltas of their own.
        self.check_marks();
        self.world.compact();
        assert!(self.world.used_bytes() <= self.most_in_all());
        for (chunk, most) in self.most_bytes(&self.model) {
            let (own, base) = (&self.model.0[&chunk], &self.base.0[&chunk]);
            let bytes = self.world.chunk_bytes(chunk).unwrap();
            assert!(
                bytes <= most && bytes <= self.world.reserve_bytes(),
                "{chunk:?} takes {bytes} of {most}"
            );
            if own != base && own.has_records_of(base) && !self.may_store_same(chunk) {
                assert!([1, DELTA_EXTRA].contains(&(bytes - own.cell_bytes(base, EDGE))));
            }
        }
    }

    pub fn check_save(&self) {
        let file = written(|pipe| save::write(&self.world, b"state", pipe, &mut Scratch::new()));
        assert_eq!(Ok(file.len()), save::len(&self.world, 5, &mut Scratch::new()));
        let is_base = self.model == self.base && self.kept.0.is_empty();
        let stores_same = !self.filled.is_empty() || !self.opened.is_empty();
        assert!(if stores_same {
            file.len() > budget::empty_save(5) || self.model == self.base
        } else {
            (file.len() == budget::empty_save(5)) == is_base
        });
        for room in [self.world.used_bytes(), self.world.used_bytes() + 1000] {
            let mut buffer = vec![0; room];
            let mut loaded =
                World::with_window(*self.world.base(), &mut buffer[..], self.world.window())
                    .unwrap();
            let result = save::load(&mut loaded, Pipe::choppy(&file), &mut Scratch::new());
            assert_eq!(
                result.map_err(refusal),
                Ok(()),
                "{room} bytes, where the world takes {}",
                self.world.used_bytes()
            );
            assert_eq!(Model::of_world(&loaded), self.model);
        }
        self.check_mend(&file);
        for (&chunk, own) in &self.kept.0 {
            let mut buffer = vec![0; self.world.used_bytes()];
            let mut loaded =
                World::with_window(*self.world.base(), &mut buffer[..], Region::at(chunk)).unwrap();
            save::load(&mut loaded, &file[..], &mut Scratch::new()).unwrap();
            assert_eq!(Model::of_world(&loaded).0[&chunk], *own);
        }
        #[cfg(feature = "alloc")]
        {
            let rom = pocketvox::level::write(&self.world, &Default::default()).unwrap();
            let level = pocketvox::level::Level::<A::Voxel, EDGE>::open(&rom).unwrap();
            assert_eq!(Model::of_base(&level, level.window()), self.model);
            assert_eq!(cells_of(&level), cells_of(&self.world));
        }
    }

    /// Over a mended base, a save gives the mend wherever the player has changed nothing.
    fn check_mend(&self, file: &[u8]) {
        let (mut buffer, window) = (
            vec![
                0;
                20 * self.world.used_bytes()
                    + 4 * EDGE.pow(3) * (self.model.0.len() + self.kept.0.len())
                    + 4000
            ],
            self.world.window(),
        );
        let mut loaded =
            World::with_window(Mended(*self.world.base()), &mut buffer[..], window).unwrap();
        let mut expected = Model::of_world(&loaded);
        save::load(&mut loaded, file, &mut Scratch::new()).unwrap();
        let found = Model::of_world(&loaded);
        for pos in self.world.bounds().positions() {
            let own = self.model.get(pos).unwrap();
            let is_stored_same = found.get(pos) == Some(own)
                && self.filled.iter().any(|filled| filled.contains(pos));
            if is_stored_same || self.base.get(pos) != Some(own) {
                expected.set(pos, own);
            }
        }
        for (chunk, expected) in &mut expected.0 {
            let under = |model: &Model<_, EDGE>, key| {
                model.0[chunk]
                    .records
                    .iter()
                    .filter(|record| (record.0, record.1) == key)
                    .cloned()
                    .collect::<Vec<_>>()
            };
            let is_stored_same = |key: (Pos, u16)| {
                self.opened.contains(&key.0) && under(&found, key) == under(&self.model, key)
            };
            let is_changed =
                |key| under(&self.model, key) != under(&self.base, key) || is_stored_same(key);
            expected.records.retain(|record| !is_changed((record.0, record.1)));
            expected.records.extend(
                self.model.0[chunk]
                    .records
                    .iter()
                    .filter(|record| is_changed((record.0, record.1)))
                    .cloned(),
            );
        }
        assert_eq!(found, expected);
    }
}
