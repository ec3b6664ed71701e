//! Banks under power cuts, torn words and worn bytes.

use pocketvox::save::{self, Banks, Geometry, Saving, Status};
use pocketvox::world::{Scratch, Step};
use pocketvox::{Block, Error, StreamError};

use super::Dice;
use super::flash::{Fault, Flash, PowerCut};
use super::io::refusal;
use super::save::{Game, new_game};
use super::world_model::Model;

/// A world's contents and the game's own state.
pub type Snapshot = (Model<Block, 4>, Vec<u8>);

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
) -> Result<(), StreamError<Fault>> {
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
    // The code that corrects errors covers a unit of writing, which no read may exceed.
    (flash.noise, flash.has_ecc) = (dice.any(), dice.any::<bool>() && read_size <= write_size);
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
        let worn = dice.below(capacity as usize);
        flash.worn = worn..worn + dice.pick(&[0, 0, 0, 1, 1, 5000]);
        let (result, new) = match dice.below(8) {
            7 => (Banks::new(&mut flash, erase_size..capacity).delete(), None),
            _ => (store(&mut flash, &mut world, &new.1, dice.pick(&[1, 2, usize::MAX])), Some(new)),
        };
        assert!(
            flash.bytes[..erase_size as usize].iter().all(|&byte| byte == 0xFF),
            "written outside the range"
        );
        let found;
        (world, found) = boot(&mut flash);
        match result {
            Ok(()) => assert!(found == new),
            Err(StreamError::Io(PowerCut)) => assert!(found == stored || found == new),
            Err(StreamError::Refused(Error::NotKept)) => {
                assert!(!flash.worn.is_empty() && found == stored)
            }
            Err(error) => {
                assert!(matches!(refusal(error), Error::Full { .. }) && flash.bytes == before)
            }
        }
        stored = found;
    }
}
