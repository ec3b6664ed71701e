//! A level's markers and materials.

use pocketvox::level::{Level, Material};
use pocketvox::{Block, Voxel};

use crate::{Packed, opaque};

fn of<V: Voxel, const EDGE: usize>() {
    methods!(Level<V, EDGE>: marker, material);
    call!(Level::markers: level: &Level<V, EDGE>; for_each);
    call!(Level::materials: level: &Level<V, EDGE>; for_each);
}

pub fn all() {
    of::<Block, 10>();
    of::<Packed, 16>();
    methods!(Material: is_glass, glows);
}
