//! An endless world that saves itself. The player builds a large house, walks out and back among
//! houses and tunnels, and comes home, while the power of the NOR flash is cut 100 times.
//!
//! `cargo run --release --example endless [CHUNKS]`, where `CHUNKS` is about how many are changed.

use std::collections::{BTreeMap, BTreeSet};

use pocketvox::save::{Geometry, Journal, Status, Storage, TableRow};
use pocketvox::world::{Generator, Scratch, Step};
use pocketvox::{Block, Cells, Error, Pos, Region, StreamError, World};

const EDGE: usize = 10;
const WINDOW: Region = Region::sized([-3, -1, -3], [7, 3, 7]);
const WORLD_BYTES: usize = 16 * 1024;
const TABLE_ROWS: usize = 1200;

const CUTS: usize = 100;
/// The bytes that a frame may write.
const BUDGET: usize = 1024;
/// A frame has an edit, so this is fewer than a game would choose.
const FRAMES_FOR_A_COMMIT: u16 = 30;
const SECTOR: u32 = 4096;

/// The sizes of a walk that changes this many chunks. Longer walks have more of each.
const CHUNKS: usize = 2449;
const EDITS: usize = 100_000;
const DISTANCE: usize = 4000;
const SECTORS: usize = 256;

const STONE: Block = Block::of::<1>();
const GRASS: Block = Block::of::<2>();
const PLANKS: Block = Block::of::<3>();
const ROOF: Block = Block::of::<4>();

type Land<'a> = World<Generator<fn(Pos) -> Block>, &'a mut [u8], EDGE>;
type Saves<'a> = Journal<&'a mut Flash, 256, [TableRow; TABLE_ROWS]>;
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
    figures: &mut Figures,
    cut: Option<Cut>,
) -> Result<(), Failure> {
    let (mut buffer, scratch) = ([0; WORLD_BYTES], &mut Scratch::new());
    let reads = flash.reads;
    let mut journal = open(flash);
    let (mut world, mut next) = resume(&mut journal, &mut buffer, scratch)?;
    figures.reads_to_open.push(journal.storage().reads - reads);
    journal.set_commit_spacing(FRAMES_FOR_A_COMMIT);

    while let Some(edit) = script.get(next) {
        if let Some(cut) = cut.filter(|cut| next >= cut.edit) {
            journal.storage_mut().power.get_or_insert(cut.bytes);
        }
        let reads = journal.storage().reads;
        let moved = journal.follow(&mut world, edit.player, scratch);
        figures.reads_to_follow = figures.reads_to_follow.max(journal.storage().reads - reads);
        match moved.and_then(|_| Ok(world.set(edit.pos, edit.block)?)) {
            // Chunks leave RAM only once they are committed.
            Err(StreamError::Refused(Error::Full { .. })) if world.has_unsaved() => {
                journal.save(&mut world, &state(next), scratch)?;
                figures.waits += 1;
                continue;
            }
            edited => edited?,
        }
        next += 1;
        if journal.step(&mut world, &state(next), BUDGET, scratch)? == Step::Done {
            figures.saved = next;
        }
    }
    journal.follow(&mut world, [0; 3], scratch)?;
    figures.home_bytes = WINDOW.positions().filter_map(|chunk| world.chunk_bytes(chunk)).sum();
    journal.save(&mut world, &state(next), scratch)
}

fn state(next: usize) -> [u8; 4] {
    (next as u32).to_le_bytes()
}

fn open(flash: &mut Flash) -> Saves<'_> {
    let range = 0..flash.geometry().capacity;
    Journal::with_table(flash, range, 0, 1, [TableRow::EMPTY; TABLE_ROWS])
}

/// Loads the world with its window where it was saved.
fn resume<'a>(
    journal: &mut Saves<'_>,
    buffer: &'a mut [u8],
    scratch: &mut Scratch<Block, EDGE>,
) -> Result<(Land<'a>, usize), Failure> {
    let mut world = World::with_window(Generator::new(1, terrain as fn(_) -> _), buffer, WINDOW)?;
    let mut next = [0; 4];
    if journal.resume(&mut world, scratch)? != Status::Empty {
        journal.read_state(&mut next)?;
    }
    Ok((world, u32::from_le_bytes(next) as usize))
}

/// The power goes this many bytes after an edit.
#[derive(Clone, Copy)]
struct Cut {
    edit: usize,
    bytes: usize,
}

#[derive(Default)]
struct Figures {
    /// The edits that the game was told are saved.
    saved: usize,
    reads_to_open: Vec<usize>,
    reads_to_follow: usize,
    /// How often RAM was full, and the game had to wait for a commit.
    waits: usize,
    home_bytes: usize,
}

