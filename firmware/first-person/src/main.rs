//! An endless, lit world of blocks at thirty frames a second.
//!
//! | Keys | Do |
//! |---|---|
//! | Up, Down; Left, Right; L, R | Walk; turn; look up and down |
//! | A; B | Dig; build |
//! | Select; Start | Take the next block; jump |
//!
//! All that changes is saved as the game goes on. A red bar shows while that fails. A save that does
//! not load is kept until L, R and Select are pressed together.

#![no_std]
#![no_main]

mod angle;
mod autosave;
mod blocks;
mod camera;
mod colours;
mod hardware;
mod keys;
mod pace;
mod picture;
mod player;
mod raster;
mod scene;
mod terrain;

use core::convert::Infallible;
use core::mem::MaybeUninit;

use pocketvox::neighbourhood::{Layout, Neighbourhood, READ_COST};
use pocketvox::world::BoxGenerator;
use pocketvox::{Block, Error, Region, World};

use crate::autosave::Autosave;
use crate::hardware::{HEIGHT, Screen, WIDTH, held_keys, log};
use crate::keys::Keys;
use crate::pace::Pace;
use crate::player::Player;
use crate::scene::{RANGE, Thing};

const EDGE: usize = 10;

/// In chunks. Saved changes are fetched as they enter it, so it reaches farther than the view.
const WINDOW: Region = Region::new([-2, 0, -2], [2, 2, 2]);

/// Light comes from up to six cells away, so the neighbourhood is wider than the view.
const LAYOUT: Layout = Layout::new(RANGE + 5, blocks::KINDS.len());

/// A step of the neighbourhood this small ends soon enough to be paced by the clock.
const SMALL_STEP: u32 = READ_COST;

type Land = World<BoxGenerator<Block>, &'static mut [u8], EDGE>;

/// What is too large for the stack. All zeros is a valid one.
struct Memory {
    /// The player's changes nearby. Those farther away stay in the save when this is full.
    changes: [u8; 32 * 1024],
    neighbourhood: [u32; LAYOUT.words()],
    things: [Thing; 1024],
    autosave: MaybeUninit<Autosave>,
}

#[unsafe(no_mangle)]
extern "C" fn main() -> ! {
    #[unsafe(link_section = ".ewram")]
    static mut MEMORY: MaybeUninit<Memory> = MaybeUninit::uninit();
    // SAFETY: this is the only use of the static, and it is zeroed first.
    let memory = unsafe {
        let memory = (&raw mut MEMORY).cast::<Memory>();
        memory.write_bytes(0, 1);
        &mut *memory
    };
    let Err(error) = play(memory);
    panic!("{error}")
}

fn play(memory: &'static mut Memory) -> Result<Infallible, Error> {
    let mut screen = Screen::new();
    let mut pace = Pace::new();
    let mut world: Land = World::with_window(terrain::land(), &mut memory.changes[..], WINDOW)?;
    let mut near = Neighbourhood::new(LAYOUT, &blocks::KINDS, 0, &mut memory.neighbourhood)?;
    let autosave = Autosave::new_in(&mut memory.autosave);

    let saved = autosave.resume(&mut world);
    log(format_args!("found a save: {:?}", saved.as_ref().map(Option::is_some)));
    let mut player = match saved {
        Ok(Some(player)) => player,
        _ => Player::standing_in([5, terrain::ground_at(5, 5) + 1, 5])?,
    };
    // The first picture waits only for the columns in range. The rest are read between frames.
    while near.step(&world, player.cell(), 10 * SMALL_STEP).read <= RANGE {}

    let mut held = Keys::default();
    loop {
        let before = core::mem::replace(&mut held, held_keys());
        let pressed = held.since(before);
        if pressed.has(Keys::SELECT)
            && held.has(Keys::L)
            && held.has(Keys::R)
            && autosave.is_failing
        {
            autosave.start_afresh();
        }

        player.look(held, pressed);
        player.walk(held, &near.over(&world))?;
        let aimed = player.aim(&near.over(&world))?;
        if let Some((pos, block)) = aimed.and_then(|aimed| player.edit(pressed, &aimed)) {
            match world.set(pos, block) {
                // Above the window or with the buffer full, nothing happens.
                Ok(()) | Err(Error::OutOfBounds | Error::Full { .. }) => {}
                Err(error) => return Err(error),
            }
        }
        autosave.follow(&mut world, &player);
        // This one line brings in the edit, and keeps the work going however busy the frames are.
        let mut progress = near.step(&world, player.cell(), SMALL_STEP);

        let view = scene::view_of(&player, [WIDTH as u16, HEIGHT as u16])?;
        let things = scene::gather(&near, &view, &mut memory.things);
        picture::paint(screen.hidden_page(), &player, things, aimed.map(|aimed| aimed.pos));
        picture::paint_signs(screen.hidden_page(), &player, autosave.is_failing);

        if pace.has_time_to_save() {
            autosave.step(&mut world, &player);
        }
        while !progress.is_settled && pace.has_time_for_a_step() {
            progress = near.step(&world, player.cell(), SMALL_STEP);
        }
        pace.show(&mut screen, progress.read > RANGE);
    }
}
