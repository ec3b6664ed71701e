//! Dumps of a console's save memory.

use pocketvox::level::Level;
use pocketvox::save::{self, Journal, Sram};
use pocketvox::world::Scratch;
use pocketvox::{Block, Region, World};

use crate::Desk;

#[path = "../library/models/banks.rs"]
pub mod banks;

const GOLD: Block = Block::of::<12>();

fn desk_with_demo() -> (Desk, Vec<u8>) {
    let desk = Desk::new();
    desk.ok(&["demo", "-o", "demo.pvx"]);
    let rom = desk.read("demo.pvx");
    (desk, rom)
}

#[test]
fn sram_that_was_dumped_twice_over_gives_its_newest_save() {
    let (desk, rom) = desk_with_demo();
    let world = World::over(Level::<Block, 10>::open(&rom).unwrap(), Vec::new()).unwrap();
    let [old, newest] = [&b"old"[..], b"newest"].map(|state| {
        let mut file = Vec::new();
        save::write(&world, state, &mut file, &mut Scratch::new()).unwrap();
        file
    });
    let sram = banks::holding(32 * 1024, &[&old, &newest]);
    for times in [1, 2, 4] {
        desk.write("player.srm", sram.repeat(times));
        assert_eq!(desk.json(&["info", "player.srm"])["state_bytes"], 6, "{times} times over");
    }
}

#[test]
fn a_journal_is_described_and_patches_its_level_also_outside_the_window() {
    let ((desk, rom), mut sram, scratch) =
        (desk_with_demo(), vec![0xFF; 8192], &mut Scratch::new());
    let (level, far) = (Level::<Block, 10>::open(&rom).unwrap(), [-35, 5, 5]);
    let mut world = World::with_window(level, Vec::new(), Region::at([-4, 0, 0])).unwrap();
    let mut journal = Journal::in_slot(Sram(&mut sram[..]), 1024..8192, 1, 2);
    for (chunk, pos, state) in [([-4, 0, 0], far, &b"a"[..]), ([5, 9, 5], [50, 90, 50], b"state")] {
        journal.travel(&mut world, chunk, scratch).unwrap();
        world.set(pos, GOLD).unwrap();
        journal.save(&mut world, state, scratch).unwrap();
    }
    let used = journal.inspect().unwrap().len;
    desk.write("player.srm", sram.repeat(2));

    let info = desk.json(&["info", "player.srm", "--slot", "1"]);
    assert!(info["format"] == "journal" && info["state_bytes"] == 5 && info["used_bytes"] == used);
    desk.ok(&["patch", "demo.pvx", "player.srm", "--slot", "1", "-o", "edited.pvx"]);
    let edited = desk.read("edited.pvx");
    let edited = Level::<Block, 10>::open(&edited).unwrap();
    assert_eq!(
        [far, [50, 90, 50], [62, 14, 61]].map(|pos| edited.get(pos)),
        [Some(GOLD), Some(GOLD), level.get([62, 14, 61])]
    );
    desk.fails(1, &["info", "player.srm"], "the memory holds no save");
    desk.fails(1, &["info", "player.srm", "--slot", "2"], "no such slot");
    desk.write("short.srm", &sram[..8000]);
    desk.fails(1, &["info", "short.srm", "--slot", "1"], "the file ends before its journal does");

    // The first commit's entry is damaged, which costs only its chunk.
    sram[1024 + 1792 + 64 + 10] ^= 1;
    desk.write("player.srm", sram);
    let outcome = desk.ok(&["info", "player.srm", "--slot", "1", "--json"]);
    assert!(
        outcome.err.contains("the journal is damaged here")
            && outcome.out.contains("\"state_bytes\":5,")
    );
}

#[test]
fn damage_in_a_journals_run_is_told_and_the_rest_patches_its_level() {
    let ((desk, rom), scratch) = (desk_with_demo(), &mut Scratch::new());
    let mut world = World::over(Level::<Block, 10>::open(&rom).unwrap(), Vec::new()).unwrap();
    let (mut small, mut sram) = ([0; 1024], [0; 2048]);
    let cells = [[5, 95, 5], [95, 95, 95]];
    cells.into_iter().for_each(|pos| world.set(pos, GOLD).unwrap());
    let mut journal = Journal::new(Sram(&mut small), 0..1024);
    journal.save(&mut world, &[], scratch).unwrap();
    // A copy puts all chunks in the run.
    journal.copy_to(&mut Journal::new(Sram(&mut sram), 0..2048)).unwrap();
    sram[64 + 10] ^= 1;
    desk.write("player.srm", sram);

    assert!(desk.ok(&["info", "player.srm"]).err.contains("the journal is damaged here"));
    desk.ok(&["patch", "demo.pvx", "player.srm", "-o", "edited.pvx"]);
    let edited = desk.read("edited.pvx");
    let edited = Level::<Block, 10>::open(&edited).unwrap();
    assert_eq!(cells.map(|pos| edited.get(pos) == Some(GOLD)), [false, true]);
}
