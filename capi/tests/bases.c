/* Terrain, levels, one on the other, and stamps. */
#include "check.h"

static int32_t height(int32_t x, int32_t z) { return (x ^ z) & 7; }

static PvBlock hill_cell(void *context, PvPos pos) {
    (void)context;
    return pos.y < height(pos.x, pos.z) ? STONE : AIR;
}

static void paint_columns(void *calls, PvCanvas *canvas, PvBox cells) {
    ++*(int *)calls;
    for (int32_t z = cells.min.z; z <= cells.max.z; z++)
        for (int32_t x = cells.min.x; x <= cells.max.x; x++)
            CHECK(pv_canvas_fill(canvas, BOX(x, INT32_MIN, z, x, height(x, z) - 1, z), STONE) == PV_OK);
}

/* As an engine that can make only whole sections of kinds, in x, z, y order. */
static void paint_sections(void *calls, PvCanvas *canvas, PvBox cells) {
    static uint8_t kinds[8 * 8 * 8];
    const PvBox sections = {{cells.min.x >> 3, cells.min.y >> 3, cells.min.z >> 3}, {cells.max.x >> 3, cells.max.y >> 3, cells.max.z >> 3}};
    ++*(int *)calls;
    FOR_EACH_CELL(s, sections) {
        for (int i = 0; i < 512; i++) kinds[i] = PV_KIND(hill_cell(NULL, POS(s.x * 8 + i % 8, s.y * 8 + i / 64, s.z * 8 + i / 8 % 8)));
        const PvBox section = BOX(s.x * 8, s.y * 8, s.z * 8, s.x * 8 + 7, s.y * 8 + 7, s.z * 8 + 7);
        CHECK(pv_canvas_write(canvas, section, &(PvArray){kinds, 512, {1, 64, 8}, 1, true}) == PV_OK);
    }
}

static void terrain_is_the_same_by_cells_and_by_boxes(void) {
    static uint8_t base_memory[PV_BASE_BYTES];
    static PvBlock blocks[9 * 12 * 9];
    const PvBox window = BOX(-1, -1, -1, 0, 0, 0), cells = BOX(-4, -3, -4, 4, 8, 4);
    for (int way = 0; way < 3; way++) {
        const PvBase *base;
        PvWorld *world;
        PvBaseInfo info;
        int calls = 0, i = 0;
        if (way == 0) OK(pv_base_of_generator(SIZED(base_memory), 16, &(PvGenerator){NULL, 9, hill_cell}, &base));
        else OK(pv_base_of_painter(SIZED(base_memory), 16, &(PvPainter){&calls, 9, way == 1 ? paint_columns : paint_sections}, &base));
        OK(pv_base_info(base, &info));
        CHECK(info.edge == 16 && info.identity == 9 && info.bounds.min.x == INT32_MIN);
        OK(pv_world_over(SIZED(memory), base, &window, &world));
        OK(pv_read_box(world, cells, blocks, 9 * 12 * 9));
        FOR_EACH_CELL(pos, cells) CHECK(blocks[i++] == hill_cell(NULL, pos));
        CHECK(calls == (way == 0 ? 0 : 1) && at(world, POS(3, 1, 1)) == STONE && at(world, POS(3, 2, 1)) == AIR);
    }
}

