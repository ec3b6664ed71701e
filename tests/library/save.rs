//! Whole saves.

use pocketvox::save;
use pocketvox::world::{Air, Scratch};
use pocketvox::{Argument, Block, Error, Field, Fixed, Region, StreamError, World, budget};

use crate::models::io::{refusal, written};
use crate::models::save::{Game, WINDOW, decode, new_game};
use crate::models::terrain::Terrain;
use crate::models::{Value, field_of, reseal};

fn edited_game() -> Game {
    let mut world = new_game();
    world.set([-1, -2, 1], Block::nth(11)).unwrap();
    world.fill_box(Region::sized([0; 3], [4, 4, 3]), Block::nth(4)).unwrap();
    world.set([1; 3], Block::nth(5)).unwrap();
    world.set([2; 3], Block::AIR).unwrap();
    world.set_record([2; 3], 300, b"sign").unwrap();
    world
}

#[test]
fn every_truncation_and_flipped_bit_is_refused_and_every_resealed_one_is_safe() {
    let (world, scratch) = (edited_game(), &mut Scratch::new());
    for file in [
        written(|pipe| save::write(&world, b"state", pipe, scratch)),
        written(|pipe| save::write_changes(&world, [0; 3], pipe, scratch)),
    ] {
        for bit in 0..8 * file.len() {
            assert!(decode(&[&[0], &file[..bit / 8]].concat()).is_err());
            let mut input = [&[0], &file[..]].concat();
            input[1 + bit / 8] ^= 1 << (bit % 8);
            let outcome = decode(&input);
            assert!(if bit < 8 * 12 { outcome.is_err() } else { outcome == Err(Field::Checksum) });
            input[0] = 1;
            let _ = decode(&input);
        }
    }
}

#[test]
fn a_load_that_fails_says_why_and_leaves_the_base() {
    let file = written(|pipe| save::write(&edited_game(), &[], pipe, &mut Scratch::new()));
    fn load<A: pocketvox::world::Base<EDGE>, const EDGE: usize, const N: usize>(
        base: A,
        window: Region,
        file: &[u8],
    ) -> Error {
        let mut world = World::with_window(base, Fixed::<N>::new(), window).unwrap();
        let error = refusal(save::load(&mut world, file, &mut Scratch::new()).unwrap_err());
        assert_eq!(world.used_bytes(), budget::EMPTY_WORLD);
        error
    }
    assert_eq!(
        load::<_, 4, 99>(Air::<Block>::new(), WINDOW, &file),
        Error::WrongBase { saved: 0x7E44, current: 0 }
    );
    for window in [WINDOW, Region::at([-1, -1, 0])] {
        let error = load::<_, 4, 60>(Terrain::<Block>::NEW, window, &file);
        assert!(matches!(error, Error::Full { needed: 61.. }));
    }
    assert_eq!(field_of(load::<_, 5, 99>(Terrain::<Block>::NEW, WINDOW, &file)), Field::Edge);
    assert_eq!(
        field_of(load::<_, 4, 99>(Terrain::<crate::models::Packed>::NEW, WINDOW, &file)),
        Field::CellType
    );

    let mut moved = World::<_, _, 4>::with_window(
        Terrain::<Block>::NEW,
        Fixed::<512>::new(),
        WINDOW.with_border(1),
    )
    .unwrap();
    save::load(&mut moved, &file[..], &mut Scratch::new()).unwrap();
    let info = save::inspect(&file[..]).unwrap();
    assert_eq!(
        (info.len, info.window, info.edge, info.cell_bytes, moved.get([1; 3])),
        (file.len(), WINDOW, 4, 2, Some(Block::nth(5)))
    );
}

#[test]
fn a_chunk_is_saved_as_singles_or_as_a_box_as_its_delta_has_it() {
    let change_bytes = |cells: Region, values: u16| {
        let mut world =
            World::<Air<Block>, _, 8>::over_air(Fixed::<4096>::new(), Region::at([0; 3])).unwrap();
        cells
            .positions()
            .zip(0..)
            .for_each(|(pos, n)| world.set(pos, Block::nth(1 + n % values)).unwrap());
        world.compact();
        save::len(&world, 0, &mut Scratch::new()).unwrap() - budget::empty_save(0)
    };
    let row = |len| Region::sized([0; 3], [len, 1, 1]);
    assert_eq!(
        [change_bytes(row(2), 1), change_bytes(row(8), 1), change_bytes(row(3), 3)],
        [1 + 4, 1 + 7, 1 + 9]
    );
    assert_eq!(
        [change_bytes(row(8), 8), change_bytes(row(8), 6), change_bytes(row(8), 5)],
        [1 + 24, 1 + 20, 1 + 18]
    );
    assert_eq!(
        [256, 257].map(|values| change_bytes(Region::sized([0; 3], [8; 3]), values)),
        [1 + 1029, 2 + 1028]
    );
    assert_eq!(
        save::len(&new_game::<Block>(), usize::MAX, &mut Scratch::new()),
        Err(Argument::FileSize.into())
    );
}

#[test]
fn a_state_cannot_reach_past_the_end_of_its_save() {
    const STATE_LEN_AT: usize = 40;
    let mut file =
        written(|pipe| save::write(&new_game::<Block>(), b"abc", pipe, &mut Scratch::new()));
    assert_eq!(save::inspect(&file[..]).unwrap().state_len, 3);
    file[STATE_LEN_AT] = 4;
    reseal(&mut file);
    let Err(StreamError::Refused(Error::Format(error))) = save::inspect(&file[..]) else {
        panic!("the state's length passed")
    };
    assert_eq!((error.field, error.found, error.offset), (Field::Length, 4, STATE_LEN_AT as u64));
}
