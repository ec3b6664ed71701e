//! Sets up the linker.

fn main() {
    println!("cargo::rustc-link-arg=-Tgba.ld");
    println!("cargo::rerun-if-changed=gba.ld");
}
