//! Each decoder's seeds reach acceptance and every error that it can return.

use std::collections::HashSet;

use pocketvox::Field::{self, *};
use pocketvox_fuzz::models::{self, Outcome};

const RECORDS: &[Field] = &[
    Truncated,
    Flags,
    Reserved,
    RecordBytes,
    RecordMagic,
    RecordVersion,
    RecordCount,
    RecordCell,
    RecordLength,
];
const CELLS: &[Field] = &[Magic, Version, Edge, Bits, PaletteCount, CellCount, IndexBytes, Index];
const TABLE: &[Field] =
    &[ChunksPerAxis, ChunkCount, Spawn, TableOffset, RowPosition, RowRepeated, RowOffset, RowSize];
const SEALED: &[Field] = &[
    Truncated, Magic, Version, Reserved, Length, Checksum, CellType, Edge, Window, Crop, Value,
    Index, RecordCell,
];
const LEVEL: &[Field] = &[
    Section,
    Directory,
    Layout,
    PaletteCount,
    RecordLength,
    Flags,
    ChunksPerAxis,
    ChunkCount,
    TableOffset,
    Spawn,
];

fn check(target: &str, decode: fn(&[u8]) -> Outcome, errors: &[&[Field]]) {
    let folder =
        std::fs::read_dir(format!("{}/corpus/{target}", env!("CARGO_MANIFEST_DIR"))).unwrap();
    let seeds = folder
        .map(Result::unwrap)
        .filter(|entry| entry.file_name().to_string_lossy().starts_with("seed-"));
    let reached: HashSet<_> =
        seeds.map(|seed| decode(&std::fs::read(seed.path()).unwrap())).collect();
    assert_eq!(reached, errors.concat().into_iter().map(Err).chain([Ok(())]).collect());
}

#[test]
fn vch1_decode() {
    check("vch1_decode", models::vch1::decode, &[CELLS, RECORDS]);
}

#[test]
fn bmd1_decode() {
    check("bmd1_decode", models::bmd1::decode, &[RECORDS]);
}

#[test]
fn vwr_decode() {
    check("vwr_decode", models::vwr::decode, &[TABLE, CELLS, RECORDS]);
}

#[test]
fn pvx_decode() {
    check("pvx_decode", models::pvx::decode, &[SEALED, LEVEL]);
}

#[test]
fn save_decode() {
    check("save_decode", models::save::decode, &[SEALED, &[Varint, Position, Flags]]);
}

#[test]
fn journal_decode() {
    let log = [Version, Range, Frame, CellType, Edge, Position];
    let entry = [Flags, Length, Crop, Value, Index, RecordCell];
    check("journal_decode", models::journal::decode, &[&log, &entry]);
}
