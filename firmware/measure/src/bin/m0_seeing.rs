//! Views, light and movement on a Cortex-M0.
//!
//! Eyes, edits and bodies are at random places where a player can stand. A level's commonest rare
//! value glows, and a second run of the views takes the demo's water for see-through.

#![no_std]
#![no_main]

use core::hint::black_box;
use core::ops::ControlFlow;

use measure::m0::{cost, stack, start};
use measure::{DEMO, Loaded, Random, Sample, finish, levels, load};
use measure::{percentile, report, report_at_most};
use pocketvox::level::Level;
use pocketvox::light::{Light, Lighting, Occlusion, Optics};
use pocketvox::mesh::Class;
use pocketvox::neighbourhood::{Kind, Layout, Neighbourhood};
use pocketvox::query::{Aabb, ONE, Ray, Shape, centre};
use pocketvox::view::{self, Frustum, View};
use pocketvox::world::Scratch;
use pocketvox::{Axis, Block, Cells, Error, Face, Pos, World, grid};

const RANGE: u32 = 24;
const SAMPLES: usize = 100;
const WATER: Block = Block::of::<5>();

#[cortex_m_rt::entry]
fn main() -> ! {
    start();
    let mut buffer = [0; 112 * 1024];
    report_at_most("other", "Light: scratch bytes", 4 * Light::<10>::WORDS as u32, 8192);
    report("other", "View: scratch bytes", 4 * view::scratch_words(RANGE) as u32);
    levels().try_for_each(|level| one_level(level, &mut buffer)).expect("every call is valid");
    finish()
}

#[inline(never)]
fn one_level(level: Sample, buffer: &mut [u8]) -> Result<(), Error> {
    let (name, mut changes) = (level.name, [0; 8192]);
    let mut loaded = load(level.vwr, buffer, 20, &mut Scratch::new())?;
    let mut over_rom = World::over(Level::<Block, 10>::open(level.pvx)?, &mut changes[..])?;
    let grounds = grounds(&loaded);

    let frames = views(&loaded, &grounds, Class::air_or_opaque);
    report_at_most("instructions", format_args!("View: mean, {name}"), frames.mean, 450_000);
    report_at_most("instructions", format_args!("View: worst, {name}"), frames.worst, 750_000);
    report_at_most("other", format_args!("View: most faces, {name}"), frames.most_faces, 1000);
    let in_rom = views(&over_rom, &grounds, Class::air_or_opaque);
    assert_eq!(in_rom.most_faces, frames.most_faces);
    let percent = (100 * in_rom.mean).div_ceil(frames.mean);
    report_at_most("other", format_args!("View over ROM: % of the mean, {name}"), percent, 250);
    let percent = (100 * in_rom.worst).div_ceil(frames.worst);
    report_at_most("other", format_args!("View over ROM: % of the worst, {name}"), percent, 250);

    let lamp = lamp(&loaded);
    let lighting = Lighting::new(|block| match block {
        _ if Some(block) == lamp => Optics::OPAQUE.glowing(7),
        _ => Optics::air_or_opaque(block),
    });
    let [median, worst] = lights(&loaded, &lighting);
    report_at_most("instructions", format_args!("Light: median, {name}"), median, 250_000);
    report_at_most("instructions", format_args!("Light: worst, {name}"), worst, 550_000);

    if name == DEMO.name {
        let classify =
            |block| if block == WATER { Class::SeeThrough } else { Class::air_or_opaque(block) };
        let frames = views(&loaded, &grounds, classify);
        report("instructions", "View through water: mean, demo", frames.mean);
        queries("", &loaded, &grounds);
        queries(" over ROM", &over_rom, &grounds);
        // Changed chunks are read through both the world and the level, which is the deepest way.
        grounds[..30].iter().try_for_each(|&ground| over_rom.set(ground, WATER))?;
        stacks(&over_rom, grounds[0], &lighting, classify);
        neighbourhood_stacks(&over_rom, grounds[0])?;
    }
    edits(name, &mut loaded, &grounds, &lighting)
}

/// Solid cells with two of air above them.
fn grounds(world: &Loaded<'_>) -> [Pos; SAMPLES] {
    let mut random = Random(5);
    let mut all = core::iter::repeat_with(|| random.pos(100)).filter(|&[x, y, z]| {
        (0..3).all(|up| world.get([x, y + up, z]).is_some_and(|block| block.is_air() == (up > 0)))
    });
    core::array::from_fn(|_| all.next().expect("they never end"))
}

