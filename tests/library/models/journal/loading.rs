//! Loads files in steps while a journal saves the world. VWR1 needs an edge of its own.

use pocketvox::codec::{Cursor, VwrHeader, VwrReader};
use pocketvox::save::{Journal, Status};
use pocketvox::world::{Air, Scratch, Step};
use pocketvox::{Block, Error, Fixed, Pos, Region, StreamError, World};

use super::super::flash::{Flash, PowerCut};
use super::super::{Dice, OwnedRecord, own};
use super::recovery::flash_of;
use super::{Failure, is_damage};

type Cube = World<Air<Block>, Fixed<4096>, 10>;

/// A world's solid cells and its records, in order.
type Contents = (Vec<(Pos, Block)>, Vec<OwnedRecord>);

fn cube() -> Cube {
    World::over_air(Fixed::new(), Region::sized([0; 3], [2; 3])).unwrap()
}

fn contents(world: &Cube) -> Contents {
    let mut cells: Vec<_> = world.find(world.bounds(), |block| !block.is_air()).collect();
    let mut records: Vec<_> = world.records_in(world.bounds()).map(own).collect();
    cells.sort_by_key(|&(pos, _)| pos);
    records.sort();
    (cells, records)
}

fn edit(world: &mut Cube, dice: &mut Dice<'_>) {
    let pos = [(); 3].map(|()| dice.between(0, 19));
    let _ = match dice.below(4) {
        0 => world.set_record(pos, 1, &dice.payload()),
        _ => world.set(pos, dice.value()),
    };
}

fn open(flash: Flash) -> Journal<Flash> {
    let range = flash.geometry.erase_size..flash.geometry.capacity;
    let mut journal = Journal::new(flash, range);
    journal.set_commit_spacing(0);
    journal
}

/// Starts the game anew, and says what it has loaded.
fn restart(flash: &Flash) -> (Journal<Flash>, Cube, Option<Contents>) {
    let (mut journal, mut world) = (open(flash.clone()), cube());
    journal.storage_mut().calm();
    let status = journal.load(&mut world, &mut Scratch::new()).unwrap_or_else(|error| {
        // With no commit to go back to, a disk that tore the first one can only look damaged.
        assert!(is_damage(&error) && flash.is_disk, "{error}");
        assert_eq!(journal.salvage(), Ok(Status::Empty));
        Status::Empty
    });
    let found = (status != Status::Empty).then(|| contents(&world));
    (journal, world, found)
}

pub fn loading(data: &[u8]) {
    let dice = &mut Dice::new(data);
    let (mut journal, mut world, _) = restart(&flash_of(dice).0);
    // The last commit, and those whose steps may have failed at the very end.
    let mut expected = vec![None];
    while dice.has_more() {
        let has_power = load_a_file(&mut journal, &mut world, &mut expected, dice);
        if !has_power || dice.any() {
            journal.storage_mut().unplug();
            let found;
            (journal, world, found) = restart(journal.storage());
            assert!(expected.contains(&found));
            expected = vec![found];
        }
    }
}

/// Says whether the game can go on without a restart.
fn load_a_file(
    journal: &mut Journal<Flash>,
    world: &mut Cube,
    expected: &mut Vec<Option<Contents>>,
    dice: &mut Dice<'_>,
) -> bool {
    let (mut source, mut file, scratch) = (cube(), [0; 4096], &mut Scratch::new());
    (0..dice.below(10)).for_each(|_| edit(&mut source, dice));
    source.write_vwr(VwrHeader::new(2), &mut file[..], scratch).unwrap();
    let mut seen = [0; 64];
    let mut reader = VwrReader::open(Cursor::new(&file), &mut seen).unwrap();
    let mut is_edited = false;
    loop {
        let loaded = world.load_vwr(&mut reader, 1 + dice.below(3), scratch).unwrap();
        assert!(loaded == Step::Pending || is_edited || contents(world) == contents(&source));
        match dice.below(16) {
            0 => journal.storage_mut().power = Some(dice.below(300)),
            1 => journal.storage_mut().good_reads = Some(dice.below(12)),
            2 => journal.storage_mut().good_writes = Some(dice.below(6)),
            3 => world.mark_saved(),
            4 => {
                edit(world, dice);
                is_edited = true;
            }
            _ => {}
        }
        let steps = if loaded == Step::Done { 40 } else { dice.pick(&[0, 1, 1, 4]) };
        for _ in 0..steps {
            match step(journal, world, expected, dice.pick(&[usize::MAX, 200, 40, 1])) {
                Err(StreamError::Io(PowerCut)) => return false,
                Ok(Step::Done) => break,
                Ok(Step::Pending) | Err(StreamError::Io(_)) => {}
                Err(error) => {
                    assert!(matches!(error, StreamError::Refused(Error::Full { .. })), "{error}")
                }
            }
        }
        if loaded == Step::Done {
            return true;
        }
    }
}

fn step(
    journal: &mut Journal<Flash>,
    world: &mut Cube,
    expected: &mut Vec<Option<Contents>>,
    budget: usize,
) -> Result<Step, Failure> {
    let step = journal.step(world, &[], budget, &mut Scratch::new());
    if step == Ok(Step::Done) {
        *expected = vec![Some(contents(world))];
        assert_eq!(restart(journal.storage()).2, expected[0]);
    } else if step.is_err() || !world.has_unsaved() {
        expected.push(Some(contents(world)));
    }
    step
}
