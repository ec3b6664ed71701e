//! Ordinary calls in an unlucky order, none of which may lose a save or wear the memory out.

use pocketvox::codec::{Cursor, VwrHeader, VwrReader};
use pocketvox::save::{Geometry, Journal, Sram, Status, Storage};
use pocketvox::world::{Air, Scratch, Step};
use pocketvox::{Block, Error, Field, Fixed, Pos, Region, StreamError, World};

use crate::models::flash::{Fault, Flash};
use crate::models::terrain::Terrain;

pub type Game = World<Air<Block>, Fixed<16_384>, 4>;

pub const STONE: Block = Block::of::<1>();
pub const WOOD: Block = Block::of::<2>();

/// Its window is ten chunks in a row.
pub fn game() -> Game {
    World::over_air(Fixed::new(), Region::sized([0; 3], [10, 1, 1])).unwrap()
}

pub fn scratch() -> Scratch<Block, 4> {
    Scratch::new()
}

pub fn sram(capacity: u32) -> Flash {
    Flash::new(Geometry::bytewise(capacity))
}

pub fn nor(capacity: u32, erase_size: u32) -> Flash {
    Flash::new(Geometry { capacity, read_size: 1, write_size: 4, erase_size })
}

pub fn card(capacity: u32) -> Flash {
    let mut card = Flash::new(Geometry { erase_size: 512, ..Geometry::bytewise(capacity) });
    card.is_disk = true;
    card.tear_size = 512;
    card
}

pub fn open<S: Storage>(storage: S) -> Journal<S> {
    let capacity = storage.geometry().capacity;
    Journal::new(storage, 0..capacity)
}

/// A journal that has saved a stone at the origin, and its world.
fn with_a_stone(flash: Flash) -> (Journal<Flash>, Game) {
    let (mut journal, mut world) = (open(flash), game());
    world.set([0; 3], STONE).unwrap();
    journal.save(&mut world, b"old", &mut scratch()).unwrap();
    (journal, world)
}

/// What the next start finds.
pub fn restarted(flash: &Flash) -> Game {
    let (mut flash, mut world) = (flash.clone(), game());
    flash.calm();
    open(flash).resume(&mut world, &mut scratch()).unwrap();
    world
}

fn field<T>(result: Result<T, StreamError<Fault>>) -> Option<Field> {
    match result {
        Err(StreamError::Refused(Error::Format(error))) => Some(error.field),
        _ => None,
    }
}

#[test]
fn no_error_leaves_the_journal_open_over_a_world_that_it_did_not_load() {
    for (in_step, in_load) in (0..12).flat_map(|step| (0..6).map(move |load| (step, load))) {
        let (mut journal, mut world) = with_a_stone(sram(1024));
        world.set([5, 0, 0], WOOD).unwrap();
        journal.storage_mut().good_reads = Some(in_step);
        let _ = journal.step(&mut world, b"new", 500, &mut scratch());
        journal.storage_mut().good_reads = Some(in_load);
        let loaded = journal.load(&mut world, &mut scratch());
        journal.storage_mut().calm();
        let saved = journal.save(&mut world, b"later", &mut scratch());
        assert_eq!(saved.err(), loaded.err().map(|_| Error::NotLoaded.into()));
        assert_eq!(restarted(journal.storage()).get([0; 3]), Some(STONE));
    }
}

#[test]
fn a_load_in_steps_reaches_the_journal_whole() {
    type Cube = World<Air<Block>, Fixed<8192>, 10>;
    let cube = || Cube::over_air(Fixed::new(), Region::sized([0; 3], [2; 3])).unwrap();
    let (mut source, mut file, scratch) = (cube(), [0; 4096], &mut Scratch::new());
    source.fill_box(source.bounds(), STONE).unwrap();
    source.write_vwr(VwrHeader::new(2), &mut file[..], scratch).unwrap();

    let stones = |world: &Cube| world.find(world.bounds(), |block| block == STONE).count();
    let saved_stones = |flash: &Flash| {
        let mut loaded = cube();
        open(flash.clone()).load(&mut loaded, &mut Scratch::new()).unwrap();
        stones(&loaded)
    };
    for (chunks, budget) in
        [1, 3].into_iter().flat_map(|chunks| [1, 60, 500].map(|budget| (chunks, budget)))
    {
        let (mut journal, mut world, mut seen) = (open(sram(4096)), cube(), [0; 64]);
        let mut reader = VwrReader::open(Cursor::new(&file), &mut seen).unwrap();
        while world.load_vwr(&mut reader, chunks, scratch).unwrap() == Step::Pending {
            if journal.step(&mut world, &[], budget, scratch).unwrap() == Step::Done {
                assert_eq!(saved_stones(journal.storage()), stones(&world));
            }
        }
        journal.save(&mut world, &[], scratch).unwrap();
        assert_eq!(saved_stones(journal.storage()), 8000);
    }
}

