//! Saves under power cuts, and arbitrary bytes as saves.

use pocketvox::save::{self, Banks, Geometry, Saving, Status};
use pocketvox::world::{Base, Scratch, Step};
use pocketvox::{Block, Error, Fixed, Region, StreamError, World};

use super::flash::{Flash, PowerCut};
use super::io::{Pipe, refusal, written};
use super::terrain::Terrain;
use super::world_model::Model;
use super::{Dice, Outcome, Packed, Value, field_of, reseal};

pub const WINDOW: Region = Region::new([-1, -1, 0], [0, 0, 0]);

pub type Game<V = Block> = World<Terrain<V>, Fixed<2048>, 4>;

/// A world's contents and the game's own state.
pub type Snapshot = (Model<Block, 4>, Vec<u8>);

pub fn new_game<V: Value>() -> Game<V> {
    World::with_window(Terrain::NEW, Fixed::new(), WINDOW).unwrap()
}

/// Starts the game, and returns what it finds.
pub fn boot(flash: &mut Flash) -> (Game, Option<Snapshot>) {
    flash.power = None;
    let range = flash.geometry.erase_size..flash.geometry.capacity;
    let (mut banks, mut world) = (Banks::new(flash, range), new_game());
    if matches!(banks.scan().unwrap(), Status::Empty | Status::Damaged) {
        assert_eq!(banks.reader().err(), Some(Error::NoSave.into()));
        return (world, None);
    }
    save::load(&mut world, banks.reader().unwrap(), &mut Scratch::new()).unwrap();
    let snapshot = (
        Model::of_world(&world),
        save::read_state(banks.reader().unwrap(), &mut [0; 600]).unwrap().to_vec(),
    );
    (world, Some(snapshot))
}

pub fn store(
    flash: &mut Flash,
    world: &mut Game,
    state: &[u8],
    chunks: usize,
) -> Result<(), StreamError<PowerCut>> {
    let range = flash.geometry.erase_size..flash.geometry.capacity;
    let (mut banks, mut saving, unsaved) =
        (Banks::new(flash, range), Saving::new(world, state), world.has_unsaved());
    loop {
        let step = saving.step(world, &mut banks, chunks, &mut Scratch::new());
        if step == Ok(Step::Done) {
            assert!(banks.storage().synced && !world.has_unsaved());
            return Ok(());
        }
        assert_eq!(world.has_unsaved(), unsaved);
        let _ = step?;
    }
}

pub fn recovery(data: &[u8]) {
    let mut dice = Dice::new(data);
    let (read_size, write_size) = (dice.pick(&[1, 4, 16]), dice.pick(&[1, 2, 8, 64, 256]));
    let erase_size = read_size.max(write_size) * dice.pick(&[1, 3, 4]);
    let capacity = erase_size * (1 + 2 * dice.pick(&[200u32, 1500]).div_ceil(erase_size));
    let mut flash = Flash::new(Geometry { capacity, read_size, write_size, erase_size });
    flash.noise = dice.any();
    let (mut world, mut stored) = boot(&mut flash);
    while dice.has_more() {
        for _ in 0..dice.below(4) {
            let (bounds, value) = (world.bounds(), dice.value());
            let _ = match dice.below(4) {
                0 => world.fill_box(dice.region(bounds), value),
                1 => world.set_record(dice.pos(bounds), 1, &dice.payload()),
                _ => world.set(dice.pos(bounds), value),
            };
        }
        let new = (Model::of_world(&world), vec![dice.any(); dice.pick(&[0, 5, 5, 600])]);
        let (before, scale) = (flash.bytes.clone(), dice.pick(&[100, 500, 3000]));
        flash.power = Some(dice.below(scale)).filter(|_| dice.below(4) != 0);
        let result = store(&mut flash, &mut world, &new.1, dice.pick(&[1, 2, usize::MAX]));
        assert!(
            flash.bytes[..erase_size as usize].iter().all(|&byte| byte == 0xFF),
            "written outside the range"
        );
        let found;
        (world, found) = boot(&mut flash);
        match result {
            Ok(()) => assert!(found == Some(new)),
            Err(StreamError::Io(PowerCut)) => assert!(found == stored || found == Some(new)),
            Err(error) => {
                assert!(matches!(refusal(error), Error::Full { .. }) && flash.bytes == before)
            }
        }
        stored = found;
    }
}

/// The first byte says whether to mend the checksum; the rest is a save or one chunk's changes.
pub fn decode(data: &[u8]) -> Outcome {
    let mut file = data.get(1..).unwrap_or_default().to_vec();
    if data.first() != Some(&0) {
        reseal(&mut file);
    }
    if file.get(5) == Some(&4) { check::<Packed>(&file) } else { check::<Block>(&file) }
}

fn check<V: Value>(file: &[u8]) -> Outcome {
    let mut world = new_game::<V>();
    let base = Model::of_world(&world);
    world.set([0; 3], V::nth(500)).unwrap();
    let (edited, is_chunk) = (Model::of_world(&world), file.get(3) == Some(&b'C'));
    let result = if is_chunk {
        save::apply_changes(&mut world, file, &mut Scratch::new()).map(drop)
    } else {
        let inspected = save::inspect(file).map(drop).map_err(Error::from);
        let loaded =
            save::load(&mut world, Pipe::choppy(file), &mut Scratch::new()).map_err(refusal);
        assert!(loaded == inspected || (loaded.is_err() && inspected.is_ok()));
        loaded
    };
    let contents = Model::of_world(&world);
    if let Err(error) = result {
        assert_eq!(contents, if is_chunk { edited } else { base });
        match error {
            Error::WrongBase { saved, current } => {
                assert!(saved != current && current == Base::<4>::identity(world.base()))
            }
            Error::ChunkOutside { chunk } => assert!(!WINDOW.contains(chunk)),
            Error::Full { needed } => assert!(needed > 2048),
            _ => return Err(field_of(error)),
        }
    }
    let again = written(|pipe| save::write(&world, &[], pipe, &mut Scratch::new()));
    save::load(&mut world, &again[..], &mut Scratch::new()).unwrap();
    assert_eq!(Model::of_world(&world), contents);
    Ok(())
}
