/* Sizes, what passes for a handle, and what an error tells. */
#include "check.h"

void test_sizes(void) {
    static const uint32_t edges[] = {8, 10, 16, 32};
    CHECK(pv_version() == PV_VERSION);
    for (int i = 0; i < 4; i++) {
        uint32_t edge = edges[i];
        CHECK(pv_scratch_bytes(edge) == PV_SCRATCH_BYTES(edge) && pv_mesher_bytes(edge) == PV_MESHER_BYTES(edge));
        CHECK(pv_joining_mesher_bytes(edge) == PV_JOINING_MESHER_BYTES(edge));
        CHECK(pv_light_bytes(edge, 7) == PV_LIGHT_BYTES(edge, 7) && pv_light_bytes(edge, 15) == PV_LIGHT_BYTES(edge, 15));
        for (size_t values = 1; values <= 256; values++) {
            CHECK(pv_chunk_bytes(edge, values) == PV_CHUNK_BYTES(edge, values));
            CHECK(pv_reserve_bytes(edge, values) == PV_RESERVE_BYTES(edge, values));
            CHECK(pv_palette_bytes(edge, values) == PV_PALETTE_BYTES(edge, values));
        }
    }
    for (uint32_t n = 0; n <= 255; n++) {
        CHECK(pv_neighbourhood_bytes(n % 38, n + 1, n % 2) == PV_NEIGHBOURHOOD_BYTES(n % 38, n + 1, n % 2));
        CHECK(pv_view_bytes(n) == PV_VIEW_BYTES(n) && pv_world_bytes(n) == PV_WORLD_BYTES(n));
        CHECK(pv_journal_bytes_for(7 * n) == PV_JOURNAL_BYTES_FOR(7 * n));
        CHECK(pv_changed_cells_bytes(n, 100) == PV_CHANGED_CELLS_BYTES(n, 100));
    }
    CHECK(pv_store_bytes(64, 2) == PV_STORE_BYTES(64, 2) && pv_store_bytes(2, 4) == PV_STORE_BYTES(2, 4));

    for (uint32_t edge = 0; edge < 300; edge += edge == 7 || edge == 9 || edge == 15 || edge == 31 ? 2 : 1) {
        CHECK(pv_scratch_bytes(edge) == SIZE_MAX && pv_mesher_bytes(edge) == SIZE_MAX);
        CHECK(pv_joining_mesher_bytes(edge) == SIZE_MAX && pv_light_bytes(edge, 7) == SIZE_MAX);
        CHECK(pv_chunk_bytes(edge, 1) == SIZE_MAX && pv_palette_bytes(edge, 1) == SIZE_MAX);
    }
    CHECK(pv_chunk_bytes(8, 513) == SIZE_MAX && pv_palette_bytes(8, 257) == SIZE_MAX);
    CHECK(pv_neighbourhood_bytes(38, 2, false) == SIZE_MAX && pv_neighbourhood_bytes(1, 257, false) == SIZE_MAX);
    CHECK(pv_light_bytes(8, 8) == SIZE_MAX && pv_view_bytes(256) == SIZE_MAX);
    CHECK(pv_changed_cells_bytes(SIZE_MAX, 1) == SIZE_MAX);
    CHECK(pv_store_bytes(48, 2) == SIZE_MAX && pv_store_bytes(1, 2) == SIZE_MAX && pv_store_bytes(64, 3) == SIZE_MAX);
    CHECK(pv_journal_range_bytes(48, 1, 1, 0) == SIZE_MAX);
}

static void a_refused_world_leaves_the_old_one(void) {
    static uint8_t before[sizeof other_memory], base_memory[PV_BASE_BYTES];
    const PvBox window = BOX(0, 0, 0, 1, 1, 1), endless = BOX(0, 0, 0, 99999, 0, 0);
    const PvBase *base;
    PvWorld *world, *kept;
    OK(pv_base_of_generator(SIZED(base_memory), 16, &plain, &base));
    OK(pv_world_create(SIZED(other_memory), 16, window, &plain, &world));
    OK(pv_set(world, POS(1, 2, 3), GOLD));
    memcpy(before, SIZED(other_memory)), kept = world;

    GIVES(pv_world_create(SIZED(other_memory), 12, window, NULL, &world), PV_BAD_EDGE);
    GIVES(pv_world_create(other_memory, PV_HANDLE_BYTES, 16, window, &plain, &world), PV_TOO_SMALL);
    CHECK(last_error.needed == PV_WORLD_BYTES(8));
    GIVES(pv_world_create(SIZED(other_memory), 16, endless, NULL, &world), PV_INVALID);
    GIVES(pv_world_create(SIZED(other_memory), 16, window, &(PvGenerator){0}, &world), PV_NULL);
    GIVES(pv_world_create(SIZED(other_memory), 16, window, NULL, NULL), PV_NULL);
    GIVES(pv_world_over_level(SIZED(other_memory), FILE_IN_ROM(demo_pvx) - 1, &world), PV_TRUNCATED);
    GIVES(pv_world_over_level(SIZED(other_memory), FILE_IN_ROM(demo_vwr), &world), PV_MALFORMED);
    GIVES(pv_world_over_level(other_memory, PV_WORLD_BYTES(1000) - 1, FILE_IN_ROM(demo_pvx), &world), PV_TOO_SMALL);
    GIVES(pv_world_over(SIZED(other_memory), base, NULL, &world), PV_INVALID);
    GIVES(pv_world_over(other_memory, PV_HANDLE_BYTES, base, &window, &world), PV_TOO_SMALL);
    CHECK(world == kept && memcmp(before, SIZED(other_memory)) == 0 && at(world, POS(1, 2, 3)) == GOLD);
}

