//! What a world lies over: terrain from a callback, a level, or one of them on another.

use core::ffi::c_void;
use core::mem::MaybeUninit;

use vox::world::{Base, BoxGenerator, Canvas, Generator, Layered};
use vox::{Block, Pos};

use crate::edges::{Edged, Family, for_edge, on_edge};
use crate::handle::{self, Handle, Kind, Site};
use crate::level::AnyLevel;
use crate::status::{PvStatus, Refusal, given, status};
use crate::types::{PvBlock, PvBox, PvPos};

pub const PV_BASE_BYTES: usize = 320;

pub(crate) type BaseAt<const EDGE: usize> = &'static dyn Base<EDGE, Voxel = Block>;

pub(crate) struct Bases;

impl Family for Bases {
    type At<const EDGE: usize> = BaseAt<EDGE>;
}

pub struct PvBase {
    pub(crate) cells: Edged<Bases>,
    pub(crate) level: Option<&'static AnyLevel>,
}

impl Handle for PvBase {
    const KIND: Kind = Kind::Base;
}

/// Makes a handle of terrain, which serves any edge.
unsafe fn keep<T>(
    memory: *mut c_void,
    memory_len: usize,
    edge: u32,
    terrain: T,
    out: Option<&mut *const PvBase>,
) -> Result<(), Refusal>
where
    T: Base<8, Voxel = Block> + Base<10> + Base<16> + Base<32> + 'static,
{
    let (out, site) = (given(out)?, Site::new::<PV_BASE_BYTES>(memory, memory_len, 0)?);
    let cells = for_edge!(edge => edged(site.extra.write(terrain) as BaseAt<EDGE>));
    *out = handle::seal(site.handle, || PvBase { cells, level: None });
    Ok(())
}

#[derive(Clone, Copy)]
#[repr(C)]
pub struct PvGenerator {
    pub context: *mut c_void,
    pub identity: u32,
    pub cell: Option<extern "C" fn(context: *mut c_void, pos: PvPos) -> PvBlock>,
}

impl PvGenerator {
    pub(crate) fn base(self) -> Result<Generator<impl Fn(Pos) -> Block>, Refusal> {
        let (context, cell) = (self.context, given(self.cell)?);
        Ok(Generator::new(self.identity, move |pos: Pos| {
            Block::from_raw(cell(context, pos.into()))
        }))
    }
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn pv_base_of_generator(
    memory: *mut c_void,
    memory_len: usize,
    edge: u32,
    generator: Option<&PvGenerator>,
    base: Option<&mut *const PvBase>,
) -> PvStatus {
    status(|| keep(memory, memory_len, edge, given(generator)?.base()?, base))
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn pv_base_of_generator_with_sky(
    memory: *mut c_void,
    memory_len: usize,
    edge: u32,
    generator: Option<&PvGenerator>,
    sky_height: i32,
    base: Option<&mut *const PvBase>,
) -> PvStatus {
    status(|| {
        keep(memory, memory_len, edge, given(generator)?.base()?.with_sky_at(sky_height), base)
    })
}

pub struct PvCanvas(pub(crate) *mut Canvas<'static, 'static, Block>);

impl Handle for PvCanvas {
    const KIND: Kind = Kind::Canvas;
}

#[derive(Clone, Copy)]
#[repr(C)]
pub struct PvPainter {
    pub context: *mut c_void,
    pub identity: u32,
    pub paint: Option<extern "C" fn(context: *mut c_void, canvas: *mut PvCanvas, cells: PvBox)>,
}

impl PvPainter {
    fn base(self) -> Result<BoxGenerator<Block, impl Fn(&mut Canvas<'_, '_, Block>)>, Refusal> {
        let (context, paint) = (self.context, given(self.paint)?);
        Ok(BoxGenerator::new(self.identity, move |canvas: &mut Canvas<'_, '_, Block>| {
            let (cells, place) = (canvas.region().into(), &mut MaybeUninit::uninit());
            let canvas = core::ptr::from_mut(canvas).cast();
            paint(context, handle::seal(place, || PvCanvas(canvas)), cells);
        }))
    }
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn pv_base_of_painter(
    memory: *mut c_void,
    memory_len: usize,
    edge: u32,
    painter: Option<&PvPainter>,
    base: Option<&mut *const PvBase>,
) -> PvStatus {
    status(|| keep(memory, memory_len, edge, given(painter)?.base()?, base))
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn pv_base_of_painter_with_sky(
    memory: *mut c_void,
    memory_len: usize,
    edge: u32,
    painter: Option<&PvPainter>,
    sky_height: i32,
    base: Option<&mut *const PvBase>,
) -> PvStatus {
    status(|| keep(memory, memory_len, edge, given(painter)?.base()?.with_sky_at(sky_height), base))
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn pv_canvas_fill(
    canvas: *mut PvCanvas,
    cells: PvBox,
    block: PvBlock,
) -> PvStatus {
    status(|| {
        (*handle::unique(canvas)?.0).fill(cells.into(), Block::from_raw(block));
        Ok(())
    })
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn pv_base_layered(
    memory: *mut c_void,
    memory_len: usize,
    top: *const PvBase,
    offset: PvPos,
    carved: Option<&PvBox>,
    under: *const PvBase,
    base: Option<&mut *const PvBase>,
) -> PvStatus {
    status(|| {
        let base = given(base)?;
        handle::apart(memory, memory_len, top)?;
        handle::apart(memory, memory_len, under)?;
        let (top, under) = (&handle::shared(top)?.cells, &handle::shared(under)?.cells);
        *base = on_edge!(top, under => {
            let site = Site::new::<PV_BASE_BYTES>(memory, memory_len, 0)?;
            let layered = Layered::new(*top, offset.into(), *under)?;
            let layered = carved.map_or(layered, |&carved| layered.carving(carved.into()));
            let cells = edged(site.extra.write(layered) as BaseAt<EDGE>);
            handle::seal(site.handle, || PvBase { cells, level: None })
        });
        Ok(())
    })
}

#[repr(C)]
pub struct PvBaseInfo {
    pub edge: u32,
    pub identity: u32,
    pub bounds: PvBox,
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn pv_base_info(
    base: *const PvBase,
    info: Option<&mut PvBaseInfo>,
) -> PvStatus {
    status(|| {
        let base = &handle::shared(base)?.cells;
        *given(info)? = on_edge!(base => PvBaseInfo {
            edge: EDGE as u32,
            identity: base.identity(),
            bounds: base.bounds().into(),
        });
        Ok(())
    })
}
