//! The choices that the readers follow, and the combinations that would put saves at risk.

use std::string::String;
use std::vec::Vec;

use super::error::Error;
use super::placement::{Placement, Point};
use super::progress::{Report, unreported};
use crate::grid::Pos;

/// [`Import`](super::Import) documents each field.
#[derive(Clone, Debug)]
pub(super) struct Settings {
    pub(super) edge: Option<usize>,
    pub(super) origin: Option<Pos>,
    pub(super) offset: Option<Pos>,
    pub(super) identity: Option<u32>,
    pub(super) stored_indices: Option<bool>,
    pub(super) marker_only: Vec<String>,
    pub(super) report: Report,
}

impl Settings {
    pub(super) const DEFAULT: Self = Self {
        edge: None,
        origin: None,
        offset: None,
        identity: None,
        stored_indices: None,
        marker_only: Vec::new(),
        report: unreported,
    };

    /// Where to put art with this lowest corner.
    pub(super) fn placement(&self, corner: Option<Point>) -> Result<Placement, Error> {
        match (self.origin, self.offset) {
            (None, offset) => Ok(offset.map_or(Placement::UNMOVED, Placement::Offset)),
            (Some(_), Some(_)) => Err(Error::settings("give an origin or an offset, and not both")),
            (Some(origin), None) if self.identity.is_some() => {
                let [x, y, z] = Placement::Origin(origin).offset(corner);
                Err(Error::settings(format_args!(
                    "with an identity of your own, an origin would move the level under its saves \
                     when the art grows; replace it with .offset([{x}, {y}, {z}]) in a build \
                     script, or with --offset {x},{y},{z}"
                )))
            }
            (Some(origin), None) => Ok(Placement::Origin(origin)),
        }
    }

    /// Whether old saves may load over art whose palette was reordered. They hold kinds, and a
    /// level's own checksum no longer tells that those have changed.
    pub(super) fn allow_reordered_palette(&self) -> Result<(), Error> {
        if self.identity.is_none() || self.stored_indices.is_some() {
            return Ok(());
        }
        Err(Error::settings(
            "the palette was reordered, which can change the kinds in saves made over this \
             identity; choose .stored_indices(true) or --stored-indices for the numbers from before \
             any reordering, or .stored_indices(false) or --shown-indices for those that the editor \
             shows",
        ))
    }

    pub(super) fn only_marks(&self, object: &str) -> bool {
        self.marker_only.iter().any(|pattern| matches(pattern, object))
    }
}

pub(super) fn matches(pattern: &str, name: &str) -> bool {
    pattern.strip_suffix('*').map_or(pattern == name, |start| name.starts_with(start))
}
