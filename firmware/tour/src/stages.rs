//! One pass over the library, with a digest of each stage. The host and the target both run it.

use core::convert::Infallible;
use core::ops::ControlFlow;

use pocketvox::embedded_io::{ErrorType, Read, Write};
use pocketvox::level::Level;
use pocketvox::mesh::{Class, Mesher};
use pocketvox::query::{Aabb, ONE, Ray, centre};
use pocketvox::save::{Journal, Sram, Status, TableRow};
use pocketvox::sparse::{Inline, SparseChunk};
use pocketvox::world::{Scratch, Step};
use pocketvox::{Axis, Block, Chunk10, Error, Pos, Region, World};

pub const STAGES: [&str; 8] =
    ["level", "edits", "mesh", "rays", "VCH1", "long record", "save", "sparse"];

/// All that the tour needs besides the stack. It is all zeros, so it costs no flash.
pub struct Memory {
    buffer: [u8; 1664],
    sram: [u8; 1024],
    mesher: Mesher<Block, 10>,
    scratch: Scratch<Block, 10>,
}

impl Memory {
    pub const NEW: Self =
        Self { buffer: [0; 1664], sram: [0; 1024], mesher: Mesher::new(), scratch: Scratch::new() };
}

type Game<'a> = World<Level<'static, Block, 10>, &'a mut [u8], 10>;

const GATE: Region = Region::new([55, 10, 50], [69, 24, 64]);

/// FNV-1a. It is also a writer, so a stream can be digested without being stored.
struct Digest(u32);

impl Digest {
    const NEW: Self = Self(0x811C_9DC5);

    fn add(&mut self, number: impl Into<i64>) {
        self.0 = (self.0 ^ number.into() as u32).wrapping_mul(0x0100_0193);
    }

    fn of_cells(cells: impl Iterator<Item = (Pos, Block)>) -> u32 {
        let mut digest = Self::NEW;
        for (pos, block) in cells {
            pos.into_iter().chain([block.raw().into()]).for_each(|number| digest.add(number));
        }
        digest.0
    }
}

impl ErrorType for Digest {
    type Error = Infallible;
}

impl Write for Digest {
    fn write(&mut self, bytes: &[u8]) -> Result<usize, Infallible> {
        bytes.iter().for_each(|&byte| self.add(byte));
        Ok(bytes.len())
    }

    fn flush(&mut self) -> Result<(), Infallible> {
        Ok(())
    }
}

pub fn run(memory: &mut Memory) -> Result<[u32; STAGES.len()], Error> {
    let Memory { buffer, sram, mesher, scratch } = memory;
    let mut world = World::over(Level::open(demo_level::PVX)?, &mut buffer[..])?;
    Ok([
        Digest::of_cells(world.solids()),
        edit(&mut world)?,
        remesh(&mut world, mesher)?,
        aim(&world)?,
        stream(&world, scratch)?,
        pass_long_record()?,
        save_and_reload(&mut world, sram, scratch)?,
        scatter(&world)?,
    ])
}

#[inline(never)]
fn edit(world: &mut Game<'_>) -> Result<u32, Error> {
    while world.take_remesh().is_some() {}
    world.fill_box(Region::new([61, 12, 55], [63, 14, 59]), Block::AIR)?;
    world.set([60, 23, 57], Block::of::<12>())?;
    world.set_record([60, 23, 57], 1, b"flag")?;
    Ok(Digest::of_cells(world.solids_in(GATE)))
}

#[inline(never)]
fn remesh(world: &mut Game<'_>, mesher: &mut Mesher<Block, 10>) -> Result<u32, Error> {
    let mut digest = Digest::NEW;
    while let Some([x, y, z]) = world.take_remesh() {
        mesher.load_chunk(world, [x, y, z], Class::air_or_opaque)?;
        let _ = mesher.quads(|quad| {
            quad.corners().as_flattened().iter().for_each(|&coordinate| digest.add(coordinate));
            ControlFlow::<()>::Continue(())
        });
    }
    Ok(digest.0)
}

