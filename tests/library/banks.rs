//! Banks.
