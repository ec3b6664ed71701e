//! The save in the cartridge's RAM. It is written a little in each frame, while the game goes on.

use core::mem::MaybeUninit;

use pocketvox::save::{Journal, Sram, Status};
use pocketvox::world::{Scratch, Step};
use pocketvox::{Block, Error};

use crate::hardware::{CartridgeRam, log};
use crate::player::{Player, State};
use crate::{EDGE, Land, terrain};

/// The bytes that one frame may add to the journal.
const BUDGET: usize = 64;

/// The frames from the end of one save to the start of the next.
const PAUSE: u32 = 30;

pub struct Autosave {
    journal: Journal<Sram<CartridgeRam>>,
    scratch: Scratch<Block, EDGE>,
    frames_to_wait: u32,
    pub is_failing: bool,
}

impl Autosave {
    // In line, the copy that is built on the stack would stay in the frame of the whole game.
    #[inline(never)]
    pub fn new_in(place: &mut MaybeUninit<Self>) -> &mut Self {
        place.write(Self {
            journal: Journal::new(Sram(CartridgeRam), 0..CartridgeRam::LEN),
            scratch: Scratch::new(),
            frames_to_wait: PAUSE,
            is_failing: false,
        })
    }

    /// Brings back the saved world and its player, if there is a save.
    ///
    /// After an error the journal keeps that save, and refuses to write until [`Self::start_afresh`].
    pub fn resume(&mut self, world: &mut Land) -> Result<Option<Player>, Error> {
        if self.journal.resume(world, &mut self.scratch)? == Status::Empty {
            return Ok(None);
        }
        let mut state = State::default();
        self.journal.read_state(&mut state)?;
        Player::from_state(&state).map(Some)
    }

    pub fn start_afresh(&mut self) {
        self.journal.start_afresh();
    }

    /// Moves the world's window with the player, and fetches the saved chunks that enter it.
    pub fn follow(&mut self, world: &mut Land, player: &Player) {
        // The window spans the land's whole height, so it stays level.
        let [x, _, z] = player.cell();
        if let Err(error) = self.journal.follow(world, [x, terrain::SKY / 2, z], &mut self.scratch)
        {
            self.fail(error.into());
        }
    }

    pub fn step(&mut self, world: &mut Land, player: &Player) {
        if self.frames_to_wait > 0 {
            self.frames_to_wait -= 1;
            return;
        }
        match self.journal.step(world, &player.to_state(), BUDGET, &mut self.scratch) {
            Ok(Step::Pending) => {}
            Ok(Step::Done) => {
                self.is_failing = false;
                self.frames_to_wait = PAUSE;
                log(format_args!("saved"));
            }
            Err(error) => self.fail(error.into()),
        }
    }

    fn fail(&mut self, error: Error) {
        if !self.is_failing {
            log(format_args!("cannot save: {error}"));
        }
        self.is_failing = true;
        self.frames_to_wait = PAUSE;
    }
}
