//! What the measurements on both machines share.
//!
//! A program in `src/bin` whose name starts with `m0` or `gba` runs on that machine. It gives each
//! figure to [`report`] or [`report_at_most`], and ends in [`finish`].

#![no_std]

#[cfg(gba)]
pub mod gba;
#[cfg(not(gba))]
pub mod m0;

use core::fmt::Display;

#[cfg(gba)]
use gba as machine;
#[cfg(not(gba))]
use m0 as machine;
pub use machine::finish;
use pocketvox::codec::{Cursor, VwrReader};
use pocketvox::world::{Air, Scratch, Step};
use pocketvox::{Block, Error, Pos, World};

pub type Loaded<'a> = World<Air<Block>, &'a mut [u8], 10>;

/// A 100³ level of blocks at edge 10, in both formats. A row about one ends in ", " and its name.
#[derive(Clone, Copy)]
pub struct Sample {
    pub name: &'static str,
    pub vwr: &'static [u8],
    pub pvx: &'static [u8],
}

pub const DEMO: Sample = Sample { name: "demo", vwr: demo_level::VWR, pvx: demo_level::PVX };

/// The five real levels if `POCKETVOX_CORPUS` was set for the build, and otherwise none.
static CORPUS: &[Sample] = &include!(concat!(env!("OUT_DIR"), "/corpus.rs"));

/// The demo level, and then the real ones.
pub fn levels() -> impl Iterator<Item = Sample> {
    core::iter::once(DEMO).chain(CORPUS.iter().copied())
}

/// The demo level and `world031`.
pub fn two_levels() -> impl Iterator<Item = Sample> {
    levels().filter(|level| matches!(level.name, "demo" | "world031"))
}

/// Gives a figure to a table: `stack`, `instructions`, `cycles`, or `other` with its unit in its name.
pub fn report(table: &str, name: impl Display, value: u32) {
    machine::print(format_args!("{table}\t{name}\t{value}"));
}

/// [`report`], with a limit that holds at `opt-level = 3`.
pub fn report_at_most(table: &str, name: impl Display, value: u32, limit: u32) {
    machine::print(format_args!("{table}\t{name}\t{value}\t{limit}"));
}

/// Sorts the samples. 50 gives the median, and 100 the worst.
pub fn percentile(samples: &mut [u32], percent: usize) -> u32 {
    samples.sort_unstable();
    samples[(samples.len() * percent).div_ceil(100) - 1]
}

pub struct Random(pub u32);

impl Random {
    pub fn below(&mut self, limit: u32) -> i32 {
        self.0 = self.0.wrapping_mul(1_664_525).wrapping_add(1_013_904_223);
        (((self.0 >> 16) * limit) >> 16) as i32
    }

    pub fn pos(&mut self, limit: u32) -> Pos {
        [self.below(limit), self.below(limit), self.below(limit)]
    }
}

/// Loads a level into the start of `buffer`, so that `spare` percent of its part is free.
pub fn load<'a>(
    file: &[u8],
    buffer: &'a mut [u8],
    spare: usize,
    scratch: &mut Scratch<Block, 10>,
) -> Result<Loaded<'a>, Error> {
    let mut fill = |world: &mut Loaded<'_>| {
        let mut seen = [0; 125];
        let step = world.load_vwr(
            &mut VwrReader::open(Cursor::new(file), &mut seen)?,
            usize::MAX,
            scratch,
        )?;
        assert_eq!(step, Step::Done);
        Ok::<_, Error>(world.used_bytes())
    };
    let needed = fill(&mut World::new(Air::new(), buffer))?;
    let mut world = World::new(Air::new(), &mut buffer[..needed * 100 / (100 - spare)]);
    fill(&mut world)?;
    Ok(world)
}
