//! The caller's flat arrays, with their own strides and width of a cell.

use core::ffi::c_void;

use vox::{Block, Cells, Error, Pos, Region};

use crate::base::PvCanvas;
use crate::status::{PV_INVALID, PV_NULL, PV_TOO_WIDE, PvStatus, Refusal, given, status};
use crate::types::PvBox;
use crate::world::{PvWorld, on_world};
use crate::{handle, memory};

#[derive(Clone, Copy)]
#[repr(C)]
pub struct PvArray {
    pub cells: *mut c_void,
    pub count: usize,
    pub strides: [usize; 3],
    pub cell_bytes: u8,
    pub holds_kinds: bool,
}

/// An array that is known to hold all of a box.
pub(crate) struct Array {
    bounds: Region,
    cells: *mut u8,
    /// In bytes.
    strides: [usize; 3],
    is_wide: bool,
    /// From a block to a cell, to the right.
    shift: u32,
}

/// The bits of a block's variant.
const VARIANT_BITS: u32 = 4;

/// The cells that a read takes at once if it has no scratch: the stack has no room for more.
const FEW_CELLS: usize = 64;

type ReadBox<'a> = dyn Fn(Region, &mut [Block]) -> Result<(), Error> + 'a;

impl Array {
    pub(crate) fn new(array: Option<&PvArray>, bounds: Region) -> Result<Self, Refusal> {
        let &PvArray { cells, count, strides, cell_bytes, holds_kinds } = given(array)?;
        if cells.is_null() {
            return Err(PV_NULL.into());
        } else if !matches!(cell_bytes, 1 | 2) {
            return Err(PV_INVALID.into());
        }
        let needed = (0..3).fold(1usize, |needed, a| {
            let steps = bounds.max[a].abs_diff(bounds.min[a]) as usize;
            needed.saturating_add(steps.saturating_mul(strides[a]))
        });
        if !bounds.is_empty() && (count < needed || needed == usize::MAX) {
            return Err(memory::too_small(needed));
        }
        Ok(Self {
            bounds,
            cells: cells.cast(),
            strides: strides.map(|stride| stride.wrapping_mul(cell_bytes.into())),
            is_wide: cell_bytes == 2,
            shift: if holds_kinds { VARIANT_BITS } else { 0 },
        })
    }

    /// `pos` must lie in the bounds.
    fn address(&self, pos: Pos) -> *mut u8 {
        let offset = |a: usize| pos[a].abs_diff(self.bounds.min[a]) as usize * self.strides[a];
        self.cells.wrapping_add(offset(0) + offset(1) + offset(2))
    }

    /// The cell's value as a block, which is above 16 bits for a kind that does not exist.
    unsafe fn load(&self, pos: Pos) -> u32 {
        let cell = self.address(pos);
        let value = if self.is_wide { cell.cast::<u16>().read_unaligned() } else { (*cell).into() };
        u32::from(value) << self.shift
    }

    /// Loads the cells along x from `start`, all of which must lie in the bounds.
    unsafe fn load_row(&self, start: Pos, blocks: &mut [Block]) {
        let (row, step) = (self.address(start), self.strides[0]);
        // With a step that is a constant, a machine with vectors takes many cells at once.
        match (self.is_wide, step) {
            (false, 1) => widen(blocks, self.shift, |x| (*row.add(x)).into()),
            (false, _) => widen(blocks, self.shift, |x| (*row.add(x * step)).into()),
            (true, 2) => widen(blocks, self.shift, |x| row.cast::<u16>().add(x).read_unaligned()),
            (true, _) => {
                widen(blocks, self.shift, |x| row.add(x * step).cast::<u16>().read_unaligned())
            }
        }
    }

    /// Refuses an array that is to be written to a world, if it holds a kind above 4,095.
    pub(crate) unsafe fn check_kinds(&self) -> Result<(), Refusal> {
        let may_be_wrong = self.is_wide && self.shift != 0;
        if may_be_wrong && self.bounds.positions().any(|pos| self.load(pos) > u16::MAX.into()) {
            return Err(Error::Invalid(vox::Argument::Kind).into());
        }
        Ok(())
    }

    /// Stores the blocks of a part of the bounds, and says whether all of them fit.
    unsafe fn store(&self, part: Region, blocks: &[Block]) -> bool {
        let ([width, height, depth], shift) = (part.size().map(|size| size as usize), self.shift);
        let ([step, row_step, layer_step], first) = (self.strides, self.address(part.min));
        let blocks = blocks.get(..width * height * depth).unwrap_or_default();
        let mut from = blocks.as_ptr().cast::<u16>();
        for z in 0..depth {
            for y in 0..height {
                let row = first.add(y * row_step + z * layer_step);
                if self.is_wide {
                    (0..width).for_each(|x| {
                        row.add(x * step).cast::<u16>().write_unaligned(*from.add(x) >> shift);
                    });
                } else if step == 1 && width >= RUN {
                    narrow(from, row, width, shift);
                } else {
                    (0..width).for_each(|x| *row.add(x * step) = (*from.add(x) >> shift) as u8);
                }
                from = from.add(width);
            }
        }
        self.is_wide || blocks.iter().fold(0, |all, block| all | block.raw()) >> shift <= 0xFF
    }

    pub(crate) unsafe fn fill_from(
        &self,
        source: &impl Cells<Voxel = Block>,
        scratch: *mut c_void,
        scratch_len: usize,
    ) -> Result<(), Refusal> {
        self.fill_by(&|part, blocks| source.read_box(part, blocks), scratch, scratch_len)
    }

