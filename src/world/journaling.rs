//! What a journal needs of a world.
//!
//! - **Following.** While the world has a token, every edit marks its chunk as *due*. A due chunk is also
//!   unsaved, and `Store::mark_saved` leaves it so. A reset or a whole load takes the token away.
//! - **In the window,** a chunk that has become the base's again stays due, and its entry is empty.
//! - **Outside it,** a chunk is a [`Kept`] block, and a [`Bookmark`] keeps the journal's place among them
//!   between steps. One that is the base's stays until it is neither due nor unsaved.
//! - **Stubs.** A kept chunk that has an address and is not due loses its slot when room is short. Before
//!   a move, [`Engine::expect`] spares those that will come in and names one that is a stub already. It is
//!   read back into the annex, and then [`Engine::replace_stub`] takes it.

use super::edit::Engine;
use super::store::{ANNEX, Bookmark, Kept, KeptAs, Refusal, Slot, State, Store};
use crate::error::{Broken, Invariant};
use crate::grid::{Place, Pos, Region};

impl State {
    pub(crate) const fn token(&self) -> u32 {
        self.token
    }
}

impl Engine<'_> {
    pub(crate) const fn set_token(&mut self, token: u32) {
        self.store.state.token = token;
    }

    /// Where a chunk is loaded: its place in the window, or else the annex. `None` if it leaves `i32`.
    #[inline(never)]
    pub(crate) fn place_for(&self, chunk: &Pos) -> Option<Place> {
        self.window().place(*chunk).or_else(|| Place::outside(self.window().edge, *chunk, ANNEX))
    }

    /// Keeps what was loaded into the annex behind this head, unless it is the base's. After an error
    /// the annex is empty too.
    #[inline(always)]
    pub(crate) fn put_away(&mut self, kept: &mut Kept) -> Result<(), Refusal> {
        if !self.store.blocks().may_differ(ANNEX) {
            return Ok(());
        }
        self.with_room(|engine| engine.store.keep(ANNEX, kept))
            .inspect_err(|_| self.store.drop_slot(ANNEX))
    }
}

/// How far the marking of all changed chunks has got.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Marking {
    /// The window that `next` counts in.
    window: Pos,
    next: usize,
}

/// A chunk that is due. It is valid until the world changes.
pub(crate) struct Due {
    pub(crate) place: Place,
    pub(crate) slot: Slot,
    /// A stub's address, or 0.
    pub(crate) stub: u32,
}

impl Store<'_> {
    pub(crate) fn set_address(&mut self, kept: &Kept, address: u32) {
        if address != kept.address {
            self.update(kept, &Kept { address, ..*kept });
        }
    }
}

