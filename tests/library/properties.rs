//! The fuzzers' drivers on seeded random input.

use proptest::collection::vec;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use crate::models;

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, max_shrink_time: 5000, ..ProptestConfig::default() })]

    #[test]
    fn a_palette_chunk_matches_a_flat_array_at_any_budget(data in vec(any::<u8>(), 0..600)) {
        models::palette::ops(&data);
    }

    #[test]
    fn damaged_record_sections_are_judged_as_a_plain_parser_does(data in vec(any::<u8>(), 0..64)) {
        let _ = models::bmd1::decode(&data);
    }

    #[test]
    fn a_store_matches_a_map_and_keeps_its_invariant(data in vec(any::<u8>(), 0..1000)) {
        models::store::ops(&data);
    }

    #[test]
    fn a_sparse_chunk_matches_a_map(data in vec(any::<u8>(), 0..1000)) {
        models::sparse::ops(&data);
    }

    #[test]
    fn a_world_matches_its_model_on_every_base(data in vec(any::<u8>(), 0..1000)) {
        models::world::ops(&data);
    }

    #[test]
    fn quads_rays_and_boxes_match_brute_force(data in vec(any::<u8>(), 0..1000)) {
        models::query::ops(&data);
    }
}
