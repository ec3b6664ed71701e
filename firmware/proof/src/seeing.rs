//! Views, light and movement.

use core::ops::ControlFlow;

use pocketvox::light::{Brightness, Light, Lighting, Occlusion, Optics};
use pocketvox::mesh::Class;
use pocketvox::neighbourhood::{Cached, Kind, Layout, Neighbourhood};
use pocketvox::query::{Aabb, Ray, Shape, Slide};
use pocketvox::view::{self, Frustum, Seen, View};
use pocketvox::world::{BoxGenerator, Generator};
use pocketvox::{Block, Cells, Face, Pos, Region, World, budget};

use crate::opaque::{self, Opaque};
use crate::{Bytes, Rom};

type Rules = Lighting<fn(Block) -> Optics>;
type Joins = fn(Block, Block) -> bool;

pub fn all() {
    methods!(Frustum: new, looking);
    methods!(View: new);
    methods!(Seen<Block>: corners);
    methods!(Optics: glowing);
    methods!(Lighting<fn(Block) -> Optics>: with_sky_at);
    methods!(Occlusion: corners, triangles);
    methods!(Shape: new, at);
    methods!(Slide<Block>: on_ground);
    functions!(view::scratch_words, Optics::air_or_opaque::<Block>);
    call!(View::with_materials: view: View, materials: Joins);
    call!(Lighting::new: optics: fn(Block) -> Optics);
    methods!(Generator<fn(Pos) -> Block>: with_sky_at, extent, air_around);
    methods!(BoxGenerator<Block>: with_sky_at, extent, air_around);
    neighbourhood();
    over::<Opaque>();
    over::<World<Rom, Bytes, 10>>();
    light::<Opaque, 32, 15>();
    light::<World<Rom, Bytes, 10>, 10, 7>();
}

/// All that a game can call of a neighbourhood, over cells that cost nothing themselves.
pub fn neighbourhood_in_a_game() {
    type Emit = fn(Seen<Block>, Brightness) -> ControlFlow<u8>;
    methods!(Neighbourhood<Block>: new, restart, bounds, refresh, light, occlusion);
    methods!(Cached<Opaque>: get);
    call!(Neighbourhood::step: near: &mut Neighbourhood<Block>, cells: &Opaque, player: Pos, budget: u32);
    call!(Neighbourhood::over: near: &Neighbourhood<Block>, cells: &Opaque);
    call!(Neighbourhood::faces: near: &Neighbourhood<Block>, view: &View<Joins>, emit: Emit);
}

fn neighbourhood() {
    methods!(Layout: new, with_separate_light, words);
    methods!(Kind<Block>: new, opaque);
    methods!(Cached<Opaque>: bounds, read_box, air_around, extent, changes_since);
    functions!(budget::neighbourhood);
    call!(Ray::cast: ray: &Ray, cells: &Cached<Opaque>, accepts: fn(Block) -> bool);
}

fn over<C: Cells<Voxel = Block>>() {
    type Emit = fn(Seen<Block>) -> ControlFlow<u8>;
    call!(View::faces: view: &View<Joins>, cells: &C, classify: fn(Block) -> Class, scratch: &mut [u32], emit: Emit);
    call!(Occlusion::of: cells: &C, pos: Pos, face: Face, occludes: fn(Block) -> bool);
    call!(Ray::hits: ray: &Ray, cells: &C, accepts: fn(Block) -> bool; for_each);
    call!(Ray::cast_at_shapes: ray: &Ray, cells: &C, shape: fn(Block) -> Option<Shape>);
    call!(Neighbourhood::step: near: &mut Neighbourhood<Block>, cells: &C, player: Pos, budget: u32);
    call!(Neighbourhood::over: near: &Neighbourhood<Block>, cells: &C);
    call!(Aabb::slide: body: &Aabb, cells: &C, motion: [i64; 3], step: i64, shape: fn(Block) -> Option<Shape>);
}

fn light<C: Cells<Voxel = Block>, const EDGE: usize, const REACH: usize>() {
    methods!(Light<EDGE, REACH>: at, shade);
    call!(Light::<EDGE, REACH>::of_chunk: source: &C, chunk: Pos, rules: &Rules, scratch: &mut [u32]);
    call!(Light::<EDGE, REACH>::of_cube: source: &C, origin: Pos, rules: &Rules, scratch: &mut [u32]);
    call!(Light::<EDGE, REACH>::stale_after_set: source: &C, pos: Pos, old: Block, rules: &Rules, scratch: &mut [u32], stale: fn(Pos));
    call!(Light::<EDGE, REACH>::stale_after_box: source: &C, cells: Region);
}
