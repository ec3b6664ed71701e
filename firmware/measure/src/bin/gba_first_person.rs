//! The library's calls in the first-person template's play, over its generator and over the same land
//! as a level. Unlike in the template, all code is Thumb and runs from ROM.

#![no_std]
#![no_main]

#[allow(dead_code, reason = "the template's drawing is left out")]
#[path = "../../../first-person/src"]
mod template {
    pub mod angle;
    pub mod blocks;
    pub mod keys;
    pub mod player;
    pub mod scene;
    pub mod terrain;
}

use core::iter::repeat_n;

use gba_hardware::CartridgeRam;
use measure::gba::{FRAME, cycles, slow_ram};
use measure::{finish, report, report_at_most};
use pocketvox::level::Level;
use pocketvox::neighbourhood::{Layout, Neighbourhood, READ_COST};
use pocketvox::save::{Journal, Sram};
use pocketvox::world::{Base, Scratch, Step};
use pocketvox::{Block, Error, Region, World, budget};
use template::{angle, blocks, keys, player, scene, terrain};

use crate::keys::Keys;
use crate::player::Player;
use crate::scene::{RANGE, Thing};

static LEVEL: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/land.pvx"));
const SCRIPT: &str = include_str!("../../../first-person/script.txt");

const LAYOUT: Layout = Layout::new(RANGE + 5, blocks::KINDS.len());
const WINDOW: Region = Region::new([-2, 0, -2], [2, 2, 2]);
const WORLD_BYTES: usize = 6 * 1024;

/// Two such steps in each frame keep up with the walk.
const STEP_BUDGET: u32 = 9 * READ_COST;
const SAVE_BUDGET: usize = 64;
const SAVE_PAUSE: u32 = 30;

/// The cycles of one kind of call.
#[derive(Default)]
struct Tally {
    calls: u32,
    total: u32,
    worst: u32,
}

impl Tally {
    fn time<T>(&mut self, call: impl FnOnce() -> T) -> T {
        let mut call = Some(call);
        let mut result = None;
        let took = cycles(&mut || result = call.take().map(|call| call()));
        self.calls += 1;
        self.total += took;
        self.worst = self.worst.max(took);
        result.unwrap()
    }

    fn mean(&self) -> u32 {
        self.total / self.calls
    }
}

#[derive(Default)]
struct Tallies {
    start: Tally,
    faces: Tally,
    step: Tally,
    edit: Tally,
    set: Tally,
    slide_and_ray: Tally,
    follow: Tally,
    save: Tally,
    most_steps_for_light: u32,
}

impl Tallies {
    fn report(&self, base: &str) {
        let cycles = |name: &str, value, limit| {
            report_at_most(
                "cycles",
                format_args!("First person over {base}: {name}"),
                value,
                limit,
            );
        };
        cycles("until the first picture", self.start.total, 1 << 24);
        cycles("faces, mean", self.faces.mean(), 140_000);
        cycles("faces, worst", self.faces.worst, 240_000);
        let name = format_args!("First person over {base}: steps, mean in a frame");
        report("cycles", name, self.step.total / self.faces.calls);
        cycles("step, worst", self.step.worst, FRAME);
        cycles("the step after a set, worst", self.edit.worst, 25_000);
        cycles("set, worst", self.set.worst, FRAME);
        cycles("slide or ray, worst", self.slide_and_ray.worst, FRAME);
        cycles("the journal's follow, worst", self.follow.worst, FRAME);
        cycles("the journal's step, worst", self.save.worst, FRAME);
        let name =
            format_args!("First person over {base}: most steps until a set's light is right");
        report_at_most("other", name, self.most_steps_for_light, 3);
    }
}

/// The keys that are held in each frame.
fn script() -> impl Iterator<Item = Keys> {
    const NAMES: [&str; 10] =
        ["a", "b", "select", "start", "right", "left", "up", "down", "r", "l"];
    let bit = |name| NAMES.iter().position(|&known| known == name).map_or(0, |bit| 1 << bit);
    let moves = SCRIPT.lines().filter_map(move |line| match line.split_once(' ')? {
        // The emulator lets a frame pass while it takes a picture.
        ("shot", _) => Some(repeat_n(Keys::default(), 1)),
        (frames, names) => {
            Some(repeat_n(Keys(names.split('+').map(bit).sum()), frames.parse().ok()?))
        }
    });
    moves.flatten()
}

