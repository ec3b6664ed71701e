//! JollyPixel maps of versions 1 to 5, as packed voxels.

mod runs;
mod schema;

use std::cmp::Ordering;
use std::vec::Vec;

use self::runs::{MAX_CHUNK_SIZE, Run, visit_runs};
use self::schema::{Head, Layer, Map, ObjectLayer, Position, whole};
use super::canvas::{Canvas, Outline};
use super::error::Error;
use super::placement::Point;
use super::scene::Scene;
use super::settings::Settings;
use super::warning::Warning;
use crate::stored::Stored;
use crate::voxel::PackedVoxel;

/// Version 5 only renames `tilesets` to `blocksets`.
const LATEST_VERSION: u8 = 5;
/// From these versions on, voxels come in run-length chunks, and layers have a rank.
const CHUNKS_FROM: u8 = 3;
const RANKS_FROM: u8 = 4;

/// A layer that has the fields of its version.
struct Sheet<'a> {
    layer: &'a Layer,
    position: Point,
    palette: Vec<PackedVoxel>,
    chunk_size: u64,
}

pub(super) fn read(bytes: &[u8], settings: &Settings) -> Result<Scene, Error> {
    let (version, map) = parse(bytes)?;
    let (mut sheets, mut outline, mut warnings) = (Vec::new(), Outline::default(), Vec::new());
    for layer in &map.layers.0 {
        if !layer.visible || layer.opacity.is_some_and(|opacity| opacity <= 0.0) {
            if !layer.chunks.is_empty()
                || layer.voxels.as_ref().is_some_and(|all| !all.0.is_empty())
            {
                warnings.push(Warning::HiddenLayer(layer.name.clone()));
            }
            continue;
        }
        let sheet = Sheet::new(layer, version, &map).and_then(|sheet| sheet.surveyed(&mut outline));
        sheets.push(sheet.map_err(|error| error.within(format_args!("layer {:?}", layer.name)))?);
    }
    let mut canvas = Canvas::new(settings, &outline, true, bytes.len())?;

    // The lowest is drawn first. Among equals the one listed first wins, so it is drawn last.
    sheets.reverse();
    sheets.sort_by(|a, b| height(a.layer, b.layer, version));
    let mut covered = 0;
    for sheet in &sheets {
        sheet.visit(&mut |run| {
            run.points().try_for_each(|point| {
                covered += usize::from(canvas.get(point) != 0);
                canvas.put(point, Some(run.voxel).to_stored())
            })
        })?;
    }
    warnings.extend((covered != 0).then_some(Warning::CoveredVoxels(covered)));
    if sheets.iter().flat_map(|sheet| &sheet.layer.chunks).any(|chunk| chunk.partners.is_some()) {
        warnings.push(Warning::LeftOut("second voxels in a cell"));
    }
    warnings.extend(
        map.has_definitions().then_some(Warning::LeftOut("tilesets and block definitions")),
    );
    mark_objects(&map.object_layers.0, &mut canvas, &mut warnings)?;

    Ok(Scene { warnings, ..canvas.finish() })
}

fn parse(bytes: &[u8]) -> Result<(u8, Map), Error> {
    let text = schema::decode(bytes);
    let text = text.trim_start_matches('\u{feff}');
    let unsound = |error| Error::malformed(format_args!("not a sound JollyPixel map: {error}"));
    // A later version may have any shape, so its number is read first.
    let Head { version: found } = serde_json::from_str(text).map_err(unsound)?;
    let Some(version @ 1..=LATEST_VERSION) = whole(found) else {
        return Err(Error::unsupported(format_args!(
            "unknown JollyPixel version (found {found}, expected 1 to {LATEST_VERSION})"
        )));
    };
    Ok((version, serde_json::from_str(text).map_err(unsound)?))
}

/// Which of two layers lies higher. Strings compare byte by byte.
fn height(a: &Layer, b: &Layer, version: u8) -> Ordering {
    if version >= RANKS_FROM {
        return (&a.rank, &a.id).cmp(&(&b.rank, &b.id));
    }
    // JSON has no NaN.
    a.order.partial_cmp(&b.order).unwrap_or(Ordering::Equal)
}

