/* Palette chunks, their files, and the sparse store. */
#include "check.h"

static PvPaletteInfo palette_info(const PvPalette *palette) {
    PvPaletteInfo info;
    OK(pv_palette_info(palette, &info));
    return info;
}

void test_palettes(uint32_t edge) {
    static File file, from_world;
    static uint8_t kinds[32 * 32 * 32];
    const int32_t last = (int32_t)edge - 1;
    const size_t len = PV_PALETTE_BYTES(edge, 2) + 12;
    const PvArray array = {kinds, sizeof kinds, {1, edge * edge, edge}, 1, true};
    uint8_t *first = malloc(len + 1), *second = malloc(len);
    PvPalette *palette, *copy;
    PvRecord record;
    PvBlock block;
    int records = 0;
    GIVES(pv_palette_create(first, len, 9, 12, &palette), PV_BAD_EDGE);
    GIVES(pv_palette_create(first, len, edge, len, &palette), PV_TOO_SMALL);
    OK(pv_palette_create(first + 1, len, edge, 12, &palette));
    OK(pv_palette_create(second, len, edge, 12, &copy));
    CHECK(palette_info(palette).is_empty && !palette_info(palette).is_dirty && palette_info(palette).edge == edge);

    OK(pv_palette_fill_box(palette, BOX(0, 0, 0, last, 2, last), STONE));
    OK(pv_palette_set(palette, POS(1, 5, 2), STONE));
    GIVES(pv_palette_set(palette, POS(1, 6, 2), GOLD), PV_FULL);
    GIVES(pv_palette_get(palette, POS(last + 1, 0, 0), &block), PV_OUT_OF_BOUNDS);
    OK(pv_palette_record_set(palette, POS(1, 5, 2), 7, "coin", 4));
    GIVES(pv_palette_record_set(palette, POS(1, 5, 2), 8, "", 0), PV_FULL);
    OK(pv_palette_visit_records(palette, count_record, &records));
    CHECK(records == 1 && palette_info(palette).is_dirty && palette_info(palette).bits_per_cell == 1);
    OK(pv_palette_clear_dirty(palette));
    CHECK(!palette_info(palette).is_dirty);

    /* From the chunk to a file, a world, another chunk, an array, and back. */
    PvWorld *world = over_air(edge, BOX(0, 0, 0, 1, 0, 0));
    file.len = from_world.len = 0;
    OK(pv_palette_vch1_write(palette, &(PvWriter){&file, append}));
    OK(pv_vch1_read(world, POS(1, 0, 0), file.bytes, file.len));
    OK(pv_chunk_read(world, POS(1, 0, 0), copy));
    OK(pv_chunk_put(world, POS(0, 0, 0), copy));
    OK(pv_vch1_write(world, POS(0, 0, 0), &(PvWriter){&from_world, append}, SCRATCH(PV_SCRATCH_BYTES(edge))));
    GIVES(pv_palette_vch1_read(copy, &(PvReader){from_world.bytes, (uint32_t)from_world.len - 1, read_at}), PV_TRUNCATED);
    OK(pv_palette_vch1_read(copy, &(PvReader){from_world.bytes, (uint32_t)from_world.len, read_at}));
    OK(pv_palette_record_get(copy, POS(1, 5, 2), 7, &record));
    CHECK(file.len == palette_info(palette).vch1_len && memcmp(record.payload, "coin", 4) == 0 && at(world, POS(1, 5, 2)) == STONE);
    OK(pv_palette_read_array(copy, BOX(0, 0, 0, last, last, last), &array, NULL, 0));
    CHECK(kinds[1 + 2 * edge + 5 * edge * edge] == 1 && kinds[3 * edge * edge - 1] == 1 && kinds[3 * edge * edge] == 0);
    kinds[3 * edge * edge] = 1;
    OK(pv_palette_load_array(palette, &array));
    OK(pv_palette_get(palette, POS(0, 3, 0), &block));
    CHECK(block == STONE);
    GIVES(pv_palette_record_remove(palette, POS(1, 5, 2), 7), PV_NOT_FOUND);
    OK(pv_palette_record_remove(copy, POS(1, 5, 2), 7));

    OK(pv_palette_fill_box(copy, BOX(0, 0, 0, last, 5, last), AIR));
    OK(pv_palette_compact(copy));
    CHECK(palette_info(copy).used_bytes == 0 && palette_info(copy).entries == 1);
    world = over_air(edge == 8 ? 10 : 8, BOX(0, 0, 0, 0, 0, 0));
    GIVES(pv_chunk_put(world, POS(0, 0, 0), copy), PV_BAD_EDGE);
    free(first), free(second);
}

