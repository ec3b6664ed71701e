//! A game's loop: aim a ray, dig, remesh the marked chunks into fixed vertex buffers, and autosave.
//!
//! `cargo run --example game_loop`

use std::ops::ControlFlow;

use pocketvox::mesh::{Class, Mesher};
use pocketvox::query::Ray;
use pocketvox::save::{Journal, Sram, Status};
use pocketvox::world::{Generator, Scratch};
use pocketvox::{Block, Error, Fixed, Pos, Region, World};

const STONE: Block = Block::of::<1>();
const WATER: Block = Block::of::<2>();
const QUADS_PER_CHUNK: usize = 96;

#[derive(Clone, Copy)]
struct Mesh {
    corners: [[[u8; 3]; 4]; QUADS_PER_CHUNK],
    len: usize,
}

fn terrain([x, y, z]: Pos) -> Block {
    match y - (2 + (x + z) / 8) {
        ..=0 => STONE,
        _ if y <= 3 => WATER,
        _ => Block::AIR,
    }
}

fn classify(block: Block) -> Class {
    if block == WATER { Class::SeeThrough } else { Class::air_or_opaque(block) }
}

fn main() -> Result<(), Error> {
    // The second start goes on where the first stopped.
    let mut sram = [0; 2048];
    play(&mut sram)?;
    play(&mut sram)
}

fn play(sram: &mut [u8; 2048]) -> Result<(), Error> {
    let window = Region::sized([0; 3], [2, 1, 2]);
    let mut world =
        World::<_, _, 8>::with_window(Generator::new(1, terrain), Fixed::<1024>::new(), window)?;
    let mut mesher = Mesher::<Block, 8>::new();
    let mut meshes = [Mesh { corners: [[[0; 3]; 4]; QUADS_PER_CHUNK], len: 0 }; 4];

    // The game's own state is the number of its next frame.
    let (mut journal, scratch) = (Journal::new(Sram(sram), 0..2048), &mut Scratch::new());
    let mut state = [0];
    if journal.load(&mut world, scratch)? != Status::Empty {
        journal.read_state(&mut state)?;
    }
    println!("starting at frame {}", state[0]);

    for frame in state[0]..state[0] + 4 {
        let turn = f32::from(frame) * 0.2;
        let aim = Ray::from_f32([1.5, 9.5, 1.5], [turn.cos(), -0.6, turn.sin()], 20.0)?;
        if let Some(hit) = aim.cast(&world, |block| block == STONE) {
            // The level has records, which must go with their block.
            world.set_with_records(hit.pos, Block::AIR, [])?;
            println!("frame {frame}: dug {:?}", hit.pos);
        }

        while let Some(chunk @ [x, _, z]) = world.take_remesh() {
            let mesh = &mut meshes[(x + 2 * z) as usize];
            mesher.load_chunk(&world, chunk, classify)?;
            mesh.len = 0;
            let outcome = mesher.quads(|quad| {
                let Some(place) = mesh.corners.get_mut(mesh.len) else {
                    return ControlFlow::Break(());
                };
                (*place, mesh.len) = (quad.corners(), mesh.len + 1);
                ControlFlow::Continue(())
            });
            let remark = if outcome.is_break() { ", and more that do not fit" } else { "" };
            println!("  chunk {chunk:?}: {} quads{remark}", mesh.len);
        }

        state = [frame + 1];
        let _ = journal.step(&mut world, &state, 128, scratch)?;
    }
    Ok(journal.save(&mut world, &state, scratch)?)
}
