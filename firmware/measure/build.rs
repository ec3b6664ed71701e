//! Sets up the linker for either machine, and fetches a real level if `POCKETVOX_CORPUS` is set.

use std::env::var;
use std::error::Error;

fn main() -> Result<(), Box<dyn Error>> {
    let here = env!("CARGO_MANIFEST_DIR");
    println!("cargo::rustc-link-search={here}");
    println!("cargo::rustc-link-arg-bin=m0=-Tlink.x");
    println!("cargo::rustc-link-arg-bin=gba=-T{here}/../gba/gba.ld");
    println!("cargo::rerun-if-changed=memory.x");
    println!("cargo::rerun-if-env-changed=POCKETVOX_CORPUS");
    let level = var("POCKETVOX_CORPUS")
        .map_or(Ok(Vec::new()), |corpus| std::fs::read(format!("{corpus}/levels/world031.vwr")))?;
    Ok(std::fs::write(format!("{}/world031.vwr", var("OUT_DIR")?), level)?)
}
