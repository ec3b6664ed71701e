/* Meshes, views, light, rays and bodies. */
#include "check.h"

static uint8_t classify(void *context, PvBlock block) {
    (void)context;
    return block == AIR ? PV_NOT_CUBE : PV_KIND(block) == PV_KIND(WATER) ? PV_SEE_THROUGH : PV_OPAQUE;
}

static bool by_kind(void *context, PvBlock a, PvBlock b) {
    (void)context;
    return PV_KIND(a) == PV_KIND(b);
}

static uint32_t key_by_x(void *context, PvPos cell, uint8_t face) {
    (void)context, (void)face;
    return (uint32_t)cell.x;
}

/* A sum of the quads in each plane of chunk (1, 0, 0). */
typedef struct {
    uint32_t sums[6][32];
    int planes;
} Mesh;

static bool add_quad(void *mesh, const PvQuad *quad) {
    uint32_t hash = quad->key * 31 + quad->block;
    for (int i = 0; i < 12; i++) hash = hash * 33 + quad->corners[i / 3][i % 3];
    ((Mesh *)mesh)->sums[quad->face][PV_QUAD_LAYER(quad)] += hash;
    return true;
}

static bool drop_plane(void *context, PvPos chunk, uint8_t face, uint8_t layer) {
    Mesh *mesh = context;
    CHECK(same(chunk, POS(1, 0, 0)));
    mesh->sums[face][layer] = 0;
    return ++mesh->planes != 100;
}

void test_meshes(uint32_t edge) {
    const int32_t x = (int32_t)edge;
    const size_t joining = PV_JOINING_MESHER_BYTES(edge);
    PvWorld *world = over_air(edge, BOX(1, 0, 0, 1, 0, 0));
    PvPos chunk;
    size_t count;
    OK(pv_fill_box(world, BOX(x + 1, 1, 1, x + 2, 3, 4), STONE));
    OK(pv_set(world, POS(x + 5, 5, 5), WATER));
    OK(pv_set(world, POS(x + 5, 6, 5), SHALLOW));
    OK(pv_take_remesh(world, &chunk));
    GIVES(pv_take_remesh(world, &chunk), PV_NOT_FOUND);
    OK(pv_mesh(world, chunk, &(PvMeshing){.classify = classify}, SCRATCH(PV_MESHER_BYTES(edge)), &count));
    CHECK(count == 52 + 12);
    OK(pv_mesh(world, chunk, &(PvMeshing){.key = key_by_x, .greedy = true}, SCRATCH(PV_MESHER_BYTES(edge)), &count));
    CHECK(count == 10 + 10);
    OK(pv_mesh_joining(world, chunk, &(PvMeshing){.classify = classify}, by_kind, SCRATCH(joining), &count));
    CHECK(count == 52 + 10);
    GIVES(pv_mesh_joining(world, chunk, &(PvMeshing){0}, NULL, SCRATCH(joining - 1), NULL), PV_TOO_SMALL);
    GIVES(pv_mesh(world, POS(0, 0, 0), &(PvMeshing){0}, SCRATCH(joining), NULL), PV_OUT_OF_BOUNDS);

    /* A mesh that is kept up by planes equals a new one. */
    for (int greedy = 0; greedy < 2; greedy++) {
        static Mesh kept, fresh;
        const PvMeshing keep = {&kept, classify, key_by_x, add_quad, greedy}, make = {&fresh, classify, key_by_x, add_quad, greedy};
        memset(&kept, 0, sizeof kept);
        OK(pv_mesh_joining(world, chunk, &keep, by_kind, SCRATCH(joining), NULL));
        for (int i = 0; i < 6; i++) {
            const PvPos pos = {x + 1 + (int32_t)random_below(5), 1 + (int32_t)random_below(5), 1 + (int32_t)random_below(5)};
            OK(pv_set(world, pos, i % 3 == 0 ? GOLD : i % 3 == 1 ? SHALLOW : AIR));
            OK(pv_remesh_planes(world, (PvBox){pos, pos}, &keep, by_kind, drop_plane, SCRATCH(joining)));
            memset(&fresh, 0, sizeof fresh);
            OK(pv_mesh_joining(world, chunk, &make, by_kind, SCRATCH(joining), NULL));
            CHECK(memcmp(kept.sums, SIZED(fresh.sums)) == 0 && kept.planes == 12 * (i + 1));
        }
        kept.planes = 99;
        GIVES(pv_remesh_planes(world, info_of(world).bounds, &keep, NULL, drop_plane, SCRATCH(joining)), PV_STOPPED);
    }
}

typedef struct {
    PvSeen faces[8];
    int count;
} Frame;

