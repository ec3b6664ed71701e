//! From an edge as a number to an edge as a type. Each edge is a feature.

/// The edges of this build.
pub(crate) const EDGES: &[u32] = &[
    #[cfg(feature = "edge-8")]
    8,
    #[cfg(feature = "edge-10")]
    10,
    #[cfg(feature = "edge-16")]
    16,
    #[cfg(feature = "edge-32")]
    32,
];
const _: () = assert!(!EDGES.is_empty(), "turn on at least one of the edge features");

/// A type for each edge.
pub(crate) trait Family {
    type At<const EDGE: usize>;
}

/// One of a family's types.
pub(crate) enum Edged<F: Family> {
    #[cfg(feature = "edge-8")]
    E8(F::At<8>),
    #[cfg(feature = "edge-10")]
    E10(F::At<10>),
    #[cfg(feature = "edge-16")]
    E16(F::At<16>),
    #[cfg(feature = "edge-32")]
    E32(F::At<32>),
}

/// Lets `$body` name its edge as `EDGE`, and make an [`Edged`] of that edge with `edged`.
macro_rules! at_edge {
    ($edge:literal, $variant:ident, $body:expr) => {{
        #[allow(dead_code)]
        const EDGE: usize = $edge;
        #[allow(unused_imports)]
        use $crate::edges::Edged::$variant as edged;
        $body
    }};
}

/// Evaluates `$body` at an edge that is given as a number, or refuses the call.
macro_rules! for_edge {
    ($edge:expr => $body:expr) => {
        match $edge {
            #[cfg(feature = "edge-8")]
            8 => $crate::edges::at_edge!(8, E8, $body),
            #[cfg(feature = "edge-10")]
            10 => $crate::edges::at_edge!(10, E10, $body),
            #[cfg(feature = "edge-16")]
            16 => $crate::edges::at_edge!(16, E16, $body),
            #[cfg(feature = "edge-32")]
            32 => $crate::edges::at_edge!(32, E32, $body),
            _ => return Err($crate::status::PV_BAD_EDGE.into()),
        }
    };
}

/// Evaluates `$body` on what some [`Edged`] references hold, or refuses the call if their edges differ.
macro_rules! on_edge {
    ($($name:ident),+ => $body:expr) => {
        match ($($name,)+) {
            #[cfg(feature = "edge-8")]
            ($($crate::edges::Edged::E8($name),)+) => $crate::edges::at_edge!(8, E8, $body),
            #[cfg(feature = "edge-10")]
            ($($crate::edges::Edged::E10($name),)+) => $crate::edges::at_edge!(10, E10, $body),
            #[cfg(feature = "edge-16")]
            ($($crate::edges::Edged::E16($name),)+) => $crate::edges::at_edge!(16, E16, $body),
            #[cfg(feature = "edge-32")]
            ($($crate::edges::Edged::E32($name),)+) => $crate::edges::at_edge!(32, E32, $body),
            #[allow(unreachable_patterns)]
            _ => return Err($crate::status::PV_BAD_EDGE.into()),
        }
    };
}

pub(crate) use {at_edge, for_edge, on_edge};
