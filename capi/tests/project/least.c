/* The least that a game does. Its size less that of the same with no calls is what they cost. */
#include "pocketvox.h"

int main(void) {
    PvBlock block = 0;
#ifndef WITHOUT_POCKETVOX
    static uint8_t memory[PV_WORLD_BYTES(8) + 1024];
    PvWorld *world;
    PvPos pos = {1, 2, 3};
    if (pv_world_create(memory, sizeof memory, 16, (PvBox){{0, 0, 0}, {1, 1, 1}}, NULL, &world)) return 1;
    if (pv_set(world, pos, 1) || pv_get(world, pos, &block)) return 1;
#endif
    return block;
}
