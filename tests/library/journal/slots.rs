//! Slots, and saves that an earlier release left in banks.

use super::*;

fn state_of(flash: &mut Flash, slot: u8) -> Result<Vec<u8>, Failure> {
    let range = 0..flash.geometry.capacity;
    Journal::in_slot(flash, range, slot, 3).read_state(&mut [0; 8]).map(<[u8]>::to_vec)
}

#[test]
fn slots_share_a_memory_and_each_can_be_deleted() {
    let (mut flash, scratch) =
        (Flash::new(Geometry { capacity: 6 * 256, ..NOR }), &mut Scratch::new());
    for round in 0..5 {
        for slot in 0..3 {
            let (mut journal, mut buffer) =
                (Journal::in_slot(&mut flash, 0..6 * 256, slot, 3), [0; 512]);
            let mut world = world(&mut buffer);
            journal.load(&mut world, scratch).unwrap();
            let before = world.get(corner(HOME.min));
            assert!(round == 0 || before == Some(Block::nth(u16::from(10 * slot + round))));
            world.set(corner(HOME.min), Block::nth(u16::from(10 * slot + round + 1))).unwrap();
            journal.save(&mut world, &[slot, round], scratch).unwrap();
        }
    }
    let mut dump = [vec![0; 100], flash.bytes.clone()].concat();
    assert_eq!(
        Journal::in_dump(&mut flash.bytes.clone(), 2).unwrap().read_state(&mut [0; 2]).unwrap(),
        [2, 4]
    );
    assert_eq!(Journal::in_dump(&mut dump, 1).unwrap().read_state(&mut [0; 2]).unwrap(), [1, 4]);

    for power in 0.. {
        let mut flash = flash.clone();
        flash.power = Some(power);
        let deleted = Journal::in_slot(&mut flash, 0..6 * 256, 1, 3).delete();
        let states = [0, 1, 2].map(|slot| state_of(&mut flash, slot));
        assert!(
            states[1] == Err(Error::NoSave.into())
                || (deleted.is_err() && states[1] == Ok(vec![1, 4]))
        );
        assert_eq!((&states[0], &states[2]), (&Ok(vec![0, 4]), &Ok(vec![2, 4])));
        if deleted.is_ok() {
            break;
        }
    }
    assert_eq!(state_of(&mut flash, 3), Err(Argument::Slot.into()));
    let error = Journal::new(&mut flash, 0..6 * 256).inspect().unwrap_err();
    assert_eq!(field_of(refusal(error)), Field::Range);
}

/// Banks that were saved to this many times.
fn released(geometry: Geometry, start: u32, saves: u16) -> (Flash, Picture) {
    let (mut buffer, mut land) = ([0; 512], untouched());
    let mut world = world(&mut buffer);
    let files = (0..saves).map(|number| {
        world.set(corner(HOME.max), Block::nth(40 + number)).unwrap();
        let mut file = vec![0; save::len(&world, 3, &mut Scratch::new()).unwrap()];
        save::write(&world, b"old", &mut file[..], &mut Scratch::new()).unwrap();
        file
    });
    let files: Vec<_> = files.collect();
    land.0.extend(Model::of_world(&world).0);
    let mut flash = Flash::new(geometry);
    let range = &mut flash.bytes[start as usize..];
    let payloads: Vec<_> = files.iter().map(Vec::as_slice).collect();
    range.copy_from_slice(&models::banks::holding(range.len(), &payloads));
    (flash, (land, b"old".to_vec()))
}

#[test]
fn a_save_in_released_banks_loads_and_is_carried_over_safely() {
    for (geometry, saves) in [(SRAM, 1), (SRAM, 2), (NOR, 1), (NOR, 2)] {
        let (mut flash, picture) = released(geometry, geometry.erase_size, saves);
        flash.has_ecc = geometry == NOR;
        assert!(found_in(&flash) == Some(picture.clone()));
        assert!(Either::open(flash.clone(), geometry == NOR).picture() == Ok(Some(picture)));
        cut_everywhere(&flash, 1, 1, &|_| ());

        let mut journal = Journal::new(flash, geometry.erase_size..geometry.capacity);
        assert_eq!(
            journal.save(&mut world(&mut [0; 64]), &[], &mut Scratch::new()),
            Err(Error::NotLoaded.into())
        );
        journal.delete().unwrap();
        assert!(found_in(journal.storage()).is_none());
    }
}

#[test]
fn a_save_of_another_cell_type_or_edge_is_refused_by_name_in_a_journal_and_in_banks() {
    for flash in [saved(SRAM, 1), released(SRAM, 1, 1).0] {
        let (mut journal, mut buffer) = (Journal::new(flash, 1..SRAM.capacity), [0; 1024]);
        let info = journal.inspect().unwrap();
        assert_eq!((info.identity, info.edge, info.cell_bytes), (0x7E44, 4, 2));

        let packed = Terrain::<models::Packed>::NEW;
        let mut packed = World::<_, _, 4>::with_window(packed, &mut buffer[..], HOME).unwrap();
        let error = journal.load(&mut packed, &mut Scratch::new()).unwrap_err();
        assert_eq!(field_of(refusal(error)), Field::CellType);

        let blocks = Terrain::<Block>::NEW;
        let mut wider = World::<_, _, 5>::with_window(blocks, &mut buffer[..], HOME).unwrap();
        let error = journal.load(&mut wider, &mut Scratch::new()).unwrap_err();
        assert_eq!(field_of(refusal(error)), Field::Edge);
    }
}

#[test]
fn other_slots_wait_until_the_released_save_is_carried_over() {
    let (mut flash, mut buffer) = (released(Geometry::bytewise(1200), 0, 2).0, [0; 512]);
    let mut save_in = |flash: &mut Flash, slot| {
        let (mut journal, mut world) =
            (Journal::in_slot(flash, 0..1200, slot, 3), world(&mut buffer));
        journal.load(&mut world, &mut Scratch::new())?;
        journal.start_afresh();
        journal.save(&mut world, &[slot], &mut Scratch::new())
    };
    assert_eq!(
        [0, 1].map(|slot| state_of(&mut flash, slot)),
        [Ok(b"old".to_vec()), Err(Error::NoSave.into())]
    );
    let saves = [1, 0, 1].map(|slot| save_in(&mut flash, slot));
    assert_eq!(saves, [Err(Error::NotLoaded.into()), Ok(()), Ok(())]);
    assert_eq!([0, 1].map(|slot| state_of(&mut flash, slot)), [Ok(vec![0]), Ok(vec![1])]);
}

#[test]
fn released_banks_whose_newer_copy_is_torn_are_recovered() {
    let (mut flash, _) = released(SRAM, 1, 2);
    let range = 1..SRAM.capacity;
    assert_eq!(Journal::new(flash.clone(), range.clone()).scan(), Ok(Status::Good));
    flash.bytes[1 + 300 + 20] ^= 1;
    assert_eq!(Journal::new(flash, range).scan(), Ok(Status::Recovered));
}
