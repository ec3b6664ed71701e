//! Save memories and the journal.

use pocketvox::save::{Ecc, Journal, Nor, Sram, Storage, Stream, TableRow};
use pocketvox::world::Base;
use pocketvox::{Buffer, budget};

use crate::opaque::Opaque;
use crate::{Bytes, Rom};

pub fn all() {
    type Driver = Ecc<Nor<Opaque>, fn(&<Nor<Opaque> as Storage>::Error) -> bool>;
    methods!(Stream<Opaque>: open, without_flushes, into_inner, geometry, read, write, erase, sync, tear_size);
    methods!(Driver: geometry, read, write, erase, sync, is_damage, tear_size);
    methods!(Journal<Sram<Bytes>>: in_dump);
    methods!(Journal<Opaque>: in_slot, with_page, storage, storage_mut, into_storage, scan, inspect, salvage, start_afresh, delete);
    methods!(Journal<Opaque>: usage, extent, set_commit_spacing);
    methods!(Journal<Opaque, 256, &mut [TableRow]>: with_table, scan);
    functions!(Journal::<Opaque>::copy_to::<Opaque, 256, &mut [TableRow]>);
    journal::<Rom, Bytes, 10>();
    functions!(budget::journal, budget::journal_entry, budget::journal_commit);
    functions!(budget::journal_chunks, budget::journal_table);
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
