/* Wide windows, the cells that have changed, and cells that are set with their records. */
#include "check.h"

static bool apply_to_copy(void *copy, PvPos pos, PvBlock block) { return pv_set(copy, pos, block) == PV_OK; }

static bool copy_chunk(void *copy, const PvWorld *world, PvPos chunk) {
    return pv_visit_changed_cells(world, chunk, apply_to_copy, copy) == PV_OK;
}

static bool refuse_cell(void *context, PvPos pos, PvBlock block) {
    (void)context, (void)pos, (void)block;
    return false;
}

static void far_players_share_one_small_world(uint32_t edge) {
    const int32_t half = 32768 / (int32_t)edge;
    const PvBox window = BOX(-half, -1, -half, half - 1, 7, half - 1);
    const size_t len = PV_WORLD_BYTES(0) + PV_CHANGED_CELLS_BYTES(16, 16) + 16 * PV_FAR_CHUNK_BYTES + PV_RESERVE_BYTES(edge, 2);
    PvWorld *world, *copy;
    size_t reserve;
    int chunks = 0;
    OK(pv_world_create(memory, len, edge, window, &plain, &world));
    OK(pv_world_create(SIZED(other_memory), edge, window, &plain, &copy));
    for (int32_t x = -28000; x <= 28000; x += 8000) {
        OK(pv_set(world, POS(x, 3, -x), GOLD));
        OK(pv_set(world, POS(x, -1, -x), AIR));
    }
    OK(pv_world_reserve(world, &reserve));
    OK(pv_visit_changed(world, count_chunk, &chunks));
    CHECK(chunks == 16 && reserve > 0 && reserve <= PV_RESERVE_BYTES(edge, 2));

    CHECK(pv_visit_changed(world, copy_chunk, copy) == PV_OK);
    for (int32_t x = -28000; x <= 28000; x += 8000)
        CHECK(at(copy, POS(x, 3, -x)) == GOLD && at(copy, POS(x, -1, -x)) == AIR && at(copy, POS(x, -2, -x)) == STONE);
    OK(pv_visit_changed_cells(world, POS(0, 0, 0), refuse_cell, NULL));
    OK(pv_set(world, POS(0, -1, 0), STONE));
    OK(pv_set(copy, POS(0, 0, 0), STONE));
    GIVES(pv_visit_changed_cells(copy, POS(0, 0, 0), refuse_cell, NULL), PV_STOPPED);
}

static void a_chest_is_placed_opened_and_dug_out(uint32_t edge) {
    const PvPos pos = {1, 2, 3};
    const PvRecord chest[] = {{.kind = 1, .payload = (const uint8_t *)"items", .len = 5}, {.kind = 2}};
    PvWorld *world;
    PvRecord record;
    uint8_t *payload;
    size_t len;
    OK(pv_world_create(memory, PV_WORLD_BYTES(0) + 512, edge, BOX(0, 0, 0, 0, 0, 0), NULL, &world));
    OK(pv_set_with_records(world, pos, GOLD, chest, 2));
    OK(pv_mark_saved(world));
    OK(pv_record_edit(world, pos, 1, &payload, &len));
    payload[0] = 'a', payload[2] = 'o';
    OK(pv_record_get(world, pos, 1, &record));
    CHECK(len == 5 && memcmp(record.payload, "atoms", 5) == 0 && info_of(world).has_unsaved);
    GIVES(pv_record_edit(world, pos, 3, &payload, &len), PV_NOT_FOUND);

    GIVES(pv_set_with_records(world, pos, WATER, &(PvRecord){.payload = demo_pvx, .len = 600}, 1), PV_FULL);
    GIVES(pv_set_with_records(world, pos, WATER, &(PvRecord){.len = 1}, 1), PV_NULL);
    OK(pv_record_get(world, pos, 2, &record));
    CHECK(at(world, pos) == GOLD);

    OK(pv_set_with_records(world, pos, AIR, NULL, 0));
    GIVES(pv_record_get(world, pos, 1, &record), PV_NOT_FOUND);
    CHECK(at(world, pos) == AIR);
}

void test_changes(uint32_t edge) {
    far_players_share_one_small_world(edge);
    a_chest_is_placed_opened_and_dug_out(edge);
}
