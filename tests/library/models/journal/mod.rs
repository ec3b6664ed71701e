//! A game that saves through a journal, held to a model under every fault of its memory.

mod plain;

use std::collections::BTreeMap;

use pocketvox::save::{Geometry, Journal, Status};
use pocketvox::world::{Scratch, Step};
use pocketvox::{Block, Error, Pos, Region, StreamError, World, budget};

#[allow(unused_imports, reason = "each fuzz target and test takes what it needs")]
pub use self::plain::{decode, parse};
use super::Dice;
use super::flash::{Fault, Flash, PowerCut};
use super::terrain::Terrain;
use super::world_model::Model;

/// The chunks that the window moves among.
pub const LAND: Region = Region::new([-3, -1, 0], [2, -1, 1]);
pub const HOME: Region = Region::sized([-1, -1, 0], [2, 1, 1]);

pub type Land = Model<Block, 4>;
/// A world's contents and the game's own state.
pub type Picture = (Land, Vec<u8>);
pub type Failure = StreamError<Fault>;

/// A world with room for a few chunks of [`LAND`], or for all.
pub type Roamed<'a> = World<Terrain<Block>, &'a mut [u8], 4>;

pub fn untouched() -> Land {
    Model::of_base(&Terrain::NEW, LAND)
}

/// A journal that blocks or one that is awaited, on all of a flash but its first erase unit.
#[allow(clippy::large_enum_variant, reason = "there is one at a time")]
pub enum Either {
    Blocking(Journal<Flash>),
    #[cfg(feature = "embedded-storage-async")]
    Awaited(pocketvox::save::AsyncJournal<super::flash::awaited::Driver, 2048>),
}

macro_rules! call {
    ($either:expr, $method:ident($($argument:expr),*)) => {
        match $either {
            Either::Blocking(journal) => journal.$method($($argument),*),
            #[cfg(feature = "embedded-storage-async")]
            Either::Awaited(journal) => super::flash::awaited::block_on(journal.$method($($argument),*)),
        }
    };
}

impl Either {
    pub fn open(flash: Flash, is_awaited: bool) -> Self {
        let range = flash.geometry.erase_size..flash.geometry.capacity;
        #[cfg(feature = "embedded-storage-async")]
        if is_awaited {
            let mut journal =
                pocketvox::save::AsyncJournal::new(super::flash::awaited::Driver(flash), range);
            journal.set_damage(|error| *error == Fault::TornWord);
            return Self::Awaited(journal);
        }
        let _ = is_awaited;
        Self::Blocking(Journal::new(flash, range))
    }

    pub fn flash(&mut self) -> &mut Flash {
        match self {
            Self::Blocking(journal) => journal.storage_mut(),
            #[cfg(feature = "embedded-storage-async")]
            Self::Awaited(journal) => &mut journal.storage_mut().0,
        }
    }

    pub fn load(&mut self, world: &mut Roamed<'_>) -> Result<Status, Failure> {
        call!(self, load(world, &mut Scratch::new()))
    }

    pub fn step(
        &mut self,
        world: &mut Roamed<'_>,
        state: &[u8],
        budget: usize,
    ) -> Result<Step, Failure> {
        call!(self, step(world, state, budget, &mut Scratch::new()))
    }

    pub fn travel(&mut self, world: &mut Roamed<'_>, chunk: Pos) -> Result<(), Failure> {
        call!(self, travel(world, chunk, &mut Scratch::new()))
    }

    /// All that the journal holds, as a new game with room for it would find.
    pub fn picture(&mut self) -> Result<Option<Picture>, Failure> {
        let mut buffer = vec![0; 8192];
        let mut world = World::with_window(Terrain::NEW, &mut buffer[..], HOME).unwrap();
        if self.load(&mut world)? == Status::Empty {
            return Ok(None);
        }
        assert!(!world.has_unsaved());
        let mut land = BTreeMap::new();
        for chunk in LAND.positions().filter(|chunk| chunk[0] % 2 != 0) {
            self.travel(&mut world, chunk)?;
            land.extend(Model::of_world(&world).0);
        }
        let mut state = [0; 400];
        Ok(Some((Model(land), call!(self, read_state(&mut state))?.to_vec())))
    }
}