impl Engine<'_> {
    /// Whether the buffer is nearly full.
    pub(crate) fn is_short(&self) -> bool {
        self.store.is_short()
    }

    /// Whether a chunk lies in the window and is not due.
    pub(crate) fn is_clean(&self, chunk: &Pos) -> bool {
        self.window().index_of(*chunk).is_some_and(|index| !self.store.blocks().is_due(index))
    }

    /// Hands `visit` the chunks outside the window while it returns `true`. It may change or forget one.
    #[inline(never)]
    pub(crate) fn visit_outside(&mut self, visit: &mut dyn FnMut(&mut Store<'_>, &Kept) -> bool) {
        let mut at = 0;
        while let Some(kept) = &self.store.blocks().next_kept(&mut at, usize::MAX)
            && visit(&mut self.store, kept)
        {}
    }

    /// A stub among these chunks.
    #[inline(never)]
    pub(crate) fn find_stub(&self, chunks: &Region) -> Option<Kept> {
        let mut at = if self.state().stubs() == 0 { usize::MAX } else { 0 };
        let mut outside =
            core::iter::from_fn(|| self.store.blocks().next_kept(&mut at, usize::MAX));
        outside.find(|kept| kept.kept_as == KeptAs::Stub && chunks.contains(kept.chunk))
    }

    /// Puts what was loaded into the annex in the place of a stub, with its marks.
    #[inline(never)]
    pub(crate) fn replace_stub(&mut self, chunk: &Pos) -> Result<(), Refusal> {
        let only = &Region::at(*chunk);
        self.put_away(&mut Kept {
            address: 0,
            kept_as: KeptAs::Base,
            ..self.find_stub(only).must()?
        })?;
        self.store.forget(&self.find_stub(only).must()?);
        Ok(())
    }

    pub(crate) fn begin_marking(&self) -> Marking {
        Marking { window: self.window().chunks().min, next: 0 }
    }

    /// Makes up to `chunks` more changed chunks due, stubs too, and says whether all now are. None may be
    /// cleared meanwhile. If the window has moved, which took as long, it marks them all.
    #[inline(never)]
    pub(crate) fn mark_some(&mut self, marking: &mut Marking, mut chunks: usize) -> bool {
        if marking.window != self.window().chunks().min {
            (marking.next, chunks) = (0, usize::MAX);
        }
        while self.state().due()[1] < self.state().kept() {
            if chunks == 0 {
                return false;
            }
            if let Some(kept) = &self.next_outside().filter(|kept| !kept.is_due) {
                self.store.update(kept, &Kept { is_due: true, is_unsaved: true, ..*kept });
            }
            chunks -= 1;
        }
        while let Some(index) = self.store.blocks().next_in_use(marking.next) {
            if chunks == 0 {
                marking.next = index;
                return false;
            }
            if self.store.blocks().may_differ(index) {
                self.store.set_due(index, true);
            }
            (marking.next, chunks) = (index + 1, chunks - 1);
        }
        true
    }

    /// Goes round the chunks outside the window, with `None` at the end of each lap.
    #[inline(never)]
    fn next_outside(&mut self) -> Option<Kept> {
        let mut at = self.state().bookmark(Bookmark::Journal);
        let kept = self.store.blocks().next_kept(&mut at, usize::MAX);
        self.store.state.set_bookmark(Bookmark::Journal, if kept.is_some() { at } else { 0 });
        kept
    }

    /// The next chunk outside the window that is due. The bookmark stays before it.
    #[inline(never)]
    fn due_outside(&mut self) -> Option<Kept> {
        let mut laps = 0;
        while laps < 2 {
            let before = self.state().bookmark(Bookmark::Journal);
            match self.next_outside() {
                Some(kept) if kept.is_due => {
                    self.store.state.set_bookmark(Bookmark::Journal, before);
                    return Some(kept);
                }
                kept => laps += usize::from(kept.is_none()),
            }
        }
        None
    }

    /// A chunk that is due, of which there must be one. Those outside the window go first, since they
    /// will not be edited again. In the window, those from index `turn` on go before the others.
    #[inline(never)]
    pub(crate) fn next_due(&mut self, turn: usize) -> Result<Due, Broken> {
        if self.state().due()[1] != 0 {
            let kept = &self.due_outside().must()?;
            let place = Place::outside(self.window().edge, kept.chunk, ANNEX).must()?;
            let stub = if kept.kept_as == KeptAs::Stub { kept.address } else { 0 };
            return Ok(Due { place, slot: self.store.blocks().kept_slot(kept), stub });
        }
        let index = self.store.next_due(turn).must()?;
        Ok(Due { place: self.window().place_at(index).must()?, slot: self.slot(index), stub: 0 })
    }

    /// Clears the mark of the chunk that [`Self::next_due`] gave last.
    #[inline(never)]
    pub(crate) fn clear_due(&mut self, index: usize) -> Result<(), Broken> {
        if index == ANNEX {
            let kept = &self.due_outside().must()?;
            self.store.take_due_outside(kept);
        } else {
            self.store.take_due(index);
        }
        Ok(())
    }
}
