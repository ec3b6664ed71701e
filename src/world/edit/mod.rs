//! Changing a world. Every edit ends in [`Engine::commit`].
//!
//! An edit first tries the way whose cost follows the change. If the buffer is too full for that, all
//! slack is taken back, and the chunk is measured in every form and given the smallest.

mod bulk;
mod install;
mod placing;
mod plan;
mod recipes;
mod records;
mod rework;
mod set;
mod tidy;
mod work;

pub(crate) use self::install::HiddenRecords;
pub(super) use self::placing::Placing;
pub(super) use self::plan::Depth;
pub(super) use self::recipes::{ClearRecords, Fill, Transfer};
pub(super) use self::records::RecordEdit;
pub(super) use self::work::Work;
use super::base::Ground;
use super::read::Reader;
use super::store::{Refusal, Slot, State, Store};
use crate::error::Full;
use crate::grid::{Pos, Region, Window};

/// A world that is being changed, with its types erased.
pub(crate) struct Engine<'a> {
    pub(crate) store: Store<'a>,
    pub(crate) base: &'a dyn Ground,
    pub(super) work: Option<&'a mut Work>,
}

/// Which cells of a chunk an edit has changed.
enum Changed<'a> {
    Nothing,
    One { pos: &'a Pos, local: &'a Pos },
    Some(&'a Region),
}

impl Engine<'_> {
    #[inline(always)]
    pub(crate) fn reader(&self) -> Reader<'_> {
        Reader { blocks: self.store.blocks(), base: self.base }
    }

    #[inline(always)]
    pub(crate) fn state(&self) -> &State {
        self.store.state
    }

    #[inline(always)]
    pub(crate) fn window(&self) -> &Window {
        self.store.state.window()
    }

    #[inline(never)]
    pub(crate) fn slot(&self, index: usize) -> Slot {
        self.store.blocks().slot(index)
    }

    #[inline(never)]
    pub(crate) fn slot_len(&self, index: usize) -> usize {
        self.slot(index).len()
    }

    /// Marks the chunk at `index` and its neighbours, counts the edit, and adds `digest`, which tells
    /// it from other edits there, to the running hash.
    #[inline(always)]
    fn commit(&mut self, index: usize, cells: &Changed<'_>, digest: u32) {
        match cells {
            Changed::Nothing => {}
            Changed::One { pos, local } => {
                self.store.mark_around_cell(index, pos, local);
                self.store.state.history.hash((local[0] | local[1] << 8 | local[2] << 16) as u32);
            }
            Changed::Some(cells) => self.store.mark_around(cells),
        }
        self.note_edit(index, digest);
    }

    #[inline(never)]
    fn note_edit(&mut self, index: usize, digest: u32) {
        self.store.mark_edited(index);
        self.count_edit(&[index as u32, digest]);
    }

    /// Counts something that gives the world other contents.
    #[inline]
    pub(super) fn count_edit(&mut self, words: &[u32]) {
        let history = &mut self.store.state.history;
        history.edits = history.edits.wrapping_add(1);
        words.iter().for_each(|&word| history.hash(word));
    }

    /// Runs `attempt`, and while the buffer is full takes back more slack and runs it again.
    #[inline(always)]
    pub(crate) fn with_room<T>(
        &mut self,
        mut attempt: impl FnMut(&mut Self) -> Result<T, Refusal>,
    ) -> Result<T, Refusal> {
        let mut stage = 0;
        loop {
            match attempt(self) {
                Err(Refusal::Full(_)) if self.make_room(&mut stage)? => {}
                result => return result,
            }
        }
    }

    /// Drops every change and takes a new window.
    #[inline(never)]
    pub(crate) fn reset(&mut self, window: &Window) -> Result<(), Full> {
        self.store.reset(window)?;
        self.hash_surroundings();
        Ok(())
    }

    /// Makes every chunk the base's.
    pub(crate) fn clear(&mut self) {
        self.store.clear();
    }

    /// Adds what the changes lie over to the running hash.
    #[inline(never)]
    pub(super) fn hash_surroundings(&mut self) {
        let (Region { min, max }, identity) = (self.window().chunks(), self.base.identity());
        let history = &mut self.store.state.history;
        history.hash(identity);
        [min, max].as_flattened().iter().for_each(|&coordinate| history.hash(coordinate as u32));
    }
}
