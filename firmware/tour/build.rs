//! Sets up the linker, and runs the tour on the host so that the target can compare.

#[path = "src/stages.rs"]
mod stages;

use std::error::Error;

fn main() -> Result<(), Box<dyn Error>> {
    let digests = stages::run(&mut { stages::Memory::NEW })?;
    std::fs::write(
        format!("{}/host_digests.rs", std::env::var("OUT_DIR")?),
        format!("{digests:?}"),
    )?;
    println!("cargo::rustc-link-search={}", env!("CARGO_MANIFEST_DIR"));
    println!("cargo::rustc-link-arg=-Tlink.x");
    println!("cargo::rustc-link-arg=-Tdefmt.x");
    println!("cargo::rerun-if-changed=memory.x");
    Ok(())
}
