//! Save memories.
