//! The journal on the Game Boy Advance: digs and builds on the surface of a level in ROM, with a step
//! of saving to SRAM after each. Then it walks an endless world until the SRAM is full, and back.

#![no_std]
#![no_main]

use core::hint::black_box;

use gba_hardware::CartridgeRam;
use measure::gba::{cycles, slow_ram};
use measure::{Random, Sample, finish, percentile, report, report_at_most, two_levels};
use pocketvox::level::Level;
use pocketvox::save::{ByteAccess, Journal, Sram, Status};
use pocketvox::world::{Generator, Scratch, Step};
use pocketvox::{Block, Error, Pos, Region, World};

/// The template's.
const BUDGET: usize = 96;
const EDITS: usize = 200;
const STATE_LEN: usize = 4;

type Game<'a> = World<Level<'static, Block, 10>, &'a mut [u8], 10>;

/// The cartridge's SRAM, and the bytes that were written to it.
struct Counted(u32);

impl ByteAccess for Counted {
    fn capacity(&self) -> u32 {
        CartridgeRam::LEN
    }

    fn load(&mut self, address: u32) -> u8 {
        CartridgeRam.load(address)
    }

    fn store(&mut self, address: u32, byte: u8) {
        self.store_many(address, &[byte]);
    }

    fn load_many(&mut self, first: u32, buffer: &mut [u8]) {
        CartridgeRam.load_many(first, buffer);
    }

    fn store_many(&mut self, first: u32, bytes: &[u8]) {
        self.0 += bytes.len() as u32;
        CartridgeRam.store_many(first, bytes);
    }
}

#[unsafe(no_mangle)]
extern "C" fn main() -> ! {
    let buffer = &mut slow_ram()[..96 * 1024];
    two_levels().for_each(|level| play(level, buffer).expect("the game plays"));
    walk(&mut buffer[..8 * 1024]).expect("the walk ends");
    finish()
}

/// Digs out the top block of a random column, or builds on it.
fn edit(world: &mut Game<'_>, random: &mut Random) -> Result<Pos, Error> {
    loop {
        let (x, z, builds) = (random.below(100), random.below(100), random.below(2));
        let is_solid = |&y: &i32| world.get([x, y, z]).is_some_and(|block| !block.is_air());
        if let Some(y) = (0..99).rfind(is_solid) {
            let block = if builds == 1 { Block::of::<11>() } else { Block::AIR };
            return world.set([x, y + builds, z], block).map(|()| [x, y + builds, z]);
        }
    }
}

fn play(level: Sample, buffer: &mut [u8]) -> Result<(), Error> {
    let name = level.name;
    let mut world = World::over(Level::open(level.pvx)?, buffer)?;
    // Half of the SRAM, so that the play fills a bank and the move to the other is measured too.
    let open = || Journal::new(Sram(Counted(0)), 0..CartridgeRam::LEN / 2);
    let (mut journal, scratch, mut random) = (open(), &mut Scratch::new(), Random(1));
    journal.delete()?;

    let (mut steps, mut count, mut most_bytes, mut moves) = ([0; 2 * EDITS], 0, 0, 0);
    let (mut step, mut used) = (Step::Done, 0);
    while count < EDITS || step == Step::Pending {
        let (mut is_first, written) = (false, journal.storage().0.0);
        if count < EDITS {
            let free = world.free_bytes();
            let chunk = edit(&mut world, &mut random)?.map(|n| n / 10);
            is_first = step == Step::Done
                && world.chunk_bytes(chunk) == Some(free.saturating_sub(world.free_bytes()));
        }
        let (state, mut result) = ((count as u32).to_le_bytes(), Ok(step));
        steps[count] = cycles(&mut || result = journal.step(&mut world, &state, BUDGET, scratch));
        (step, count) = (result?, count + 1);
        if step == Step::Done {
            let len = journal.inspect()?.len;
            moves += u32::from(len < core::mem::replace(&mut used, len));
            if is_first {
                most_bytes = most_bytes.max(journal.storage().0.0 - written - STATE_LEN as u32);
            }
        }
    }
    assert!(moves != 0 && most_bytes != 0);
    let steps = &mut steps[..count];
    report("cycles", format_args!("Journal step in play, median, {name}"), percentile(steps, 50));
    report("cycles", format_args!("Journal step in play, worst, {name}"), percentile(steps, 100));
    report_at_most(
        "other",
        format_args!("Bytes to commit a chunk's first edit, most, {name}"),
        most_bytes,
        96,
    );

    let state = (count as u32 - 1).to_le_bytes();
    let idle = cycles(&mut || _ = black_box(journal.step(&mut world, &state, BUDGET, scratch)));
    report("cycles", format_args!("Journal step with nothing to save, {name}"), idle);

    let mut status = Ok(Status::Empty);
    let load = cycles(&mut || status = open().load(&mut world, scratch));
    assert_eq!(status?, Status::Good);
    report("cycles", format_args!("Scan and load that journal, {name}"), load);
    Ok(())
}

/// Digs a few cells in each chunk beside a road that turns at every other chunk.
fn walk(buffer: &mut [u8]) -> Result<(), Error> {
    let plain = Generator::new(1, |[_, y, _]| if y < 0 { Block::of::<1>() } else { Block::AIR });
    let mut world =
        World::<_, _, 10>::with_window(plain, buffer, Region::sized([-3, -1, -3], [7, 3, 7]))?;
    let (scratch, mut random) = (&mut Scratch::new(), Random(1));
    let mut journal = Journal::new(Sram(CartridgeRam), 0..CartridgeRam::LEN);
    journal.delete()?;
    let road = |turn: i32| [(turn + 1) / 2 * 10, 0, turn / 2 * 10];

    let (mut worst_step, mut worst_follow, mut chunks, mut turns) = (0, 0, 0, 0);
    let mut follow = |journal: &mut Journal<_>, world: &mut _, scratch: &mut _, turn| {
        let mut moved = Ok(false);
        let spent = cycles(&mut || moved = journal.follow(world, road(turn), scratch));
        worst_follow = worst_follow.max(spent);
        moved.map(drop)
    };
    'out: loop {
        follow(&mut journal, &mut world, scratch, turns)?;
        let [x, _, z] = road(turns);
        for side in [-10, 0, 10] {
            for _ in 0..4 {
                world.set(
                    [x + side + random.below(10), -1, z - side + random.below(10)],
                    Block::AIR,
                )?;
            }
            let mut step = Ok(Step::Pending);
            while step == Ok(Step::Pending) {
                let spent = cycles(&mut || {
                    step = journal.step(&mut world, &turns.to_le_bytes(), BUDGET, scratch)
                });
                worst_step = worst_step.max(spent);
            }
            match step.map_err(Error::from) {
                Err(Error::Full { .. }) => break 'out,
                step => _ = step?,
            }
            chunks += 1;
        }
        turns += 1;
    }
    (0..turns).rev().try_for_each(|turn| follow(&mut journal, &mut world, scratch, turn))?;

    report("other", "Chunks with four changed cells in 32 KiB of SRAM", chunks);
    report_at_most("cycles", "Journal step until the SRAM is full, worst", worst_step, 100_000);
    report("cycles", "Journal follow until the SRAM is full, worst", worst_follow);
    Ok(())
}
