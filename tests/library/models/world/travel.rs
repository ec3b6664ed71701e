//! Moving the window, with chunks that the game stores and chunks that the world keeps.

use pocketvox::world::{Base, Scratch};
use pocketvox::{Argument, Buffer, Error, Pos, World, save};

use super::super::Value;
use super::super::io::written;
use super::super::world_model::{Chunk, Model};
use super::{Driver, Rule};

impl<A: Base<EDGE, Voxel: Value> + Copy, B: Buffer, const EDGE: usize> Driver<A, B, EDGE> {
    pub fn move_window(&mut self, min: Pos) {
        let (stored, model) = (&mut self.stored, &self.model);
        let mut handed = Vec::new();
        let moved = self.world.move_window(min, |world, chunk| {
            let changes =
                written(|pipe| save::write_changes(world, chunk, pipe, &mut Scratch::new()));
            assert_eq!(changes.len(), save::changes_len(world, chunk, &mut Scratch::new())?);
            stored.insert(chunk, (changes, model.0[&chunk].clone()));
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
        self.arrive();
    }

    pub fn travel(&mut self, min: Pos) {
        let (from, had_unsaved) = (self.world.window(), self.world.has_unsaved());
        match self.world.travel(min) {
            Ok(()) => assert_eq!(self.world.window().min, min),
            Err(Error::Full { needed }) => {
                let most = self.model.bytes(&self.base, Chunk::bytes)
                    + self.kept_bytes()
                    + 16 * self.model.0.len();
                assert!(self.world.window() == from && (self.budget + 1..=most).contains(&needed));
                self.refusals += 1;
            }
            Err(error) => assert_eq!((error, self.world.window()), (Argument::Window.into(), from)),
        }
        assert_eq!(self.world.has_unsaved(), had_unsaved);
        let leaving = self.model.0.iter().filter(|(chunk, own)| {
            !self.world.window().contains(**chunk) && **own != self.base.0[*chunk]
        });
        self.kept.0.extend(leaving.map(|(chunk, own)| (*chunk, own.clone())));
        self.arrive();
    }

    /// Brings the models to the world's window, and applies what the game has stored for it.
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
            self.kept.0.keys().all(|chunk| kept.contains(chunk))
                && !kept.iter().any(|&chunk| window.contains(chunk))
        );
        for chunk in window.positions() {
            if let Some((changes, contents)) = self.stored.remove(&chunk) {
                let apply = |world: &mut World<A, B, EDGE>| {
                    save::apply_changes(world, &changes, &mut Scratch::new())
                        .map(|at| assert_eq!(at, chunk))
                };
                self.edit(true, Rule::Exact, |model| drop(model.0.insert(chunk, contents)), apply);
            }
        }
    }
}
