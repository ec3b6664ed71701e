//! The colours of the blocks, worked out for every face and every level of light before the game runs.
//!
//! A colour has five bits each of red, green and blue.

use pocketvox::neighbourhood::REACH;
use pocketvox::{Block, Face};

pub const SKY: u16 = rgb([112, 176, 248]);
pub const WHITE: u16 = rgb([255; 3]);
pub const WARNING: u16 = rgb([255, 0, 0]);

/// By the blocks' kinds. A model has the colour of its head.
const BLOCKS: [[u32; 3]; 13] = [
    [0, 0, 0],       // Air
    [144, 144, 152], // Stone
    [136, 96, 64],   // Dirt
    [96, 176, 64],   // Grass
    [224, 208, 152], // Sand
    [32, 96, 224],   // Water
    [104, 72, 40],   // Log
    [40, 128, 48],   // Leaves
    [224, 168, 56],  // Ore
    [200, 152, 88],  // Planks
    [255, 240, 152], // Lamp
    [255, 200, 64],  // Torch
    [240, 56, 88],   // Flower
];

/// How bright each face is, in 256ths, in the order of [`Face::ALL`]. Tops are brightest.
const FACES: [u32; 6] = [208, 208, 144, 256, 176, 176];

const LEVELS: usize = REACH as usize + 1;

static SHADED: [[[u16; LEVELS]; 6]; BLOCKS.len()] = {
    let mut table = [[[0; LEVELS]; 6]; BLOCKS.len()];
    let mut entry = 0;
    while entry < BLOCKS.len() * 6 * LEVELS {
        let kind = entry / (6 * LEVELS);
        let face = entry / LEVELS % 6;
        let light = entry % LEVELS;
        // Even the darkest cave is not quite black.
        let brightness = FACES[face] * (light as u32 + 2) / (LEVELS as u32 + 1);
        let [red, green, blue] = BLOCKS[kind];
        table[kind][face][light] =
            rgb([red * brightness / 256, green * brightness / 256, blue * brightness / 256]);
        entry += 1;
    }
    table
};

const fn rgb([red, green, blue]: [u32; 3]) -> u16 {
    (red >> 3 | (green >> 3) << 5 | (blue >> 3) << 10) as u16
}

pub fn of(block: Block, face: Face, light: u8) -> u16 {
    SHADED[usize::from(block.kind())][face][usize::from(light) % LEVELS]
}

/// Half as bright. It works on two colours in a word as well as on one.
pub fn halved(colours: u32) -> u32 {
    const WITHOUT_HIGHEST_BITS: u32 = 0b01111_01111_01111 * 0x1_0001;
    colours >> 1 & WITHOUT_HIGHEST_BITS
}

/// Half of each.
pub fn mixed(one: u16, other: u16) -> u16 {
    (halved(one.into()) + halved(other.into())) as u16
}

/// One step darker in each part that is at least half bright.
pub fn dimmed(colour: u16) -> u16 {
    const LOWEST_BITS: u16 = 0b00001_00001_00001;
    colour - (colour >> 4 & LOWEST_BITS)
}