/// The commonest value that makes up at most one in a hundred of the solid cells, if any.
fn lamp(world: &Loaded<'_>) -> Option<Block> {
    let (mut counts, mut solids) = ([(Block::AIR, 0); 256], 0);
    for (_, value) in world.solids() {
        let entry = counts.iter_mut().find(|entry| entry.0 == value || entry.1 == 0);
        let entry = entry.expect("a level has few values");
        (*entry, solids) = ((value, entry.1 + 1), solids + 1);
    }
    let rare = counts.into_iter().filter(|entry| (1..=solids / 100).contains(&entry.1));
    rare.max_by_key(|entry| entry.1).map(|entry| entry.0)
}

/// Any bearing, and up to 30° up or down.
fn direction(random: &mut Random) -> [i32; 3] {
    loop {
        let [x, y, z] = random.pos(2001).map(|n| n - 1000);
        if (1..1_000_000).contains(&(x * x + y * y + z * z)) && 3 * y * y <= x * x + z * z {
            return [x, y, z];
        }
    }
}

fn eye([x, y, z]: Pos) -> [i64; 3] {
    centre([x, y + 2, z])
}

/// Makes the frustum and counts the faces, on a Game Boy Advance's screen.
fn frame(
    world: &impl Cells<Voxel = Block>,
    (ground, direction): (Pos, [i32; 3]),
    classify: impl Fn(Block) -> Class,
    scratch: &mut [u32],
) -> Result<u32, Error> {
    let (frustum, mut faces) = (Frustum::looking(direction, 75, [240, 160])?, 0);
    let _ = View::new(eye(ground), frustum, RANGE)?.faces(world, classify, scratch, |seen| {
        black_box(&seen);
        faces += 1;
        ControlFlow::<()>::Continue(())
    })?;
    Ok(faces)
}

#[derive(Default)]
struct Frames {
    mean: u32,
    worst: u32,
    most_faces: u32,
}

#[inline(never)]
fn views(
    world: &impl Cells<Voxel = Block>,
    grounds: &[Pos],
    classify: impl Fn(Block) -> Class + Copy,
) -> Frames {
    let (mut scratch, mut random) = ([0; view::scratch_words(RANGE)], Random(6));
    let mut frames = Frames::default();
    for &ground in grounds {
        let (camera, mut faces) = ((ground, direction(&mut random)), Ok(0));
        let (instructions, _) = cost(&mut || faces = frame(world, camera, classify, &mut scratch));
        frames.mean += instructions;
        frames.worst = frames.worst.max(instructions);
        frames.most_faces = frames.most_faces.max(faces.expect("the camera is valid"));
    }
    Frames { mean: frames.mean.div_ceil(grounds.len() as u32), ..frames }
}

/// The median and the worst of all chunks that hold anything.
#[inline(never)]
fn lights(world: &Loaded<'_>, lighting: &Lighting<impl Fn(Block) -> Optics>) -> [u32; 2] {
    let (mut scratch, mut costs, mut count) = ([0; Light::<10>::WORDS], [0; 1000], 0);
    let chunks = world.window().positions().filter(|&chunk| {
        grid::chunk_cells::<10>(chunk).is_some_and(|cells| world.solids_in(cells).next().is_some())
    });
    for chunk in chunks {
        let mut light =
            || assert!(Light::<10>::of_chunk(world, chunk, lighting, &mut scratch).is_ok());
        costs[count] = cost(&mut light).0;
        count += 1;
    }
    [50, 100].map(|percent| percentile(&mut costs[..count], percent))
}

/// Digs out the ground and builds on with its value in turn, and counts the chunks that then need light.
#[inline(never)]
fn edits(
    name: &str,
    world: &mut Loaded<'_>,
    grounds: &[Pos],
    lighting: &Lighting<impl Fn(Block) -> Optics>,
) -> Result<(), Error> {
    let (mut scratch, mut stale, mut instructions) = ([0; Light::<10>::WORDS], 0, 0);
    for (&[x, y, z], builds) in grounds.iter().zip([false, true].into_iter().cycle()) {
        let pos = [x, y + i32::from(builds), z];
        let (old, ground) = world.get(pos).zip(world.get([x, y, z])).ok_or(Error::OutOfBounds)?;
        world.set(pos, if builds { ground } else { Block::AIR })?;
        let mut outcome = Ok(());
        instructions += cost(&mut || {
            outcome = Light::<10>::stale_after_set(world, pos, old, lighting, &mut scratch, |_| {
                stale += 1
            });
        })
        .0;
        outcome?;
        world.set(pos, old)?;
    }
    report_at_most("other", format_args!("Light: stale chunks in 100 edits, {name}"), stale, 200);
    let mean = instructions / grounds.len() as u32;
    report("instructions", format_args!("Light: finding stale chunks, mean, {name}"), mean);
    Ok(())
}