#[test]
fn a_save_of_another_range_or_number_of_slots_is_refused_by_name() {
    let layouts = [(0..6144, 1), (0..6144, 2), (0..6144, 3), (0..8192, 2), (512..6656, 1)];
    for start in [sram(8192), nor(8192, 512)] {
        for (old, new) in layouts.iter().flat_map(|old| layouts.iter().map(move |new| (old, new))) {
            let (mut flash, mut world) = (start.clone(), game());
            world.set([0; 3], STONE).unwrap();
            let mut journal = Journal::in_slot(&mut flash, old.0.clone(), old.1 - 1, old.1);
            // The commits reach past the start of any later range.
            (0..30).for_each(|n| journal.save(&mut world, &[n; 8], &mut scratch()).unwrap());
            let before = flash.bytes.clone();
            for slot in (0..new.1).filter(|_| old != new) {
                let mut journal = Journal::in_slot(&mut flash, new.0.clone(), slot, new.1);
                assert_eq!(journal.salvage(), Ok(Status::Damaged), "{old:?} as {new:?}");
                assert_eq!(field(journal.load(&mut game(), &mut scratch())), Some(Field::Range));
                assert_eq!(
                    journal.save(&mut game(), &[], &mut scratch()),
                    Err(Error::NotLoaded.into())
                );
            }
            assert!(flash.bytes == before);

            let mut journal = Journal::in_slot(&mut flash, new.0.clone(), 0, new.1);
            journal.start_afresh();
            journal.save(&mut game(), b"new", &mut scratch()).unwrap();
            let mut journal = Journal::in_slot(&mut flash, new.0.clone(), 0, new.1);
            assert_eq!(journal.read_state(&mut [0; 3]), Ok(&b"new"[..]), "{old:?} as {new:?}");
        }
    }
}

#[test]
fn a_save_of_another_range_is_refused_by_name_after_a_cut_has_erased_its_first_head() {
    let (mut journal, mut world) = with_a_stone(nor(4096, 256));
    let mut number = 0;
    while !journal.storage().bytes[2048..].starts_with(b"JPVX") {
        number += 1;
        journal.save(&mut world, &[number; 8], &mut scratch()).unwrap();
    }
    let mut flash = journal.into_storage();
    flash.erase(0, 256).unwrap();
    assert_eq!(restarted(&flash).get([0; 3]), Some(STONE));

    let mut journal = Journal::new(flash, 0..3584);
    assert_eq!(journal.salvage(), Ok(Status::Damaged));
    assert_eq!(field(journal.load(&mut game(), &mut scratch())), Some(Field::Range));
}

#[test]
fn an_empty_slot_clears_a_world_of_another_save_and_keeps_one_that_was_just_built() {
    let (mut journal, saved) = with_a_stone(sram(1024));
    let (mut loaded, mut built) = (game(), game());
    journal.load(&mut loaded, &mut scratch()).unwrap();
    built.set([0; 3], WOOD).unwrap();
    for (mut world, expected) in [(saved, Block::AIR), (loaded, Block::AIR), (built, WOOD)] {
        let mut empty = open(sram(1024));
        assert_eq!(empty.load(&mut world, &mut scratch()), Ok(Status::Empty));
        empty.save(&mut world, &[], &mut scratch()).unwrap();
        assert_eq!(restarted(empty.storage()).get([0; 3]), Some(expected));
    }
}

#[test]
fn a_swapped_card_is_refused_until_the_right_one_is_back() {
    let (mut other, mut stranger) = (open(card(4096)), game());
    stranger.set([9, 0, 0], WOOD).unwrap();
    other.save(&mut stranger, b"old", &mut scratch()).unwrap();
    for wrong in [card(4096), other.into_storage()] {
        let (mut journal, mut world) = with_a_stone(card(4096));
        let right = std::mem::replace(journal.storage_mut(), wrong.clone());
        assert_eq!(journal.save(&mut world, b"old", &mut scratch()), Err(Error::NotLoaded.into()));
        let mut idle_steps = (0..300).map(|_| journal.step(&mut world, b"old", 99, &mut scratch()));
        assert!(idle_steps.any(|step| step == Err(Error::NotLoaded.into())));
        world.set([1, 0, 0], STONE).unwrap();
        assert_eq!(journal.save(&mut world, b"new", &mut scratch()), Err(Error::NotLoaded.into()));
        assert!(journal.storage().bytes == wrong.bytes);

        *journal.storage_mut() = right;
        journal.save(&mut world, b"new", &mut scratch()).unwrap();
        assert_eq!(restarted(journal.storage()).get([1, 0, 0]), Some(STONE));
    }
}

