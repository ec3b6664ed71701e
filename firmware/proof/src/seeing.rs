//! Views, light and movement.

pub fn all() {}