void test_vwr(void) {
    static uint8_t loader[PV_HANDLE_BYTES + 125];
    const PvReader reader = {(void *)demo_vwr, (uint32_t)(demo_vwr_end - demo_vwr), read_at};
    PvWorld *world = over_air(16, BOX(0, 0, 0, 0, 0, 0)), *level;
    PvVwr *vwr;
    PvVwrHeader header;
    bool done = false;
    int records = 0;
    GIVES(pv_vwr_open(loader, sizeof loader - 1, &reader, NULL, &vwr), PV_TOO_SMALL);
    CHECK(last_error.needed == sizeof loader);
    OK(pv_vwr_open(SIZED(loader), &reader, &header, &vwr));
    GIVES(pv_vwr_load(world, vwr, 100, SCRATCH(PV_SCRATCH_BYTES_16), &done), PV_BAD_EDGE);
    world = over_air(10, BOX(0, 0, 0, 0, 0, 0));
    while (!done) OK(pv_vwr_load(world, vwr, 100, SCRATCH(PV_SCRATCH_BYTES_10), &done));
    OK(pv_visit_records(world, info_of(world).bounds, count_record, &records));
    CHECK(header.chunks_per_axis == 10 && records == 4);
    OK(pv_world_over_level(SIZED(other_memory), FILE_IN_ROM(demo_pvx), &level));
    FOR_EACH_CELL(pos, BOX(0, 0, 50, 99, 30, 50)) CHECK(at(world, pos) == at(level, pos));
}

enum { KEYS = 64 };

static bool take_voxel(void *model, uint32_t key, int32_t voxel) {
    CHECK(((int32_t *)model)[key % KEYS] == voxel);
    ((int32_t *)model)[key % KEYS] = PV_ABSENT;
    return true;
}

void test_store(void) {
    for (uint32_t key_bytes = 2; key_bytes <= 4; key_bytes += 2) {
        const size_t len = PV_STORE_BYTES(32, key_bytes);
        const uint32_t first = key_bytes == 2 ? 0 : 1 << 20;
        int32_t model[KEYS], voxel;
        PvStore *store;
        PvStoreInfo info;
        size_t count = 0;
        GIVES(pv_store_create(SCRATCH(len), 24, key_bytes, &store), PV_INVALID);
        GIVES(pv_store_create(SCRATCH(len - 1), 32, key_bytes, &store), PV_TOO_SMALL);
        OK(pv_store_create(SCRATCH(len), 32, key_bytes, &store));
        GIVES(pv_store_set(store, key_bytes == 2 ? 65536 : UINT32_MAX, PV_VOXEL(1, 0), NULL), PV_INVALID);
        GIVES(pv_store_set(store, 0, PV_VOXEL(0, 1), NULL), PV_INVALID);
        for (int key = 0; key < KEYS; key++) model[key] = PV_ABSENT;
        for (int i = 0; i < 400; i++) {
            const uint32_t key = random_below(KEYS);
            const int32_t next = i % 2 ? PV_VOXEL(8388607 - i, i & 255) : PV_ABSENT;
            const bool adds = model[key] == PV_ABSENT && next != PV_ABSENT, fits = !adds || count < 24;
            bool is_new = adds;
            GIVES(pv_store_set(store, first + key, next, &is_new), fits ? PV_OK : PV_FULL);
            if (fits) count += (next != PV_ABSENT) - (model[key] != PV_ABSENT), model[key] = next;
            OK(pv_store_get(store, first + key, &voxel));
            OK(pv_store_info(store, &info));
            CHECK(voxel == model[key] && is_new == adds && info.len == count && info.max_len == 24);
        }
        OK(pv_store_visit(store, take_voxel, model));
        for (int key = 0; key < KEYS; key++) CHECK(model[key] == PV_ABSENT);
        OK(pv_store_clear(store));
        OK(pv_store_info(store, &info));
        CHECK(count > 0 && info.len == 0);
    }
}
