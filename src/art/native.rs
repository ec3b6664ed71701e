//! Reading the formats that the core library decodes: VCH1, VWR1 and `.pvx`.

use std::boxed::Box;
use std::vec;
use std::vec::Vec;

use super::copy::{Source, copy};
use super::error::{Error, ErrorKind};
use super::host_world::{blank, with_edge, with_types};
use super::progress::{Progress, Report};
use super::scene::Scene;
use crate::codec::{ChunkView, Cursor, VwrReader};
use crate::error::{self, Field, FormatError};
use crate::grid::Region;
use crate::level::{self, Level, Marker};
use crate::voxel::{Block, PackedVoxel, Voxel};
use crate::world::{Air, Scratch, Step, World};

pub(super) fn read_vch(bytes: &[u8], report: Report) -> Result<Scene, Error> {
    // A view of the wrong edge names the right one.
    match ChunkView::<10>::open(bytes) {
        Err(error::Error::Format(FormatError { field: Field::Edge, found, offset, .. })) => {
            read_vch_of_edge(bytes, found as usize, report).map_err(|error| match error.kind() {
                ErrorKind::Unsupported => error.within(format_args!("byte {offset}")),
                _ => error,
            })
        }
        _ => read_vch_of_edge(bytes, 10, report),
    }
}

fn read_vch_of_edge(bytes: &[u8], edge: usize, report: Report) -> Result<Scene, Error> {
    with_edge!(edge, EDGE => {
        let view = ChunkView::<EDGE>::open(bytes)?;
        let mut world = blank::<Block, EDGE>(Region::at([0; 3]))?;
        world.put_chunk([0; 3], &view, view.records())?;
        world.compact();
        Ok(Scene::around(Box::new(world), report))
    })
}

pub(super) fn read_vwr(bytes: &[u8], report: Report) -> Result<Scene, Error> {
    const ROWS_A_STEP: usize = 256;
    let read = || -> Result<Scene, error::Error> {
        // A table row takes 20 bytes, so this many bits are enough for any file of this size.
        let mut seen = vec![0; bytes.len() / 160 + 1];
        let mut reader = VwrReader::open(Cursor::new(bytes), &mut seen)?;
        let mut world = World::new(Air::new(), Vec::new());
        let mut progress = Progress::new(report, "loading chunks", reader.rows_left() as u64);
        while world.load_vwr(&mut reader, ROWS_A_STEP, &mut Scratch::new())? == Step::Pending {
            progress.advance(ROWS_A_STEP as u64);
        }
        world.compact();
        Ok(Scene { vwr_header: Some(reader.header()), ..Scene::around(Box::new(world), report) })
    };
    Ok(read()?)
}

pub(super) fn read_pvx(bytes: &[u8], report: Report) -> Result<Scene, Error> {
    let info = level::inspect(bytes)?;
    let packed = usize::from(info.cell_bytes) == size_of::<PackedVoxel>();
    with_types!(packed, usize::from(info.edge), V, EDGE => read_level::<V, EDGE>(bytes, report))
}

fn read_level<V: Voxel, const EDGE: usize>(bytes: &[u8], report: Report) -> Result<Scene, Error> {
    let level = Level::<V, EDGE>::open(bytes)?;
    let source = Source::new::<EDGE>(&level, level.records());
    let world = copy::<V, EDGE>(&source, level.bounds(), [0; 3], report)?;
    Ok(Scene {
        colours: level.colours().map(<[_]>::to_vec),
        markers: level
            .markers()
            .map(|Marker { name, pos }| Marker { name: name.into(), pos })
            .collect(),
        materials: level.materials().collect(),
        vwr_header: level.vwr_header(),
        identity: Some(level.identity()),
        original_identity: Some(level.identity()),
        unknown_sections: level.unknown_sections().map(|(tag, _)| tag).collect(),
        ..Scene::around(Box::new(world), report)
    })
}
