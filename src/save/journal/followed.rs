//! A world as the journal sees it: with its types erased, and beside its scratch space.

use crate::buffer::Buffer;
use crate::codec::stream::{Halt, Input};
use crate::error::{Error, Field, FormatError};
use crate::grid::{Place, Pos, Region};
use crate::save::entry::{self, At, Tag, Version};
use crate::storage::log::Label;
use crate::world::{ANNEX, Base, Bench, Engine, Kept, KeptAs, Refusal, Scratch, World};

pub(super) struct Followed<'a> {
    pub(super) engine: Engine<'a>,
    pub(super) bench: &'a mut dyn Bench,
}

impl<'a> Followed<'a> {
    #[inline(always)]
    pub(super) fn of<A: Base<EDGE>, B: Buffer, const EDGE: usize>(
        world: &'a mut World<A, B, EDGE>,
        scratch: &'a mut Scratch<A::Voxel, EDGE>,
    ) -> Self {
        Self { engine: world.engine(), bench: scratch }
    }

    pub(super) fn window(&self) -> Region {
        self.engine.window().chunks()
    }

    /// The bytes of a cell, the edge, and the base's identity.
    pub(super) fn label(&self) -> Label {
        let (state, [a, b, c, d]) =
            (self.engine.state(), self.engine.base.identity().to_le_bytes());
        [state.value_len(), state.edge().len() as u8, a, b, c, d]
    }

    /// Drops every change, and gives the window another lowest chunk.
    #[inline(never)]
    pub(super) fn reset_at(&mut self, min: &Pos) -> Result<(), Error> {
        let window = &self.engine.window().moved_to(*min)?;
        Ok(self.engine.reset(window)?)
    }

    /// How many chunks are due.
    pub(super) fn due(&self) -> usize {
        let [inside, outside] = self.engine.state().due();
        inside + outside
    }

    /// Takes away the addresses that another journal gave, unless a chunk is only there.
    #[inline(never)]
    pub(super) fn drop_addresses(&mut self) -> Result<(), Error> {
        if let Some(stub) = self.engine.find_stub(&Region::ALL) {
            return Err(Error::Evicted { chunk: stub.chunk });
        }
        self.engine.visit_outside(&mut |store, kept| {
            store.set_address(kept, 0);
            true
        });
        Ok(())
    }

    #[inline(never)]
    pub(super) fn add_stub(&mut self, chunk: &Pos, address: u32) -> Result<(), Refusal> {
        let mut stub = Kept::new(*chunk);
        (stub.kept_as, stub.address) = (KeptAs::Stub, address);
        self.engine.with_room(|engine| engine.store.keep(ANNEX, &mut stub))
    }

    /// Reads an entry to the end of `input`. A chunk in the window is left due, so that older entries
    /// pass it by. One outside it must be a stub, which it replaces.
    #[inline(always)]
    pub(super) fn install(&mut self, place: &Place, input: &mut Input<'_>) -> Result<(), Halt> {
        let mut installed = Ok(());
        if input.offset() != input.limit {
            installed = match &read_tag(input) {
                Ok(tag) => entry::install(input, tag, &mut self.engine, place, self.bench),
                Err(Halt) => Err(Halt),
            };
        }
        self.settle(place, input, installed)
    }

    #[inline(never)]
    fn settle(
        &mut self,
        place: &Place,
        input: &mut Input<'_>,
        mut installed: Result<(), Halt>,
    ) -> Result<(), Halt> {
        if installed.is_ok() && input.offset() != input.limit {
            installed = Err(input.reject(Field::Length, (input.limit - input.offset()) as u32, 0));
        }
        if installed.is_err() {
            self.engine.store.drop_slot(place.index);
        } else if place.index == ANNEX {
            self.engine.replace_stub(&place.chunk).map_err(|refusal| input.fail(refusal))?;
        } else {
            self.engine.store.set_due(place.index, true);
        }
        installed
    }
}

#[inline(never)]
fn read_tag(input: &mut Input<'_>) -> Result<Tag, Halt> {
    let (offset, (at, tag)) = (input.offset(), Tag::read(input, Version::Two)?);
    if at == At::Skipping(0) {
        Ok(tag)
    } else {
        Err(input.fail(FormatError::new(Field::Position, 1, offset)))
    }
}