pub fn flash_of(dice: &mut Dice<'_>) -> (Flash, bool) {
    let kind = dice.below(5);
    let (read_size, write_size, erase_size) = match kind {
        0 => (1, 1, 1),
        1 => (1, 1, dice.pick(&[64, 96, 512])),
        2 => (4, 16, 64),
        _ => {
            let (read, write) = (dice.pick(&[1, 4, 16]), dice.pick(&[1, 2, 8, 64, 256]));
            (read, write, read.max(write) * dice.pick(&[3, 4, 32]))
        }
    };
    let capacity = erase_size * (1 + 2 * dice.pick(&[3000u32, 1500, 600]).div_ceil(erase_size));
    let mut flash = Flash::new(Geometry { capacity, read_size, write_size, erase_size });
    if kind == 1 {
        (flash.is_disk, flash.tear_size) = (true, erase_size);
    }
    // The code that corrects errors covers a unit of writing, which no read may exceed.
    (flash.noise, flash.has_ecc) =
        (dice.any(), dice.any::<bool>() && kind > 1 && read_size <= write_size);
    (flash, kind == 2)
}

/// Plays, saves and travels, while the power is cut, bytes wear out and reads fail.
pub fn recovery(data: &[u8]) {
    let dice = &mut Dice::new(data);
    let (mut flash, is_awaited) = flash_of(dice);
    let mut buffer = vec![0; dice.pick(&[700, 700, 4096])];
    // What a start may find: the last commit, or one whose step failed at the very end.
    let mut allowed = vec![None];
    loop {
        (flash.power, flash.good_reads) = (None, None);
        let mut journal = Either::open(flash.clone(), is_awaited && dice.any());
        let found = match journal.picture() {
            // With no commit to go back to, a disk that tore the first one can only look damaged.
            Err(_) if flash.is_disk && allowed[0].is_none() && allowed.len() > 1 => return,
            found => found.unwrap(),
        };
        assert!(allowed.contains(&found), "neither the last commit nor the new one");
        let start = flash.geometry.erase_size as usize;
        assert!(flash.bytes[..start].iter().all(|&byte| byte == 0xFF), "written outside the range");
        if !flash.has_ecc {
            let state = parse(&flash.bytes[start..], flash.geometry.erase_size).state();
            assert_eq!(state, found.as_ref().map(|picture| picture.1.clone()));
        }
        if !dice.has_more() {
            return;
        }
        let mut world = World::with_window(Terrain::NEW, &mut buffer[..], HOME).unwrap();
        let mut journal = Either::open(flash, is_awaited && dice.any());
        match journal.load(&mut world) {
            // The window may hold more here than where the save was made, and there it must fit.
            Err(StreamError::Refused(Error::Full { .. })) => {
                assert_eq!(journal.step(&mut world, &[], 1), Err(Error::NotLoaded.into()));
                world.reset(call!(&mut journal, inspect()).unwrap().window).unwrap();
                journal.load(&mut world)
            }
            loaded => loaded,
        }
        .unwrap();
        let now = found.clone().unwrap_or((untouched(), vec![]));
        let mut game = Game { journal, world, now, allowed: vec![found] };
        while dice.has_more() && game.play(dice) {
            let seen = Model::of_world(&game.world);
            assert!(seen.0.iter().all(|(chunk, contents)| game.now.0.0[chunk] == *contents));
        }
        (flash, allowed) = (game.journal.flash().clone(), game.allowed);
    }
}

struct Game<'a> {
    journal: Either,
    world: Roamed<'a>,
    now: Picture,
    allowed: Vec<Option<Picture>>,
}