static bool see(void *context, const PvSeen *seen) {
    Frame *frame = context;
    frame->faces[frame->count++] = *seen;
    return frame->count < 8;
}

void test_view(void) {
    static Frame frame;
    PvWorld *world = over_air(16, BOX(0, 0, 0, 0, 0, 0));
    PvEye eye = {{8 * PV_ONE + PV_ONE / 2, 8 * PV_ONE + PV_ONE / 2, 8 * PV_ONE + PV_ONE / 2}, {1, 0, 0}, 75, {240, 160}, 12, NULL};
    OK(pv_set(world, POS(11, 8, 8), WATER));
    OK(pv_set(world, POS(12, 8, 8), SHALLOW));
    OK(pv_set(world, POS(4, 8, 8), GOLD));
    OK(pv_view(world, &eye, &(PvSeeing){&frame, classify, NULL, see}, SCRATCH(PV_VIEW_BYTES(12))));
    CHECK(frame.count == 2 && same(frame.faces[0].pos, POS(11, 8, 8)) && frame.faces[1].block == SHALLOW);
    CHECK(frame.faces[0].face == 0 && frame.faces[0].depth == 3 && frame.faces[0].corners[2][1] == 1);

    frame.count = 0;
    OK(pv_view(world, &eye, &(PvSeeing){&frame, classify, by_kind, see}, SCRATCH(PV_VIEW_BYTES(12))));
    CHECK(frame.count == 1);
    frame.count = 0, eye.frustum = &(PvFrustum){{{-1, 0, 0}}};
    OK(pv_view(world, &eye, &(PvSeeing){&frame, NULL, NULL, see}, SCRATCH(PV_VIEW_BYTES(12))));
    CHECK(frame.count == 1 && frame.faces[0].block == GOLD && frame.faces[0].face == 1);

    frame.count = 7;
    GIVES(pv_view(world, &eye, &(PvSeeing){&frame, NULL, NULL, see}, SCRATCH(PV_VIEW_BYTES(12))), PV_STOPPED);
    GIVES(pv_view(world, &eye, &(PvSeeing){&frame, NULL, NULL, see}, SCRATCH(PV_VIEW_BYTES(12) - 1)), PV_TOO_SMALL);
    eye.range = 256;
    GIVES(pv_view(world, &eye, &(PvSeeing){&frame, NULL, NULL, see}, SCRATCH(PV_VIEW_BYTES(12))), PV_INVALID);
}

static uint8_t optics(void *context, PvBlock block) {
    (void)context;
    return block == AIR ? 0 : block == GOLD ? PV_BLOCKS_LIGHT | 6 : PV_BLOCKS_LIGHT;
}

static void note_stale(void *is_stale, PvPos chunk) { *(bool *)is_stale |= same(chunk, POS(-1, 0, 0)); }

void test_light(uint32_t edge) {
    const int32_t x = -(int32_t)edge;
    PvWorld *world = over_air(edge, BOX(-1, 0, 0, 0, 0, 0));
    /* A closed room with a lamp in a corner. */
    OK(pv_fill_box(world, BOX(x, 0, 0, x + 7, 4, 7), STONE));
    OK(pv_fill_box(world, BOX(x + 1, 1, 1, x + 6, 3, 6), AIR));
    OK(pv_set(world, POS(x + 1, 1, 1), GOLD));
    for (uint8_t reach = 7; reach <= 15; reach += 8) {
        const size_t len = PV_LIGHT_BYTES(edge, reach);
        bool is_stale = false;
        PvLighting lighting = {&is_stale, optics, reach, false, 0};
        const PvLight *light;
        uint32_t shade, corners;
        PvBox chunks;
        OK(pv_light_chunk(SCRATCH(len), world, POS(-1, 0, 0), &lighting, &light));
        OK(pv_light_at(light, POS(x + 3, 2, 1), &shade));
        CHECK(PV_SHADE_SKY(shade) == 0 && PV_SHADE_BLOCK(shade) == 3);
        OK(pv_light_shade(light, POS(x + 3, 4, 3), 3, &shade));
        CHECK(shade == reach);

        /* The floor that touches the lamp by one corner. */
        OK(pv_light_shade(light, POS(x + 2, 0, 2), 3, &shade));
        OK(pv_occlusion(world, POS(x + 2, 0, 2), 3, NULL, NULL, &corners));
        CHECK(PV_SHADE_BLOCK(shade) == 4 && corners == (shade & ~0xFFu) && PV_SHADE_FIRST_CORNER(shade) == 1);
        CHECK(PV_SHADE_CORNER(shade, 0) == 1 && PV_SHADE_CORNER(shade, 1) + PV_SHADE_CORNER(shade, 2) + PV_SHADE_CORNER(shade, 3) == 0);
        GIVES(pv_light_shade(light, POS(0, 0, 0), 3, &shade), PV_OUT_OF_BOUNDS);
        GIVES(pv_light_shade(light, POS(x, 0, 0), 6, &shade), PV_INVALID);
        GIVES(pv_light_at(light, POS(INT32_MAX, INT32_MIN, 0), &shade), PV_OUT_OF_BOUNDS);

        lighting.has_sky_height = true, lighting.sky_height = 4;
        OK(pv_light_chunk(SCRATCH(len), world, POS(-1, 0, 0), &lighting, &light));
        OK(pv_light_at(light, POS(x + 3, 2, 1), &shade));
        CHECK(PV_SHADE_SKY(shade) == reach);

        lighting.has_sky_height = false;
        OK(pv_light_stale_after_set(world, POS(x + 1, 1, 1), GOLD, &lighting, note_stale, SCRATCH(len)));
        CHECK(!is_stale);
        OK(pv_light_stale_after_set(world, POS(x + 1, 1, 1), STONE, &lighting, note_stale, SCRATCH(len)));
        OK(pv_light_stale_after_box(world, BOX(0, 0, 0, 0, 0, 0), &lighting, &chunks));
        CHECK(is_stale && same(chunks.min, POS(-1, 0, 0)) && same(chunks.max, POS(0, 0, 0)));
        GIVES(pv_light_at(light, POS(x, 0, 0), &shade), PV_BAD_HANDLE); /* Its memory has been a scratch. */

        GIVES(pv_light_chunk(SCRATCH(len - 1), world, POS(0, 0, 0), &lighting, &light), PV_TOO_SMALL);
        lighting.reach = 8;
        GIVES(pv_light_chunk(SCRATCH(len), world, POS(0, 0, 0), &lighting, &light), PV_INVALID);
    }
}

