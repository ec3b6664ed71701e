//! Instructions and peak stack on a Cortex-M0, in QEMU with `-icount shift=6`.

#![no_std]
#![no_main]

use core::fmt::Display;
use core::hint::black_box;
use core::ops::ControlFlow;

use measure::m0::{self, both, mean, stack};
use measure::{Loaded, Random, load};
use pocketvox::codec::{ChunkView, Cursor, VwrReader};
use pocketvox::level::Level;
use pocketvox::mesh::{Class, Mesher, Quad};
use pocketvox::query::{Aabb, ONE, Ray, centre};
use pocketvox::save;
use pocketvox::sparse::{Inline, SparseChunk};
use pocketvox::world::{Air, Scratch, Stamp, Step};
use pocketvox::{
    Axis, Block, Cells, Error, Fixed, PackedVoxel, PaletteChunk, Pos, Region, Transform, Voxel,
    World, budget, grid,
};

const CASTLE: Pos = [6, 1, 4];

fn draw<V>(quad: Quad<V>) -> ControlFlow<()> {
    black_box(quad);
    ControlFlow::Continue(())
}

fn raw(cell: Option<Block>) -> u32 {
    cell.map_or(u32::MAX, |block| block.raw().into())
}

#[cortex_m_rt::entry]
fn main() -> ! {
    m0::start();
    let (mut buffer, mut scratch) = ([0; 72 * 1024], Scratch::new());
    let measured = load(demo_level::VWR, &mut buffer, 0, &mut scratch).and_then(|mut world| {
        chunks(&world)?;
        queries(&world)?;
        loaded_world(&mut world, &mut scratch)
    });
    measured
        .and_then(|()| {
            world_over_level::<_, 10>(
                "Over a level",
                demo_level::PVX,
                &mut buffer[..2600],
                Block::from_raw,
            )
        })
        .and_then(|()| {
            world_over_level::<_, 16>(
                "Packed, edge 16",
                demo_level::PACKED_PVX,
                &mut buffer[..10_000],
                packed,
            )
        })
        .expect("every call is valid");
    measure::finish()
}

/// Positions in the chunks that hold anything.
fn solid_positions(world: &Loaded<'_>) -> [Pos; 500] {
    let mut random = Random(1);
    let mut all =
        core::iter::repeat_with(|| random.pos(100)).filter(|&pos| world.air_around(pos).is_none());
    core::array::from_fn(|_| all.next().unwrap_or_default())
}

#[inline(never)]
fn chunks(world: &Loaded<'_>) -> Result<(), Error> {
    let (mut chunk, mut random) =
        (PaletteChunk::<Block, 10, Fixed<1512>, Fixed<128>>::new(), Random(2));
    let (mut cells, mut file) = ([Block::AIR; 1000], [0; 1024]);
    let positions: [Pos; 500] = core::array::from_fn(|_| random.pos(10));
    stack("World: read a chunk out", || world.read_chunk(CASTLE, &mut chunk));
    mean("Palette chunk: get", &positions, &mut |&pos| raw(chunk.get(pos)));
    both("Palette chunk: unpack", || chunk.unpack(&mut cells));
    both("Palette chunk: write VCH1", || chunk.write_vch1(&mut file[..]));
    both("Palette chunk: read VCH1", || chunk.read_vch1(&file[..]));
    both("Palette chunk: load a slice", || chunk.load_slice(&cells));
    stack("View: open", || ChunkView::<10>::open(&file));
    mean("Palette chunk: set", &positions, &mut |&pos| {
        chunk.set(pos, Block::of::<9>()).is_ok().into()
    });
    stack("Palette chunk: set new values", || {
        (100..140).try_for_each(|raw| chunk.set([raw % 10, 0, 0], Block::from_raw(raw as u16)))
    });
    stack("Palette chunk: set a record", || chunk.set_record([1; 3], 1, b"chest"));
    stack("Budget: entropy", || Ok::<_, Error>(budget::entropy(&chunk, chunk.bounds())));

    let mut sparse = SparseChunk::<Inline<Block, 1024>>::new([0; 3]);
    mean("Sparse chunk: set", &positions, &mut |&pos| {
        sparse.set(pos, Block::of::<1>()).is_ok().into()
    });
    mean("Sparse chunk: get", &positions, &mut |&pos| raw(sparse.get(pos)));
    mean("Sparse chunk: delete", &positions, &mut |&pos| sparse.delete(pos).is_ok().into());
    stack("Sparse chunk: load", || sparse.load_from(world, [16, 24, 80]));
    Ok(())
}

