//! Levels and meshes.

use pocketvox::mesh::Mesher;
use pocketvox::{Block, level};

type Joins = fn(Block, Block) -> bool;

pub fn all() {
    functions!(level::inspect);
    methods!(Mesher<Block, 10, Joins>: with_materials, face_count);
}
