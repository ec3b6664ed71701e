//! The game's table of what its cells can be.

use crate::cells::Class;
use crate::error::{Argument, Invariant};
use crate::light::Optics;
use crate::voxel::Voxel;

/// One of the things that a cell can be. A neighbourhood keeps only the number of each cell's kind.
///
/// A game lists its kinds in a table that starts with air and rises by value. A kind stands for its
/// own value and for all above it, up to the next kind's. So the variants of a
/// [`Block`](crate::Block) need kinds of their own only if they are to look different. Air stands for
/// air alone: the kind after it also takes the values below its own.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
pub struct Kind<V> {
    pub(super) value: V,
    pub(super) class: Class,
    pub(super) optics: Optics,
}

impl<V: Voxel> Kind<V> {
    /// The first kind of every table.
    pub const AIR: Self = Self::new(V::AIR, Class::NotCube, Optics::CLEAR);

    /// A kind whose faces come with this value.
    pub const fn new(value: V, class: Class, optics: Optics) -> Self {
        Self { value, class, optics }
    }

    /// An opaque cube that blocks light and does not glow.
    pub const fn opaque(value: V) -> Self {
        Self::new(value, Class::Opaque, Optics::OPAQUE)
    }

    /// Whether it is more than its class tells: that what is opaque blocks light, and nothing glows.
    pub(super) fn has_special_optics(&self) -> bool {
        self.optics.glow != 0 || self.optics.blocks != (self.class == Class::Opaque)
    }
}

/// A table that has been checked.
pub(super) struct Kinds<'a, V> {
    table: &'a [Kind<V>],
    /// With only one see-through kind, all see-through cells are of one material.
    pub(super) has_unlike_see_through: bool,
}

impl<'a, V: Voxel> Kinds<'a, V> {
    pub(super) fn new(table: &'a [Kind<V>], most: usize) -> Result<Self, Argument> {
        let rises = table.is_sorted_by(|low, high| low.value.to_stored() < high.value.to_stored());
        let fits = (2..=most).contains(&table.len());
        if fits && rises && table.first() == Some(&Kind::AIR) {
            let see_through = table.iter().filter(|kind| kind.class == Class::SeeThrough);
            Ok(Self { table, has_unlike_see_through: see_through.count() > 1 })
        } else {
            Err(Argument::Kinds)
        }
    }

    pub(super) fn get(&self, number: usize) -> Kind<V> {
        self.table.get(number).must().copied().unwrap_or(Kind::AIR)
    }

    /// The number of the kind that stands for a value.
    pub(super) fn number_of(&self, value: V) -> usize {
        if value == V::AIR {
            return 0;
        }
        let up_to_value =
            self.table.partition_point(|kind| kind.value.to_stored() <= value.to_stored());
        up_to_value.max(2) - 1
    }
}
