//! A small game to save, and arbitrary bytes as saves.

use std::collections::BTreeSet;

use pocketvox::save;
use pocketvox::world::{Base, Scratch};
use pocketvox::{Block, Error, Fixed, Region, World};

use super::io::{Pipe, refusal, written};
use super::terrain::Terrain;
use super::world_model::Model;
use super::{Outcome, Packed, Value, field_of, reseal};

pub const WINDOW: Region = Region::new([-1, -1, 0], [0, 0, 0]);

pub type Game<V = Block> = World<Terrain<V>, Fixed<2048>, 4>;

pub fn new_game<V: Value>() -> Game<V> {
    World::with_window(Terrain::NEW, Fixed::new(), WINDOW).unwrap()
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
    let (contents, parsed) = (Model::of_world(&world), super::entries::parse(file, world.base()));
    if let Err(error) = result {
        assert_eq!(contents, if is_chunk { edited } else { base });
        match error {
            Error::WrongBase { saved, current } => assert!(
                parsed.is_none()
                    && saved != current
                    && current == Base::<4>::identity(world.base())
            ),
            Error::ChunkOutside { chunk } => assert!(is_chunk && !WINDOW.contains(chunk)),
            Error::Full { needed } => assert!(needed > 2048),
            _ => {
                assert!(parsed.is_none(), "a valid file is refused: {error}");
                return Err(field_of(error));
            }
        }
    } else {
        let (mut expected, mut named) = (if is_chunk { edited } else { base }, BTreeSet::new());
        for (chunk, own) in parsed.expect("a faulty file is taken") {
            named.insert(chunk);
            expected.0.insert(chunk, own);
        }
        assert!(contents.0.iter().all(|(chunk, own)| *own == expected.0[chunk]));
        assert!(world.kept_chunks().all(|chunk| named.contains(&chunk)));
    }
    let again = written(|pipe| save::write(&world, &[], pipe, &mut Scratch::new()));
    save::load(&mut world, &again[..], &mut Scratch::new()).unwrap();
    assert_eq!(Model::of_world(&world), contents);
    Ok(())
}
