//! The SSSE3 kernels need a target feature, which the fuzz targets are built with.

#[test]
fn every_width_loads_and_unpacks() {
    pocketvox_fuzz::models::widths::check_all();
}
