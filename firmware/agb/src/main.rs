//! The chapel from above. The pad moves the cursor, A digs, B builds, and Start saves.
//!
//! agb keeps the save memory to itself, so the game stores a whole save in one of agb's slots. A save
//! that does not load is kept until Select is pressed.

#![no_std]
#![no_main]

extern crate alloc;

use alloc::vec::Vec;

use agb::display::tiled::{
    DynamicTile256, RegularBackground, RegularBackgroundSize, TileEffect, TileFormat,
};
use agb::display::{Priority, Rgb};
use agb::input::{Button, ButtonController};
use agb::println;
use agb::save::{SaveSlotManager, Slot};
use pocketvox::level::Level;
use pocketvox::world::Scratch;
use pocketvox::{Block, Pos, World, save};

type Game = World<Level<'static, Block, 10>, Vec<u8>, 10>;
type Slots = SaveSlotManager<()>;

static LEVEL: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/chapel.pvx"));

const BRICK: Block = Block::of::<1>();
/// The columns of the world that the screen shows, a tile for each.
const SCREEN: [i32; 2] = [30, 20];
/// The colour number of the cursor.
const CURSOR: u8 = 255;

/// The highest block of a column.
fn top(world: &Game, [x, z]: [i32; 2]) -> Option<(Pos, Block)> {
    let mut cells = (0..=world.bounds().max[1]).rev().map(|y| [x, y, z]);
    cells.find_map(|pos| Some((pos, world.get(pos).filter(|block| !block.is_air())?)))
}

/// Says whether the slot was empty or has been loaded.
fn load(slots: &mut Slots, world: &mut Game, scratch: &mut Scratch<Block, 10>) -> bool {
    matches!(slots.slot(0), Slot::Empty)
        || slots.read::<Vec<u8>>(0).is_ok_and(|file| save::load(world, &file[..], scratch).is_ok())
}

/// Says whether the world was saved.
fn store(slots: &mut Slots, world: &Game, scratch: &mut Scratch<Block, 10>) -> bool {
    let mut file = Vec::new();
    save::write(world, &[], &mut file, scratch).is_ok() && slots.write(0, &file, &()).is_ok()
}

#[agb::entry]
fn main(mut gba: agb::Gba) -> ! {
    let level = Level::open(LEVEL).expect("the build checked the level");
    let (mut world, scratch) = (World::over(level, Vec::new()).unwrap(), &mut Scratch::new());
    let mut slots = gba.save.init_sram(1, *b"A chapel of voxels, from above. ").unwrap();
    let mut may_save = load(&mut slots, &mut world, scratch);
    println!("started, and may save: {may_save}");

    // A block's kind is its colour's number, and each number has a plain tile.
    let mut graphics = gba.graphics.get();
    for (kind, &[red, green, blue, _]) in level.colours().unwrap_or_default().iter().enumerate() {
        graphics.set_background_palette_colour_256(kind, Rgb::new(red, green, blue).into());
    }
    graphics.set_background_palette_colour_256(CURSOR.into(), Rgb::new(255, 0, 255).into());
    let tiles: Vec<_> = (0..=255).map(|number| DynamicTile256::new().fill_with(number)).collect();
    let size = RegularBackgroundSize::Background32x32;
    let mut map = RegularBackground::new(Priority::P0, size, TileFormat::EightBpp);
    let paint = |map: &mut RegularBackground, world: &Game, column @ [x, z]: [i32; 2], cursor| {
        let kind = top(world, column).map_or(0, |(_, block)| block.kind() as u8);
        let tile = &tiles[usize::from(if column == cursor { CURSOR } else { kind })];
        map.set_tile_dynamic256((x, z), tile, TileEffect::default());
    };

    let [x, _, z] = level.marker("spawn").expect("the art has an object named spawn");
    let (mut cursor, mut pad) = ([x, z], ButtonController::new());
    for column in (0..SCREEN[0]).flat_map(|x| (0..SCREEN[1]).map(move |z| [x, z])) {
        paint(&mut map, &world, column, cursor);
    }
    let mut is_new = true;
    loop {
        let mut frame = graphics.frame();
        map.show(&mut frame);
        frame.commit();
        if is_new {
            println!("at {cursor:?} the top is {:?}", top(&world, cursor).map(|(pos, _)| pos[1]));
        }

        pad.update();
        let (before, step) = (cursor, [pad.just_pressed_x_tri(), pad.just_pressed_y_tri()]);
        cursor = [0, 1].map(|a| (cursor[a] + step[a] as i32).clamp(0, SCREEN[a] - 1));
        let [x, y, z] = top(&world, cursor).map_or([cursor[0], -1, cursor[1]], |(pos, _)| pos);
        // Outside the level or out of memory, an edit is refused and changes nothing.
        is_new = cursor != before
            || (pad.is_just_pressed(Button::A) && world.set([x, y, z], Block::AIR).is_ok())
            || (pad.is_just_pressed(Button::B) && world.set([x, y + 1, z], BRICK).is_ok());
        if is_new {
            [before, cursor].into_iter().for_each(|column| paint(&mut map, &world, column, cursor));
        }

        may_save |= pad.is_just_pressed(Button::Select);
        if pad.is_just_pressed(Button::Start) {
            println!("saved: {}", may_save && store(&mut slots, &world, scratch));
        }
    }
}
