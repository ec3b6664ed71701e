//! The work of `write_array.c`, in Rust. `run` gives it a manifest.

use pocketvox::world::Air;
use pocketvox::{Block, Error, Flat, Region, World};

const WIDTH: u32 = 128;
const HEIGHT: u32 = 64;
const ALL: Region = Region::sized([0; 3], [WIDTH, HEIGHT, WIDTH]);

type Target<'a> = World<Air<Block>, &'a mut [u8], 16>;

// The counts go by function, so these two must stay functions.
#[inline(never)]
#[unsafe(no_mangle)]
fn at_once(world: &mut Target<'_>, terrain: &Flat<'_, Block>) -> Result<(), Error> {
    world.paste(terrain, ALL, ALL.min)
}

#[inline(never)]
#[unsafe(no_mangle)]
fn by_layers(world: &mut Target<'_>, terrain: &Flat<'_, Block>) -> Result<(), Error> {
    for y in 0..HEIGHT as i32 {
        let layer = Region::sized([0, y, 0], [WIDTH, 1, WIDTH]);
        world.paste(terrain, layer, layer.min)?;
    }
    Ok(())
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let bytes = std::fs::read("terrain")?;
    let byte_at = |[x, y, z]: [i32; 3]| bytes[((y * WIDTH as i32 + z) * WIDTH as i32 + x) as usize];
    let cells: Vec<_> = ALL.positions().map(|pos| Block::from_raw(byte_at(pos).into())).collect();
    let terrain = Flat::new(ALL, &cells)?;
    for write in [at_once, by_layers] {
        let mut buffer = vec![0; 1 << 20];
        let mut world = World::over_air(&mut buffer[..], Region::sized([0; 3], [8, 4, 8]))?;
        write(&mut world, &terrain)?;
        assert!(ALL.positions().zip(&cells).all(|(pos, &block)| world.get(pos) == Some(block)));
    }
    println!("at_once\t{}\tWorld::paste, all at once, a cell", cells.len());
    println!("by_layers\t{}\tWorld::paste, layer by layer, a cell", cells.len());
    Ok(())
}
