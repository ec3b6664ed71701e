//! The faces seen from an eye.