fn solid(block: Block) -> bool {
    !block.is_air()
}

fn shape(block: Block) -> Option<Shape> {
    solid(block).then_some(Shape::CUBE)
}

fn player([x, y, z]: Pos) -> Result<Aabb, Error> {
    let [x, _, z] = centre([x, y, z]);
    let (feet, half) = (i64::from(y + 1) * ONE, ONE * 3 / 10);
    Aabb::new([x - half, feet, z - half], [x + half, feet + ONE * 9 / 5, z + half])
}

#[inline(never)]
fn queries(suffix: &str, world: &impl Cells<Voxel = Block>, grounds: &[Pos]) {
    let mean = |what, call: &dyn Fn(Pos, [i32; 3]) -> Result<(), Error>| {
        let (mut random, mut sum) = (Random(7), 0);
        for &ground in grounds {
            let direction = direction(&mut random);
            sum += cost(&mut || assert!(call(ground, direction).is_ok())).0;
        }
        report("instructions", format_args!("{what}{suffix}: mean, demo"), sum / SAMPLES as u32);
    };
    mean("Ray of 24 cells", &|ground, direction| {
        Ray::new(eye(ground), direction, 24 * ONE).map(|ray| _ = black_box(ray.cast(world, solid)))
    });
    mean("Fall of 30 cells", &|[x, y, z], _| {
        player([x, y + 30, z])?
            .sweep(world, Axis::Y, -31 * ONE, solid)
            .map(|far| _ = black_box(far))
    });
    mean("Slide of a quarter cell", &|ground, [x, _, z]| {
        let motion = [16 * i64::from(x), -ONE / 16, 16 * i64::from(z)];
        player(ground)?.slide(world, motion, ONE, shape).map(|slide| _ = black_box(slide))
    });
}

#[inline(never)]
fn stacks(
    world: &impl Cells<Voxel = Block>,
    ground: Pos,
    lighting: &Lighting<impl Fn(Block) -> Optics>,
    classify: impl Fn(Block) -> Class + Copy,
) {
    let (mut scratch, chunk) = ([0; Light::<10>::WORDS], grid::split::<10>(ground).0);
    let view = View::new(eye(ground), Frustum::ALL, 60).expect("the eye is valid");
    stack("View: make a frustum", || Frustum::looking(black_box([3, -1, 2]), 75, [240, 160]));
    stack("View: faces", || {
        view.faces(world, classify, &mut scratch, |seen| {
            ControlFlow::<()>::Continue(_ = black_box(&seen))
        })
    });
    stack("Light: a chunk", || {
        Light::<10>::of_chunk(world, chunk, lighting, &mut scratch).map(drop)
    });
    stack("Light: stale chunks", || {
        Light::<10>::stale_after_set(world, ground, Block::AIR, lighting, &mut scratch, |chunk| {
            black_box(chunk);
        })
    });
    stack("Light: occlusion", || Ok::<_, Error>(Occlusion::of(world, ground, Face::PosY, solid)));
    let (body, far) = (player(ground).expect("the body is valid"), [40 * ONE, -ONE, 30 * ONE]);
    stack("Box: slide and step up", || body.slide(world, far, ONE, shape));
    stack("Ray: all hits", || {
        Ray::new(eye(ground), [3, -1, 2], 24 * ONE).map(|ray| ray.hits(world, solid).count())
    });
}

#[inline(never)]
fn neighbourhood_stacks(world: &impl Cells<Voxel = Block>, ground: Pos) -> Result<(), Error> {
    const KINDS: [Kind<Block>; 4] = [
        Kind::AIR,
        Kind::opaque(Block::of::<1>()),
        Kind::new(WATER, Class::SeeThrough, Optics::CLEAR),
        Kind::new(Block::of::<6>(), Class::SeeThrough, Optics::CLEAR.glowing(7)),
    ];
    const LAYOUT: Layout = Layout::new(8, KINDS.len()).with_separate_light();
    let mut memory = [0; LAYOUT.words()];
    let mut near = Neighbourhood::new(LAYOUT, &KINDS, ground[1] - 16, &mut memory)?;
    stack("Neighbourhood: step", || Ok::<_, Error>(near.step(world, ground, u32::MAX)));
    let view = View::new(eye(ground), Frustum::ALL, 8)?;
    stack("Neighbourhood: faces", || {
        let emit = |seen, light| ControlFlow::<()>::Continue(_ = black_box((&seen, &light)));
        Ok::<_, Error>(near.faces(&view, emit))
    });
    Ok(())
}