static bool never_write(void *context, uint32_t address, const uint8_t *bytes, size_t len) {
    (void)context, (void)address, (void)bytes, (void)len;
    return false;
}

static void only_a_world_passes_for_one(void) {
    static uint8_t copy[sizeof other_memory + 8], sram[256];
    const PvStorage storage = {sram, sizeof sram, 1, 1, 1, read_at, never_write, NULL, NULL};
    PvWorld *world;
    PvBanks *banks;
    PvBlock block;
    uint8_t found;
    OK(pv_world_create(SIZED(other_memory), 16, BOX(0, 0, 0, 0, 0, 0), &plain, &world));
    OK(pv_set(world, POS(1, 1, 1), STONE));
    size_t offset = (size_t)((uint8_t *)world - other_memory);
    for (size_t shift = 0; shift < 8; shift++) {
        memset(copy, 0, sizeof copy);
        GIVES(pv_get((PvWorld *)(copy + shift), POS(1, 1, 1), &block), PV_BAD_HANDLE);
        memcpy(copy + shift, SIZED(other_memory));
        GIVES(pv_set((PvWorld *)(copy + shift + offset), POS(1, 1, 1), GOLD), PV_BAD_HANDLE);
    }
    CHECK(at(world, POS(1, 1, 1)) == STONE);

    /* A copy that is put back is the world as it was. */
    OK(pv_fill_box(world, BOX(0, 0, 0, 9, 9, 9), GOLD));
    memcpy(other_memory, copy + 7, sizeof other_memory);
    CHECK(at(world, POS(1, 1, 1)) == STONE && at(world, POS(2, 1, 1)) == AIR);

    OK(pv_banks_open(SIZED(copy), &storage, 0, sizeof sram, &found, &banks));
    GIVES(pv_get((PvWorld *)banks, POS(1, 1, 1), &block), PV_BAD_HANDLE);
    GIVES(pv_banks_inspect((PvBanks *)world, NULL, 0, NULL), PV_BAD_HANDLE);
    GIVES(pv_world_over(SIZED(memory), (PvBase *)world, NULL, &world), PV_BAD_HANDLE);
    /* A handle of another kind in its memory ends it. */
    OK(pv_banks_open(SIZED(other_memory), &storage, 0, sizeof sram, &found, &banks));
    GIVES(pv_get(world, POS(1, 1, 1), &block), PV_BAD_HANDLE);
    GIVES(pv_get(NULL, POS(1, 1, 1), &block), PV_NULL);
}

void test_handles(void) {
    a_refused_world_leaves_the_old_one();
    only_a_world_passes_for_one();
}

void test_errors(void) {
    static uint8_t file[4096];
    const size_t len = (size_t)(chapel_pvx_end - chapel_pvx);
    PvWorld *world;
    char text[8];
    for (PvStatus a = PV_OK; a <= PV_TOO_WIDE; a++)
        for (PvStatus b = -1; b < a; b++) CHECK(strcmp(pv_status_message(a), pv_status_message(b)) != 0);

    memcpy(file, chapel_pvx, len);
    file[4] = 9;
    CHECK(pv_world_over_level(SIZED(memory), file, len, &world) == PV_MALFORMED);
    CHECK(last_error.offset == 4 && last_error.found == 9 && strcmp(last_error.field, "Version") == 0);
    CHECK(strncmp(last_text, "byte 4: ", 8) == 0 && !last_error.has_chunk && last_error.needed == 0);

    /* The bytes that were needed are enough. */
    OK(pv_world_create(memory, PV_WORLD_BYTES(1), 16, BOX(0, 0, 0, 0, 0, 0), NULL, &world));
    GIVES(pv_set(world, POS(1, 1, 1), GOLD), PV_FULL);
    OK(pv_world_create(memory, PV_HANDLE_BYTES + last_error.needed, 16, BOX(0, 0, 0, 0, 0, 0), NULL, &world));
    OK(pv_set(world, POS(1, 1, 1), GOLD));
    CHECK(info_of(world).free_bytes == 0);
    GIVES(pv_save_len(world, 0, SCRATCH(PV_SCRATCH_BYTES(16) - 1), &(size_t){0}), PV_TOO_SMALL);
    CHECK(last_error.needed == PV_SCRATCH_BYTES(16));

    const PvError bare = {.status = PV_NULL};
    const char *message = pv_status_message(PV_NULL);
    CHECK(pv_error_text(&bare, SIZED(text)) == strlen(message) && strncmp(text, message, 7) == 0 && text[7] == 0);
    CHECK(pv_error_text(&bare, NULL, 0) == strlen(message));
}
