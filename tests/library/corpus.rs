//! The conformance files and real levels in the folder that `POCKETVOX_CORPUS` names.

use pocketvox::level::{self, Extras, Level};
use pocketvox::world::{Air, Scratch};
use pocketvox::{Block, Buffer, Error, GrowingChunk, Record, Region, World, budget, grid, save};

use crate::manifest::{Row, corpus, manifest};
use crate::models::io::written;
use crate::models::{cells_of, vch1, vwr};
use crate::world::Random;

fn check_digests<'a>(row: &Row, cells: &[Block], records: impl Iterator<Item = Record<'a>>) {
    let side = (cells.len() as f64).cbrt().round() as i32;
    let mut records: Vec<_> = records
        .map(|Record { pos: [x, y, z], kind, payload }| (x + side * (y + side * z), kind, payload))
        .collect();
    records.sort_by_key(|record| (record.0, record.1));
    let stored = records.iter().flat_map(|(index, kind, payload)| {
        [
            &index.to_le_bytes()[..],
            &kind.to_le_bytes(),
            &(payload.len() as u16).to_le_bytes(),
            payload,
        ]
        .concat()
    });
    let crc = |bytes: Vec<u8>| format!("{:08x}", crc32fast::hash(&bytes));
    let solids = cells.iter().filter(|block| !block.is_air()).count();
    let found = [
        crc(cells.iter().flat_map(|block| block.raw().to_le_bytes()).collect()),
        solids.to_string(),
        records.len().to_string(),
        crc(stored.collect()),
    ];
    assert_eq!(
        found,
        ["blocks_crc32", "non_air", "records", "meta_crc32"].map(|column| row[column].clone()),
        "{}",
        row["file"]
    );
}

fn read(folder: &str, name: &str) -> Vec<u8> {
    std::fs::read(corpus(folder).join(name)).unwrap()
}

#[test]
#[ignore = "needs POCKETVOX_CORPUS"]
fn every_chunk_gives_its_manifests_result() {
    fn check<const EDGE: usize>(row: &Row, file: &[u8]) {
        let mut chunk = GrowingChunk::<Block, EDGE>::new();
        chunk.read_vch1(file).unwrap();
        check_digests(row, &cells_of(&chunk), chunk.records());
        assert_eq!(
            written(|pipe| chunk.write_vch1(pipe)) == file,
            row["resave_identical"] == "yes" || EDGE == 16,
            "{}",
            row["file"]
        );
    }
    for row in manifest("chunks", "manifest.tsv") {
        let file = read("chunks", &row["file"]);
        assert_eq!(vch1::decode(&file).is_ok(), row["expect"] == "ok", "{}", row["file"]);
        if row["expect"] == "ok" {
            if file[5] == 16 { check::<16>(&row, &file) } else { check::<10>(&row, &file) }
        }
    }
}

#[test]
#[ignore = "needs POCKETVOX_CORPUS"]
fn every_edit_script_gives_the_references_chunk() {
    for row in manifest("edits", "manifest.tsv") {
        let mut chunk = GrowingChunk::<Block, 10>::new();
        for line in String::from_utf8(read("edits", &row["script"])).unwrap().lines() {
            let words: Vec<_> = line.split(' ').collect();
            let number = |place: usize| words[place].parse::<u16>().unwrap();
            let pos = || grid::position::<10>(number(1).into()).unwrap();
            let payload = || {
                (0..words[3].len() / 2)
                    .map(|n| u8::from_str_radix(&words[3][2 * n..][..2], 16).unwrap())
                    .collect::<Vec<_>>()
            };
            match words[0] {
                "uniform" => chunk = GrowingChunk::uniform(Block::from_raw(number(1))),
                "set" => chunk
                    .set([1, 2, 3].map(|place| number(place).into()), Block::from_raw(number(4)))
                    .unwrap(),
                "meta" => chunk.set_record(pos(), number(2), &payload()).unwrap(),
                "unmeta" => _ = chunk.remove_record(pos(), number(2)).unwrap(),
                other => panic!("unknown operation {other}"),
            }
        }
        check_digests(&row, &cells_of(&chunk), chunk.records());
        assert!(
            row["stale_entries"] != "0"
                || written(|pipe| chunk.write_vch1(pipe)) == read("edits", &row["file"])
        );
    }
}

