//! A game that saves through a journal, held to a model under every fault of its memory.

mod decode;
mod loading;
mod plain;
mod recovery;

use std::collections::BTreeMap;

use pocketvox::save::{Journal, Status, TableRow};
use pocketvox::world::{Scratch, Step};
use pocketvox::{Block, Error, Field, Pos, Region, StreamError, World};

#[allow(unused_imports, reason = "each fuzz target and test takes what it needs")]
pub use self::{decode::decode, loading::loading, plain::parse, recovery::recovery};
use super::flash::{Fault, Flash};
use super::terrain::Terrain;
use super::world_model::Model;

/// The chunks that the window moves among. They are more than the table has rows.
pub const LAND: Region = Region::new([-3, -1, 0], [2, -1, 1]);
pub const HOME: Region = Region::sized([-1, -1, 0], [2, 1, 1]);

type Table = [TableRow; 8];

pub type Land = Model<Block, 4>;
/// A world's contents and the game's own state.
pub type Picture = (Land, Vec<u8>);
pub type Failure = StreamError<Fault>;

/// A world with room for a few chunks of [`LAND`], or for all.
pub type Roamed<'a> = World<Terrain<Block>, &'a mut [u8], 4>;

pub fn untouched() -> Land {
    Model::of_base(&Terrain::NEW, LAND)
}

pub fn is_damage(failure: &Failure) -> bool {
    matches!(failure, StreamError::Refused(Error::Format(error)) if error.field == Field::Frame)
}

/// A journal that blocks or one that is awaited, on all of a flash but its first erase unit.
#[allow(clippy::large_enum_variant, reason = "there is one at a time")]
pub enum Either {
    Blocking(Journal<Flash, 256, Table>),
    #[cfg(feature = "embedded-storage-async")]
    Awaited(pocketvox::save::AsyncJournal<super::flash::awaited::Driver, 2048, Table>),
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
    /// It commits as soon as it can.
    pub fn open(flash: Flash, is_awaited: bool) -> Self {
        let range = flash.geometry.erase_size..flash.geometry.capacity;
        #[cfg(feature = "embedded-storage-async")]
        if is_awaited {
            let driver = super::flash::awaited::Driver(flash);
            let mut journal =
                pocketvox::save::AsyncJournal::with_table(driver, range, 0, 1, Table::default());
            journal.set_damage(|error| *error == Fault::TornWord);
            journal.set_commit_spacing(0);
            return Self::Awaited(journal);
        }
        let _ = is_awaited;
        let mut journal = Journal::with_table(flash, range, 0, 1, Table::default());
        journal.set_commit_spacing(0);
        Self::Blocking(journal)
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

    pub fn resume(&mut self, world: &mut Roamed<'_>) -> Result<Status, Failure> {
        call!(self, resume(world, &mut Scratch::new()))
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

    pub fn salvage(&mut self) -> Result<Status, Failure> {
        call!(self, salvage())
    }

    pub fn delete(&mut self) -> Result<(), Failure> {
        call!(self, delete())
    }

    pub fn state(&mut self) -> Result<Vec<u8>, Failure> {
        let state = &mut [0; 400];
        Ok(call!(self, read_state(state))?.to_vec())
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
        Ok(Some((Model(land), self.state()?)))
    }
}
