//! The base with nothing in it.

use core::marker::PhantomData;

use super::Base;
use crate::cells::{Cells, Sink, Target};
use crate::error::Error;
use crate::grid::{Pos, Region};
use crate::voxel::Voxel;

/// The base with nothing in it. Its identity is 0.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Air<V>(PhantomData<V>);

impl<V: Voxel> Air<V> {
    /// Endless air.
    pub const fn new() -> Self {
        Self(PhantomData)
    }
}

impl<V: Voxel> Default for Air<V> {
    fn default() -> Self {
        Self::new()
    }
}

impl<V: Voxel> Cells for Air<V> {
    type Voxel = V;

    fn bounds(&self) -> Region {
        Region::ALL
    }

    #[inline]
    fn get(&self, _: Pos) -> Option<V> {
        Some(V::AIR)
    }

    fn read_box(&self, region: Region, out: &mut [V]) -> Result<(), Error> {
        Target::new(region, out).map(drop)
    }

    fn extent(&self) -> Region {
        Region::EMPTY
    }

    fn air_around(&self, _: Pos) -> Option<Region> {
        Some(Region::ALL)
    }

    fn read_into(&self, out: &mut dyn Sink<V>) -> Result<(), Error> {
        out.clear();
        Ok(())
    }
}

impl<V: Voxel, const EDGE: usize> Base<EDGE> for Air<V> {
    fn identity(&self) -> u32 {
        0
    }

    fn read_row(&self, _: Pos, row: &mut [V]) {
        row.fill(V::AIR);
    }

    fn is_nothing(&self) -> bool {
        true
    }
}
