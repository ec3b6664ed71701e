//! Art.