#[test]
fn no_idle_step_is_done_on_a_swapped_card() {
    for state in [&b""[..], b"old"] {
        // The other card has the same state at the same address.
        let [(mut journal, mut world), (other, _)] = [STONE, WOOD].map(|block| {
            let (mut journal, mut world) = (open(card(4096)), game());
            world.set([0; 3], block).unwrap();
            journal.save(&mut world, state, &mut scratch()).unwrap();
            (journal, world)
        });
        assert_eq!(journal.step(&mut world, state, 99, &mut scratch()), Ok(Step::Done));
        *journal.storage_mut() = other.into_storage();
        let step = journal.step(&mut world, state, 99, &mut scratch());
        assert_eq!(step, Err(Error::NotLoaded.into()));
    }
}

#[test]
fn starting_afresh_on_a_swapped_card_never_leaves_out_chunks_that_are_on_the_old_one() {
    let others = [card(16_384), with_a_stone(card(16_384)).0.into_storage()];
    for (wrong, is_loaded) in others.iter().flat_map(|card| [(card, false), (card, true)]) {
        // Chunks are only in the journal after they were evicted, and after a load.
        let (mut journal, scratch) = (open(card(16_384)), &mut scratch());
        let mut world: World<_, _, 4> =
            World::over_air(Fixed::<512>::new(), Region::at([0; 3])).unwrap();
        for x in 0..40 {
            journal.travel(&mut world, [x, 0, 0], scratch).unwrap();
            world.set([4 * x, 0, 0], STONE).unwrap();
            journal.save(&mut world, &[], scratch).unwrap();
        }
        if is_loaded {
            journal.load(&mut world, scratch).unwrap();
        }
        world.set([4 * 39, 0, 0], WOOD).unwrap();
        let right = std::mem::replace(journal.storage_mut(), wrong.clone());
        for _ in 0..2 {
            journal.start_afresh();
            let saved = journal.save(&mut world, &[], scratch);
            assert!(matches!(saved, Err(StreamError::Refused(Error::Evicted { .. }))), "{saved:?}");
        }
        assert!(journal.storage().bytes == wrong.bytes);

        *journal.storage_mut() = right;
        assert_eq!(journal.save(&mut world, &[], scratch), Ok(()), "the right card is back");
        assert_eq!(restarted(journal.storage()).get([4 * 39, 0, 0]), Some(WOOD));
        assert_eq!(journal.extent(), Ok(Region::sized([0; 3], [40, 1, 1])));
    }
}

#[test]
fn a_slot_that_a_second_journal_has_deleted_or_added_to_is_refused() {
    for (flash, deletes) in [sram(2048), nor(4096, 256), card(4096)]
        .iter()
        .flat_map(|flash| [(flash, true), (flash, false)])
    {
        let (mut journal, mut world) = with_a_stone(flash.clone());
        let (mut second, mut other) = (open(journal.storage_mut()), game());
        second.load(&mut other, &mut scratch()).unwrap();
        if deletes { second.delete() } else { second.save(&mut other, b"second", &mut scratch()) }
            .unwrap();
        world.set([1, 0, 0], STONE).unwrap();
        assert_eq!(journal.save(&mut world, b"new", &mut scratch()), Err(Error::NotLoaded.into()));

        journal.start_afresh();
        journal.save(&mut world, b"new", &mut scratch()).unwrap();
        assert_eq!(restarted(journal.storage()).get([1, 0, 0]), Some(STONE));
    }
}

