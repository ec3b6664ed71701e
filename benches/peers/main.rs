//! pocketvox beside its peers: interleaved in one process, on the same inputs, with their answers
//! checked against each other.
//!
//! `cargo bench --bench peers [--features simd] [-- store palette mesh world]`. Set
//! `POCKETVOX_CORPUS` to add real levels.

#[allow(dead_code, reason = "the colours are not drawn here")]
#[path = "../../src/bin/pocketvox/demo.rs"]
mod demo;
mod inputs;
mod mesh;
mod palette;
mod race;
mod store;
mod world;

use race::Table;

fn main() -> std::io::Result<()> {
    let wanted: Vec<_> =
        std::env::args().skip(1).filter(|argument| !argument.starts_with('-')).collect();
    let groups = [
        ("store", store::run as fn(&mut Table)),
        ("palette", palette::run),
        ("mesh", mesh::run),
        ("world", world::run),
    ];
    let mut table = Table::new();
    for (name, run) in groups {
        if wanted.is_empty() || wanted.iter().any(|wanted| wanted == name) {
            run(&mut table);
        }
    }
    table.write_tsv()
}
