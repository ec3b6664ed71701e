//! The tool on the files in the folder that `POCKETVOX_CORPUS` names.

use crate::Desk;
use crate::manifest::{Row, corpus, manifest};

fn files(folder: &str) -> impl Iterator<Item = (String, Row)> {
    manifest(folder, "manifest.tsv")
        .into_iter()
        .map(move |row| (corpus(folder).join(&row["file"]).display().to_string(), row))
}

#[test]
#[ignore = "needs POCKETVOX_CORPUS"]
fn every_chunk_world_and_level_gives_its_manifests_result() {
    let desk = Desk::new();
    for (path, row) in ["chunks", "worlds", "edits", "levels"].into_iter().flat_map(files) {
        let copy = format!("copy{}", &path[path.len() - 4..]);
        if row["file"].starts_with("bad_") {
            for arguments in [&["info", &path][..], &["convert", &path, &copy]] {
                let outcome = desk.run_within("ulimit -v 65536", arguments);
                assert!(
                    outcome.status == Some(1)
                        && outcome.err.contains(&path)
                        && outcome.err.contains("byte "),
                    "{}",
                    outcome.err
                );
            }
            continue;
        }
        let expected =
            ["non_air", "records", "blocks_crc32", "meta_crc32"].map(|column| row[column].clone());
        desk.ok(&["convert", &path, &copy]);
        assert_eq!((&desk.digests(&path), &desk.digests(&copy)), (&expected, &expected), "{path}");
        let may_differ = row["file"].starts_with("odd_") || row["file"].starts_with("wider_");
        assert!(may_differ || desk.read(&copy) == desk.read(&path), "{path}");
        if copy == "copy.vwr" {
            desk.ok(&["convert", &path, "level.pvx"]);
            desk.ok(&["convert", "level.pvx", "back.vwr"]);
            assert_eq!(
                (&desk.digests("level.pvx"), &desk.digests("back.vwr")),
                (&expected, &expected),
                "{path}"
            );
            assert_eq!(desk.read("back.vwr")[..40], desk.read(&copy)[..40], "{path}");
        }
    }
}

#[test]
#[ignore = "needs POCKETVOX_CORPUS"]
fn the_levels_are_smaller_than_under_xz_and_have_the_documented_sizes() {
    let (desk, page) = (Desk::new(), include_str!("../../memory-budget.md").replace(',', ""));
    let (mut rom, mut xz) = (0, 0);
    for (path, row) in files("levels") {
        let report = desk.json(&["budget", &path]);
        let line = format!(
            "| `{}` | {} | {} | {} | {} |",
            row["file"], row["non_air"], report["ram_bytes"], report["rom_bytes"], row["xz9"]
        );
        assert!(page.contains(&line), "memory-budget.md should have {line}");
        (rom, xz) =
            (rom + report["rom_bytes"].as_u64().unwrap(), xz + row["xz9"].parse::<u64>().unwrap());
    }
    assert!(rom < xz);
}

#[test]
#[ignore = "needs POCKETVOX_CORPUS"]
fn every_import_keeps_its_cell_count_through_pvx() {
    let desk = Desk::new();
    for (path, row) in files("vox").chain(files("json")) {
        let count = row.get("placed_cells").unwrap_or_else(|| &row["composited_voxels"]);
        desk.ok(&["convert", &path, "level.pvx", "--edge", "16"]);
        assert_eq!(
            (&desk.digests(&path)[0], desk.digests("level.pvx")),
            (count, desk.digests(&path)),
            "{path}"
        );
        let limit = [("scene_house6.vox", 17_000), ("study.vox", 75_000)]
            .into_iter()
            .find(|(name, _)| *name == row["file"]);
        assert!(limit.is_none_or(|(_, bytes)| desk.read("level.pvx").len() <= bytes), "{path}");
    }
}

#[test]
#[ignore = "needs POCKETVOX_CORPUS"]
fn every_scene_comes_back_from_pvx_to_vox() {
    let desk = Desk::new();
    for (path, _) in files("vox") {
        desk.ok(&["convert", &path, "level.pvx"]);
        desk.ok(&["convert", "level.pvx", "back.vox"]);
        let [first, back] = [path.as_str(), "back.vox"].map(|file| {
            let info = desk.json(&["info", file]);
            ["origin", "size", "blocks_crc32", "markers", "materials"].map(|key| info[key].clone())
        });
        assert!(first == back && !first.iter().any(|fact| fact.is_null()), "{path}");
    }
}
