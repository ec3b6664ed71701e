//! The journal's stack on a Cortex-M0, in a world over a level that is too large for its window.

#![no_std]
#![no_main]

use measure::m0::{stack, start};
use measure::{DEMO, finish};
use pocketvox::level::Level;
use pocketvox::save::{self, Journal, Sram};
use pocketvox::world::Scratch;
use pocketvox::{Block, Error, Region, World};

type Game<'a> = World<Level<'static, Block, 10>, &'a mut [u8], 10>;

#[cortex_m_rt::entry]
fn main() -> ! {
    start();
    measure().expect("every call succeeds");
    finish()
}

/// Leaves a whole save as the first copy of banks.
fn save_in_banks(
    world: &Game<'_>,
    sram: &mut [u8],
    scratch: &mut Scratch<Block, 10>,
) -> Result<(), Error> {
    let len = save::len(world, 5, scratch)?;
    sram[..4].copy_from_slice(b"PVXB");
    sram[8..12].copy_from_slice(&(len as u32).to_le_bytes());
    save::write(world, b"state", &mut sram[12..], scratch)?;
    let shift = |crc: u32, _| (crc >> 1) ^ ((crc & 1) * 0x82F6_3B78);
    let crc =
        sram[..12 + len].iter().fold(!0, |crc, &byte| (0..8).fold(crc ^ u32::from(byte), shift));
    sram[12 + len..][..4].copy_from_slice(&(!crc).to_le_bytes());
    Ok(())
}

fn measure() -> Result<(), Error> {
    let (mut buffer, mut sram, scratch) = ([0; 3072], [0; 16 * 1024], &mut Scratch::new());
    let (level, range) = (Level::<Block, 10>::open(DEMO.pvx)?, 0..sram.len() as u32);
    let mut world = World::with_window(level, &mut buffer[..], Region::sized([0; 3], [2; 3]))?;
    let build = |world: &mut World<_, _, 10>| {
        let corner = world.bounds().min;
        world.fill_box(Region::sized(corner, [10; 3]), Block::of::<3>())?;
        let cells = Region::sized(corner, [12, 4, 9]).positions();
        cells.zip(0..).try_for_each(|(pos, n)| world.set(pos, Block::new(1 + n % 13, 0)?))?;
        world.set_record(corner, 1, b"a sign")
    };

    build(&mut world)?;
    save_in_banks(&world, &mut sram, scratch)?;
    let mut journal = Journal::new(Sram(&mut sram[..]), range.clone());
    stack("Journal: load a save in banks", || journal.load(&mut world, scratch));
    stack("Journal: resume a save in banks", || journal.resume(&mut world, scratch));
    stack("Journal: save", || journal.save(&mut world, b"state", scratch));
    for x in [2, 4, 6, 8] {
        journal.travel(&mut world, [x, 0, 0], scratch)?;
        build(&mut world)?;
        journal.save(&mut world, b"state", scratch)?;
    }
    stack("Journal: travel, evicting and reading back", || {
        (0..4).try_for_each(|n| journal.travel(&mut world, [2 * n, 0, 0], scratch).map_err(drop))
    });
    stack("Journal: move to the other bank", || {
        (0..300u32)
            .try_for_each(|n| journal.save(&mut world, &n.to_le_bytes(), scratch).map_err(drop))
    });

    let mut journal = Journal::new(Sram(&mut sram[..]), range);
    stack("Journal: scan and load", || journal.load(&mut world, scratch));
    stack("Journal: resume", || journal.resume(&mut world, scratch));
    assert!(matches!(world.travel([0; 3]), Err(Error::Evicted { .. })));
    let mut state = [0; 8];
    stack("Journal: read the state", || journal.read_state(&mut state).map(drop));
    let mut other = [0; 16 * 1024];
    let mut target = Journal::new(Sram(&mut other[..]), 0..16 * 1024);
    stack("Journal: copy", || journal.copy_to(&mut target));
    stack("Journal: delete", || journal.delete());
    Ok(())
}
