//! Arbitrary levels. One opens exactly when a plain parser takes it, reads as that parser reads it,
//! and survives being written again. Opened on trust, none may panic.

mod plain;

use pocketvox::level::{self, Extras, Level};
use pocketvox::mesh::{Class, Mesher};
use pocketvox::world::{Base, Scratch};
use pocketvox::{Block, Cells, PackedVoxel, Region, World, grid, save};

use self::plain::Plain;
use super::{Outcome, Packed, Value, field_of, own, read_box, reseal};

/// The first byte says whether to mend the checksum; the rest is the file.
pub fn decode(data: &[u8]) -> Outcome {
    let mut file = data.get(1..).unwrap_or_default().to_vec();
    if data.first() != Some(&0) {
        reseal(&mut file);
    }
    if file.get(5) == Some(&4) {
        check::<Packed, 3>(&file, |cell| PackedVoxel::to_raw(cell).max(0) as u32)
    } else {
        check::<Block, 8>(&file, |block| block.raw().into())
    }
}

pub fn check<V: Value, const EDGE: usize>(file: &[u8], stored: fn(V) -> u32) -> Outcome {
    let (opened, trusted) = (Level::<V, EDGE>::open(file), Level::<V, EDGE>::open_trusted(file));
    let plain = plain::parse(file, size_of::<V>(), EDGE);
    let level = opened.map_err(|error| {
        assert!(
            plain.as_ref().is_none_or(|plain| plain.has_others),
            "a sound level is refused: {error}"
        );
        trusted.iter().for_each(use_damaged);
        field_of(error)
    })?;
    let plain = plain.expect("a level opens that the plain parser refuses");
    compare(&trusted.unwrap(), &plain, stored);
    let info = level::inspect(file).unwrap();
    assert_eq!((info.edge.into(), info.cell_bytes.into()), (EDGE, size_of::<V>()));
    assert_eq!((info.identity, info.window), (level.identity(), level.window()));

    let world = World::over(level, Vec::new()).unwrap();
    assert!(world.records().eq(level.records()));
    if plain.chunks.len() <= 16 {
        let mut extras = Extras::default();
        (extras.colours, extras.vwr_header) = (level.colours(), level.vwr_header());
        extras.identity = Some(level.identity());
        let rom = level::write(&world, &extras).unwrap();
        let again = Level::<V, EDGE>::open(&rom).unwrap();
        compare(&again, &plain, stored);
        assert_eq!(again.vwr_header(), level.vwr_header());
    }
    Ok(())
}

fn compare<V: Value, const EDGE: usize>(
    level: &Level<'_, V, EDGE>,
    plain: &Plain,
    stored: fn(V) -> u32,
) {
    assert_eq!((level.identity(), level.window()), (plain.identity, plain.window));
    assert_eq!(level.colours().map(<[_]>::as_flattened), plain.colours.as_deref());
    assert_eq!(level.records().map(own).collect::<Vec<_>>(), plain.records);
    let mut compared = vec![false; plain.blobs.len()];
    for chunk in plain.window.positions() {
        let region = grid::chunk_cells::<EDGE>(chunk).unwrap();
        let Some(&blob) = plain.chunks.get(&chunk) else {
            assert_eq!(
                (level.air_around(region.max), level.get(region.min)),
                (Some(region), Some(V::AIR))
            );
            continue;
        };
        assert!(
            read_box(level, region).into_iter().map(stored).eq(plain.blobs[blob].iter().copied())
        );
        if !std::mem::replace(&mut compared[blob], true) {
            let cells = region.positions().map(|pos| stored(level.get(pos).unwrap()));
            assert!(cells.eq(plain.blobs[blob].iter().copied()));
        }
    }
}

/// What a game would do with a level that it trusts. Any answer is right.
fn use_damaged<V: Value, const EDGE: usize>(level: &Level<'_, V, EDGE>) {
    let _ = (
        level.colours(),
        level.vwr_header(),
        level.records().count(),
        level.unknown_sections().count(),
    );
    let mut mesher = Box::new(Mesher::<V, EDGE>::new());
    let chunks = || level.window().positions().take(64).filter_map(grid::chunk_cells::<EDGE>);
    let solid: Vec<_> =
        chunks().filter(|&cells| level.air_around(cells.min) != Some(cells)).take(8).collect();
    for &cells in &solid {
        cells.positions().step_by(7).for_each(|pos| _ = (level.get(pos), level.air_around(pos)));
        level.read_row(cells.min, &mut [V::AIR; EDGE]);
        mesher.load_at(level, cells.min, Class::air_or_opaque).unwrap();
    }
    let near = level.window().intersection(Region::sized(level.window().min, [4; 3]));
    let mut world = World::<_, _, EDGE>::with_window(*level, Vec::new(), near).unwrap();
    let _ = (world.records().count(), world.solids().take(500).count());
    for cells in solid.into_iter().take(2) {
        let _ = world.set(cells.max, V::nth(1));
        let _ = world.fill_box(Region::sized(cells.min, [2; 3]), V::AIR);
        let _ = world.set_record(cells.min, 1, b"mine");
    }
    let _ = save::write(&world, &[], Vec::new(), &mut Box::new(Scratch::new()));
}
