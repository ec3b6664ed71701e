/* The world of examples/server.c with 20,000 changes, beside a sorted list of the same changes over the same
 * generator. The players are served in turn, so no call finds the last one's chunk. */
#define ROOM (256 * 1024)
#define main example_main
#include "../examples/server.c"
#undef main

#include "counted.h"

enum { CHANGES = 20000, GETS = 40000, SECTIONS = 64 };

/* An entry is a cell's key and then its block. Keys rise section by section, so that one's changes lie together. */
static uint64_t list[CHANGES];
static size_t list_len;

static uint64_t key_of(PvPos pos) {
    const uint64_t x = (uint16_t)pos.x, y = (uint8_t)pos.y, z = (uint16_t)pos.z;
    return (x >> 4 << 28 | z >> 4 << 16 | y << 8 | (z & 15) << 4 | (x & 15)) << 16;
}

static size_t first_from(uint64_t key) {
    size_t low = 0, high = list_len;
    while (low < high) {
        const size_t middle = (low + high) / 2;
        if (list[middle] < key) low = middle + 1;
        else high = middle;
    }
    return low;
}

static bool is_at(size_t place, uint64_t key) { return place < list_len && list[place] >> 16 == key >> 16; }

static PvBlock list_get(PvPos pos) {
    const uint64_t key = key_of(pos);
    const size_t place = first_from(key);
    return is_at(place, key) ? (PvBlock)list[place] : terrain(NULL, pos);
}

/* The edits below never bring the terrain's block back, so the list is spared removing. */
static void list_set(PvPos pos, PvBlock block) {
    const uint64_t key = key_of(pos);
    const size_t place = first_from(key);
    if (!is_at(place, key)) memmove(list + place + 1, list + place, (list_len++ - place) * sizeof *list);
    list[place] = key | block;
}

static uint32_t list_section(PvPos pos) {
    static uint8_t packet[EDGE * EDGE * EDGE];
    const PvPos min = {pos.x & -EDGE, pos.y & -EDGE, pos.z & -EDGE};
    uint8_t *cell = packet;
    for (int y = 0; y < EDGE; y++)
        for (int z = 0; z < EDGE; z++)
            for (int x = 0; x < EDGE; x++) *cell++ = (uint8_t)terrain(NULL, (PvPos){min.x + x, min.y + y, min.z + z});
    const uint64_t key = key_of(min);
    for (size_t place = first_from(key); place < list_len && list[place] >> 28 == key >> 28; place++)
        packet[list[place] >> 16 & 4095] = (uint8_t)list[place];
    uint32_t sum = 0;
    for (size_t i = 0; i < sizeof packet; i++) sum = sum * 31 + packet[i];
    return sum;
}

static PvPos edits[CHANGES], looks[GETS];

static int32_t random_below(uint32_t limit) {
    static uint32_t state = 1;
    state = state * 1664525 + 1013904223;
    return (int32_t)((state >> 8) % limit);
}

static PvPos near(PvPos pos, int32_t reach) {
    const int32_t x = random_below(2 * reach + 1), y = random_below(2 * reach + 1), z = random_below(2 * reach + 1);
    return (PvPos){pos.x + x - reach, pos.y + y - reach, pos.z + z - reach};
}

/* What is solid is dug out, and what is air is built on. */
static PvBlock block_for(PvPos pos) { return terrain(NULL, pos) == AIR ? PLANKS : AIR; }

/* Each player wanders over the ground, and changes cells within reach. The looks fall around those places. */
static void plan(void) {
    for (int i = 0; i < CHANGES; i++) {
        PvPos *player = &players[i % PLAYERS];
        do {
            *player = near(*player, 1);
            player->y = height(player->x, player->z);
            edits[i] = near(*player, 3);
        } while (list_get(edits[i]) != terrain(NULL, edits[i]));
        list_set(edits[i], block_for(edits[i]));
    }
    for (int i = 0; i < GETS; i++) looks[i] = near(edits[i % CHANGES], 2);
    list_len = 0;
}

COUNTED void world_sets(void) {
    for (int i = 0; i < CHANGES; i++) pv_set(world, edits[i], block_for(edits[i]));
}

COUNTED void list_sets(void) {
    for (int i = 0; i < CHANGES; i++) list_set(edits[i], block_for(edits[i]));
}

COUNTED uint32_t world_gets(void) {
    uint32_t sum = 0;
    for (int i = 0; i < GETS; i++) {
        PvBlock block;
        pv_get(world, looks[i], &block);
        sum = sum * 31 + block;
    }
    return sum;
}

COUNTED uint32_t list_gets(void) {
    uint32_t sum = 0;
    for (int i = 0; i < GETS; i++) sum = sum * 31 + list_get(looks[i]);
    return sum;
}

COUNTED uint32_t world_sections(void) {
    uint32_t sum = 0;
    for (int i = 0; i < SECTIONS; i++) sum += send_section(edits[i * 301]);
    return sum;
}

COUNTED uint32_t list_sections(void) {
    uint32_t sum = 0;
    for (int i = 0; i < SECTIONS; i++) sum += list_section(edits[i * 301]);
    return sum;
}

int main(void) {
    PvWorldInfo info;
    pv_on_error(stop, NULL);
    start();
    plan();
    world_sets();
    list_sets();
    if (list_len != CHANGES || world_gets() != list_gets() || world_sections() != list_sections()) return 1;
    REPORT(world_gets, GETS, "server: a get");
    REPORT(list_gets, GETS, "sorted list: a get");
    REPORT(world_sets, CHANGES, "server: a set");
    REPORT(list_sets, CHANGES, "sorted list: a set");
    REPORT(world_sections, SECTIONS, "server: a section");
    REPORT(list_sections, SECTIONS, "sorted list: a section");
    pv_world_info(world, &info);
    printf("server: %zu bytes of RAM; sorted list: %zu\n", PV_HANDLE_BYTES + info.used_bytes, sizeof list);
    return 0;
}
