//! Painting a frame: the sky, then all things from far to near, then the cross-hair.

use pocketvox::neighbourhood::REACH;
use pocketvox::{Face, Pos};

use crate::blocks::{FLOWER, LAMP, LEAVES, LOG, WATER};
use crate::camera::{CELL, Camera, Vector};
use crate::colours;
use crate::hardware::{HEIGHT, Row, WIDTH};
use crate::player::Player;
use crate::raster::{Paint, Raster};
use crate::scene::Thing;

/// The corners of each face in the order of [`Face::ALL`], counter-clockwise from outside.
const CORNERS: [[[i8; 3]; 4]; 6] = [
    [[0, 0, 0], [0, 0, 1], [0, 1, 1], [0, 1, 0]],
    [[1, 0, 0], [1, 1, 0], [1, 1, 1], [1, 0, 1]],
    [[0, 0, 0], [1, 0, 0], [1, 0, 1], [0, 0, 1]],
    [[0, 1, 0], [0, 1, 1], [1, 1, 1], [1, 1, 0]],
    [[0, 0, 0], [0, 1, 0], [1, 1, 0], [1, 0, 0]],
    [[0, 0, 1], [1, 0, 1], [1, 1, 1], [0, 1, 1]],
];

/// Each thing comes before all that it covers, so painting them backwards needs no depth buffer.
// As a function of its own it has a section, by which the linker puts it in the fast RAM.
#[inline(never)]
pub fn paint(page: &mut [Row; HEIGHT], player: &Player, things: &[Thing], aimed: Option<Pos>) {
    let camera = Camera::of(player);
    let aimed = aimed.map(|pos| pos.map(|at| at as i8));
    let mut corners = [[Vector::default(); 4]; 6];
    for (corner, &place) in corners.as_flattened_mut().iter_mut().zip(CORNERS.as_flattened()) {
        *corner = camera.step_to(place);
    }

    for row in page.iter_mut() {
        row.fill(0, WIDTH, colours::SKY);
    }
    let mut raster = Raster::new(page);
    for thing in things.iter().rev() {
        let light = if thing.block == LAMP { REACH } else { thing.light };
        let mut colour = colours::of(thing.block, thing.face, light);
        // With no textures, a faint chessboard shows the cells.
        let [x, y, z] = thing.place;
        if (x ^ y ^ z) & 1 != 0 {
            colour = colours::dimmed(colour);
        }
        if aimed == Some(thing.place) {
            colour = colours::mixed(colour, colours::mixed(colour, colours::WHITE));
        }

        let cell = camera.corner_of(thing.place);
        if thing.is_model {
            paint_model(&mut raster, &camera, cell, thing, colour);
        } else {
            let paint =
                if thing.block == WATER { Paint::Tint(colour) } else { Paint::Solid(colour) };
            raster.quad(cell, &corners[thing.face], paint);
        }
    }
}

/// A torch or a flower is a stalk and a head, both of which face the camera.
fn paint_model(raster: &mut Raster<'_>, camera: &Camera, cell: Vector, thing: &Thing, head: u16) {
    const SIXTEENTH: i32 = CELL / 16;
    let [along_x, up, along_z] = camera.steps;
    let foot = cell + (along_x + along_z).part(CELL / 2);
    let mut rectangle = |half_width: i32, bottom: i32, top: i32, colour: u16| {
        let right = Vector { x: half_width * SIXTEENTH, y: 0, z: 0 };
        let left = right * -1;
        let bottom = up.part(bottom * SIXTEENTH);
        let top = up.part(top * SIXTEENTH);
        let corners = [bottom + left, bottom + right, top + right, top + left];
        raster.quad(foot, &corners, Paint::Solid(colour));
    };
    let stalk = if thing.block == FLOWER { LEAVES } else { LOG };
    rectangle(1, 0, 7, colours::of(stalk, Face::PosY, thing.light));
    rectangle(2, 7, 11, head);
}

/// The cross-hair, the block in hand, and a red bar while saving fails.
pub fn paint_signs(page: &mut [Row; HEIGHT], player: &Player, is_save_failing: bool) {
    let middle = WIDTH / 2;
    page[HEIGHT / 2].fill(middle - 1, middle + 2, colours::WHITE);
    for y in [HEIGHT / 2 - 1, HEIGHT / 2 + 1] {
        page[y].fill(middle, middle + 1, colours::WHITE);
    }
    let in_hand = colours::of(player.block_in_hand(), Face::PosY, REACH);
    for row in &mut page[HEIGHT - 8..HEIGHT - 2] {
        row.fill(WIDTH - 8, WIDTH - 2, in_hand);
    }
    if is_save_failing {
        page[0].fill(0, WIDTH, colours::WARNING);
    }
}
