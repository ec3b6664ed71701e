//! Moving the window, and sending a chunk's changes.

use pocketvox::world::{Base, Scratch};
use pocketvox::{Argument, Buffer, Pos, World, save};

use super::super::io::written;
use super::super::world_model::Model;
use super::super::{Dice, Value};
use super::Driver;

impl<A: Base<EDGE, Voxel: Value> + Copy, B: Buffer, const EDGE: usize> Driver<A, B, EDGE> {
    /// Takes a chunk's changes, edits on, and applies them again.
    pub fn send_changes(&mut self, dice: &mut Dice<'_>) {
        let window = self.world.window();
        let chunk = window.positions().nth(dice.below(window.volume() as usize)).unwrap();
        let (contents, scratch) = (self.model.0[&chunk].clone(), &mut Scratch::new());
        let changes = written(|pipe| save::write_changes(&self.world, chunk, pipe, scratch));
        assert_eq!(Ok(changes.len()), save::changes_len(&self.world, chunk, scratch));
        self.scatter(dice);
        self.edit_records(dice);
        // The old delta stays until the new one is whole, and that is copied as its records grow.
        let most = self.most_bytes(&Model([(chunk, contents.clone())].into()))[&chunk];
        let apply = |world: &mut World<A, B, EDGE>| {
            save::apply_changes(world, &changes, scratch).map(|at| assert_eq!(at, chunk))
        };
        self.edit_with(
            true,
            2 * most + 4 + 13,
            |model| drop(model.0.insert(chunk, contents)),
            apply,
        );
    }

    pub fn travel(&mut self, min: Pos) {
        let (from, before) =
            (self.world.window(), (self.world.has_unsaved(), self.world.used_bytes()));
        match self.world.travel(min) {
            Ok(()) => assert_eq!(self.world.window().min, min),
            Err(error) => assert_eq!((error, self.world.window()), (Argument::Window.into(), from)),
        }
        assert_eq!((self.world.has_unsaved(), self.world.used_bytes()), before);
        let leaving = self.model.0.iter().filter(|(chunk, own)| {
            !self.world.window().contains(**chunk)
                && (**own != self.base.0[*chunk] || self.may_store_same(**chunk))
        });
        let leaving: Vec<_> = leaving.map(|(chunk, own)| (*chunk, own.clone())).collect();
        self.kept.0.extend(leaving);
        self.arrive();
    }

    /// Brings the models to the world's window.
    fn arrive(&mut self) {
        let window = self.world.window();
        self.base = Model::of_base(self.world.base(), window);
        let unsaved: Vec<_> = self.world.unsaved_chunks().collect();
        for (chunk, base) in &self.base.0 {
            let own = self
                .model
                .0
                .entry(*chunk)
                .or_insert_with(|| self.kept.0.remove(chunk).unwrap_or(base.clone()));
            self.saved.0.entry(*chunk).or_insert_with(|| {
                if unsaved.contains(chunk) { base.clone() } else { own.clone() }
            });
        }
        for model in [&mut self.model, &mut self.saved] {
            model.0.retain(|chunk, _| window.contains(*chunk));
        }
        self.meshed.retain(|chunk, _| window.contains(*chunk));
        let kept: Vec<_> = self.world.kept_chunks().collect();
        assert!(
            self.kept.0.keys().all(|&chunk| kept.contains(&chunk) || self.may_store_same(chunk))
                && kept.iter().all(|chunk| self.kept.0.contains_key(chunk))
        );
    }
}
