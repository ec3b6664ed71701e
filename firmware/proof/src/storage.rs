//! Save memories, banks and the journal.

pub fn all() {}
