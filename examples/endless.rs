//! An endless world that saves itself: a walk of 4,000 cells out and back, with 48 KiB of RAM for the
//! world and 1 MiB of NOR flash whose power is cut 100 times.
//!
//! `cargo run --release --example endless`

use std::collections::BTreeMap;

use pocketvox::save::{Geometry, Journal, Status, Storage};
use pocketvox::world::{Generator, Scratch, Step};
use pocketvox::{Block, Cells, Error, Pos, Region, StreamError, World};

const EDGE: usize = 10;
const WINDOW: [u32; 3] = [7, 4, 7];
const DISTANCE: i32 = 4000;
const EDITS: usize = 100_000;
const CUTS: usize = 100;
/// The bytes that a frame may write.
const BUDGET: usize = 1024;

const FLASH_LEN: u32 = 1 << 20;
const SECTOR: u32 = 4096;

const STONE: Block = Block::of::<1>();
const GRASS: Block = Block::of::<2>();
const PLANKS: Block = Block::of::<3>();
const ROOF: Block = Block::of::<4>();

type Land<'a> = World<Generator<fn(Pos) -> Block>, &'a mut [u8], EDGE>;
type Failure = StreamError<PowerCut>;

fn height(x: i32, z: i32) -> i32 {
    let wave = |n: i32, period: i32| (n.rem_euclid(2 * period) - period).abs();
    wave(x + z / 2, 40) / 8 + wave(z - x / 3, 24) / 6
}

fn terrain([x, y, z]: Pos) -> Block {
    match y - height(x, z) {
        ..0 => STONE,
        0 => GRASS,
        _ => Block::AIR,
    }
}

/// The game: it loads, and then in each frame walks, edits and takes a step of saving. Its own state
/// is the number of the next edit.
fn play(
    flash: &mut Flash,
    script: &[Edit],
    saved: &mut usize,
    mut meddle: impl FnMut(&mut Flash, usize),
) -> Result<(), Failure> {
    let (mut buffer, scratch) = ([0; 48 * 1024], &mut Scratch::new());
    let mut journal = Journal::new(flash, 0..FLASH_LEN);
    let (mut world, mut next) = resume(&mut journal, &mut buffer, scratch)?;
    while let Some(edit) = script.get(next) {
        meddle(journal.storage_mut(), next);
        journal.follow(&mut world, edit.player, scratch)?;
        world.set(edit.pos, edit.block)?;
        next += 1;
        // A commit for every edit would work too, and wear the flash sooner.
        if next - *saved >= 30
            && journal.step(&mut world, &state(next), BUDGET, scratch)? == Step::Done
        {
            *saved = next;
        }
    }
    journal.save(&mut world, &state(next), scratch)
}

fn state(next: usize) -> [u8; 4] {
    (next as u32).to_le_bytes()
}

/// Loads the world with its window where it was saved.
fn resume<'a>(
    journal: &mut Journal<&mut Flash>,
    buffer: &'a mut [u8],
    scratch: &mut Scratch<Block, EDGE>,
) -> Result<(Land<'a>, usize), Failure> {
    let (window, mut next) = (Region::sized([-3, -2, -3], WINDOW), [0; 4]);
    let mut world = World::with_window(Generator::new(1, terrain as fn(_) -> _), buffer, window)?;
    if journal.resume(&mut world, scratch)? != Status::Empty {
        journal.read_state(&mut next)?;
    }
    Ok((world, u32::from_le_bytes(next) as usize))
}

fn main() -> Result<(), Failure> {
    let mut random = Random(1);
    let (script, mut flash) = (script(&mut random), Flash::new());
    let (mut model, mut saved, mut cuts, mut checked) = (Model::default(), 0, 0, 0);
    loop {
        // The cuts are spread over the walk: each comes a random number of bytes after its turn.
        let (turn, bytes) = ((cuts + 1) * EDITS / (CUTS + 5), random.below(8000) as usize);
        let played = play(&mut flash, &script, &mut saved, |flash, next| {
            if cuts < CUTS && next >= turn {
                flash.power.get_or_insert(bytes);
            }
        });
        flash.power = None;

        let found = model.check(&mut flash, &script, &mut checked)?;
        assert!(found >= saved, "a commit was lost");
        saved = found;
        match played {
            Err(StreamError::Io(PowerCut)) => cuts += 1,
            finished => break finished?,
        }
    }
    assert!(saved == EDITS && cuts == CUTS && model.0.len() >= 1500);

    let cells: usize = model.0.values().map(BTreeMap::len).sum();
    println!("{saved} edits of {cells} cells in {} chunks", model.0.len());
    println!("{cuts} power cuts, and {checked} cells checked after them");
    println!("{:.1} bytes written for each edit", flash.written as f64 / EDITS as f64);
    println!("{:.4} erases for each edit", flash.erases as f64 / EDITS as f64);
    Ok(())
}

struct Edit {
    player: Pos,
    pos: Pos,
    block: Block,
}

