//! What the art says about a level besides its cells: named places, and what its kinds are made of.
//!
//! Both are optional sections, and neither is part of the level's identity.

mod markers;
mod materials;

pub use self::markers::Marker;
pub use self::materials::Material;
#[cfg(feature = "alloc")]
pub(super) use self::{markers::marker_section, materials::material_section};
use super::sections::{self, Section};
use crate::error::FormatError;

/// Checks a section if it is one of these. The accessors then cannot fail.
pub(super) fn check_annotation(
    tag: sections::Tag,
    section: &Section<'_>,
) -> Result<(), FormatError> {
    match tag {
        sections::MARKERS => markers::check(section),
        sections::MATERIALS => materials::check(section),
        _ => Ok(()),
    }
}
