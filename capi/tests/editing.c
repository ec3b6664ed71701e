/* A world against a plain array: cells, records, flat arrays and the moving window. */
#include "check.h"

/* Astride the corner of eight chunks at any edge. */
enum { LOW = -8, HIGH = 7, SIDE = 16 };
static PvBlock model[SIDE][SIDE][SIDE];
#define MODEL(pos) model[(pos).z - LOW][(pos).y - LOW][(pos).x - LOW]
static const PvBox modelled = {{LOW, LOW, LOW}, {HIGH, HIGH, HIGH}}, window = {{-1, -1, -1}, {0, 0, 0}};

static int32_t random_place(void) { return LOW + (int32_t)random_below(SIDE); }

static PvBox random_box(void) {
    PvPos a = {random_place(), random_place(), random_place()};
    PvPos b = {a.x + (int32_t)random_below(HIGH - a.x + 1), a.y + (int32_t)random_below(HIGH - a.y + 1), a.z + (int32_t)random_below(HIGH - a.z + 1)};
    return (PvBox){a, b};
}

static void check_model(const PvWorld *world) {
    static PvBlock blocks[SIDE * SIDE * SIDE];
    OK(pv_read_box(world, modelled, blocks, SIDE * SIDE * SIDE));
    CHECK(memcmp(blocks, SIZED(model)) == 0);
}

static PvWorld *edited_world(uint32_t edge) {
    PvWorld *world;
    OK(pv_world_create(SIZED(memory), edge, window, &plain, &world));
    FOR_EACH_CELL(pos, modelled) MODEL(pos) = plain.cell(NULL, pos);
    for (int i = 0; i < 100; i++) {
        PvBox box = random_box();
        PvBlock block = PV_BLOCK(random_below(13), 0);
        if (i % 10 == 0) OK(pv_fill_box(world, box, block));
        else if (box.max = box.min, i % 2) OK(pv_set(world, box.min, block));
        else OK(pv_try_set(world, box.min, block));
        FOR_EACH_CELL(pos, box) MODEL(pos) = block;
    }
    check_model(world);
    return world;
}

static bool count_gold(void *count, PvPos pos, PvBlock block) {
    CHECK(block == GOLD && MODEL(pos) == GOLD);
    return --*(int *)count > 0;
}

static void cells_and_records(uint32_t edge) {
    PvWorld *world = edited_world(edge), *clipboard;
    PvRecord record;
    int gold = 0, records = 0;
    OK(pv_set(world, POS(2, 2, 2), MODEL(POS(2, 2, 2)) = GOLD));
    FOR_EACH_CELL(pos, modelled) gold += MODEL(pos) == GOLD;
    int left = gold + 1;
    OK(pv_find(world, modelled, is_gold, count_gold, &left));
    CHECK(left == 1);
    GIVES(pv_find(world, modelled, is_gold, count_gold, &left), PV_STOPPED);

    OK(pv_record_set(world, POS(2, 2, 2), 7, "coin", 4));
    OK(pv_world_create(SIZED(other_memory), edge, window, NULL, &clipboard));
    OK(pv_copy_from(clipboard, world, BOX(2, 2, 2, 2, 2, 2), POS(0, 0, 0)));
    OK(pv_copy_box(clipboard, BOX(0, 0, 0, 0, 0, 0), POS(-1, 0, 0)));
    OK(pv_copy_from(clipboard, clipboard, BOX(0, 0, 0, 0, 0, 0), POS(-2, 0, 0)));
    OK(pv_visit_records(clipboard, modelled, count_record, &records));
    CHECK(records == 3 && at(clipboard, POS(-2, 0, 0)) == GOLD);

    /* Digging leaves a cell's records. */
    OK(pv_set(clipboard, POS(-2, 0, 0), AIR));
    OK(pv_record_get(clipboard, POS(-2, 0, 0), 7, &record));
    CHECK(record.len == 4 && memcmp(record.payload, "coin", 4) == 0);
    OK(pv_clear_records(clipboard, BOX(-2, 0, 0, -1, 0, 0)));
    GIVES(pv_record_get(clipboard, POS(-2, 0, 0), 7, &record), PV_NOT_FOUND);
    OK(pv_record_remove(clipboard, POS(0, 0, 0), 7));
    GIVES(pv_record_remove(clipboard, POS(0, 0, 0), 7), PV_NOT_FOUND);

    OK(pv_world_create(SIZED(other_memory), edge == 8 ? 10 : 8, window, NULL, &clipboard));
    GIVES(pv_copy_from(clipboard, world, modelled, modelled.min), PV_BAD_EDGE);
}

