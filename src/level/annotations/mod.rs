//! What the art says besides its cells: markers and materials.
