//! The fuzz targets run the same drivers as the property tests.

#[path = "../../tests/library/models/mod.rs"]
pub mod models;
