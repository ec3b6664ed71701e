//! The light of a chunk, and the chunks that an edit relights.

use core::ffi::c_void;

use vox::light::{Brightness, Light, Lighting, Occlusion, Optics, Shade};
use vox::{Block, Error, Face, Pos, grid};

use crate::handle::{self, Handle, Kind, Site};
use crate::memory;
use crate::status::{PvStatus, Refusal, given, status};
use crate::types::{PvBlock, PvBlocksFn, PvBox, PvPos, face_of, predicate};
use crate::world::{PvWorld, on_world};

pub const PV_BLOCKS_LIGHT: u8 = 16;
pub const PV_LIGHT_HANDLE_BYTES: usize = 256;

#[derive(Clone, Copy)]
#[repr(C)]
pub struct PvLighting {
    pub context: *mut c_void,
    pub optics: Option<extern "C" fn(context: *mut c_void, block: PvBlock) -> u8>,
    pub reach: u8,
    pub has_sky_height: bool,
    pub sky_height: i32,
}

pub(crate) fn optics_of(bits: u8) -> Optics {
    let body = if bits & PV_BLOCKS_LIGHT == 0 { Optics::CLEAR } else { Optics::OPAQUE };
    body.glowing(bits & (PV_BLOCKS_LIGHT - 1))
}

impl PvLighting {
    fn rules(self) -> Lighting<impl Fn(Block) -> Optics> {
        let rules = Lighting::new(move |block: Block| match self.optics {
            None => Optics::air_or_opaque(block),
            Some(optics) => optics_of(optics(self.context, block.raw())),
        });
        if self.has_sky_height { rules.with_sky_at(self.sky_height) } else { rules }
    }
}

/// Lets `$body` name the [`Light`] of this reach at `EDGE` as `Lit`, or refuses the call.
macro_rules! for_reach {
    ($reach:expr => $body:expr) => {
        match $reach {
            7 => {
                type Lit<'a> = vox::light::Light<'a, EDGE, 7>;
                $body
            }
            15 => {
                type Lit<'a> = vox::light::Light<'a, EDGE, 15>;
                $body
            }
            _ => return Err($crate::status::PV_INVALID.into()),
        }
    };
}
pub(crate) use for_reach;

/// A [`Light`] of any edge and reach.
trait AnyLight {
    fn at(&self, local: Pos) -> Option<Brightness>;
    fn shade(&self, cell: [u8; 3], face: Face) -> Option<Shade>;
}

impl<const EDGE: usize, const REACH: usize> AnyLight for Light<'_, EDGE, REACH> {
    fn at(&self, local: Pos) -> Option<Brightness> {
        Self::at(self, local)
    }

    fn shade(&self, cell: [u8; 3], face: Face) -> Option<Shade> {
        Self::shade(self, cell, face)
    }
}

pub struct PvLight {
    light: &'static dyn AnyLight,
    origin: Pos,
}

impl Handle for PvLight {
    const KIND: Kind = Kind::Light;
}

impl PvLight {
    fn local(&self, cell: PvPos) -> Pos {
        let ([x, y, z], cell) = (self.origin, Pos::from(cell));
        [cell[0].saturating_sub(x), cell[1].saturating_sub(y), cell[2].saturating_sub(z)]
    }
}

pub(crate) const fn light_bytes(words: usize) -> usize {
    PV_LIGHT_HANDLE_BYTES + words * size_of::<u32>() + memory::ALIGNMENT_BYTES
}

