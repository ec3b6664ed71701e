//! The game's blocks, and what the library must know about each.

use pocketvox::Block;
use pocketvox::light::Optics;
use pocketvox::mesh::Class;
use pocketvox::neighbourhood::{Kind, REACH};
use pocketvox::query::Shape;

pub const STONE: Block = Block::of::<1>();
pub const DIRT: Block = Block::of::<2>();
pub const GRASS: Block = Block::of::<3>();
pub const SAND: Block = Block::of::<4>();
pub const WATER: Block = Block::of::<5>();
pub const LOG: Block = Block::of::<6>();
pub const LEAVES: Block = Block::of::<7>();
pub const ORE: Block = Block::of::<8>();
pub const PLANKS: Block = Block::of::<9>();
pub const LAMP: Block = Block::of::<10>();
pub const TORCH: Block = Block::of::<11>();
pub const FLOWER: Block = Block::of::<12>();

pub static KINDS: [Kind<Block>; 13] = [
    Kind::AIR,
    Kind::opaque(STONE),
    Kind::opaque(DIRT),
    Kind::opaque(GRASS),
    Kind::opaque(SAND),
    Kind::new(WATER, Class::SeeThrough, Optics::CLEAR),
    Kind::opaque(LOG),
    Kind::opaque(LEAVES),
    Kind::opaque(ORE),
    Kind::opaque(PLANKS),
    Kind::new(LAMP, Class::Opaque, Optics::OPAQUE.glowing(REACH)),
    Kind::new(TORCH, Class::Model, Optics::CLEAR.glowing(REACH)),
    Kind::new(FLOWER, Class::Model, Optics::CLEAR),
];

/// What the player can build with.
pub const TO_BUILD: [Block; 4] = [PLANKS, LAMP, TORCH, STONE];

const STICK: Shape = match Shape::new([5, 0, 5], [11, 11, 11]) {
    Ok(shape) => shape,
    Err(_) => panic!("a shape lies within its cell"),
};

/// What stops the player.
pub fn shape_to_walk_on(block: Block) -> Option<Shape> {
    match block {
        Block::AIR | WATER | TORCH | FLOWER => None,
        _ => Some(Shape::CUBE),
    }
}

/// What the player can point at.
pub fn shape_to_aim_at(block: Block) -> Option<Shape> {
    match block {
        TORCH | FLOWER => Some(STICK),
        _ => shape_to_walk_on(block),
    }
}
