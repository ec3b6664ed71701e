//! VCH1 chunks and VWR1 worlds.

use core::ffi::c_void;

use vox::Error;
use vox::codec::{ChunkView, VwrReader};
use vox::world::Step;

use crate::io::{PvReader, PvWriter, Source};
use crate::memory;
use crate::status::{PV_BAD_EDGE, PvStatus, Refusal, given, status};
use crate::types::PvPos;
use crate::world::{PvWorld, WorldOf, on_world};

/// Replaces a chunk with a VCH1 file of the world's edge, records included.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn pv_vch1_read(
    world: Option<&mut PvWorld>,
    chunk: PvPos,
    file: *const c_void,
    file_len: usize,
) -> PvStatus {
    fn put<const EDGE: usize>(
        world: &mut WorldOf<EDGE>,
        chunk: PvPos,
        file: &[u8],
    ) -> Result<(), Error> {
        let view = ChunkView::<EDGE>::open(file)?;
        world.put_chunk(chunk.into(), &view, view.records())
    }
    status(|| Ok(on_world!(world => put(world, chunk, unsafe { memory::bytes(file, file_len) }?))?))
}

/// Writes a chunk as VCH1. Here and below, `scratch` has `pv_scratch_bytes`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn pv_vch1_write(
    world: Option<&PvWorld>,
    chunk: PvPos,
    writer: Option<&PvWriter>,
    scratch: *mut c_void,
    scratch_len: usize,
) -> PvStatus {
    status(|| {
        Ok(
            on_world!(world => world.write_vch1(chunk.into(), PvWriter::checked(writer)?, unsafe { memory::scratch(scratch, scratch_len) }?))?,
        )
    })
}

/// A .vwr file that is being loaded.
pub struct PvVwr(VwrReader<'static, Source>);

#[repr(C)]
pub struct PvVwrHeader {
    pub spawn: PvPos,
    pub mission: u32,
    pub has_spawn: bool,
    pub game_flag: bool,
    pub chunks_per_axis: u8,
    pub sky: u8,
    pub music: u8,
}

/// Opens a .vwr file. `memory` has `PV_HANDLE_BYTES` and one bit for each chunk: 125 bytes more for
/// the usual 1,000. `header` may be null.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn pv_vwr_open(
    memory: *mut c_void,
    memory_len: usize,
    file: Option<&PvReader>,
    header: Option<&mut PvVwrHeader>,
    vwr: Option<&mut *mut PvVwr>,
) -> PvStatus {
    status(|| {
        let (vwr, (place, seen)) = (given(vwr)?, unsafe { memory::handle(memory, memory_len) }?);
        let reader = VwrReader::open(Source::new(file)?, seen)?;
        if let Some(out) = header {
            let vox::codec::VwrHeader {
                chunks_per_axis,
                game_flag,
                sky,
                music,
                mission,
                spawn,
                ..
            } = reader.header();
            let (has_spawn, spawn) = (spawn.is_some(), spawn.unwrap_or_default().into());
            *out =
                PvVwrHeader { spawn, mission, has_spawn, game_flag, chunks_per_axis, sky, music };
        }
        *vwr = place.write(PvVwr(reader));
        Ok(())
    })
}

/// Loads up to `chunks` more chunks into a world of edge 10, whose window becomes the file's cube.
/// Call it until it is `done`. A failure leaves the world as its base.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn pv_vwr_load(
    world: Option<&mut PvWorld>,
    vwr: Option<&mut PvVwr>,
    chunks: usize,
    scratch: *mut c_void,
    scratch_len: usize,
    done: Option<&mut bool>,
) -> PvStatus {
    status(|| {
        let (PvWorld::Ten(world), done) = (given(world)?, given(done)?) else {
            return Err(Refusal(PV_BAD_EDGE));
        };
        *done = world.load_vwr(&mut given(vwr)?.0, chunks, unsafe {
            memory::scratch(scratch, scratch_len)
        }?)? == Step::Done;
        Ok(())
    })
}
