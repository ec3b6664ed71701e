//! A level's markers and materials.

pub fn all() {}