#[inline(never)]
fn queries(world: &Loaded<'_>) -> Result<(), Error> {
    let (mut mesher, solid) = (Mesher::<Block, 10>::new(), |block: Block| !block.is_air());
    let (level, positions) = (Level::<Block, 10>::open(demo_level::PVX)?, solid_positions(world));
    mean("World: get in a solid chunk", &positions, &mut |&pos| raw(world.get(pos)));
    mean("Level: get in a solid chunk", &positions, &mut |&pos| raw(level.get(pos)));
    both("Level: open", || Level::<Block, 10>::open(demo_level::PVX));
    both("Level: open on trust", || Level::<Block, 10>::open_trusted(demo_level::PVX));
    both("Mesh: load a chunk", || mesher.load_chunk(world, CASTLE, Class::air_or_opaque));
    both("Mesh: greedy quads", || mesher.quads(draw).continue_value().ok_or(()));
    both("Ray: cast over 60 cells", || {
        Ray::new(centre([5, 60, 50]), [3, -4, 1], 100 * ONE)?
            .cast(world, solid)
            .ok_or(Error::OutOfBounds)
    });
    both("Box: fall onto the ground", || {
        Aabb::new(centre([62, 17, 61]), centre([63, 19, 62]))?.sweep(
            world,
            Axis::Y,
            -5 * ONE,
            solid,
        )
    });
    Ok(())
}

/// The buffer has nothing to spare, so edits take their longest way.
#[inline(never)]
fn loaded_world(world: &mut Loaded<'_>, scratch: &mut Scratch<Block, 10>) -> Result<(), Error> {
    let (positions, mut file, mut seen) = (solid_positions(world), [0; 128 * 1024], [0; 125]);
    stack("World: write VCH1", || world.write_vch1(CASTLE, &mut file[..], scratch));
    stack("World: write VWR1", || world.write_vwr(world.vwr_header()?, &mut file[..], scratch));
    let mut reader = VwrReader::open(Cursor::new(demo_level::VWR), &mut seen)?;
    stack("World: load VWR1", || world.load_vwr(&mut reader, usize::MAX, scratch));
    let mut refused = 0;
    let mut set = |(n, &pos): (usize, &Pos)| {
        refused += usize::from(world.set(pos, Block::from_raw(n as u16 % 3 * 16)).is_err())
    };
    stack("World: set, in a full buffer", || {
        positions.iter().enumerate().take(100).for_each(&mut set);
        Ok::<_, Error>(())
    });
    assert!(refused != 0);
    Ok(())
}

fn packed(id: u16) -> Option<PackedVoxel> {
    PackedVoxel::new(id.into(), Transform::IDENTITY).ok()
}

