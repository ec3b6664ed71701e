/* Writes generated terrain into an empty world: all at once, and a layer at a time as from a network.
 * It leaves the terrain in a file, for the same in Rust. */
#include <stdio.h>
#include <string.h>

#include "counted.h"
#include "pocketvox.h"
#include "terrain.h"

static uint8_t flat[HEIGHT][WIDTH][WIDTH], back[HEIGHT][WIDTH][WIDTH], memory[1 << 20];
static PvWorld *world;

static PvBox layers(int low, int high) { return (PvBox){{0, low, 0}, {WIDTH - 1, high, WIDTH - 1}}; }

static void write_layers(int low, int high) {
    const PvArray array = {flat[low], sizeof flat[0] * (high - low + 1), {1, WIDTH * WIDTH, WIDTH}, 1, false};
    if (pv_write_array(world, layers(low, high), &array) != PV_OK) exit(1);
}

COUNTED void at_once(void) { write_layers(0, HEIGHT - 1); }

COUNTED void by_layers(void) {
    for (int y = 0; y < HEIGHT; y++) write_layers(y, y);
}

static void check(void (*write)(void)) {
    const PvArray array = {back, sizeof back, {1, WIDTH * WIDTH, WIDTH}, 1, false};
    if (pv_world_create(memory, sizeof memory, 16, (PvBox){{0, 0, 0}, {7, 3, 7}}, NULL, &world) != PV_OK) exit(1);
    write();
    if (pv_read_array(world, layers(0, HEIGHT - 1), &array, NULL, 0) != PV_OK || memcmp(back, flat, sizeof flat) != 0) exit(1);
}

int main(void) {
    for (int y = 0; y < HEIGHT; y++)
        for (int z = 0; z < WIDTH; z++)
            for (int x = 0; x < WIDTH; x++) flat[y][z][x] = terrain(x, y, z);
    check(at_once);
    check(by_layers);
    REPORT(at_once, sizeof flat, "pv_write_array, all at once, a cell");
    REPORT(by_layers, sizeof flat, "pv_write_array, layer by layer, a cell");

    FILE *file = fopen("terrain", "wb");
    return file == NULL || fwrite(flat, sizeof flat, 1, file) != 1 || fclose(file) != 0;
}