static bool count_hit(void *count, const PvHit *hit) {
    CHECK(hit->pos.y == -(*(int *)count)++);
    return true;
}

static bool gold_is_a_slab(void *top, PvBlock block, PvShape *shape) {
    if (block == GOLD) shape->max[1] = *(uint8_t *)top;
    return block != AIR;
}

void test_movement(void) {
    PvWorld *world;
    PvRay down = {{5 * PV_ONE + PV_ONE / 2, 4 * PV_ONE, PV_ONE / 2}, 6 * PV_ONE + PV_ONE / 2, {0, -1, 0}};
    PvHit hit;
    int hits = 0;
    OK(pv_world_create(SIZED(memory), 8, BOX(-1, -1, -1, 1, 0, 0), &plain, &world));
    OK(pv_set(world, POS(5, 0, 0), GOLD));
    OK(pv_cast_ray(world, &down, NULL, NULL, &hit));
    OK(pv_visit_hits(world, &down, NULL, count_hit, &hits));
    CHECK(hit.block == GOLD && hit.before.y == 1 && hit.face == 3 && hit.distance == 3 * PV_ONE && hits == 4);
    down.origin[0] = 0;
    GIVES(pv_cast_ray(world, &down, is_gold, NULL, &hit), PV_NOT_FOUND);

    const PvBody start = {{3 * PV_ONE, 0, 0}, {4 * PV_ONE, 2 * PV_ONE, PV_ONE}};
    const PvMove walk = {{2 * PV_ONE, -PV_ONE / 100, 0}, PV_ONE / 2};
    PvBody body = start;
    PvSlide slide;
    int64_t distance = 3 * PV_ONE;
    bool touches;
    uint8_t top = 8;
    OK(pv_body_touches(world, &body, NULL, NULL, &touches));
    OK(pv_body_sweep(world, &body, 0, NULL, NULL, &distance));
    CHECK(!touches && distance == PV_ONE);
    OK(pv_body_slide(world, &body, &walk, NULL, NULL, &slide));
    CHECK(body.min[0] == 4 * PV_ONE && slide.moved[0] == PV_ONE && slide.on_ground && slide.climbed == 0);
    CHECK(slide.contacts[0].block == GOLD && slide.contacts[0].face == 0 && slide.contacts[2].face == PV_NO_FACE);
    body = start;
    OK(pv_body_slide(world, &body, &walk, gold_is_a_slab, &top, &slide));
    CHECK(body.min[0] == 5 * PV_ONE && body.min[1] == PV_ONE / 2 && slide.climbed == PV_ONE / 2);
    body = start, top = 17;
    GIVES(pv_body_slide(world, &body, &walk, gold_is_a_slab, &top, NULL), PV_INVALID);
    CHECK(memcmp(&body, &start, sizeof body) == 0);
}
