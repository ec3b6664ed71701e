//! Save memories, banks and the journal.

use pocketvox::save::Banks;

use crate::opaque::Opaque;

pub fn all() {
    methods!(Banks<Opaque>: delete);
}
