//! Sets up the linker for either machine, bakes the first-person template's land as a level, and
//! converts the real levels if `POCKETVOX_CORPUS` is set.

#[allow(dead_code, reason = "only the land is used")]
#[path = "../first-person/src"]
mod template {
    pub mod blocks;
    pub mod terrain;
}

use std::env::var;
use std::error::Error;
use std::fs;

use pocketvox::codec::{Cursor, VwrReader};
use pocketvox::level::{self, Extras};
use pocketvox::world::{Air, Scratch};
use pocketvox::{Region, World};
use template::{blocks, terrain};

/// The chunks that the template's script comes near.
const LAND: Region = Region::new([-2, 0, -2], [8, 2, 8]);

const LEVELS: [&str; 5] = ["world001", "world010", "world031", "world044", "world081"];

fn main() -> Result<(), Box<dyn Error>> {
    let (here, out) = (env!("CARGO_MANIFEST_DIR"), var("OUT_DIR")?);
    println!("cargo::rustc-check-cfg=cfg(gba)");
    if var("TARGET")?.starts_with("thumbv4t") {
        println!("cargo::rustc-cfg=gba");
        println!("cargo::rustc-link-arg-bins=-T{here}/../gba/gba.ld");
        let land = World::<_, _, 10>::with_window(terrain::land(), Vec::new(), LAND)?;
        fs::write(format!("{out}/land.pvx"), level::write(&land, &Extras::default())?)?;
    } else {
        println!("cargo::rustc-link-search={here}");
        println!("cargo::rustc-link-arg-bins=-Tlink.x");
    }
    println!("cargo::rerun-if-changed=memory.x");
    println!("cargo::rerun-if-changed=../gba/gba.ld");
    println!("cargo::rerun-if-env-changed=POCKETVOX_CORPUS");

    let mut samples = String::new();
    if let Some(corpus) = var("POCKETVOX_CORPUS").ok().filter(|path| !path.is_empty()) {
        for name in LEVELS {
            let vwr = fs::read(format!("{corpus}/levels/{name}.vwr"))?;
            fs::write(format!("{out}/{name}.pvx"), to_pvx(&vwr)?)?;
            fs::write(format!("{out}/{name}.vwr"), vwr)?;
            samples += &format!(
                r#"Sample {{ name: "{name}", vwr: include_bytes!("{name}.vwr"), pvx: include_bytes!("{name}.pvx") }},"#
            );
        }
    }
    Ok(fs::write(format!("{out}/corpus.rs"), format!("[{samples}]"))?)
}

fn to_pvx(vwr: &[u8]) -> Result<Vec<u8>, Box<dyn Error>> {
    let (mut world, mut seen) = (World::new(Air::new(), Vec::new()), [0; 125]);
    let mut reader = VwrReader::open(Cursor::new(vwr), &mut seen)?;
    let _ = world.load_vwr(&mut reader, usize::MAX, &mut Scratch::new())?;
    Ok(level::write(&world, &Extras::default())?)
}
