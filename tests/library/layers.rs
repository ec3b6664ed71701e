//! The library's modules import only from lower layers.

use std::fs;
use std::path::{Path, PathBuf};

/// Lowest first, as in `docs/architecture.md`.
const LAYERS: &[&[&str]] = &[
    &["error", "stored"],
    &["voxel", "grid", "bits"],
    &["buffer", "cells"],
    &["metadata", "mesh", "query", "view", "light"],
    &["sparse", "palette"],
    &["codec", "storage"],
    &["world"],
    &["level", "save", "transfer"],
    &["budget"],
    &["art"],
];

fn layer(module: &str) -> Option<usize> {
    LAYERS.iter().position(|layer| layer.contains(&module))
}

fn files(path: PathBuf) -> Vec<PathBuf> {
    match fs::read_dir(&path) {
        Ok(entries) => entries.flat_map(|entry| files(entry.unwrap().path())).collect(),
        Err(_) => vec![path],
    }
}

/// The first name of each path from the crate's root, outside comments.
fn imports(source: &str) -> impl Iterator<Item = &str> {
    let code = source.lines().filter(|line| !line.trim_start().starts_with("//"));
    code.flat_map(|line| line.split("crate::").skip(1)).flat_map(|path| {
        match path.strip_prefix('{') {
            Some(list) => list.trim_end_matches("};").split(", ").collect(),
            None => vec![path.split(|c: char| !c.is_alphanumeric()).next().unwrap()],
        }
    })
}

#[test]
fn modules_import_only_from_lower_layers() {
    let mut checked = 0;
    for entry in fs::read_dir(Path::new(env!("CARGO_MANIFEST_DIR")).join("src")).unwrap() {
        let path = entry.unwrap().path();
        let module = path.file_stem().unwrap().to_str().unwrap();
        if ["lib", "bin"].contains(&module) {
            continue;
        }
        let own = layer(module).unwrap_or_else(|| panic!("{module} is in no layer"));
        for file in files(path.clone()) {
            for import in imports(&fs::read_to_string(&file).unwrap()) {
                let allowed = import == module || layer(import).is_some_and(|layer| layer < own);
                assert!(allowed, "{} imports {import}", file.display());
                checked += 1;
            }
        }
    }
    assert!(checked > 100);
}