struct Memory {
    neighbourhood: [u32; LAYOUT.words()],
    things: [Thing; 1024],
}

fn play(
    name: &str,
    base: impl Base<10, Voxel = Block>,
    buffer: &mut [u8],
    memory: &mut Memory,
) -> Result<(), Error> {
    let land = base.bounds();
    let mut world = World::with_window(base, buffer, WINDOW)?;
    let mut near = Neighbourhood::new(LAYOUT, &blocks::KINDS, 0, &mut memory.neighbourhood)?;
    let mut journal = Journal::new(Sram(CartridgeRam), 0..CartridgeRam::LEN);
    journal.delete()?;
    let scratch = &mut Scratch::new();
    let mut player = Player::standing_in([5, terrain::ground_at(5, 5) + 1, 5])?;

    let mut tallies = Tallies::default();
    tallies.start.time(|| journal.resume(&mut world, scratch))?;
    while tallies.start.time(|| near.step(&world, player.cell(), STEP_BUDGET)).read <= RANGE {}

    let mut before = Keys::default();
    let mut frames_to_wait = SAVE_PAUSE;
    for held in script() {
        let pressed = held.since(before);
        before = held;
        player.look(held, pressed);
        tallies.slide_and_ray.time(|| player.walk(held, &near.over(&world)))?;
        let aimed = tallies.slide_and_ray.time(|| player.aim(&near.over(&world)))?;
        let cell @ [x, _, z] = player.cell();
        tallies.follow.time(|| journal.follow(&mut world, [x, terrain::SKY / 2, z], scratch))?;

        let mut progress = tallies.step.time(|| near.step(&world, cell, STEP_BUDGET));
        if !progress.is_settled {
            progress = tallies.step.time(|| near.step(&world, cell, STEP_BUDGET));
        }
        assert!(progress.read > RANGE, "the steps have fallen behind at {cell:?}");
        let [x, z] = [x, z].map(|at| [at - RANGE as i32, at + RANGE as i32]);
        assert!(
            land.encloses(Region::new([x[0], 0, z[0]], [x[1], 0, z[1]])),
            "the land ends at {cell:?}"
        );

        if let Some((pos, block)) = aimed.and_then(|aimed| player.edit(pressed, &aimed)) {
            // What is left of the walk's work would count as the edit's.
            near.step(&world, cell, u32::MAX);
            tallies.set.time(|| world.set(pos, block))?;
            tallies.edit.time(|| near.step(&world, cell, 0));
            let mut steps = 1;
            while !tallies.step.time(|| near.step(&world, cell, STEP_BUDGET)).is_settled {
                steps += 1;
            }
            tallies.most_steps_for_light = tallies.most_steps_for_light.max(steps);
        }
        let view = scene::view_of(&player, [120, 80])?;
        tallies.faces.time(|| scene::gather(&near, &view, &mut memory.things).len());

        frames_to_wait = frames_to_wait.saturating_sub(1);
        if frames_to_wait == 0 {
            let state = player.to_state();
            if tallies.save.time(|| journal.step(&mut world, &state, SAVE_BUDGET, scratch))?
                == Step::Done
            {
                frames_to_wait = SAVE_PAUSE;
            }
        }
    }
    assert!(tallies.set.calls >= 20, "the script has lost its edits");
    tallies.report(name);

    let bytes =
        size_of_val(&world) + WORLD_BYTES + size_of_val(&near) + budget::neighbourhood(LAYOUT);
    let name = format_args!("First person over {name}: bytes of the world and the neighbourhood");
    report_at_most("other", name, bytes as u32, 52 * 1024);
    Ok(())
}

#[unsafe(no_mangle)]
extern "C" fn main() -> ! {
    let (buffer, rest) = slow_ram().split_at_mut(WORLD_BYTES);
    // SAFETY: the bytes are zero, and all zeros is a valid `Memory`.
    let memory = unsafe { &mut rest.align_to_mut::<Memory>().1[0] };
    play("a generator", terrain::land(), buffer, memory).unwrap();
    play("a level", Level::open_trusted(LEVEL).unwrap(), buffer, memory).unwrap();
    finish()
}
