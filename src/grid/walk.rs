//! Visiting a window's chunks in the order that an overlapping copy needs.

use crate::grid::{Place, Pos, Region, Window, per_axis};

/// A walk over a box of chunks that can start at either end of each axis.
pub(crate) struct Walk {
    start: Pos,
    size: [u32; 3],
    backwards: [bool; 3],
}

impl Walk {
    pub(crate) fn new(chunks: Region, backwards: [bool; 3]) -> Self {
        Self {
            start: per_axis(|a| if backwards[a] { chunks.max[a] } else { chunks.min[a] }),
            size: chunks.size(),
            backwards,
        }
    }

    /// Over the chunks of these cells, or `None` if they leave the window.
    #[inline(never)]
    pub(crate) fn over(window: &Window, cells: &Region, backwards: [bool; 3]) -> Option<Self> {
        window
            .cells()
            .encloses(*cells)
            .then(|| Self::new(window.chunks_touching(*cells), backwards))
    }

    /// Over the chunks that hold any of these cells.
    #[inline(never)]
    pub(crate) fn touching(window: &Window, cells: &Region) -> Self {
        Self::new(window.chunks_touching(*cells), [false; 3])
    }

    /// The place at `step`, which starts as zeros and is advanced.
    #[inline(never)]
    pub(crate) fn next(&self, window: &Window, step: &mut [u32; 3]) -> Option<Place> {
        let now @ [x, y, z] = Some(*step).filter(|step| step[2] < self.size[2])?;
        *step = match (x + 1 < self.size[0], y + 1 < self.size[1]) {
            (true, _) => [x + 1, y, z],
            (_, true) => [0, y + 1, z],
            _ => [0, 0, z + 1],
        };
        window.place(per_axis(|a| {
            self.start[a] + if self.backwards[a] { -(now[a] as i32) } else { now[a] as i32 }
        }))
    }
}
