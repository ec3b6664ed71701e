//! The journal's stack on a Cortex-M0, in a world over a level that is too large for its window.

#![no_std]
#![no_main]

use measure::m0::{stack, start};
use measure::{DEMO, finish};
use pocketvox::level::Level;
use pocketvox::save::{Banks, Journal, Saving, Sram};
use pocketvox::world::Scratch;
use pocketvox::{Block, Error, Region, World};

#[cortex_m_rt::entry]
fn main() -> ! {
    start();
    measure().expect("every call succeeds");
    finish()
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
    let mut banks = Banks::new(Sram(&mut sram[..]), range.clone());
    let _ = Saving::new(&world, b"state").step(&mut world, &mut banks, usize::MAX, scratch)?;
    let mut journal = Journal::new(Sram(&mut sram[..]), range.clone());
    stack("Journal: load released banks", || journal.load(&mut world, scratch));
    stack("Journal: resume released banks", || journal.resume(&mut world, scratch));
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
    stack("Journal: delete", || journal.delete());
    Ok(())
}
