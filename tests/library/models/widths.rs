//! Loading, editing and unpacking at every index width, whichever kernels are built in.

use pocketvox::{Block, Fixed, PaletteChunk, budget, grid};

use super::{Packed, Value, cells_of};

fn check<V: Value, const EDGE: usize>() {
    // Runs of 37 equal cells reach the shortcuts for uniform groups.
    for (values, run) in [2, 3, 4, 7, 16, 17, 32, 33, 64, 100, 256]
        .into_iter()
        .flat_map(|values| [(values, 1), (values, 37)])
    {
        let value = |n: usize| V::nth((n % values) as u16);
        let mut cells: Vec<_> =
            (0..EDGE.pow(3)).map(|index| value(index / run * 7 + index / run / 11)).collect();
        let mut buffer = vec![0xFF; budget::palette_chunk::<V>(EDGE, values)];
        let mut chunk = PaletteChunk::<V, EDGE, _>::with_buffers(&mut buffer[..], Fixed::new());
        chunk.load_slice(&cells).unwrap();
        assert_eq!(cells_of(&chunk), cells);
        assert_eq!(chunk.palette_len(), super::distinct(&cells));
        for (index, cell) in cells.iter_mut().enumerate().take(values) {
            *cell = value(index);
            chunk.set(grid::position::<EDGE>(index).unwrap(), *cell).unwrap();
        }
        assert_eq!(cells_of(&chunk), cells);
    }
}

pub fn check_all() {
    check::<Block, 3>();
    check::<Block, 10>();
    check::<Block, 16>();
    check::<Block, 31>();
    check::<Packed, 10>();
    check::<Packed, 32>();
}
