//! Levels and meshes.

pub fn all() {}