impl Game<'_> {
    /// Does one thing, and says whether the power is still on.
    fn play(&mut self, dice: &mut Dice<'_>) -> bool {
        let flash = self.journal.flash();
        match dice.below(64) {
            0..22 => self.edit(dice),
            22..32 => self.travel(dice),
            32..50 => {
                return self.step(dice.pick(&[1, 40, 200, 700, usize::MAX]))
                    != Err(StreamError::Io(PowerCut));
            }
            50..55 => {
                let mut step = Ok(Step::Pending);
                for _ in 0..20_000 {
                    step = self.step(usize::MAX);
                    if step != Ok(Step::Pending) {
                        break;
                    }
                }
                assert_ne!(step, Ok(Step::Pending), "it never finishes");
                return step != Err(StreamError::Io(PowerCut));
            }
            55..57 => self.now.1 = vec![dice.any(); dice.pick(&[0, 1, 5, 5, 300])],
            57..59 => {
                let scale = dice.pick(&[60, 300, 2000]);
                flash.power = Some(dice.below(scale));
            }
            59 => flash.good_reads = Some(dice.below(12)),
            60 => {
                let worn = dice.below(flash.bytes.len());
                flash.worn = worn..worn + dice.pick(&[0, 1, 1, 30]);
            }
            61 if dice.any() => self.reset(),
            61 => return self.delete(),
            _ => return false,
        }
        true
    }

    fn edit(&mut self, dice: &mut Dice<'_>) {
        let (world, value) = (&mut self.world, dice.value());
        let (pos, chunk) = (dice.pos(world.bounds()), dice.pos(world.window()));
        let _ = match dice.below(8) {
            0 | 1 => world.fill_box(dice.region(world.bounds()), value),
            2 => world.set_record(pos, 1, &dice.payload()),
            3 => world.revert_chunk(chunk),
            4 if dice.any() => world.remove_records(pos).map(drop),
            4 => {
                world.mark_saved();
                Ok(())
            }
            _ => world.set(pos, value),
        };
        self.now.0.0.extend(Model::of_world(world).0);
    }

    fn travel(&mut self, dice: &mut Dice<'_>) {
        let (to, from) = ([dice.between(-3, 1), -1, dice.between(0, 1)], self.world.window());
        let written = self.journal.flash().work_done;
        match self.journal.travel(&mut self.world, to) {
            Ok(()) => assert_eq!(self.world.window().min, to),
            Err(StreamError::Io(Fault::Glitch) | StreamError::Refused(Error::Full { .. })) => {
                assert_eq!(self.world.window(), from)
            }
            Err(error) => panic!("{error}"),
        }
        assert_eq!(self.journal.flash().work_done, written);
    }

    fn step(&mut self, bytes: usize) -> Result<Step, Failure> {
        let flash = self.journal.flash();
        let (erases, written, was_unsaved) =
            (flash.erases, flash.bytes_written, self.world.has_unsaved());
        let step = self.journal.step(&mut self.world, &self.now.1, bytes);
        let flash = self.journal.flash();
        let Geometry { read_size, write_size, erase_size, .. } = flash.geometry;
        assert!(flash.erases <= erases + 1 || erase_size == 1);
        let unit = read_size.max(write_size) as usize;
        let least = 2 * budget::journal_entry(400) + budget::journal_commit(self.now.1.len(), unit);
        assert!(flash.bytes_written - written <= bytes.max(least).saturating_add(40 + unit));
        match step {
            Ok(Step::Done) => {
                assert!(!self.world.has_unsaved());
                assert!(flash.synced || !flash.is_disk || flash.bytes_written == written);
                self.allowed = vec![Some(self.now.clone())];
                return step;
            }
            Ok(Step::Pending) | Err(StreamError::Refused(Error::Full { .. })) => {}
            Err(StreamError::Refused(Error::NotKept)) => assert!(flash.bytes_written != written),
            Err(StreamError::Io(PowerCut | Fault::Glitch)) => {
                self.allowed.push(Some(self.now.clone()))
            }
            Err(error) => panic!("{error}"),
        }
        assert!(self.world.has_unsaved() || !was_unsaved);
        step
    }

    fn reset(&mut self) {
        self.world.reset(self.world.window()).unwrap();
        self.now.0 = untouched();
    }

    fn delete(&mut self) -> bool {
        self.reset();
        match call!(&mut self.journal, delete()) {
            Ok(()) => self.allowed = vec![None],
            Err(StreamError::Refused(error)) => assert_eq!(error, Error::NotKept),
            Err(StreamError::Io(fault)) => {
                self.allowed.push(None);
                return fault != PowerCut;
            }
        }
        true
    }
}