#[inline(never)]
fn world_over_level<V: Voxel, const EDGE: usize>(
    title: &str,
    rom: &[u8],
    buffer: &mut [u8],
    value: fn(u16) -> V,
) -> Result<(), Error> {
    let (mut whole, mut file, mut mesher, scratch) =
        ([0; 32_768], [0; 4096], Mesher::<V, EDGE>::new(), &mut Scratch::new());
    let level = Level::<V, EDGE>::open(rom)?;
    let mut world = World::over(level, buffer)?;
    let (hall, chunk_of) =
        (Region::new([60, 13, 43], [63, 15, 47]), |pos| grid::split::<EDGE>(pos).0);
    let (lamp, castle) = (chunk_of([20, 30, 84]), chunk_of(hall.min));
    let name = |what| Name(title, what);
    stack(name("mesh"), || mesher.load_chunk(&world, castle, Class::air_or_opaque));
    stack(name("remesh by planes"), || {
        mesher.remesh_planes(&world, Region::at(hall.min), Class::air_or_opaque, |plane| {
            plane.quads(draw)
        })
    });
    stack(name("copy a box"), || world.copy_within(hall, [60, 7, 83]));
    stack(name("fill a box"), || world.fill_box(hall, value(4)));
    stack(name("copy a record onto itself"), || {
        world.copy_within(Region::at([20, 30, 84]), [20, 30, 84])
    });
    stack(name("set a record"), || {
        world.set_record([20, 30, 84], 2, b"sign: the castle lies south")
    });
    stack(name("change a record in its place"), || world.record_mut([62, 7, 84], 2).map(drop));
    stack(name("set a cell with its records"), || {
        world.set_with_records([21, 30, 84], value(2), [(1, &b"gold"[..])])
    });
    stack(name("put a chunk"), || world.put_chunk([0; 3], &Air::new(), []));
    stack(name("stamp a turned piece"), || {
        let stamp =
            Stamp::at([40, 30, 40]).part(hall).transformed(Transform::from_bits(1)).skipping_air();
        world.stamp(&level, level.records(), stamp)
    });
    stack(name("try a set"), || world.try_set([61, 30, 44], value(5)));
    let mut random = Random(3);
    stack(name("set until full"), || {
        let mut pos = || [50 + random.below(30), random.below(20), 30 + random.below(30)];
        (0..20_000).try_for_each(|n| world.set(pos(), value(n % 40))).err().ok_or(())
    });
    // Edits in place leave slack, which the next refusal first takes back.
    let edits = world.edits();
    hall.positions().for_each(|pos| _ = world.set(pos, V::AIR));
    assert!(world.edits() != edits);
    stack(name("copy a box, refused as full"), || {
        world.copy_within(Region::new([40, 0, 40], [79, 19, 59]), [0; 3]).err().ok_or(())
    });
    stack(name("mesh, with changes"), || {
        mesher.load_chunk(&world, castle, Class::air_or_opaque).map(|()| mesher.quads(draw))
    });
    stack(name("remesh by planes, with changes"), || {
        mesher.remesh_planes(&world, hall, Class::air_or_opaque, |plane| plane.quads(draw))
    });
    stack(name("worst set"), || Ok::<_, Error>(world.worst_set_bytes()));
    stack(name("maintain"), || {
        while world.maintain() == Step::Pending {}
        Ok::<_, Error>(())
    });
    stack(name("write a save"), || save::write(&world, b"state", &mut whole[..], scratch));
    stack(name("load a save"), || save::load(&mut world, &whole[..], scratch));
    stack(name("write a chunk's changes"), || {
        save::write_changes(&world, lamp, &mut file[..], scratch)
    });
    stack(name("apply a chunk's changes"), || save::apply_changes(&mut world, &file, scratch));
    world.reset(level.window())?;
    world.fill_box(hall, value(4))?;
    // So many values are listed in several passes, each of which reads the piece again.
    let crowded = Region::sized([40, 30, 40], [6, 1, 6]);
    crowded.positions().zip(1..).try_for_each(|(pos, id)| world.set(pos, value(id)))?;
    stack(name("stamp among many values"), || {
        world.stamp(&level, level.records(), Stamp::at([41, 30, 41]).part(hall).skipping_air())
    });
    let mut piece = World::<_, _, EDGE>::with_window(level, &mut file[..], Region::at(castle))?;
    piece.fill_box(hall, value(4))?;
    let mut site = World::<_, _, EDGE>::over_air(&mut whole[..], Region::at([0; 3]))?;
    stack(name("stamp a world"), || site.stamp(&piece, [], Stamp::at([0; 3])));
    stack(name("travel away and back"), || {
        world.travel([100; 3]).and_then(|()| world.travel([0; 3]))
    });
    Ok(())
}

#[derive(Clone, Copy)]
struct Name<'a>(&'a str, &'a str);

impl Display for Name<'_> {
    fn fmt(&self, f: &mut core::fmt::Formatter<'_>) -> core::fmt::Result {
        write!(f, "{}: {}", self.0, self.1)
    }
}