static void a_level_lies_on_terrain(void) {
    static uint8_t memories[4][PV_BASE_BYTES];
    const PvBox cellar = BOX(0, 0, 0, 15, 3, 15), window = BOX(0, -1, 0, 2, 0, 1);
    const PvBase *chapel, *ground, *both, *small;
    PvWorld *alone, *world;
    OK(pv_level_open(SIZED(memories[0]), FILE_IN_ROM(chapel_pvx), &chapel));
    OK(pv_base_of_generator(SIZED(memories[1]), 16, &plain, &ground));
    OK(pv_base_of_generator(SIZED(memories[3]), 8, &plain, &small));
    GIVES(pv_base_layered(SIZED(memories[2]), chapel, POS(0, 0, 0), NULL, small, &both), PV_BAD_EDGE);
    GIVES(pv_base_layered(SIZED(memories[1]), chapel, POS(0, 0, 0), NULL, ground, &both), PV_INVALID);
    OK(pv_base_layered(SIZED(memories[2]), chapel, POS(20, -6, 3), &cellar, ground, &both));
    OK(pv_world_over(SIZED(other_memory), chapel, NULL, &alone));
    OK(pv_world_over(SIZED(memory), both, &window, &world));
    FOR_EACH_CELL(pos, BOX(0, 0, 0, 15, 15, 15)) {
        PvBlock own = at(alone, pos), under = pos.y == 4 || pos.y == 5 ? STONE : AIR;
        CHECK(at(world, POS(pos.x + 20, pos.y - 6, pos.z + 3)) == (own ? own : under));
    }
    GIVES(pv_level_marker(both, "spawn", &(PvPos){0}), PV_BAD_HANDLE);
}

static void stamps_turn_and_bring_records(void) {
    static uint8_t level_memory[PV_BASE_BYTES], ground_memory[PV_BASE_BYTES];
    const PvBase *demo, *ground;
    PvWorld *level, *world = over_air(16, BOX(0, 0, 0, 1, 1, 1));
    OK(pv_level_open_trusted(SIZED(level_memory), FILE_IN_ROM(demo_pvx), &demo));
    OK(pv_world_over(SIZED(other_memory), demo, NULL, &level));

    /* One turn takes +X to -Z and +Z to +X. Then y is mirrored. */
    const PvBox part = BOX(57, 10, 42, 66, 17, 49);
    int records = 0, landed = 0;
    OK(pv_stamp(world, demo, &part, &(PvStamp){{3, 4, 5}, 1, {false, true, false}, false}));
    FOR_EACH_CELL(pos, part) CHECK(at(world, POS(3 + pos.z - 42, 4 + 17 - pos.y, 5 + 66 - pos.x)) == at(level, pos));
    OK(pv_visit_records(level, part, count_record, &records));
    OK(pv_visit_records(world, info_of(world).bounds, count_record, &landed));
    CHECK(records > 0 && landed == records);

    uint8_t row[] = {1, 0, 12};
    const PvArray array = {row, 3, {1, 0, 0}, 1, true};
    OK(pv_fill_box(world, BOX(20, 20, 20, 20, 20, 22), WATER));
    OK(pv_stamp_array(world, BOX(0, 0, 0, 2, 0, 0), &array, &(PvStamp){{20, 20, 20}, 1, {0}, true}));
    CHECK(at(world, POS(20, 20, 20)) == GOLD && at(world, POS(20, 20, 21)) == WATER && at(world, POS(20, 20, 22)) == STONE);

    OK(pv_base_of_generator(SIZED(ground_memory), 8, &plain, &ground));
    GIVES(pv_stamp(world, ground, NULL, &(PvStamp){0}), PV_OUT_OF_BOUNDS);
    GIVES(pv_stamp(world, demo, &part, &(PvStamp){.to = {30, 0, 0}}), PV_OUT_OF_BOUNDS);
}

static PvBlock turn_variant(void *context, PvBlock block, const PvStamp *stamp) {
    (void)context;
    return PV_BLOCK(PV_KIND(block), (PV_VARIANT(block) + stamp->turns) % 4);
}

static void variants_turn_with_their_piece(void) {
    static uint8_t ground_memory[PV_BASE_BYTES];
    const PvBase *ground;
    PvWorld *world = over_air(16, BOX(0, 0, 0, 0, 0, 0));
    OK(pv_base_of_generator(SIZED(ground_memory), 8, &plain, &ground));
    OK(pv_stamp_turning(world, ground, &BOX(0, -1, 0, 0, 0, 0), &(PvStamp){.turns = 3}, turn_variant, NULL));
    CHECK(at(world, POS(0, 0, 0)) == PV_BLOCK(1, 3) && at(world, POS(0, 1, 0)) == AIR);
}