fn main() -> Result<(), Failure> {
    let chunks =
        std::env::args().nth(1).map_or(CHUNKS, |text| text.parse().expect("a number of chunks"));
    let scaled = |size: usize| (size * chunks).div_ceil(CHUNKS);
    let mut random = Random(1);
    let mut script = home(&mut random);
    let home_edits = script.len();
    script.extend(walk(scaled(EDITS), scaled(DISTANCE), &mut random));
    let mut flash = Flash::new(scaled(SECTORS).max(32));
    let (mut model, mut figures, mut cuts) = (Model::default(), Figures::default(), 0);
    // The bytes and erases are counted for the walk.
    play(&mut flash, &script[..home_edits], &mut figures, None)?;
    flash.written = 0;
    flash.erases = 0;
    let walk_edits = script.len() - home_edits;
    loop {
        let cut = Cut {
            edit: home_edits + (cuts + 1) * walk_edits / (CUTS + 5),
            bytes: random.below(8000) as usize,
        };
        let played = play(&mut flash, &script, &mut figures, Some(cut).filter(|_| cuts < CUTS));
        flash.power = None;
        model.check(&mut flash, &script, played.is_ok())?;
        assert!(model.committed >= figures.saved, "a commit was lost");
        match played {
            Err(StreamError::Io(PowerCut)) => cuts += 1,
            finished => break finished?,
        }
    }
    assert_eq!(model.committed, script.len());

    let ram = WORLD_BYTES + size_of::<Land<'_>>() + size_of::<Saves<'_>>();
    let bytes_for_an_edit = flash.written as f64 / walk_edits as f64;
    println!("{} edits in {} chunks, through {cuts} power cuts", script.len(), model.chunks.len());
    println!("{ram} bytes of RAM for the world and the journal");
    println!("{} bytes of them for the chunks at home", figures.home_bytes);
    figures.reads_to_open.sort_unstable();
    let [usual, high, worst] =
        [50, 95, 100].map(|percent| figures.reads_to_open[cuts * percent / 100 + 1]);
    println!(
        "{usual} reads to open the save as a rule, {high} in 95 starts of 100, {worst} at most"
    );
    println!("{} reads in one follow, at most", figures.reads_to_follow);
    println!("{bytes_for_an_edit:.1} bytes written for each edit");
    println!("{:.4} erases for each edit", flash.erases as f64 / walk_edits as f64);
    println!("{} waits for a commit", figures.waits);

    // The limits that `docs/journal.md` states.
    assert!(ram <= 48 * 1024 && figures.home_bytes > WORLD_BYTES / 2);
    assert!(chunks > 24_000 || high <= 1000 && figures.reads_to_follow <= 200);
    assert!(chunks > 24_000 || bytes_for_an_edit <= if chunks == CHUNKS { 10.0 } else { 45.0 });
    Ok(())
}

struct Edit {
    player: Pos,
    pos: Pos,
    block: Block,
}

/// A house of three storeys, whose walls are of many kinds of block.
fn home(random: &mut Random) -> Vec<Edit> {
    let house = Region::sized([-20, 1, -20], [40, 13, 40]);
    let is_built = |&[x, y, z]: &Pos| [x, z].iter().any(|n| [-20, 19].contains(n)) || y % 6 == 1;
    let edit =
        |pos| Edit { player: [0; 3], pos, block: Block::from_raw(5 + random.below(30) as u16) };
    house.positions().filter(is_built).map(edit).collect()
}

/// Houses and winding tunnels on both sides of the road, out and back.
fn walk(len: usize, distance: usize, random: &mut Random) -> Vec<Edit> {
    let mut edits = Vec::new();
    while edits.len() < len {
        let walked = 2 * distance * edits.len() / len;
        // The road starts beyond the home's window.
        let player = [70 + walked.min(2 * distance - walked) as i32, 0, 0];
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
    edits
}

/// What the committed edits have made of the world.
#[derive(Default)]
struct Model {
    /// For each chunk, the cells that were written.
    chunks: BTreeMap<Pos, BTreeMap<Pos, Block>>,
    committed: usize,
}

impl Model {
    /// Loads the flash as after a restart, and compares every cell of the chunks that were edited since
    /// the last check, or of all that ever were.
    fn check(
        &mut self,
        flash: &mut Flash,
        script: &[Edit],
        checks_all: bool,
    ) -> Result<(), Failure> {
        let (mut buffer, scratch) = ([0; WORLD_BYTES], &mut Scratch::new());
        let mut journal = open(flash);
        let (mut world, committed) = resume(&mut journal, &mut buffer, scratch)?;
        let chunk_of = |edit: &Edit| edit.pos.map(|n| n.div_euclid(EDGE as i32));
        for edit in &script[self.committed..committed] {
            self.chunks.entry(chunk_of(edit)).or_default().insert(edit.pos, edit.block);
        }
        // Edits that were not committed must not show.
        let recent = script[..script.len().min(committed + 2000)][self.committed..].iter();
        let mut visits: BTreeSet<Pos> = recent.map(chunk_of).collect();
        visits.extend(self.chunks.keys().filter(|_| checks_all));
        self.committed = committed;

        let mut cells = [Block::AIR; EDGE * EDGE * EDGE];
        for chunk in visits {
            let region = pocketvox::grid::chunk_cells::<EDGE>(chunk).ok_or(Error::OutOfBounds)?;
            journal.follow(&mut world, [region.min[0], 0, 0], scratch)?;
            world.read_box(region, &mut cells)?;
            for (pos, &cell) in region.positions().zip(&cells) {
                let written = self.chunks.get(&chunk).and_then(|written| written.get(&pos));
                assert_eq!(cell, written.copied().unwrap_or_else(|| terrain(pos)), "at {pos:?}");
            }
        }
        Ok(())
    }
}

#[derive(Debug)]
struct PowerCut;

/// NOR flash: a write only clears bits, and a cut leaves the word or the sector half done.
struct Flash {
    bytes: Vec<u8>,
    /// The bytes that can be written or erased before the power goes.
    power: Option<usize>,
    reads: usize,
    written: usize,
    erases: usize,
    noise: Random,
}

impl Flash {
    const WORD: u32 = 4;

    fn new(sectors: usize) -> Self {
        Self {
            bytes: vec![0xFF; sectors * SECTOR as usize],
            power: None,
            reads: 0,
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
        let capacity = self.bytes.len() as u32;
        Geometry { capacity, read_size: 1, write_size: Self::WORD, erase_size: SECTOR }
    }

    fn tear_size(&self) -> u32 {
        Self::WORD
    }

    fn read(&mut self, address: u32, buffer: &mut [u8]) -> Result<(), PowerCut> {
        self.reads += 1;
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
