//! Filling a palette chunk from cells in their order, in one pass.

use super::MAX_VALUES;
use super::edit::{Editor, Shape};
use super::hints::Hints;
use super::layout::Palette;
use crate::bits::{self, bytes};
use crate::error::Error;
use crate::voxel::Voxel;

/// The most cells that [`Loader::push`] takes at once.
pub(super) const RUN: usize = if usize::BITS == 64 { 256 } else { 32 };

/// Entries come in the order of their first appearance, and indices widen as they do.
pub(super) struct Loader<'a, V> {
    editor: Editor<'a, V>,
    done: usize,
    hints: Hints<V>,
}

impl<'a, V: Voxel> Loader<'a, V> {
    pub(super) const fn new(editor: Editor<'a, V>) -> Self {
        Self { editor, done: 0, hints: Hints::NEW }
    }

    /// On failure the chunk is all air.
    pub(super) fn push(&mut self, run: &[V]) -> Result<(), Error> {
        if self.done == 0 {
            *self.editor.shape = Shape::uniform(run.first().copied().unwrap_or(V::AIR));
            self.hints.start_with(self.editor.shape.uniform);
        }
        let uniform = self.editor.shape.uniform;
        if self.editor.shape.width != 0 || run.iter().any(|&value| value != uniform) {
            self.pack(run).inspect_err(|_| *self.editor.shape = Shape::uniform(V::AIR))?;
        }
        self.done += run.len();
        self.editor.shape.dirty = true;
        Ok(())
    }

    fn pack(&mut self, run: &[V]) -> Result<(), Error> {
        let mut entries = [0; RUN];
        let entries = bytes::part_mut(&mut entries, 0, run.len());
        if usize::BITS == 64 {
            self.find_in_groups(run, entries)?;
        } else {
            self.find_or_add(run, entries)?;
        }
        bits::pack(
            self.editor.buffer.bytes_mut(),
            self.done,
            self.editor.shape.width.into(),
            entries,
        );
        Ok(())
    }

    #[inline]
    fn find_in_groups(&mut self, run: &[V], entries: &mut [u16]) -> Result<(), Error> {
        Hints::write_hashes(run, entries);
        let ((groups, rest), (grouped_entries, other_entries)) =
            (run.as_chunks(), entries.as_chunks_mut());
        for (group, entries) in groups.iter().zip(grouped_entries) {
            if !self.hints.recall(group, entries) {
                self.find_or_add(group, entries)?;
            }
        }
        self.find_or_add(rest, other_entries)
    }

    fn find_or_add(&mut self, run: &[V], entries: &mut [u16]) -> Result<(), Error> {
        // Sky and rock come in long runs, which need one look-up.
        let is_uniform = run
            .first()
            .is_some_and(|&first| run.iter().fold(true, |same, &value| same & (value == first)));
        let values = if is_uniform { bytes::part(run, 0, 1) } else { run };
        let mut known = 0;
        loop {
            known += self.look_up(bytes::tail(values, known), bytes::tail_mut(entries, known));
            let Some(&value) = values.get(known) else { break };
            if usize::from(self.editor.shape.count) == MAX_VALUES {
                return Err(Error::TooManyValues { chunk: None });
            }
            let layers = self.editor.edge.position(self.done)[2] as usize + 1;
            let entry = self.editor.append(value, layers)?;
            self.hints.note(value, entry as u8);
        }
        if let (true, [first, rest @ ..]) = (is_uniform, entries) {
            rest.fill(*first);
        }
        Ok(())
    }

    /// Finds entries until a value is new. Returns how many it found.
    #[inline(never)] // On its own, its loop keeps all that it needs in registers.
    fn look_up(&mut self, run: &[V], entries: &mut [u16]) -> usize {
        let Editor { edge, shape, buffer } = &self.editor;
        let uniform = shape.uniform.to_stored().to_le_bytes();
        let only = Palette::new(bytes::part(&uniform, 0, V::BYTES));
        let palette = shape.view(*edge, buffer.bytes()).map_or(only, |packed| packed.palette);
        for (known, (entry, &value)) in entries.iter_mut().zip(run).enumerate() {
            if palette.get(self.hints.guess(value).into()) != value {
                let Some(found) = find_cold(palette, value) else { return known };
                self.hints.note(value, found as u8);
            }
            *entry = self.hints.guess(value).into();
        }
        run.len()
    }
}

#[cold]
fn find_cold<V: Voxel>(palette: Palette<'_, V>, value: V) -> Option<usize> {
    palette.find(value)
}