static size_t bytes_without_reserve(const PvWorld *world) {
    size_t reserve;
    OK(pv_world_reserve(world, &reserve));
    return info_of(world).used_bytes - reserve;
}

static void upkeep_changes_no_cell(uint32_t edge) {
    PvWorld *world = edited_world(edge);
    PvChunkInfo chunk;
    FOR_EACH_CELL(pos, BOX(0, 0, 0, 7, 7, 7)) CHECK(pv_set(world, pos, (PvBlock)(1000 + random_below(99))) == PV_OK);
    FOR_EACH_CELL(pos, BOX(0, 0, 0, 7, 7, 7)) CHECK(pv_set(world, pos, MODEL(pos)) == PV_OK);
    size_t worst, before = info_of(world).used_bytes;
    for (bool done = false; !done;) OK(pv_world_maintain(world, &done));
    OK(pv_world_compact(world));
    check_model(world);
    CHECK(info_of(world).used_bytes < before);

    OK(pv_worst_set_bytes(world, &worst));
    before = info_of(world).used_bytes;
    OK(pv_set(world, POS(7, 7, 7), 0xFFFF));
    OK(pv_world_compact(world));
    CHECK(info_of(world).used_bytes > before && info_of(world).used_bytes <= before + worst);

    OK(pv_chunk_info(world, POS(0, 0, 0), &chunk));
    CHECK(chunk.is_changed);
    before = bytes_without_reserve(world) - chunk.bytes;
    OK(pv_chunk_revert(world, POS(0, 0, 0)));
    OK(pv_mark_saved(world)); /* Until then, the chunk's mark takes a few bytes. */
    OK(pv_world_compact(world));
    OK(pv_chunk_info(world, POS(0, 0, 0), &chunk));
    CHECK(!chunk.is_changed && chunk.bytes == 0 && bytes_without_reserve(world) == before && at(world, POS(7, 7, 7)) == AIR);
    GIVES(pv_chunk_info(world, POS(1, 0, 0), &chunk), PV_OUT_OF_BOUNDS);
}

static void a_full_world_asks_for_maintenance(uint32_t edge) {
    PvWorld *world;
    PvStatus status = PV_OK;
    PvPos pos;
    OK(pv_world_create(memory, PV_WORLD_BYTES(8) + 400, edge, window, NULL, &world));
    for (int i = 0; status == PV_OK; i++) status = pv_try_set(world, pos = random_box().min, (PvBlock)(1 + i % 5));
    CHECK(status == PV_NEEDS_MAINTENANCE);
    for (bool done = false; !done;) OK(pv_world_maintain(world, &done));
    CHECK(pv_try_set(world, pos, 1) != PV_NEEDS_MAINTENANCE);
}

static void the_window_moves(uint32_t edge) {
    PvWorld *world = edited_world(edge);
    PvBlock block;
    bool moved;
    int unsaved = 0, kept = 0;
    OK(pv_visit_unsaved(world, count_chunk, &unsaved));
    OK(pv_world_follow(world, POS(5000, 0, 0), &moved));
    OK(pv_visit_kept(world, count_chunk, &kept));
    GIVES(pv_get(world, POS(0, 0, 0), &block), PV_OUT_OF_BOUNDS);
    CHECK(moved && unsaved == 8 && kept == 8 && at(world, POS(5000, -1, 0)) == STONE);
    OK(pv_world_follow(world, POS(5000, 0, 0), &moved));
    OK(pv_world_travel(world, window.min));
    CHECK(!moved);
    check_model(world);
    OK(pv_world_reset(world, BOX(0, 0, 0, 0, 0, 0)));
    CHECK(info_of(world).used_bytes == 4 && info_of(world).bounds.max.x == (int32_t)edge - 1);
}

void test_editing(uint32_t edge) {
    cells_and_records(edge);
    upkeep_changes_no_cell(edge);
    a_full_world_asks_for_maintenance(edge);
    the_window_moves(edge);
}

