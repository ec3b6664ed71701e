//! Moving the window, and keeping the chunks that leave it.

use super::edit::Engine;
use super::store::{Kept, KeptAs, Refusal};
use crate::error::Error;
use crate::grid::{Place, Pos, Window};

impl Engine<'_> {
    /// Takes a window of the same size. The changed chunks that leave it are kept if `keeps` is set, and
    /// dropped if not. Kept chunks that come in are put back.
    #[inline(always)]
    pub(crate) fn move_to(&mut self, new: &Window, keeps: bool) -> Result<(), Error> {
        if new.chunks() == self.window().chunks() {
            return Ok(());
        }
        if let Some(chunk) = self.expect(new) {
            return Err(Error::Evicted { chunk });
        }
        if keeps {
            self.with_room(|engine| engine.reserve_heads(new))?;
        }
        self.leave(new, keeps)?;
        self.store.shift_window(new);
        self.put_back();
        self.count_edit(&[]);
        self.hash_surroundings();
        Ok(())
    }

    /// Keeps the chunks that a window will bring in from becoming stubs, and gives one that already is.
    #[inline(never)]
    pub(crate) fn expect(&mut self, new: &Window) -> Option<Pos> {
        let (mut at, mut stub) = (0, None);
        while let Some(kept) = &self.store.blocks().next_kept(&mut at, usize::MAX) {
            match new.index_of(kept.chunk) {
                Some(_) if kept.kept_as == KeptAs::Stub => stub = Some(kept.chunk),
                Some(_) => self.store.update(kept, &Kept { address: 0, ..*kept }),
                None => {}
            }
        }
        stub
    }

    fn is_worth_keeping(&self, index: usize) -> bool {
        self.store.blocks().may_differ(index) || self.store.blocks().is_unsaved(index)
    }

    #[inline(never)]
    fn reserve_heads(&mut self, new: &Window) -> Result<(), Refusal> {
        let (mut step, mut heads) = ([0; 3], 0);
        while let Some(place) = &self.reader().next_leaving(new, &mut step) {
            heads += usize::from(self.is_worth_keeping(place.index));
        }
        Ok(self.store.reserve(heads * Kept::HEAD_LEN)?)
    }

    #[inline(never)]
    fn leave(&mut self, new: &Window, keeps: bool) -> Result<(), Refusal> {
        let mut step = [0; 3];
        while let Some(&Place { index, chunk, .. }) =
            self.reader().next_leaving(new, &mut step).as_ref()
        {
            self.store.drop_cache(index);
            if keeps && self.is_worth_keeping(index) {
                let (is_due, is_unsaved) =
                    (self.store.blocks().is_due(index), self.store.blocks().is_unsaved(index));
                self.store.keep(index, &mut Kept { is_due, is_unsaved, ..Kept::new(chunk) })?;
            } else {
                self.store.drop_slot(index);
            }
        }
        Ok(())
    }

    #[inline(never)]
    fn put_back(&mut self) {
        let mut at = 0;
        while let Some(kept) = &self.store.blocks().next_kept(&mut at, usize::MAX) {
            if let Some(index) = self.window().index_of(kept.chunk) {
                // Only a save that names a chunk twice leaves one there.
                self.store.set_due(index, false);
                self.store.drop_slot(index);
                self.store.restore(kept, index);
                self.store.set_due(index, kept.is_due);
                if kept.is_unsaved {
                    self.store.mark_unsaved(index);
                }
            }
        }
    }
}
