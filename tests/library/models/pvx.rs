//! Arbitrary levels: whatever opens must read the same every way, and survive being written again.

use pocketvox::level::{self, Extras, Level};
use pocketvox::{Block, Cells, Voxel, World, grid};

use super::{Outcome, Packed, Value, field_of, read_box, reseal};

/// The first byte says whether to mend the checksum; the rest is the file.
pub fn decode(data: &[u8]) -> Outcome {
    let mut file = data.get(1..).unwrap_or_default().to_vec();
    if data.first() != Some(&0) {
        reseal(&mut file);
    }
    if file.get(5) == Some(&4) { check::<Packed, 3>(&file) } else { check::<Block, 8>(&file) }
}

fn check<V: Value, const EDGE: usize>(file: &[u8]) -> Outcome {
    let level = Level::<V, EDGE>::open(file).map_err(field_of)?;
    let mut solids = Vec::new();
    for chunk in level.window().positions() {
        let region = grid::chunk_cells::<EDGE>(chunk).unwrap();
        if level.air_around(region.min) == Some(region) {
            assert_eq!(level.get(region.max), Some(<V as Voxel>::AIR));
        } else {
            solids.push(region);
            assert!(
                read_box(&level, region)
                    .into_iter()
                    .eq(region.positions().map(|pos| level.get(pos).unwrap()))
            );
        }
    }
    let world = World::over(level, Vec::new()).unwrap();
    assert!(world.records().eq(level.records()));
    if solids.len() <= 16 {
        let mut extras = Extras::default();
        (extras.colours, extras.vwr_header) = (level.colours(), level.vwr_header());
        let rom = level::write(&world, &extras).unwrap();
        let again = Level::<V, EDGE>::open(&rom).unwrap();
        assert!(solids.iter().all(|&region| read_box(&again, region) == read_box(&level, region)));
        assert!(again.records().eq(level.records()) && again.window() == level.window());
        assert_eq!((again.colours(), again.vwr_header()), (level.colours(), level.vwr_header()));
    }
    Ok(())
}