impl<'a> Sheet<'a> {
    fn new(layer: &'a Layer, version: u8, map: &Map) -> Result<Self, Error> {
        let has_chunks = version >= CHUNKS_FROM;
        let faults = [
            (version < RANKS_FROM && layer.order.is_none(), "needs an `order`"),
            (version >= RANKS_FROM && layer.rank.is_none(), "needs a `rank`"),
            (!has_chunks && layer.voxels.is_none(), "needs `voxels`"),
            (!has_chunks && !layer.chunks.is_empty(), "has no `chunks`"),
            (has_chunks && layer.voxels.is_some(), "has `chunks`, and no `voxels`"),
        ];
        if let Some((_, fault)) = faults.iter().find(|(holds, _)| *holds) {
            return Err(Error::malformed(format_args!("a layer of version {version} {fault}")));
        }
        let Position { x, y, z } = layer.position.unwrap_or_default();
        let [Some(x), Some(y), Some(z)] = [x, y, z].map(whole::<i32>) else {
            return Err(Error::malformed(format_args!(
                "its position ({x:?}, {y:?}, {z:?}) is not three 32-bit whole numbers"
            )));
        };
        let palette = layer.palette.iter().enumerate().map(|(number, entry)| {
            let refuse = |cause| Error::malformed(format_args!("palette entry {number}: {cause}"));
            entry.voxel().map_err(refuse)
        });
        let chunk_size = match map.chunk_size.and_then(whole::<u64>) {
            _ if !has_chunks => 1,
            Some(size @ ..=MAX_CHUNK_SIZE) if size.is_power_of_two() => size,
            _ => {
                return Err(Error::malformed(format_args!(
                    "the map's `chunkSize` must be a power of two up to {MAX_CHUNK_SIZE}"
                )));
            }
        };
        let position = [x, y, z].map(i64::from);
        Ok(Self { layer, position, palette: palette.collect::<Result<_, _>>()?, chunk_size })
    }

    /// Checks its runs and adds them to `outline`, without expanding any.
    fn surveyed(self, outline: &mut Outline) -> Result<Self, Error> {
        self.visit(&mut |run| {
            run.corners().into_iter().for_each(|corner| outline.include(corner));
            outline.voxels = outline.voxels.saturating_add(run.len);
            Ok(())
        })?;
        Ok(self)
    }

    fn visit(&self, visit: &mut dyn FnMut(Run) -> Result<(), Error>) -> Result<(), Error> {
        for &(pos, voxel) in self.layer.voxels.iter().flat_map(|voxels| &voxels.0) {
            visit(Run::single([0, 1, 2].map(|a| i64::from(pos[a]) + self.position[a]), voxel))?;
        }
        let mut chunks = self.layer.chunks.iter();
        chunks.try_for_each(|chunk| {
            visit_runs(chunk, self.chunk_size, self.position, &self.palette, visit)
        })
    }
}

/// Each object becomes a marker in the cell that it lies in.
fn mark_objects(
    layers: &[ObjectLayer],
    canvas: &mut Canvas<'_>,
    warnings: &mut Vec<Warning>,
) -> Result<(), Error> {
    /// Far enough out to be refused, and near enough that moving it cannot overflow.
    const FAR: f64 = 1e18;
    let (mut hidden, mut has_nameless) = (0, false);
    for layer in layers.iter().filter(|layer| !layer.objects.is_empty()) {
        if layer.visible == Some(false) {
            warnings.push(Warning::HiddenLayer(layer.name.clone()));
            continue;
        }
        for object in &layer.objects {
            let point = [object.x, object.y, object.z].map(|n| n.floor().clamp(-FAR, FAR) as i64);
            match object.name.as_deref() {
                _ if object.visible == Some(false) => hidden += 1,
                None | Some("") => has_nameless = true,
                Some(name) => canvas.mark(name, point)?,
            }
        }
    }
    warnings.extend((hidden != 0).then_some(Warning::HiddenObjects(hidden)));
    warnings.extend(has_nameless.then_some(Warning::LeftOut("objects with no name")));
    Ok(())
}
