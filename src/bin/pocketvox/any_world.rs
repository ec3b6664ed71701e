//! Choosing a world's edge and cell type at run time.

pub(crate) use pocketvox::art::AnyWorld;

use crate::failure::Failure;

/// The edges that the tool is built for. The library takes any up to 32.
#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
pub(crate) enum Edge {
    #[value(name = "8")]
    Eight = 8,
    #[value(name = "10")]
    Ten = 10,
    #[value(name = "16")]
    Sixteen = 16,
    #[value(name = "32")]
    ThirtyTwo = 32,
}

impl Edge {
    pub(crate) const ALL: [Self; 4] = [Self::Eight, Self::Ten, Self::Sixteen, Self::ThirtyTwo];

    pub(crate) fn new(len: usize) -> Result<Self, Failure> {
        let known = Self::ALL.into_iter().find(|&edge| edge as usize == len);
        known.ok_or_else(|| {
            Failure::new(format_args!("wrong chunk edge (found {len}, expected 8, 10, 16 or 32)"))
        })
    }
}

/// Evaluates an expression with the constant `$name` set to an edge.
macro_rules! with_edge {
    ($edge:expr, $name:ident => $body:expr) => {
        match $edge {
            $crate::any_world::Edge::Eight => {
                const $name: usize = 8;
                $body
            }
            $crate::any_world::Edge::Ten => {
                const $name: usize = 10;
                $body
            }
            $crate::any_world::Edge::Sixteen => {
                const $name: usize = 16;
                $body
            }
            $crate::any_world::Edge::ThirtyTwo => {
                const $name: usize = 32;
                $body
            }
        }
    };
}
pub(crate) use with_edge;

/// Evaluates an expression with `$cell` set to a cell type and `$name` to an edge.
macro_rules! with_types {
    ($packed:expr, $edge:expr, $cell:ident, $name:ident => $body:expr) => {
        if $packed {
            type $cell = Option<pocketvox::PackedVoxel>;
            $crate::any_world::with_edge!($edge, $name => $body)
        } else {
            type $cell = pocketvox::Block;
            $crate::any_world::with_edge!($edge, $name => $body)
        }
    };
}
pub(crate) use with_types;
