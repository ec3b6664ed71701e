//! Steps that finish, within their budget, while the game goes on.

use super::*;

#[test]
fn it_finishes_with_an_edit_and_a_move_before_every_step() {
    let geometry = Geometry { capacity: 512 * 9, read_size: 1, write_size: 4, erase_size: 512 };
    let two_entries = 2 * budget::journal_entry(40) + budget::journal_commit(2, 4);
    for bytes in [two_entries, 1] {
        let (mut buffer, mut land, mut last_commit) = ([0; 2048], untouched(), 0);
        let (mut journal, mut world) =
            (Journal::new(Flash::new(geometry), 512..512 * 9), world(&mut buffer));
        journal.set_commit_spacing(0);
        let scratch = &mut Scratch::new();
        for frame in 0..400u16 {
            let chunk = [-3 + i32::from(frame % 5), -1, i32::from(frame / 5 % 2)];
            journal.travel(&mut world, chunk, scratch).unwrap();
            world.set(corner(chunk), Block::nth(10 + frame)).unwrap();
            land.0.extend(Model::of_world(&world).0);

            let (erases, written) = (journal.storage().erases, journal.storage().bytes_written);
            let step = journal.step(&mut world, &frame.to_le_bytes(), bytes, scratch).unwrap();
            let flash = journal.storage();
            assert!(flash.erases <= erases + 1 && flash.bytes_written <= written + two_entries);
            if step == Step::Done {
                assert!(found_in(flash) == Some((land.clone(), frame.to_le_bytes().to_vec())));
                last_commit = frame;
            }
            assert!(frame - last_commit < 40, "no commit since frame {last_commit}");
        }
        assert!(journal.storage().erases > 16, "it moved between the banks");
    }
}

#[test]
fn it_finishes_when_more_chunks_change_in_a_frame_than_its_budget_covers() {
    // With more chunks than rows, every commit waits for a move.
    for (side, bytes, rows, longest) in
        [(2, 1, 64, 30), (2, 128, 64, 30), (5, 128, 256, 30), (5, 128, 64, 70)]
    {
        let (mut buffer, mut sram, scratch) = ([0; 4096], vec![0; 16 * 1024], &mut Scratch::new());
        let window = Region::sized([0; 3], [side; 3]);
        let mut world = World::<_, _, 2>::over_air(&mut buffer, window).unwrap();
        let table = vec![save::TableRow::EMPTY; rows];
        let mut journal: Journal<_, 256, _> =
            Journal::with_table(Sram(&mut sram[..]), 0..16 * 1024, 0, 1, table);
        let mut last_commit = 0;
        for frame in 0..300u16 {
            world.fill_box(world.bounds(), Block::nth(1 + frame)).unwrap();
            if journal.step(&mut world, &[], bytes, scratch).unwrap() == Step::Done {
                last_commit = frame;
            }
            assert!(frame - last_commit < longest, "no commit since frame {last_commit}");
        }
        journal.load(&mut world, scratch).unwrap();
        assert!(
            world.bounds().positions().all(|at| world.get(at) == Some(Block::nth(1 + last_commit)))
        );
    }
}

#[test]
fn one_large_edit_does_not_raise_the_steps_above_their_budget() {
    let (mut buffer, scratch) = ([0; 4096], &mut Scratch::new());
    let mut world = World::<_, _, 2>::over_air(&mut buffer, Region::sized([0; 3], [5; 3])).unwrap();
    let mut journal = Journal::new(Flash::new(Geometry::bytewise(32 * 1024)), 0..32 * 1024);
    journal.save(&mut world, &[], scratch).unwrap();
    for frame in 0..100 {
        if frame == 0 || frame == 3 {
            world.fill_box(world.bounds(), Block::nth(1 + frame)).unwrap();
        }
        let written = journal.storage().bytes_written;
        let _ = journal.step(&mut world, &[], 128, scratch).unwrap();
        assert!(journal.storage().bytes_written <= written + 128);
    }
    assert!(!world.has_unsaved());
}

#[test]
fn a_world_that_fits_is_saved_however_many_steps_came_before() {
    for frames in 0..40 {
        let (mut buffer, mut sram, scratch) = ([0; 1024], [0; 700], &mut Scratch::new());
        let mut world =
            World::<_, _, 2>::over_air(&mut buffer, Region::sized([0; 3], [2; 3])).unwrap();
        let mut journal = Journal::new(Sram(&mut sram), 0..700);
        for frame in 0..frames {
            world.fill_box(world.bounds(), Block::nth(1 + frame)).unwrap();
            let _ = journal.step(&mut world, &[], 64, scratch);
        }
        assert_eq!(journal.save(&mut world, &[], scratch), Ok(()), "after {frames} frames");
    }
}

#[test]
fn most_steps_with_nothing_to_save_read_only_the_state_and_the_seal() {
    let (mut journal, mut world) = (mistakes::open(mistakes::sram(4096)), mistakes::game());
    let scratch = &mut Scratch::new();
    journal.save(&mut world, b"idle", scratch).unwrap();
    let reads = journal.storage().reads;
    for _ in 0..600 {
        assert_eq!(journal.step(&mut world, b"idle", 99, scratch), Ok(Step::Done));
    }
    let reads = journal.storage().reads - reads;
    assert!(reads < 3 * 600, "{reads}");
}

#[test]
fn a_journal_writes_as_little_at_a_high_address_as_at_a_low_one() {
    let [low, high] = [0, 1 << 20].map(|start| {
        let mut journal = Journal::new(mistakes::sram(start + 4096), start..start + 4096);
        let mut world = mistakes::game();
        for x in 0..20 {
            world.set([x, 0, 0], mistakes::STONE).unwrap();
            journal.save(&mut world, &[], &mut Scratch::new()).unwrap();
            for _ in 0..3 {
                let _ = journal.step(&mut world, &[], 256, &mut Scratch::new()).unwrap();
            }
        }
        journal.storage().bytes_written
    });
    assert_eq!(low, high);
}
