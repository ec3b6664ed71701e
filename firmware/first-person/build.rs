//! Sets up the linker.

fn main() {
    println!("cargo::rustc-link-arg=-T{}/gba.ld", env!("CARGO_MANIFEST_DIR"));
    println!("cargo::rerun-if-changed=gba.ld");
}
