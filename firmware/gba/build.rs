//! Makes the level from the art, and sets up the linker.

use pocketvox::art::{Error, Import};

fn main() -> Result<(), Error> {
    // The identity ties saves to this game and not to the art's cells, so the art can be mended.
    let import = Import::new().edge(10).offset([0, 0, 42]).identity(1).marker_only("spawn");
    import.build("castle.vox")?.warnings.iter().for_each(|text| println!("cargo::warning={text}"));

    println!("cargo::rustc-link-arg=-Tgba.ld");
    println!("cargo::rerun-if-changed=gba.ld");
    Ok(())
}
