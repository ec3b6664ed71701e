//! What a journal needs of a world.
//!
//! - **Following.** While the world has a token, every edit marks its chunk as *due*. A due chunk is also
//!   unsaved, and `Store::mark_saved` leaves it so. A reset or a whole load takes the token away.
//! - **In the window,** `Store::first_due` finds a due chunk and `Store::set_due` clears it. A chunk that
//!   has become the base's again stays due, and its entry is empty.
//! - **Outside it,** a chunk is a [`Kept`] block. `Blocks::next_kept` walks them from an offset, which a
//!   [`Bookmark`](super::store::Bookmark) keeps valid between steps, and `Store::update` changes one's
//!   marks and address. One that is the base's stays until it is neither due nor unsaved.
//! - **Stubs.** A kept chunk that has an address and is not due loses its slot when room is short. Before
//!   a move, [`Engine::expect`] spares those that will come in and names one that is a stub already. It is
//!   read back like any chunk outside the window: at [`Engine::place_for`], and then [`Engine::put_away`].

use super::edit::Engine;
use super::store::{ANNEX, Kept, Refusal, State};
use crate::grid::{Place, Pos};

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
    #[inline(never)]
    pub(crate) fn put_away(&mut self, kept: &mut Kept) -> Result<(), Refusal> {
        if !self.store.blocks().may_differ(ANNEX) {
            return Ok(());
        }
        self.with_room(|engine| engine.store.keep(ANNEX, kept))
            .inspect_err(|_| self.store.drop_slot(ANNEX))
    }
}
