//! Tests of the library through its public API.

mod models;
mod properties;