#[inline(never)]
fn aim(world: &Game<'_>) -> Result<u32, Error> {
    let (mut digest, solid) = (Digest::NEW, |block: Block| !block.is_air());
    for direction in Region::new([-2, -2, -2], [2, -1, 2]).positions() {
        let fixed = Ray::new(centre([50, 60, 50]), direction, 200 * ONE)?;
        let float = Ray::from_f32([-3.25, 40.5, 7.125], direction.map(|n| n as f32 + 0.3), 150.0)?;
        for hit in [fixed, float].iter().filter_map(|ray| ray.cast(world, solid)) {
            digest.add(hit.distance);
            digest.add(hit.value.raw());
        }
    }
    digest.add(Aabb::from_f32([61.2, 40.0, 57.2], [61.8, 41.8, 57.8])?.sweep(
        world,
        Axis::Y,
        -50 * ONE,
        solid,
    )?);
    Ok(digest.0)
}

#[inline(never)]
fn stream(world: &Game<'_>, scratch: &mut Scratch<Block, 10>) -> Result<u32, Error> {
    let (mut digest, mut file, mut chunk) = (Digest::NEW, [0; 450], Chunk10::new());
    world.write_vch1([6, 2, 5], &mut digest, scratch)?;
    world.write_vch1([2, 1, 8], &mut file[..], scratch)?;
    chunk.read_vch1(&file[..])?;
    chunk.write_vch1(&mut digest)?;
    Ok(digest.0)
}

/// A file whose start is in memory and whose payload is made up as it is read.
struct LongFile<'a>(&'a [u8], u8);

impl ErrorType for LongFile<'_> {
    type Error = Infallible;
}

impl Read for LongFile<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> Result<usize, Infallible> {
        if !self.0.is_empty() {
            return self.0.read(buffer);
        }
        buffer.fill_with(|| {
            self.1 = self.1.wrapping_add(7);
            self.1
        });
        Ok(buffer.len())
    }
}

/// Takes a 65,535-byte payload in and out again, 64 bytes at a time.
#[inline(never)]
fn pass_long_record() -> Result<u32, Error> {
    use pocketvox::codec::{RecordHead, RecordTotals};

    let (mut start, mut chunk, mut digest) = ([0; 174], Chunk10::new(), Digest::NEW);
    let totals = RecordTotals { count: 1, payload_bytes: u16::MAX.into() };
    chunk.write_vch1_cells(&mut start[..], totals)?.begin_record(RecordHead {
        pos: [1, 2, 3],
        kind: 9,
        len: u16::MAX,
    })?;

    let mut reader = chunk.read_vch1_cells(LongFile(&start, 0))?;
    let mut writer = chunk.write_vch1_cells(&mut digest, reader.totals())?;
    while let Some(head) = reader.next_record()? {
        writer.begin_record(head)?;
        while let piece @ [_, ..] = reader.read_payload(&mut [0; 64])? {
            writer.write_payload(piece)?;
        }
    }
    writer.finish()?;
    Ok(digest.0)
}

/// So small a memory needs only the least table, and the default one would not fit the stack.
#[inline(never)] // A journal is made in a temporary, which must not stay on the stack while it works.
fn open_journal(sram: &mut [u8]) -> Journal<Sram<&mut [u8]>, 256, [TableRow; 8]> {
    Journal::with_table(Sram(sram), 0..1024, 0, 1, [TableRow::EMPTY; 8])
}

#[inline(never)]
fn save_and_reload(
    world: &mut Game<'_>,
    sram: &mut [u8; 1024],
    scratch: &mut Scratch<Block, 10>,
) -> Result<u32, Error> {
    let before = Digest::of_cells(world.solids_in(GATE));
    let mut journal = open_journal(sram);
    journal.load(world, scratch)?;
    while journal.step(world, b"state", 64, scratch)? == Step::Pending {}

    world.reset(world.window())?;
    let status = journal.load(world, scratch)?;
    if status != Status::Good
        || Digest::of_cells(world.solids_in(GATE)) != before
        || world.record([60, 23, 57], 1) != Some(b"flag")
    {
        return Err(Error::NoSave);
    }
    let mut digest = Digest::NEW;
    sram.iter().for_each(|&byte| digest.add(byte));
    Ok(digest.0)
}

#[inline(never)]
fn scatter(world: &Game<'_>) -> Result<u32, Error> {
    let mut chunk = SparseChunk::<Inline<Block, 128>>::new([1, 2, 5]);
    chunk.load_from(world, [16, 32, 80])?;
    for pos in Region::new([2, 1, 2], [4, 1, 6]).positions() {
        chunk.delete(pos)?;
    }
    chunk.set([15, 15, 15], Block::of::<3>())?;
    Ok(Digest::of_cells(chunk.solids()))
}
