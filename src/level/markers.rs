//! Named cells, which are no part of a level's identity. They are stored one after another:
//!
//! ```text
//! | x, y, z i32 | name's length u16 | name in UTF-8 |
//! ```

#[cfg(feature = "alloc")]
use alloc::{string::String, vec::Vec};

use super::Level;
use super::sections::{self, Section};
use crate::bits::bytes::{u16_at, u32_at};
use crate::cells::Cells;
use crate::error::FormatError;
use crate::grid::{Pos, per_axis};
use crate::voxel::Voxel;
use crate::world::Layered;

const NAME_LEN_AT: usize = 12;
const HEAD_LEN: usize = NAME_LEN_AT + 2;

/// A place that the artist named, such as a spawn point. A level lends its name as a `&str`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
pub struct Marker<Name> {
    /// At most 65,535 bytes. Several markers may have the same one.
    pub name: Name,
    /// The cell, which may lie outside the level.
    pub pos: Pos,
}

impl<V: Voxel, const EDGE: usize, U: Cells<Voxel = V>> Layered<Level<'_, V, EDGE>, U> {
    /// Where the top's first [marker](Level::marker) with this name lands.
    pub fn marker(&self, name: &str) -> Option<Pos> {
        self.landing(self.top().marker(name)?)
    }
}

impl<'a, V: Voxel, const EDGE: usize> Level<'a, V, EDGE> {
    /// The cell of the first marker with exactly this name. It walks the list, so keep the answer.
    ///
    /// ```
    /// use pocketvox::level::Level;
    /// use pocketvox::{Block, Pos};
    ///
    /// fn start(level: &Level<Block, 16>) -> Pos {
    ///     level.marker("spawn").unwrap_or(level.bounds().max)
    /// }
    ///
    /// fn coins(level: &Level<Block, 16>) -> usize {
    ///     level.markers().filter(|marker| marker.name.starts_with("coin")).count()
    /// }
    /// ```
    pub fn marker(&self, name: &str) -> Option<Pos> {
        self.markers().find(|marker| marker.name == name).map(|marker| marker.pos)
    }

    /// All markers, in the order of the art.
    pub fn markers(&self) -> impl Iterator<Item = Marker<&'a str>> + Clone + use<'a, V, EDGE> {
        let mut list = self.sections.bytes(sections::MARKERS);
        core::iter::from_fn(move || take_marker(&mut list))
    }
}

/// Leaves `list` as it is if it does not start with a sound marker.
fn take_marker<'a>(list: &mut &'a [u8]) -> Option<Marker<&'a str>> {
    let (head, rest) = list.split_first_chunk::<HEAD_LEN>()?;
    let (name, rest) = rest.split_at_checked(u16_at(head, NAME_LEN_AT).into())?;
    let name = str::from_utf8(name).ok()?;
    *list = rest;
    Some(Marker { name, pos: per_axis(|a| u32_at(head, 4 * a as usize) as i32) })
}

pub(super) fn check(section: &Section<'_>) -> Result<(), FormatError> {
    let mut rest = section.bytes;
    while take_marker(&mut rest).is_some() {}
    if rest.is_empty() { Ok(()) } else { Err(section.wrong_size()) }
}

#[cfg(feature = "alloc")]
pub(super) fn marker_section(markers: &[Marker<String>]) -> Result<Vec<u8>, crate::error::Error> {
    use super::append::append;

    let mut section = Vec::new();
    for Marker { name, pos } in markers {
        let len = u16::try_from(name.len()).map_err(|_| crate::error::Argument::Payload)?;
        append(&mut section, pos.map(i32::to_le_bytes).as_flattened())?;
        append(&mut section, &len.to_le_bytes())?;
        append(&mut section, name.as_bytes())?;
    }
    Ok(section)
}
