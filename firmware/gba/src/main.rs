//! Walk the castle with the pad, dig with A and build with B. L and R pick the block. All
//! that changes is saved to a journal in SRAM, and the sky is red while that fails. A save that does
//! not load is kept until Select is pressed.

#![no_std]
#![no_main]

mod player;
mod view;

use core::mem::MaybeUninit;

use gba_hardware::{CartridgeRam, Frame, held_keys, key, log, show, wait_for_frame};
use pocketvox::level::Level;
use pocketvox::save::{Journal, Sram, Status};
use pocketvox::world::{Scratch, Step};
use pocketvox::{Block, Error, World};

use crate::player::Player;

type Game = World<Level<'static, Block, 10>, &'static mut [u8], 10>;

static LEVEL: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/castle.pvx"));

/// The frames after a redraw before a held direction repeats.
const REPEAT_AFTER: u32 = 3;

/// The bytes that a frame may add to the journal.
const SAVE_BUDGET: usize = 96;

struct Memory {
    frame: Frame,
    buffer: [u8; 96 * 1024],
    cells: [Block; view::CELLS],
}

#[unsafe(link_section = ".ewram")]
static mut MEMORY: MaybeUninit<Memory> = MaybeUninit::uninit();

#[unsafe(no_mangle)]
extern "C" fn main() -> ! {
    // SAFETY: this is the only use of the static, and all zeros is a valid `Memory`.
    let memory = unsafe {
        let memory = (&raw mut MEMORY).cast::<Memory>();
        memory.write_bytes(0, 1);
        &mut *memory
    };
    let Err(error) = play(memory);
    panic!("{error}")
}

/// Reads the state first, so that a save whose state is unknown to this game is never opened.
fn resume(
    journal: &mut Journal<Sram<CartridgeRam>>,
    world: &mut Game,
    player: &mut Player,
    scratch: &mut Scratch<Block, 10>,
) -> Result<Status, Error> {
    if journal.scan()? == Status::Empty {
        return Ok(Status::Empty);
    }
    let mut state = [0; Player::STATE_LEN];
    journal.read_state(&mut state)?;
    let status = journal.load(world, scratch)?;
    *player = Player::from_state(state);
    Ok(status)
}

fn play(
    Memory { frame, buffer, cells }: &'static mut Memory,
) -> Result<core::convert::Infallible, Error> {
    let level = Level::open(LEVEL)?;
    view::set_colours(level.colours().unwrap_or_default());
    // One more layer of chunks, to build above the art.
    let mut window = level.window();
    window.max[1] += 1;
    let mut world: Game = World::with_window(level, &mut buffer[..], window)?;
    let mut player = Player::at(level.marker("spawn").expect("the art has an object named spawn"));

    // If the save does not load, the game goes on over the bare level, and the journal keeps that save
    // until the player gives it up.
    let (mut journal, mut scratch) =
        (Journal::new(Sram(CartridgeRam), 0..CartridgeRam::LEN), Scratch::new());
    let status = resume(&mut journal, &mut world, &mut player, &mut scratch);
    log(format_args!("started {status:?}"));

    loop {
        view::draw(&world, &player, cells, frame)?;
        show(frame);
        log(format_args!("at {:?} seeing {:08x}", player.feet, view::digest(cells)));

        let mut is_saving = true;
        let mut held = held_keys();
        let pressed = (0..).find_map(|frames| {
            wait_for_frame();
            if held & key::SELECT != 0 {
                journal.start_afresh();
                is_saving = true;
            }
            if is_saving {
                let step = journal.step(&mut world, &player.to_state(), SAVE_BUDGET, &mut scratch);
                is_saving = step == Ok(Step::Pending);
                if !is_saving {
                    view::warn(step.is_err());
                    log(format_args!("saved {step:?}"));
                }
            }
            let before = core::mem::replace(&mut held, held_keys());
            let walks_on = frames >= REPEAT_AFTER
                && held & (key::UP | key::DOWN | key::LEFT | key::RIGHT) != 0;
            Some(if walks_on { held } else { held & !before }).filter(|&keys| keys != 0)
        });
        match player.act(pressed.unwrap_or(0), &mut world) {
            // At the level's edge or with the buffer full, nothing happens.
            Ok(()) | Err(Error::OutOfBounds | Error::Full { .. }) => {}
            Err(error) => return Err(error),
        }
    }
}