/// Checks a valid world file, and returns the smallest buffer that holds it.
fn check_world(row: &Row, file: &[u8]) -> usize {
    fn load<B: Buffer>(
        buffer: B,
        row: &Row,
        file: &[u8],
    ) -> Result<World<Air<Block>, B, 10>, Error> {
        let mut world = World::new(Air::new(), buffer);
        vwr::load(&mut world, file)?;
        check_digests(row, &crate::models::read_box(&world, world.bounds()), world.records());
        Ok(world)
    }
    let mut growing = load(Vec::new(), row, file).unwrap();
    growing.compact();
    let mut buffer = vec![0; growing.used_bytes()];
    assert!(matches!(load(&mut buffer[1..], row, file), Err(Error::Full { .. })));
    let exact = load(&mut buffer[..], row, file).unwrap();
    let again = written(|pipe| exact.write_vwr(exact.vwr_header()?, pipe, &mut Scratch::new()));
    load(&mut buffer[..], row, &again).unwrap().used_bytes()
}

#[test]
#[ignore = "needs POCKETVOX_CORPUS"]
fn every_world_gives_its_manifests_result() {
    for row in manifest("worlds", "manifest.tsv") {
        let file = read("worlds", &row["file"]);
        assert_eq!(vwr::decode(&file).is_ok(), row["expect"] == "ok", "{}", row["file"]);
        if row["expect"] == "ok" {
            check_world(&row, &file);
        }
    }
    for row in manifest("worlds", "headers.tsv") {
        let header =
            vwr::load(&mut World::new(Air::new(), Vec::new()), &read("worlds", &row["file"]))
                .unwrap();
        // The reference loads a track above 10 as 0, and pocketvox keeps it.
        let music = if header.music > 10 { 0 } else { header.music };
        let found = [
            header.chunks_per_axis.into(),
            header.game_flag.into(),
            header.sky.into(),
            music.into(),
            header.mission,
        ];
        assert_eq!(
            found,
            ["chunks_per_axis", "flag_bit0", "sky", "music", "mission"]
                .map(|column| row[column].parse::<u32>().unwrap())
        );
        assert_eq!(
            header.spawn.map_or("none".to_owned(), |[x, y, z]| format!("{x},{y},{z}")),
            row["spawn"]
        );
    }
}

#[test]
#[ignore = "needs POCKETVOX_CORPUS"]
fn every_level_loads_into_exactly_its_ram() {
    let sizes: Vec<_> = manifest("levels", "manifest.tsv")
        .iter()
        .map(|row| check_world(row, &read("levels", &row["file"])))
        .collect();
    assert!(
        sizes.iter().all(|&bytes| bytes <= 72 * 1024) && sizes.iter().sum::<usize>() <= 150_000,
        "{sizes:?}"
    );
}

#[test]
#[ignore = "needs POCKETVOX_CORPUS"]
fn saves_of_a_real_level_have_the_documented_sizes() {
    let mut source = World::new(Air::new(), Vec::new());
    vwr::load(&mut source, &read("levels", "world031.vwr")).unwrap();
    let rom = level::write(&source, &Extras::default()).unwrap();
    let (mut world, mut random) =
        (World::over(Level::<Block, 10>::open(&rom).unwrap(), Vec::new()).unwrap(), Random(5));
    let len = |world: &World<_, _, 10>| save::len(world, 0, &mut Scratch::new()).unwrap();

    let edited: Vec<_> = (0..1000).map(|_| random.pos(100)).collect();
    edited
        .iter()
        .for_each(|&pos| world.set(pos, Block::from_raw(1 + random.below(65_535) as u16)).unwrap());
    let scattered = len(&world);
    edited.iter().for_each(|&pos| world.set(pos, source.get(pos).unwrap()).unwrap());
    assert_eq!(len(&world), budget::empty_save(0));

    let fills = (0..60).map(|number| {
        let value = [Block::AIR, Block::of::<999>(), source.solids().next().unwrap().1][number % 3];
        world.reset(world.window()).unwrap();
        world.fill_box(Region::sized(random.pos(71), [30; 3]), value).unwrap();
        len(&world)
    });
    let filled = fills.max().unwrap();
    assert!(scattered <= 5000 && filled <= 1000);
    crate::budget::assert_documented(&[
        format!("| 1,000 scattered edits | {} |", crate::budget::grouped(scattered)),
        format!("| A 30³ fill, the worst of 60 | {filled} |"),
    ]);
}
