/* Reads a chunk and its border, 18³ cells, into bytes in x, z, y order: from a world, and from the flat
 * array that an engine would otherwise keep. Each figure is the best of several rounds that take turns. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include "pocketvox.h"
#include "terrain.h"

enum { SIDE = 18, CELLS = SIDE * SIDE * SIDE, ROUNDS = 300 };

static uint8_t flat[HEIGHT][WIDTH][WIDTH], out[SIDE][SIDE][SIDE];
static uint8_t memory[1 << 20], scratch[PV_ARRAY_SCRATCH_BYTES(CELLS)];
static PvWorld *world;

static void by_cells(PvPos min) {
    for (int y = 0; y < SIDE; y++)
        for (int z = 0; z < SIDE; z++)
            for (int x = 0; x < SIDE; x++) {
                uint32_t fx = min.x + x, fy = min.y + y, fz = min.z + z;
                out[y][z][x] = fx < WIDTH && fy < HEIGHT && fz < WIDTH ? flat[fy][fz][fx] : 0;
            }
}

static void by_rows(PvPos min) {
    for (int y = 0; y < SIDE; y++)
        for (int z = 0; z < SIDE; z++) memcpy(out[y][z], &flat[min.y + y][min.z + z][min.x], SIDE);
}

static PvBox box_at(PvPos min) { return (PvBox){min, {min.x + SIDE - 1, min.y + SIDE - 1, min.z + SIDE - 1}}; }

static void by_read_array(PvPos min) {
    const PvArray array = {out, CELLS, {1, SIDE * SIDE, SIDE}, 1, false};
    if (pv_read_array(world, box_at(min), &array, scratch, sizeof scratch) != PV_OK) exit(1);
}

static void by_read_box(PvPos min) {
    static PvBlock blocks[CELLS];
    if (pv_read_box(world, box_at(min), blocks, CELLS) != PV_OK) exit(1);
}

static const struct {
    const char *name;
    void (*read)(PvPos min);
} ways[] = {
    {"a flat array, cell by cell with bounds checks", by_cells},
    {"a flat array, a memcpy a row with no checks", by_rows},
    {"pv_read_array into bytes", by_read_array},
    {"pv_read_box into blocks", by_read_box},
};

/* The chunks whose border lies inside the array: they are underground or hold the surface. */
enum { CHUNKS = 6 * 2 * 6 };
static PvPos corner(int chunk) { return (PvPos){15 + 16 * (chunk % 6), 15 + 16 * (chunk / 36), 15 + 16 * (chunk / 6 % 6)}; }

static double seconds(void) {
    struct timespec now;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
    return now.tv_sec + now.tv_nsec / 1e9;
}

int main(void) {
    for (int y = 0; y < HEIGHT; y++)
        for (int z = 0; z < WIDTH; z++)
            for (int x = 0; x < WIDTH; x++) flat[y][z][x] = terrain(x, y, z);
    const PvArray all = {flat, sizeof flat, {1, WIDTH * WIDTH, WIDTH}, 1, false};
    PvWorldInfo info;
    if (pv_world_create(memory, sizeof memory, 16, (PvBox){{0, 0, 0}, {7, 3, 7}}, NULL, &world) ||
        pv_write_array(world, (PvBox){{0, 0, 0}, {WIDTH - 1, HEIGHT - 1, WIDTH - 1}}, &all) || pv_world_info(world, &info))
        return 1;
    printf("the world takes %zu bytes, and the flat array %zu\n", info.used_bytes, sizeof flat);

    for (int chunk = 0; chunk < CHUNKS; chunk++) {
        static uint8_t expected[CELLS];
        by_cells(corner(chunk));
        memcpy(expected, out, CELLS);
        for (int way = 1; way < 3; way++) {
            memset(out, 0xFF, CELLS);
            ways[way].read(corner(chunk));
            if (memcmp(expected, out, CELLS) != 0) return 1;
        }
    }

    double best[] = {1, 1, 1, 1};
    for (int round = 0; round < ROUNDS; round++)
        for (int way = 0; way < 4; way++) {
            void (*volatile read)(PvPos) = ways[way].read;
            double start = seconds();
            for (int chunk = 0; chunk < CHUNKS; chunk++) read(corner(chunk));
            double each = (seconds() - start) / CHUNKS;
            if (each < best[way]) best[way] = each;
        }
    for (int way = 0; way < 4; way++)
        printf("%-46s %6.2f µs, %5.2f times the first, %5.2f times the second\n", ways[way].name, best[way] * 1e6,
               best[way] / best[0], best[way] / best[1]);
    return 0;
}