#[test]
fn another_world_over_another_base_is_refused_and_reset_over_goes_on_to_the_next_level() {
    let (mut journal, _) = with_a_stone(sram(1024));
    let mut buffer = [0; 512];
    let mut hills =
        World::with_window(Terrain::<Block>::NEW, &mut buffer[..], Region::at([0; 3])).unwrap();
    let step = journal.step(&mut hills, &[], 500, &mut scratch());
    assert_eq!(step, Err(Error::WrongBase { saved: 0, current: 0x7E44 }.into()));
    assert_eq!(restarted(journal.storage()).get([0; 3]), Some(STONE));

    let level =
        |identity| pocketvox::world::Generator::new(identity, (|_| Block::AIR) as fn(Pos) -> Block);
    let mut world = World::with_window(level(1), &mut buffer[..], Region::at([0; 3])).unwrap();
    let mut journal = open(sram(1024));
    journal.save(&mut world, &[], &mut scratch()).unwrap();
    world.reset_over(level(2), world.window()).unwrap();
    journal.save(&mut world, &[], &mut scratch()).unwrap();
    assert_eq!(open(journal.into_storage()).inspect().unwrap().identity, 2);
}

#[test]
fn a_state_that_changes_in_every_frame_takes_at_most_100_erases_an_hour() {
    let (mut journal, mut world, scratch) = (open(nor(8192, 4096)), game(), &mut scratch());
    let mut commits = 0;
    for frame in 0..60 * 60 * 60u32 {
        let step = journal.step(&mut world, &frame.to_le_bytes(), 128, scratch).unwrap();
        commits += u32::from(step == Step::Done);
    }
    assert!(journal.storage().erases <= 100 && (700..800).contains(&commits), "{commits}");

    // A loop until `Done` ends, and `save` does not wait.
    assert!((0..=300).any(|_| journal.step(&mut world, b"end", 128, scratch) == Ok(Step::Done)));
    journal.save(&mut world, b"now", scratch).unwrap();
    assert_eq!(open(journal.into_storage()).read_state(&mut [0; 3]), Ok(&b"now"[..]));
}

#[test]
fn one_world_that_is_stepped_into_two_journals_wears_neither() {
    let (mut journals, mut world) =
        ([0..8192, 8192..16_384].map(|range| Journal::new(nor(16_384, 4096), range)), game());
    world.set([0; 3], STONE).unwrap();
    for _ in 0..3600 {
        journals
            .iter_mut()
            .for_each(|journal| _ = journal.step(&mut world, &[], 128, &mut scratch()));
    }
    assert!(journals.iter().all(|journal| journal.storage().erases <= 1));
    assert_eq!(journals[0].save(&mut world, &[], &mut scratch()), Err(Error::NotLoaded.into()));
}

#[test]
fn a_memory_that_keeps_nothing_is_not_erased_in_every_frame() {
    let (mut journal, mut world) = (open(nor(8192, 4096)), game());
    journal.storage_mut().worn = 0..8192;
    let steps: Vec<_> =
        (0..3600).map(|_| journal.step(&mut world, &[], 128, &mut scratch())).collect();
    assert!(steps.contains(&Err(Error::NotKept.into())) && !steps.contains(&Ok(Step::Done)));
    assert!(journal.storage().erases <= 13);
}

#[cfg(feature = "embedded-storage-async")]
#[test]
fn an_entry_that_is_larger_than_the_awaited_buffer_erases_nothing() {
    use crate::models::flash::awaited::{Driver, block_on};

    let flash =
        Flash::new(Geometry { capacity: 8192, read_size: 4, write_size: 16, erase_size: 64 });
    let mut journal = pocketvox::save::AsyncJournal::<_, 1024>::new(Driver(flash), 0..8192);
    let mut world = game();
    block_on(journal.save(&mut world, &[], &mut scratch())).unwrap();
    world.set_record([0; 3], 1, &[1; 600]).unwrap();
    let erases = journal.storage_mut().0.erases;
    let steps: Vec<_> =
        (0..3600).map(|_| block_on(journal.step(&mut world, &[], 128, &mut scratch()))).collect();
    assert_eq!(journal.storage_mut().0.erases, erases);
    assert!(matches!(
        steps[3599],
        Err(StreamError::Refused(Error::SliceTooShort { needed: 1100..1250 }))
    ));
}

/// Flash with ECC whose driver does not say which errors mean damage.
struct Unaware(Flash);

impl Storage for Unaware {
    type Error = Fault;

    fn geometry(&self) -> Geometry {
        self.0.geometry()
    }

    fn read(&mut self, address: u32, buffer: &mut [u8]) -> Result<(), Fault> {
        self.0.read(address, buffer)
    }

    fn write(&mut self, address: u32, bytes: &[u8]) -> Result<(), Fault> {
        self.0.write(address, bytes)
    }

    fn erase(&mut self, address: u32, len: u32) -> Result<(), Fault> {
        self.0.erase(address, len)
    }

    fn sync(&mut self) -> Result<(), Fault> {
        self.0.sync()
    }