/// Houses and winding tunnels on both sides of the road, out and back.
fn script(random: &mut Random) -> Vec<Edit> {
    let mut edits = Vec::new();
    while edits.len() < EDITS {
        let walked = 2 * DISTANCE * (edits.len() / 10) as i32 / (EDITS / 10) as i32;
        let player = [walked.min(2 * DISTANCE - walked), 0, 0];
        let (x, z) = (player[0] + random.below(9) - 4, random.below(25) - 12);
        let mut edit = |pos, block| edits.push(Edit { player, pos, block });
        if random.below(3) == 0 {
            let house = Region::sized([x - 2, height(x, z).min(5) + 1, z - 2], [4, 3, 4]);
            for pos @ [x, y, z] in house.positions() {
                let is_wall = [house.min[0], house.max[0]].contains(&x)
                    || [house.min[2], house.max[2]].contains(&z);
                if y == house.max[1] || is_wall {
                    edit(pos, if y == house.max[1] { ROOF } else { PLANKS });
                }
            }
        } else {
            let mut pos = [x, -1 - random.below(9), z];
            for _ in 0..6 {
                let (axis, forwards) = (2 * random.below(2) as usize, random.below(2) == 0);
                for _ in 0..3 {
                    pos[axis] = (pos[axis] + if forwards { 1 } else { -1 })
                        .clamp(player[axis] - 14, player[axis] + 14);
                    edit(pos, Block::AIR);
                    edit([pos[0], pos[1] + 1, pos[2]], Block::AIR);
                }
            }
        }
    }
    edits.truncate(EDITS);
    edits
}

/// For each chunk, the cells that the committed edits wrote; and how many edits those are.
#[derive(Default)]
struct Model(BTreeMap<Pos, BTreeMap<Pos, Block>>, usize);

impl Model {
    /// Loads the flash as after a restart, walks to every chunk that was ever edited, and compares all
    /// its cells. Returns the number of edits that were committed.
    fn check(
        &mut self,
        flash: &mut Flash,
        script: &[Edit],
        checked: &mut usize,
    ) -> Result<usize, Failure> {
        let (mut buffer, scratch) = ([0; 48 * 1024], &mut Scratch::new());
        let mut journal = Journal::new(flash, 0..FLASH_LEN);
        let (mut world, committed) = resume(&mut journal, &mut buffer, scratch)?;
        let chunk_of = |edit: &Edit| edit.pos.map(|n| n.div_euclid(EDGE as i32));
        for edit in &script[self.1..committed] {
            self.0.entry(chunk_of(edit)).or_default().insert(edit.pos, edit.block);
        }
        self.1 = committed;
        // Edits that were not committed must not show.
        for edit in script[committed..].iter().take(2000) {
            self.0.entry(chunk_of(edit)).or_default();
        }

        let mut cells = [Block::AIR; EDGE * EDGE * EDGE];
        for (&chunk, written) in &self.0 {
            let region = pocketvox::grid::chunk_cells::<EDGE>(chunk).ok_or(Error::OutOfBounds)?;
            journal.follow(&mut world, [region.min[0], 0, 0], scratch)?;
            world.read_box(region, &mut cells)?;
            for (pos, &cell) in region.positions().zip(&cells) {
                assert_eq!(
                    cell,
                    written.get(&pos).copied().unwrap_or_else(|| terrain(pos)),
                    "at {pos:?}"
                );
            }
            *checked += cells.len();
        }
        Ok(committed)
    }
}

#[derive(Debug)]
struct PowerCut;

/// NOR flash: a write only clears bits, and a cut leaves the word or the sector half done.
struct Flash {
    bytes: Vec<u8>,
    /// The bytes that can be written or erased before the power goes.
    power: Option<usize>,
    written: usize,
    erases: usize,
    noise: Random,
}

impl Flash {
    const WORD: u32 = 4;

    fn new() -> Self {
        Self {
            bytes: vec![0xFF; FLASH_LEN as usize],
            power: None,
            written: 0,
            erases: 0,
            noise: Random(2),
        }
    }

    /// Spends power on `len` bytes, and says whether there was enough.
    fn spend(&mut self, len: u32) -> bool {
        let left = self.power.map(|power| power.checked_sub(len as usize));
        self.power = left.map(Option::unwrap_or_default);
        left != Some(None)
    }
}

impl Storage for Flash {
    type Error = PowerCut;

    fn geometry(&self) -> Geometry {
        Geometry { capacity: FLASH_LEN, read_size: 1, write_size: Self::WORD, erase_size: SECTOR }
    }

    fn tear_size(&self) -> u32 {
        Self::WORD
    }

    fn read(&mut self, address: u32, buffer: &mut [u8]) -> Result<(), PowerCut> {
        buffer.copy_from_slice(&self.bytes[address as usize..][..buffer.len()]);
        Ok(())
    }

    fn write(&mut self, address: u32, bytes: &[u8]) -> Result<(), PowerCut> {
        for (at, &byte) in (address as usize..).zip(bytes) {
            if !self.spend(1) {
                self.bytes[at] &= byte | self.noise.below(256) as u8;
                return Err(PowerCut);
            }
            self.bytes[at] &= byte;
            self.written += 1;
        }
        Ok(())
    }

    fn erase(&mut self, address: u32, len: u32) -> Result<(), PowerCut> {
        let is_whole = self.spend(len);
        for byte in &mut self.bytes[address as usize..][..len as usize] {
            *byte |= if is_whole { 0xFF } else { self.noise.below(256) as u8 };
        }
        self.erases += (len / SECTOR) as usize;
        if is_whole { Ok(()) } else { Err(PowerCut) }
    }

    fn sync(&mut self) -> Result<(), PowerCut> {
        Ok(())
    }
}

struct Random(u32);

impl Random {
    fn below(&mut self, limit: u32) -> i32 {
        self.0 = self.0.wrapping_mul(1_664_525).wrapping_add(1_013_904_223);
        (((self.0 >> 16) * limit) >> 16) as i32
    }
}