/* A random order of the axes, with gaps between the cells, the rows or the layers. */
static PvArray random_array(PvBox box) {
    const size_t size[3] = {box.max.x - box.min.x + 1, box.max.y - box.min.y + 1, box.max.z - box.min.z + 1};
    const uint32_t first = random_below(2) ? 0 : random_below(3), turn = 1 + random_below(2);
    PvArray array = {NULL, 1, {0}, (uint8_t)(1 + random_below(2)), random_below(2)};
    size_t stride = random_below(4) ? 1 : 2;
    for (uint32_t i = 0, axis = first; i < 3; i++, axis = (axis + turn) % 3) {
        array.strides[axis] = stride;
        array.count += (size[axis] - 1) * stride;
        stride = stride * size[axis] + random_below(2);
    }
    return array;
}

static uint8_t *cell_of(const PvArray *array, PvBox box, PvPos pos) {
    size_t number = (pos.x - box.min.x) * array->strides[0] + (pos.y - box.min.y) * array->strides[1] + (pos.z - box.min.z) * array->strides[2];
    return (uint8_t *)array->cells + number * array->cell_bytes;
}

void test_arrays(uint32_t edge) {
    PvWorld *world = edited_world(edge);
    for (int round = 0; round < 24; round++) {
        PvBox box = round % 3 ? random_box() : modelled;
        PvArray array = random_array(box);
        const size_t len = array.count * array.cell_bytes, scratch_len = round % 4 ? random_below(9000) : 0;
        const int shift = array.holds_kinds ? 4 : 0;
        uint8_t *block = memset(malloc(len + 1), 0xEE, len + 1);
        array.cells = block + 1;

        OK(pv_read_array(world, box, &array, scratch_len ? scratch_of(scratch_len) : NULL, scratch_len));
        size_t untouched = len;
        FOR_EACH_CELL(pos, box) {
            uint8_t *cell = cell_of(&array, box, pos);
            uint16_t value = *cell, next = (uint16_t)random_below(3);
            if (array.cell_bytes == 2) memcpy(&value, cell, 2), memcpy(cell, &next, 2);
            else *cell = (uint8_t)next;
            CHECK(value == MODEL(pos) >> shift);
            MODEL(pos) = (PvBlock)(next << shift);
            untouched -= array.cell_bytes;
        }
        for (size_t i = 1; i <= len; i++) untouched -= block[i] == 0xEE;
        CHECK(untouched == 0);
        OK(pv_write_array(world, box, &array));
        check_model(world);

        array.count--;
        GIVES(pv_read_array(world, box, &array, NULL, 0), PV_TOO_SMALL);
        GIVES(pv_write_array(world, box, &array), PV_TOO_SMALL);
        CHECK(last_error.needed == array.count + 1);
        free(block);
    }

    /* Rows of more than one run, which end outside the window. */
    uint8_t row[41];
    const PvArray bytes = {row, sizeof row, {1, 0, 0}, 1, false};
    OK(pv_read_array(world, BOX(-35, 3, 3, 5, 3, 3), &bytes, NULL, 0));
    for (int x = -35; x <= 5; x++) CHECK(row[x + 35] == (x < LOW ? AIR : MODEL(POS(x, 3, 3))));
    OK(pv_set(world, POS(0, 3, 3), 256));
    GIVES(pv_read_array(world, BOX(-35, 3, 3, 5, 3, 3), &bytes, NULL, 0), PV_TOO_WIDE);

    uint16_t kind = 4096;
    GIVES(pv_write_array(world, BOX(0, 0, 0, 0, 0, 0), &(PvArray){&kind, 1, {0}, 2, true}), PV_INVALID);
    GIVES(pv_write_array(world, BOX(0, 0, 0, 0, 0, 0), &(PvArray){&kind, 1, {0}, 4, false}), PV_INVALID);
    GIVES(pv_write_array(world, BOX(0, 0, 0, 99, 0, 0), &(PvArray){&kind, 1, {0}, 2, false}), PV_OUT_OF_BOUNDS);
    GIVES(pv_read_array(world, BOX(INT32_MIN, 0, 0, INT32_MAX, 0, 0), &(PvArray){&kind, 1, {SIZE_MAX, 0, 0}, 2, false}, NULL, 0), PV_TOO_SMALL);
    OK(pv_read_array(world, BOX(INT32_MAX - 40, 0, 0, INT32_MAX, 0, 0), &bytes, NULL, 0));
}