    fn tear_size(&self) -> u32 {
        self.0.tear_size
    }
}

#[test]
fn a_slot_that_cannot_be_read_can_be_deleted_or_started_afresh() {
    let (mut journal, mut world) = with_a_stone(nor(2048, 256));
    journal.storage_mut().has_ecc = true;
    journal.storage_mut().power = Some(9);
    journal.save(&mut world, b"cut", &mut scratch()).unwrap_err();
    let mut torn = journal.into_storage();
    torn.calm();
    assert_eq!(open(Unaware(torn.clone())).scan(), Err(StreamError::Io(Fault::TornWord)));

    let mut journal = open(Unaware(torn.clone()));
    journal.delete().unwrap();
    assert_eq!(open(journal.into_storage()).scan(), Ok(Status::Empty));

    let mut journal = open(Unaware(torn));
    journal.start_afresh();
    let mut world = game();
    assert!(
        (0..99).any(|_| journal.step(&mut world, b"new", 128, &mut scratch()) == Ok(Step::Done))
    );
    assert_eq!(open(journal.into_storage()).read_state(&mut [0; 3]), Ok(&b"new"[..]));
}

#[test]
fn a_refused_resume_leaves_the_window_where_it_was() {
    let (mut journal, mut world) = with_a_stone(sram(2048));
    journal.travel(&mut world, [50, 0, 0], &mut scratch()).unwrap();
    world.set_record([200, 0, 0], 1, &[1; 300]).unwrap();
    journal.save(&mut world, &[], &mut scratch()).unwrap();

    let (mut buffer, home) = ([0; 128], game().window());
    let mut hills = World::with_window(Terrain::<Block>::NEW, &mut buffer[..], home).unwrap();
    journal.resume(&mut hills, &mut scratch()).unwrap_err();
    assert_eq!(hills.window(), home);
    let mut cramped = World::over_air(&mut buffer[..], home).unwrap();
    journal.resume(&mut cramped, &mut scratch()).unwrap_err();
    assert_eq!(cramped.window(), home);
}

#[test]
fn a_save_after_nothing_but_a_move_stores_the_window() {
    let (mut journal, mut world) = with_a_stone(sram(1024));
    journal.travel(&mut world, [50, 0, 0], &mut scratch()).unwrap();
    journal.save(&mut world, b"old", &mut scratch()).unwrap();
    assert_eq!(restarted(journal.storage()).window().min, [50, 0, 0]);
}

#[test]
fn a_new_state_with_the_hash_of_the_last_is_saved() {
    // The first two share their FNV-1a. The others differ by CRC-32C's polynomial, so they share that.
    let states: [&[u8]; 4] = [b"declinate", b"macallums", &[0; 5], &[0xF1, 0x76, 0xEC, 0x05, 0x01]];
    let (mut memory, mut world) = ([0; 1024], game());
    let mut journal = open(Sram(&mut memory));
    for state in states {
        journal.save(&mut world, state, &mut scratch()).unwrap();
        assert_eq!(journal.read_state(&mut [0; 9]), Ok(state));
    }
}

#[cfg(feature = "std")]
mod files {
    use pocketvox::codec::FromStd;
    use pocketvox::save::{File, Stream};

    fn path(name: &str) -> std::path::PathBuf {
        std::env::temp_dir().join(format!("pocketvox-{name}-{}", std::process::id()))
    }

    #[test]
    fn a_stream_refuses_a_file_that_it_cannot_sync() {
        let mut file = std::fs::File::create(path("stream")).unwrap();
        let borrowed =
            Stream::open(FromStd(&mut file), 8192, 4096).err().map(|error| error.to_string());
        let is_refused = Stream::open(FromStd(file), 8192, 4096).is_err();
        std::fs::remove_file(path("stream")).unwrap();
        assert!(is_refused && borrowed.is_some_and(|error| error.contains("save::File")));
        assert!(Stream::open(FromStd(std::io::Cursor::new(Vec::new())), 8192, 4096).is_ok());
    }

    #[test]
    fn a_file_is_locked_while_it_is_open() {
        let first = File::open(path("lock"), 8192).unwrap();
        let second = File::open(path("lock"), 8192).map(drop).map_err(|error| error.kind());
        drop(first);
        let third = File::open(path("lock"), 8192).map(drop).map_err(|error| error.kind());
        std::fs::remove_file(path("lock")).unwrap();
        assert_eq!([second, third], [Err(std::io::ErrorKind::WouldBlock), Ok(())]);
    }
}
