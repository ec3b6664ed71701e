/* The neighbourhood, and blocks that are not cubes. */
#include "check.h"

enum { TORCH = PV_BLOCK(20, 0), SLAB = PV_BLOCK(21, 0), RADIUS = 6, KINDS = 4 };

static const PvKind kinds[KINDS] = {{0}, {STONE, PV_OPAQUE, PV_BLOCKS_LIGHT}, {TORCH, PV_MODEL, 7}, {SLAB, PV_MODEL, 0}};

static PvProgress settle(PvNeighbourhood *near, PvPos player) {
    PvProgress progress = {0};
    for (int steps = 0; !progress.is_settled; steps++) {
        CHECK(steps < 1000);
        OK(pv_neighbourhood_step(near, player, 100, &progress));
    }
    return progress;
}

typedef struct {
    int faces, models;
    uint32_t wall_shade;
} Tally;

static bool tally(void *context, const PvSeen *seen, uint32_t shade) {
    Tally *tally = context;
    tally->faces += !seen->is_model;
    tally->models += seen->is_model && seen->block == TORCH && same(seen->pos, POS(2, -5, 0));
    if (same(seen->pos, POS(5, -5, 0))) tally->wall_shade = shade;
    return true;
}

static bool tally_unlit(void *context, const PvSeen *seen) { return tally(context, seen, 0); }

static bool refuse(void *context, const PvSeen *seen, uint32_t shade) { return !tally(context, seen, shade); }

static uint8_t classify(void *context, PvBlock block) {
    (void)context;
    return block == AIR ? PV_NOT_CUBE : block == STONE ? PV_OPAQUE : PV_MODEL;
}

static bool shape_of(void *slab_top, PvBlock block, PvShape *shape) {
    if (block == SLAB) shape->max[1] = *(uint8_t *)slab_top;
    return block != AIR && block != TORCH;
}

/* A tunnel of one cell under the plain, with a torch that is placed while the neighbourhood looks on. */
static void a_tunnel_is_seen_and_lit(PvWorld *world, PvNeighbourhood *near, bool has_separate_light) {
    const PvEye eye = {{PV_ONE / 2, -5 * PV_ONE + PV_ONE / 2, PV_ONE / 2}, {1, 0, 0}, 60, {240, 160}, RADIUS, NULL};
    Tally kept = {0}, plain_view = {0};
    uint32_t shade, corners;
    GIVES(pv_neighbourhood_light(near, POS(0, 0, 0), &shade), PV_OUT_OF_BOUNDS);
    OK(pv_fill_box(world, BOX(0, -5, 0, 4, -5, 0), AIR));
    const PvProgress progress = settle(near, POS(0, -5, 0));
    CHECK(progress.read > RADIUS && same(progress.bounds.min, POS(-RADIUS, -16, -RADIUS)) && progress.bounds.max.y == 15);
    OK(pv_neighbourhood_light(near, POS(0, -5, 0), &shade));
    CHECK(shade == 0);

    OK(pv_set(world, POS(2, -5, 0), TORCH));
    settle(near, POS(0, -5, 0));
    OK(pv_neighbourhood_view(near, &eye, NULL, tally, &kept));
    CHECK(kept.models == 1 && PV_SHADE_BLOCK(kept.wall_shade) == 5);
    CHECK(PV_SHADE_SKY(kept.wall_shade) == (has_separate_light ? 0u : 5u));
    OK(pv_view(world, &eye, &(PvSeeing){&plain_view, classify, NULL, tally_unlit}, SCRATCH(PV_VIEW_BYTES(RADIUS))));
    CHECK(plain_view.models == 1 && plain_view.faces >= 17 && kept.faces >= 17);
    GIVES(pv_neighbourhood_view(near, &eye, NULL, refuse, &kept), PV_STOPPED);

    OK(pv_neighbourhood_occlusion(near, POS(5, -5, 0), 0, &shade));
    OK(pv_occlusion(world, POS(5, -5, 0), 0, NULL, NULL, &corners));
    CHECK(shade == corners && PV_SHADE_CORNER(shade, 0) == 3);
}

static void rays_and_bodies_meet_a_slab(PvWorld *world, PvNeighbourhood *near) {
    const PvRay down = {{PV_ONE / 2, 3 * PV_ONE, PV_ONE / 2}, 9 * PV_ONE, {0, -1, 0}};
    const PvRay over = {{-2 * PV_ONE, PV_ONE * 3 / 4, PV_ONE / 2}, 5 * PV_ONE, {1, 0, 0}};
    PvBody body = {{0, 2 * PV_ONE, 0}, {PV_ONE, 3 * PV_ONE, PV_ONE}};
    PvHit hit, near_hit;
    PvSlide slide;
    uint8_t top = 8;
    OK(pv_set(world, POS(0, 0, 0), SLAB));
    settle(near, POS(0, 0, 0));
    OK(pv_cast_ray_at_shapes(world, &down, shape_of, &top, &hit));
    OK(pv_neighbourhood_cast_ray(near, &down, shape_of, &top, &near_hit));
    CHECK(hit.block == SLAB && hit.distance == 5 * PV_ONE / 2 && near_hit.distance == hit.distance);
    GIVES(pv_neighbourhood_cast_ray(near, &over, shape_of, &top, &hit), PV_NOT_FOUND);
    OK(pv_cast_ray_at_shapes(world, &over, NULL, NULL, &hit));
    OK(pv_neighbourhood_slide(near, &body, &(PvMove){{0, -4 * PV_ONE, 0}, 0}, shape_of, &top, &slide));
    CHECK(body.min[1] == PV_ONE / 2 && slide.on_ground && slide.contacts[1].block == SLAB);
    top = 17;
    GIVES(pv_cast_ray_at_shapes(world, &down, shape_of, &top, &hit), PV_INVALID);
}

void test_neighbourhood(uint32_t edge) {
    for (int separate = 0; separate < 2; separate++) {
        const size_t len = PV_NEIGHBOURHOOD_BYTES(RADIUS, KINDS, separate);
        uint8_t *block = malloc(len + 1);
        PvNeighbourhoodPlan plan = {RADIUS, -16, kinds, KINDS, separate};
        PvNeighbourhood *near;
        PvWorld *world;
        OK(pv_world_create(SIZED(memory), edge, BOX(-1, -1, -1, 0, 0, 0), &plain, &world));
        GIVES(pv_neighbourhood_create(block + 1, len - 1, world, &plan, &near), PV_TOO_SMALL);
        CHECK(last_error.needed == len);
        GIVES(pv_neighbourhood_create(SIZED(memory), world, &plan, &near), PV_INVALID);
        OK(pv_neighbourhood_create(block + 1, len, world, &plan, &near));
        a_tunnel_is_seen_and_lit(world, near, separate);
        rays_and_bodies_meet_a_slab(world, near);

        OK(pv_neighbourhood_restart(near, 40));
        CHECK(settle(near, POS(0, 50, 0)).bounds.min.y == 40);
        GIVES(pv_neighbourhood_restart(near, INT32_MAX), PV_INVALID);
        plan.radius = 38;
        GIVES(pv_neighbourhood_create(block + 1, len, world, &plan, &near), PV_INVALID);
        plan = (PvNeighbourhoodPlan){RADIUS, 0, kinds + 1, KINDS - 1, separate};
        GIVES(pv_neighbourhood_create(block + 1, len, world, &plan, &near), PV_INVALID);
        GIVES(pv_neighbourhood_step(near, POS(0, 0, 0), 1, NULL), PV_BAD_HANDLE);
        free(block);
    }
}
