//! What the measurements on both machines share.

#![no_std]

use pocketvox::codec::{Cursor, VwrReader};
use pocketvox::world::{Air, Scratch, Step};
use pocketvox::{Block, Error, Pos, World};

pub type Loaded<'a> = World<Air<Block>, &'a mut [u8], 10>;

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