/// The site of a light, with no handle in it any more, and the words that it is worked out in.
#[allow(clippy::type_complexity)]
unsafe fn clear_site<L>(
    memory: *mut c_void,
    len: usize,
    words: usize,
) -> Result<(Site<PvLight, L>, &'static mut [u32]), Refusal> {
    let needed = light_bytes(words) - PV_LIGHT_HANDLE_BYTES;
    let mut site = Site::new::<PV_LIGHT_HANDLE_BYTES>(memory, len, needed)?;
    site.unseal();
    let rest = core::mem::take(&mut site.rest);
    Ok((site, memory::scratch_of(rest.as_mut_ptr().cast(), rest.len(), words)?))
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn pv_light_chunk(
    memory: *mut c_void,
    memory_len: usize,
    world: *const PvWorld,
    chunk: PvPos,
    lighting: Option<&PvLighting>,
    light: Option<&mut *const PvLight>,
) -> PvStatus {
    status(|| {
        let (out, lighting) = (given(light)?, given(lighting)?);
        let rules = &lighting.rules();
        *out = on_world!(world => {
            let origin = grid::chunk_cells::<EDGE>(chunk.into()).ok_or(Error::OutOfBounds)?.min;
            for_reach!(lighting.reach => {
                let (site, words) = clear_site(memory, memory_len, Lit::WORDS)?;
                let light = site.extra.write(Lit::of_cube(world, origin, rules, words)?);
                handle::seal(site.handle, || PvLight { light, origin })
            })
        });
        Ok(())
    })
}

/// The bits that the header's `PV_SHADE_` macros read.
pub(crate) fn shade_of(light: Brightness, occlusion: Occlusion) -> u32 {
    let corners = occlusion.corners().iter().rfold(0, |all, &corner| all << 2 | u32::from(corner));
    let first_corner = occlusion.triangles()[0] as u32;
    u32::from(light.sky) | u32::from(light.block) << 4 | corners << 8 | first_corner << 16
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn pv_light_at(
    light: *const PvLight,
    cell: PvPos,
    shade: Option<&mut u32>,
) -> PvStatus {
    status(|| {
        let (light, out) = (handle::shared(light)?, given(shade)?);
        let brightness = light.light.at(light.local(cell)).ok_or(Error::OutOfBounds)?;
        *out = shade_of(brightness, Occlusion::default());
        Ok(())
    })
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn pv_light_shade(
    light: *const PvLight,
    cell: PvPos,
    face: u8,
    shade: Option<&mut u32>,
) -> PvStatus {
    status(|| {
        let (light, face, out) = (handle::shared(light)?, face_of(face)?, given(shade)?);
        let local = light.local(cell).map(|at| u8::try_from(at).unwrap_or(u8::MAX));
        let shade = light.light.shade(local, face).ok_or(Error::OutOfBounds)?;
        *out = shade_of(shade.light, shade.occlusion);
        Ok(())
    })
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn pv_occlusion(
    world: *const PvWorld,
    cell: PvPos,
    face: u8,
    blocks: PvBlocksFn,
    context: *mut c_void,
    shade: Option<&mut u32>,
) -> PvStatus {
    status(|| {
        let (face, out, blocks) = (face_of(face)?, given(shade)?, predicate(blocks, context));
        let occlusion = on_world!(world => Occlusion::of(world, cell.into(), face, blocks));
        *out = shade_of(Brightness::default(), occlusion);
        Ok(())
    })
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn pv_light_stale_after_set(
    world: *const PvWorld,
    pos: PvPos,
    old: PvBlock,
    lighting: Option<&PvLighting>,
    stale: Option<extern "C" fn(context: *mut c_void, chunk: PvPos)>,
    scratch: *mut c_void,
    scratch_len: usize,
) -> PvStatus {
    status(|| {
        let (lighting, stale, old) = (given(lighting)?, given(stale)?, Block::from_raw(old));
        let (rules, stale) =
            (&lighting.rules(), |chunk: Pos| stale(lighting.context, chunk.into()));
        Ok(on_world!(world => for_reach!(lighting.reach => {
            let (_, words) = clear_site::<()>(scratch, scratch_len, Lit::WORDS)?;
            Lit::stale_after_set(world, pos.into(), old, rules, words, stale)
        }))?)
    })
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn pv_light_stale_after_box(
    world: *const PvWorld,
    cells: PvBox,
    lighting: Option<&PvLighting>,
    chunks: Option<&mut PvBox>,
) -> PvStatus {
    status(|| {
        let (reach, cells) = (given(lighting)?.reach, cells.into());
        *given(chunks)? =
            on_world!(world => for_reach!(reach => Lit::stale_after_box(world, cells))).into();
        Ok(())
    })
}
