//! The library's modules import only from lower layers.

use std::fs;
use std::path::{Path, PathBuf};

/// Lowest first, as in `docs/architecture.md`.
const LAYERS: &[&[&str]] = &[
    &["error", "stored"],
    &["grid", "bits"],
    &["voxel"],
    &["buffer", "cells"],
    &["metadata", "mesh", "query", "view", "light"],
    &["sparse", "palette", "neighbourhood"],
    &["codec", "storage"],
    &["world"],
    &["level", "save", "transfer"],
    &["budget"],
    &["art"],
];

const WORLD_LAYERS: &[&[&str]] = &[
    &["base", "window", "patch", "history", "journal", "refusal"],
    &["store"],
    &["read"],
    &["edit"],
    &["scratch"],
    &["api"],
];

fn files(path: PathBuf) -> Vec<PathBuf> {
    match fs::read_dir(&path) {
        Ok(entries) => entries.flat_map(|entry| files(entry.unwrap().path())).collect(),
        Err(_) => vec![path],
    }
}

/// The first name of each path that starts with `root`, outside comments.
fn imports(source: &str, root: &str) -> Vec<String> {
    let code: String = source.lines().filter(|line| !line.trim_start().starts_with("//")).collect();
    let name =
        |path: &str| path.trim().split(|c: char| !c.is_alphanumeric()).next().unwrap().to_owned();
    let names = code.split(root).skip(1).flat_map(|path| match path.strip_prefix('{') {
        Some(list) => {
            let mut depth = 0;
            let is_separator = |c: char| {
                depth += i32::from(c == '{') - i32::from(c == '}');
                c == ',' && depth == 0
            };
            list.split_once(';').unwrap().0.split(is_separator).map(name).collect()
        }
        None => vec![name(path)],
    });
    names.filter(|name| !name.is_empty()).collect()
}

/// Checks the modules in a folder, whose path is `root`. What the folder's own file exports may be used
/// only by the module `api`.
fn check(folder: &str, root: &str, layers: &[&[&str]]) {
    let layer = |module: &str| layers.iter().position(|layer| layer.contains(&module));
    let mut checked = 0;
    for entry in fs::read_dir(Path::new(env!("CARGO_MANIFEST_DIR")).join(folder)).unwrap() {
        let path = entry.unwrap().path();
        let module = path.file_stem().unwrap().to_str().unwrap();
        if ["lib", "bin", "mod"].contains(&module) {
            continue;
        }
        let own = layer(module).unwrap_or_else(|| panic!("{module} is in no layer"));
        for file in files(path.clone()) {
            let source = fs::read_to_string(&file).unwrap();
            let is_top = file == path || file == path.join("mod.rs");
            let outer: Vec<_> =
                source.lines().filter(|line| is_top && line.starts_with("use ")).collect();
            let siblings = imports(&outer.concat(), "super::");
            for import in imports(&source, root).into_iter().chain(siblings) {
                let allowed =
                    import == module || layer(&import).map_or(module == "api", |layer| layer < own);
                assert!(allowed, "{} imports {import}", file.display());
                checked += 1;
            }
        }
    }
    assert!(checked > 30);
}

#[test]
fn modules_import_only_from_lower_layers() {
    check("src", "crate::", LAYERS);
}

#[test]
fn so_do_the_parts_of_the_world() {
    check("src/world", "crate::world::", WORLD_LAYERS);
}
