//! Save memories, banks and the journal.

use pocketvox::save::{Banks, Ecc, Journal, Nor, Sram, Storage, Stream};
use pocketvox::world::Base;
use pocketvox::{Buffer, budget};

use crate::opaque::Opaque;
use crate::{Bytes, Rom};

pub fn all() {
    type Driver = Ecc<Nor<Opaque>, fn(&<Nor<Opaque> as Storage>::Error) -> bool>;
    methods!(Banks<Opaque>: delete);
    methods!(Stream<Opaque>: open, into_inner, geometry, read, write, erase, sync, tear_size);
    methods!(Driver: geometry, read, write, erase, sync, is_damage, tear_size);
    methods!(Journal<Sram<Bytes>>: in_dump);
    methods!(Journal<Opaque>: in_slot, with_page, storage, storage_mut, into_storage, scan, inspect, salvage, start_afresh, delete);
    journal::<Rom, Bytes, 10>();
    functions!(budget::journal, budget::journal_entry, budget::journal_commit);
}

/// What a game that saves through the journal calls.
pub fn journal<A: Base<EDGE>, B: Buffer, const EDGE: usize>() {
    methods!(Journal<Opaque>: new, read_state);
    functions!(
        Journal::<Opaque>::load::<A, B, EDGE>,
        Journal::<Opaque>::resume::<A, B, EDGE>,
        Journal::<Opaque>::step::<A, B, EDGE>,
        Journal::<Opaque>::save::<A, B, EDGE>,
        Journal::<Opaque>::travel::<A, B, EDGE>,
        Journal::<Opaque>::follow::<A, B, EDGE>
    );
}
