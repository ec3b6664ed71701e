//! Importing any bytes: they are refused, or give a scene that survives every way out and back.

use std::collections::BTreeMap;

use pocketvox::Pos;
use pocketvox::art::{ErrorKind, Format, Import, Scene};

/// Larger scenes are only read, which keeps each run short.
const SMALL_BYTES: usize = 16 << 10;
const SMALL_CHUNKS: usize = 32;

/// Every solid cell, as its stored number.
pub fn cells(scene: &Scene) -> BTreeMap<Pos, u32> {
    let mut cells = BTreeMap::new();
    scene.world.solids_in(scene.world.bounds(), &mut |pos, raw| {
        assert!(cells.insert(pos, raw).is_none() && raw != 0);
    });
    cells
}

/// Kind and variant, or id and transform, so that both cell types compare.
fn fields(scene: &Scene) -> Vec<(Pos, u32, u32)> {
    let shift = if scene.world.is_packed() { 8 } else { 4 };
    cells(scene).into_iter().map(|(pos, raw)| (pos, raw >> shift, raw % (1 << shift))).collect()
}

fn through(scene: &Scene, format: Format, import: &Import) -> Result<Scene, ErrorKind> {
    let mut file = Vec::new();
    scene.write(format, &mut file).map_err(|error| error.kind())?;
    Ok(import.read(&file).unwrap())
}

/// The input's length chooses the settings, so that a seed is a plain file.
pub fn import(data: &[u8]) -> Result<(), ErrorKind> {
    let edge = [8, 10, 16, 32][data.len() % 4];
    let import = Import::new().edge(edge).stored_indices(data.len().is_multiple_of(5));
    let scene = import.read(data).map_err(|error| {
        assert!(
            error.kind() != ErrorKind::Inconsistent && !error.to_string().contains('\x1b'),
            "{error}"
        );
        error.kind()
    })?;
    assert!(scene.warnings.iter().all(|warning| !warning.to_string().contains(char::is_control)));
    if scene.world.used_bytes() > SMALL_BYTES || scene.world.stored_chunks().len() > SMALL_CHUNKS {
        return Ok(());
    }
    let own = fields(&scene);

    let level = through(&scene, Format::Pvx, &import).unwrap();
    assert_eq!((fields(&level), level.world.records()), (own.clone(), scene.world.records()));
    assert_eq!((&level.markers, &level.colours), (&scene.markers, &scene.colours));
    assert_eq!(level.world.window(), scene.world.window());

    let fits_vox = own.iter().all(|&(_, kind, variant)| (1..256).contains(&kind) && variant == 0);
    let named: Vec<_> = scene.markers.iter().filter(|marker| !marker.name.is_empty()).collect();
    match through(&scene, Format::Vox, &import) {
        Ok(back) => {
            assert!(fits_vox && fields(&back) == own && back.markers.iter().eq(named));
            let material =
                |scene: &Scene, kind| scene.materials.get(kind).copied().unwrap_or_default();
            assert!((1..256usize).all(|kind| material(&back, kind) == material(&scene, kind)));
        }
        Err(kind) => {
            let mut places =
                own.iter().map(|cell| cell.0).chain(named.iter().map(|marker| marker.pos));
            let is_beyond = places.any(|pos| pos[2] == i32::MIN) || named.len() > 40_000;
            assert!(kind == ErrorKind::Unsupported && (!fits_vox || is_beyond));
        }
    }

    let (origin, corner) = ([-3, 0, 16], scene.world.contents().min);
    match import.origin(origin).read(data) {
        Ok(moved) => {
            let shift = |pos: Pos| [0, 1, 2].map(|a| pos[a] - corner[a] + origin[a]);
            let expected = own.iter().map(|&(pos, kind, variant)| (shift(pos), kind, variant));
            assert!(fields(&moved).into_iter().eq(expected));
        }
        // A far marker can leave the coordinates, and a wide scene can need one chunk more.
        Err(error) => assert_eq!(error.kind(), ErrorKind::Limit),
    }
    Ok(())
}
