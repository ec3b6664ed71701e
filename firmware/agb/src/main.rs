//! The chapel from above. The pad moves the cursor, A digs and B builds. The game saves as it goes, and
//! Start makes sure of it. A save that does not load is kept until Select is pressed.

#![no_std]
#![no_main]

extern crate alloc;

mod sram;

use alloc::vec::Vec;

use agb::display::tiled::{
    DynamicTile256, RegularBackground, RegularBackgroundSize, TileEffect, TileFormat,
};
use agb::display::{Priority, Rgb};
use agb::input::{Button, ButtonController};
use agb::println;
use pocketvox::level::Level;
use pocketvox::save::{Journal, Sram, Status};
use pocketvox::world::Scratch;
use pocketvox::{Block, Error, Pos, World};

use crate::sram::Cartridge;

type Game = World<Level<'static, Block, 10>, Vec<u8>, 10>;
type Saves = Journal<Sram<Cartridge>>;

static LEVEL: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/chapel.pvx"));

const BRICK: Block = Block::of::<1>();
/// The columns of the world that the screen shows, a tile for each.
const SCREEN: [i32; 2] = [30, 20];
/// The colour number of the cursor.
const CURSOR: u8 = 255;
/// The bytes that a frame may add to the journal.
const SAVE_BUDGET: usize = 96;

/// The highest block of a column.
fn top(world: &Game, [x, z]: [i32; 2]) -> Option<(Pos, Block)> {
    let mut cells = (0..=world.bounds().max[1]).rev().map(|y| [x, y, z]);
    cells.find_map(|pos| Some((pos, world.get(pos).filter(|block| !block.is_air())?)))
}

/// Damage costs only the chunks that it has hit, so the game goes on without them.
fn load(
    journal: &mut Saves,
    world: &mut Game,
    scratch: &mut Scratch<Block, 10>,
) -> Result<Status, Error> {
    let loaded = journal.load(world, scratch);
    if journal.scan()? == Status::Damaged {
        println!("a part of the save is damaged");
        journal.salvage()?;
        return Ok(journal.load(world, scratch)?);
    }
    Ok(loaded?)
}

#[agb::entry]
fn main(mut gba: agb::Gba) -> ! {
    let level = Level::open(LEVEL).expect("the build checked the level");
    let (mut world, scratch) = (World::over(level, Vec::new()).unwrap(), &mut Scratch::new());
    let mut journal = Journal::new(Sram(Cartridge), 0..sram::LEN);
    println!("started, and may save: {}", load(&mut journal, &mut world, scratch).is_ok());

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

        if pad.is_just_pressed(Button::Select) {
            journal.start_afresh();
        }
        // A step that fails keeps the last save, and Start tells the player.
        let _ = journal.step(&mut world, &[], SAVE_BUDGET, scratch);
        if pad.is_just_pressed(Button::Start) {
            println!("saved: {}", journal.save(&mut world, &[], scratch).is_ok());
        }
    }
}
