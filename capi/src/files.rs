//! VCH1 chunks and VWR1 worlds.

use core::ffi::c_void;

use vox::codec::{ChunkView, VwrHeader, VwrReader};

use crate::handle::{self, Handle, Kind, PV_HANDLE_BYTES, Site};
use crate::io::{PvReader, PvWriter, Source};
use crate::memory;
use crate::status::{PV_BAD_EDGE, PvStatus, Refusal, given, status, tell};
use crate::types::PvPos;
use crate::world::{PvWorld, on_world};

#[unsafe(no_mangle)]
pub unsafe extern "C" fn pv_vch1_read(
    world: *mut PvWorld,
    chunk: PvPos,
    file: *const c_void,
    file_len: usize,
) -> PvStatus {
    status(|| {
        let file = memory::bytes(file, file_len)?;
        Ok(on_world!(mut world => {
            let view = ChunkView::<EDGE>::open(file)?;
            world.put_chunk(chunk.into(), &view, view.records())
        })?)
    })
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn pv_vch1_write(
    world: *const PvWorld,
    chunk: PvPos,
    writer: Option<&PvWriter>,
    scratch: *mut c_void,
    scratch_len: usize,
) -> PvStatus {
    status(|| {
        let writer = PvWriter::checked(writer)?;
        Ok(on_world!(world => {
            world.write_vch1(chunk.into(), writer, memory::scratch(scratch, scratch_len)?)
        })?)
    })
}

#[cfg_attr(not(feature = "edge-10"), allow(dead_code))]
pub struct PvVwr(VwrReader<'static, Source>);

impl Handle for PvVwr {
    const KIND: Kind = Kind::Vwr;
}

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

impl From<VwrHeader> for PvVwrHeader {
    fn from(header: VwrHeader) -> Self {
        let VwrHeader { chunks_per_axis, game_flag, sky, music, mission, spawn, .. } = header;
        let (has_spawn, spawn) = (spawn.is_some(), spawn.unwrap_or_default().into());
        Self { spawn, mission, has_spawn, game_flag, chunks_per_axis, sky, music }
    }
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn pv_vwr_open(
    memory: *mut c_void,
    memory_len: usize,
    file: Option<&PvReader>,
    header: Option<&mut PvVwrHeader>,
    vwr: Option<&mut *mut PvVwr>,
) -> PvStatus {
    status(|| {
        let (vwr, file) = (given(vwr)?, Source::new(file)?);
        let site = Site::<_, ()>::new::<PV_HANDLE_BYTES>(memory, memory_len, 0)?;
        let reader = VwrReader::open(file, site.rest).map_err(|error| match error {
            vox::StreamError::Refused(vox::Error::SliceTooShort { needed }) => {
                memory::too_small(PV_HANDLE_BYTES + needed)
            }
            other => other.into(),
        })?;
        tell(header, reader.header().into());
        *vwr = handle::seal(site.handle, || PvVwr(reader));
        Ok(())
    })
}

#[unsafe(no_mangle)]
#[cfg_attr(not(feature = "edge-10"), allow(unused_variables))]
pub unsafe extern "C" fn pv_vwr_load(
    world: *mut PvWorld,
    vwr: *mut PvVwr,
    chunks: usize,
    scratch: *mut c_void,
    scratch_len: usize,
    done: Option<&mut bool>,
) -> PvStatus {
    status(|| match (&mut handle::unique(world)?.0, handle::unique(vwr)?, given(done)?) {
        #[cfg(feature = "edge-10")]
        (crate::edges::Edged::E10(world), PvVwr(reader), done) => {
            let step = world.load_vwr(reader, chunks, memory::scratch(scratch, scratch_len)?)?;
            *done = step == vox::world::Step::Done;
            Ok(())
        }
        #[allow(unreachable_patterns)]
        _ => Err(Refusal::from(PV_BAD_EDGE)),
    })
}
