//! A set turns each form of a slot into each other in place, with not a byte to spare.

use std::collections::BTreeSet;

use pocketvox::world::{Generator, Scratch};
use pocketvox::{Block, Error, Region, World, grid, save};

use crate::models::io::written;
use crate::models::world_model::{Form, Model};
use crate::models::{Value, cells_of};
use crate::world::Random;

const CHUNK: Region = Region::at([0; 3]);

#[test]
fn every_change_of_form_needs_only_the_larger_of_the_two() {
    let (random, mut seen) = (&mut Random(3), BTreeSet::new());
    for walk in 0..400 {
        let share = [1, 3, 6, 12, 30, 64][walk % 6];
        let under: Vec<_> =
            (0..64).map(|_| Block::nth((random.below(64) < share).into())).collect();
        let base = Generator::new(1, |pos| under[grid::index::<4>(pos).unwrap()]);
        let blank = Model::<_, 4>::of_base(&base, CHUNK);
        let form = |model: &Model<_, 4>| model.0[&[0; 3]].form(&blank.0[&[0; 3]], 4);
        let (mut model, mut roomy) = (blank.clone(), vec![0; 1024]);
        let mut world = World::<_, _, 4>::with_window(base, &mut roomy[..], CHUNK).unwrap();
        for _ in 0..8 {
            // A run of sets towards air, towards the base, or of one block in a box.
            let (aim, corner) = (random.below(4), random.pos(4));
            let region = if aim < 2 {
                world.bounds()
            } else {
                Region::at(corner).union(Region::at(random.pos(4)))
            };
            for pos in region.positions() {
                let value =
                    [Block::AIR, blank.get(pos).unwrap(), Block::nth(1), Block::nth(2)][aim];
                let before = form(&model);
                model.set(pos, value);
                let after = form(&model);
                if before.1 != after.1 {
                    seen.insert((before.1, after.1));
                    let file = written(|pipe| save::write(&world, &[], pipe, &mut Scratch::new()));
                    for room in [before.0.max(after.0), before.0.max(after.0.max(1) - 1)] {
                        let mut buffer = vec![0; 4 + room];
                        let mut tight = World::with_window(base, &mut buffer[..], CHUNK).unwrap();
                        save::load(&mut tight, &file[..], &mut Scratch::<_, 4>::new()).unwrap();
                        if room < after.0 {
                            assert_eq!(
                                tight.set(pos, value),
                                Err(Error::Full { needed: 4 + after.0 })
                            );
                            assert_eq!(cells_of(&tight), cells_of(&world));
                        } else {
                            tight.set(pos, value).unwrap();
                            assert_eq!(Model::of_world(&tight), model);
                        }
                    }
                }
                world.set(pos, value).unwrap();
            }
        }
    }
    // One cell is always a list, so no set leads from nothing to a box or back.
    let forms = [Form::Nothing, Form::List, Form::WholeList, Form::Box, Form::WholeBox];
    for (from, to) in (0..25).map(|pair| (pair / 5, pair % 5)).filter(|(from, to)| from != to) {
        let is_possible = from.min(to) != 0 || from.max(to) < 3;
        assert_eq!(
            seen.contains(&(forms[from], forms[to])),
            is_possible,
            "{:?}",
            (forms[from], forms[to])
        );
    }
}