static void a_level_is_stamped_without_the_padding_of_its_chunks(void) {
    static uint8_t level_memory[PV_BASE_BYTES];
    const PvBase *chapel;
    PvWorld *level, *world = over_air(16, BOX(0, 0, 0, 1, 1, 1));
    PvBox piece;
    OK(pv_level_open(SIZED(level_memory), FILE_IN_ROM(chapel_pvx), &chapel));
    OK(pv_world_over(SIZED(other_memory), chapel, NULL, &level));
    OK(pv_level_piece(chapel, &piece));
    CHECK(same(piece.min, POS(0, 0, 0)) && piece.max.x == 10);
    OK(pv_fill_box(world, info_of(world).bounds, WATER));
    OK(pv_stamp(world, chapel, NULL, &(PvStamp){0}));
    FOR_EACH_CELL(pos, piece) CHECK(at(world, pos) == at(level, pos));
    CHECK(at(world, POS(piece.max.x + 1, 0, 0)) == WATER);
}

static void terrain_ends_at_its_sky(void) {
    static uint8_t base_memory[PV_BASE_BYTES];
    for (int way = 0; way < 2; way++) {
        const PvBase *base;
        PvWorld *world;
        int calls = 0;
        if (way == 0) OK(pv_base_of_generator_with_sky(SIZED(base_memory), 16, &(PvGenerator){NULL, 9, hill_cell}, 1, &base));
        else OK(pv_base_of_painter_with_sky(SIZED(base_memory), 16, &(PvPainter){&calls, 9, paint_columns}, 1, &base));
        OK(pv_world_over(SIZED(memory), base, &BOX(0, 0, 0, 0, 0, 0), &world));
        CHECK(hill_cell(NULL, POS(3, 1, 1)) == STONE && at(world, POS(3, 1, 1)) == AIR && calls == 0);
        CHECK(at(world, POS(3, 0, 1)) == STONE);
    }
}

void test_bases(void) {
    terrain_ends_at_its_sky();
    variants_turn_with_their_piece();
    a_level_is_stamped_without_the_padding_of_its_chunks();
    terrain_is_the_same_by_cells_and_by_boxes();
    a_level_lies_on_terrain();
    stamps_turn_and_bring_records();
}

static bool count_lamp(void *count, const PvMarker *marker) {
    *(int *)count += marker->name_len == 4 && memcmp(marker->name, "lamp", 4) == 0 && marker->pos.y == 2;
    return true;
}

void test_levels(void) {
    static uint8_t level_memory[PV_BASE_BYTES];
    const PvBase *level;
    const PvColour *colours;
    PvMaterial glass, lamp;
    PvPos spawn;
    size_t count;
    int lamps = 0;
    GIVES(pv_level_open(SIZED(level_memory), NULL, 0, &level), PV_TRUNCATED);
    GIVES(pv_level_open(level_memory, PV_BASE_BYTES - 1, FILE_IN_ROM(chapel_pvx), &level), PV_TOO_SMALL);
    OK(pv_level_open(SIZED(level_memory), FILE_IN_ROM(chapel_pvx), &level));
    OK(pv_level_marker(level, "spawn", &spawn));
    GIVES(pv_level_marker(level, "spaw", &spawn), PV_NOT_FOUND);
    GIVES(pv_level_marker(level, "\xFF", &spawn), PV_NOT_FOUND);
    OK(pv_level_visit_markers(level, count_lamp, &lamps));
    CHECK(same(spawn, POS(5, 1, 12)) && lamps == 2);

    OK(pv_level_material(level, 4, &glass));
    OK(pv_level_material(level, 6, &lamp));
    CHECK(glass.transparency == 179 && glass.emission == 0 && lamp.transparency == 0 && lamp.emission == 204);
    OK(pv_level_colours(level, &colours, &count));
    CHECK(count == 256 && (const uint8_t *)colours > chapel_pvx && (const uint8_t *)(colours + count) < chapel_pvx_end);
    CHECK(colours[6].alpha == 255 && colours[6].red > colours[6].blue); /* A lamp is warm. */
}
