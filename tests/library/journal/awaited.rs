//! The awaited journal.

use pocketvox::save::AsyncJournal;

use super::*;
use crate::models::flash::awaited::{Driver, block_on, poll};

#[test]
fn it_writes_the_same_bytes_as_the_blocking_journal() {
    let mut flash = Flash::new(NOR);
    (0..6).for_each(|number| visit(&mut flash, number, true).1.unwrap());
    assert_eq!(flash.bytes, saved(NOR, 6).bytes);
}

#[test]
fn a_step_that_is_dropped_at_any_wait_loses_nothing() {
    for polls in 0.. {
        let (mut buffer, scratch, mut land) = ([0; 512], &mut Scratch::new(), untouched());
        let mut journal = AsyncJournal::<_, 1024>::new(Driver(Flash::new(NOR)), 64..NOR.capacity);
        let mut world = world(&mut buffer);
        block_on(journal.save(&mut world, b"old", scratch)).unwrap();
        world.fill_box(Region::new(corner(HOME.min), corner(HOME.max)), Block::nth(9)).unwrap();
        land.0.extend(Model::of_world(&world).0);

        let outcome = poll(journal.save(&mut world, b"new", scratch), polls);
        let (found, new) = (found_in(&journal.storage_mut().0), Some((land, b"new".to_vec())));
        assert!(found == new || found == Some((untouched(), b"old".to_vec())));
        block_on(journal.save(&mut world, b"new", scratch)).unwrap();
        assert!(found_in(&journal.into_storage().0) == new);
        if outcome.is_some() {
            return assert!(polls > 5);
        }
    }
}

#[test]
fn an_erase_can_be_awaited_without_the_world_and_a_long_entry_is_refused() {
    let (mut buffer, scratch) = ([0; 2048], &mut Scratch::new());
    let flash = Flash::new(Geometry { capacity: 4096, ..NOR });
    let (mut journal, mut world) =
        (AsyncJournal::<_, 1024>::new(Driver(flash), 0..4096), world(&mut buffer));
    journal.set_commit_spacing(0);
    block_on(journal.save(&mut world, b"1", scratch)).unwrap();
    assert_eq!(poll(journal.erase_ahead(), 1), None, "other tasks run");
    block_on(journal.erase_ahead()).unwrap();
    let erases = journal.storage_mut().0.erases;
    assert_eq!(block_on(journal.step(&mut world, b"2", 256, scratch)), Ok(Step::Done));
    assert_eq!(journal.storage_mut().0.erases, erases);

    world.set_record(corner(HOME.min), 1, &[1; 600]).unwrap();
    let error = refusal(block_on(journal.save(&mut world, b"3", scratch)).unwrap_err());
    assert!(matches!(error, Error::SliceTooShort { needed: 1100..1250 }), "{error}");
}

#[test]
fn the_longest_entry_and_state_that_the_buffer_promises_are_saved_moved_and_loaded() {
    let (mut flash, scratch) =
        (Flash::new(Geometry { capacity: 4096, ..NOR }), &mut Scratch::new());
    for number in 0..12 {
        let mut journal = AsyncJournal::<_, 1024>::new(Driver(flash), 0..4096);
        let (mut buffer, mut state) = ([0; 2048], [0; 1024 - 600]);
        let mut world = world(&mut buffer);
        if block_on(journal.load(&mut world, scratch)).unwrap() != Status::Empty {
            assert_eq!(block_on(journal.read_state(&mut state)).unwrap(), [number - 1; 1024 - 600]);
            assert_eq!(world.record(corner(HOME.min), 9), Some(&[0; 410][..]));
        }
        let chunk = if number == 0 { HOME.min } else { HOME.max };
        world.set_record(corner(chunk), 9, &[number; 410]).unwrap();
        block_on(journal.save(&mut world, &[number; 1024 - 600], scratch)).unwrap();
        flash = journal.into_storage().0;
    }
}

#[test]
fn it_carries_on_a_journal_of_version_1() {
    let mut flash = Flash::new(Geometry { capacity: 8192, ..NOR });
    flash.bytes = include_bytes!("../frozen/full-1.journal").to_vec();
    let mut journal = AsyncJournal::<_, 1024>::new(Driver(flash), 0..8192);
    let (mut world, scratch) = (super::mistakes::game(), &mut Scratch::new());
    assert_eq!(block_on(journal.resume(&mut world, scratch)), Ok(Status::Good));
    block_on(journal.save(&mut world, b"v2", scratch)).unwrap();
    let saved = parse(&journal.storage_mut().0.bytes, 64).unwrap().unwrap();
    assert_eq!((saved.entries.len(), &saved.state[..]), (204, &b"v2"[..]));
}

#[test]
fn a_copy_that_is_its_first_call_leaves_the_source_fit_to_go_on() {
    let open = |flash| AsyncJournal::<_, 1024>::new(Driver(flash), 64..NOR.capacity);
    let (flash, mut buffer, scratch) = (saved(NOR, 1), [0; 1024], &mut Scratch::new());
    let picture = found_in(&flash);
    let (mut source, mut target) = (open(flash), open(Flash::new(NOR)));
    block_on(source.copy_to(&mut target)).unwrap();
    assert!(found_in(&target.into_storage().0) == picture);

    let mut world = world(&mut buffer);
    block_on(source.load(&mut world, scratch)).unwrap();
    block_on(source.save(&mut world, b"on", scratch)).unwrap();
    let expected = picture.map(|(land, _)| (land, b"on".to_vec()));
    assert!(found_in(&source.into_storage().0) == expected);
}

#[test]
fn a_save_can_be_awaited_on_another_thread() {
    let mut journal = AsyncJournal::<_, 1024>::new(Driver(Flash::new(NOR)), 64..NOR.capacity);
    let (mut world, scratch) = (super::mistakes::game(), &mut Scratch::new());
    let save = journal.save(&mut world, b"sent", scratch);
    std::thread::scope(|scope| scope.spawn(|| block_on(save)).join().unwrap()).unwrap();
    assert_eq!(block_on(journal.read_state(&mut [0; 4])), Ok(&b"sent"[..]));
}