    /// Fills the array by way of the scratch, in the largest parts that it holds.
    #[inline(never)]
    unsafe fn fill_by(
        &self,
        read: &ReadBox<'_>,
        scratch: *mut c_void,
        scratch_len: usize,
    ) -> Result<(), Refusal> {
        if self.bounds.is_empty() {
            return Ok(());
        }
        let (count, few) = (scratch_len.saturating_sub(1) / 2, &mut [Block::AIR; FEW_CELLS]);
        let blocks =
            if count > FEW_CELLS { memory::scratch_of(scratch, scratch_len, count)? } else { few };
        let mut room = blocks.len().min(i32::MAX as usize) as u32;
        let size = self.bounds.size().map(|size| {
            let taken = size.min(room).max(1);
            room /= taken;
            taken
        });
        let (Region { min, max }, mut all_fit) = (self.bounds, true);
        let starts = |a: usize| {
            let next = move |at: &i32| at.checked_add(size[a] as i32).filter(|&at| at <= max[a]);
            core::iter::successors(Some(min[a]), next)
        };
        for z in starts(2) {
            for y in starts(1) {
                for x in starts(0) {
                    let part = Region::sized([x, y, z], size).intersection(self.bounds);
                    read(part, blocks)?;
                    all_fit &= self.store(part, blocks);
                }
            }
        }
        if all_fit { Ok(()) } else { Err(PV_TOO_WIDE.into()) }
    }
}

/// The cells that are narrowed at once, which a machine with vectors does in a few instructions.
const RUN: usize = 16;

/// Narrows a row of at least [`RUN`] blocks. Its last run overlaps the one before.
#[inline(always)]
unsafe fn narrow(from: *const u16, to: *mut u8, len: usize, shift: u32) {
    let run = |at: usize| {
        let blocks = from.add(at).cast::<[u16; RUN]>().read();
        to.add(at).cast::<[u8; RUN]>().write(blocks.map(|block| (block >> shift) as u8));
    };
    (0..(len - 1) / RUN).for_each(|number| run(number * RUN));
    run(len - RUN);
}

fn widen(blocks: &mut [Block], shift: u32, cell: impl Fn(usize) -> u16) {
    for (x, block) in blocks.iter_mut().enumerate() {
        *block = Block::from_raw(cell(x) << shift);
    }
}

impl Cells for Array {
    type Voxel = Block;

    fn bounds(&self) -> Region {
        self.bounds
    }

    fn get(&self, pos: Pos) -> Option<Block> {
        self.bounds.contains(pos).then(|| Block::from_raw(unsafe { self.load(pos) } as u16))
    }

    fn read_box(&self, region: Region, out: &mut [Block]) -> Result<(), Error> {
        // A world asks for its rows one by one.
        let Region { min, max } = region;
        let is_row = min[1] == max[1] && min[2] == max[2] && self.bounds.contains(min);
        if is_row
            && (min[0]..=self.bounds.max[0]).contains(&max[0])
            && let Some(row) = out.get_mut(..=max[0].abs_diff(min[0]) as usize)
        {
            unsafe { self.load_row(min, row) };
            return Ok(());
        }
        let needed = usize::try_from(region.volume()).unwrap_or(usize::MAX);
        let out = out.get_mut(..needed).ok_or(Error::SliceTooShort { needed })?;
        for (block, pos) in out.iter_mut().zip(region.positions()) {
            *block = self.get(pos).unwrap_or(Block::AIR);
        }
        Ok(())
    }
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn pv_read_array(
    world: *const PvWorld,
    cells: PvBox,
    array: Option<&PvArray>,
    scratch: *mut c_void,
    scratch_len: usize,
) -> PvStatus {
    status(|| {
        let array = Array::new(array, cells.into())?;
        on_world!(world => array.fill_from(world, scratch, scratch_len))
    })
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn pv_write_array(
    world: *mut PvWorld,
    cells: PvBox,
    array: Option<&PvArray>,
) -> PvStatus {
    status(|| {
        let array = &Array::new(array, cells.into())?;
        if !on_world!(world => world.bounds()).encloses(array.bounds) {
            return Err(Error::OutOfBounds.into());
        }
        array.check_kinds()?;
        Ok(on_world!(mut world => world.paste(array, array.bounds, array.bounds.min))?)
    })
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn pv_canvas_write(
    canvas: *mut PvCanvas,
    cells: PvBox,
    array: Option<&PvArray>,
) -> PvStatus {
    status(|| {
        let canvas = &mut *handle::unique(canvas)?.0;
        let array = Array::new(array, cells.into())?;
        let part = array.bounds.intersection(canvas.region());
        if part.is_empty() {
            return Ok(());
        }
        let array = Array { bounds: part, cells: array.address(part.min), ..array };
        array.check_kinds()?;
        // Terrain has long runs along x, and each fill has a price.
        let Region { min, max } = part;
        for [_, y, z] in Region::new(min, [min[0], max[1], max[2]]).positions() {
            let mut first = min[0];
            for x in min[0]..=max[0] {
                let block = array.load([x, y, z]);
                if x == max[0] || array.load([x + 1, y, z]) != block {
                    canvas
                        .fill(Region::new([first, y, z], [x, y, z]), Block::from_raw(block as u16));
                    first = x.wrapping_add(1);
                }
            }
        }
        Ok(())
    })
}
