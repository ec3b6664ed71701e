/* The generated terrain of the benchmarks. */
#include <stdint.h>
#include <stdlib.h>

enum { WIDTH = 128, HEIGHT = 64 };

static uint32_t noise(uint32_t x, uint32_t y, uint32_t z) {
    uint32_t hash = (x * 73856093u ^ y * 19349663u ^ z * 83492791u) * 2654435761u;
    return hash >> 20;
}

/* Hills of grass over dirt, stone with four ores, a lake, and sky above. */
static uint8_t terrain(int x, int y, int z) {
    int height = 26 + abs(x % 48 - 24) / 3 + abs(z % 36 - 18) / 2;
    if (y > height) return y < 32 ? 8 : 0;
    if (y > height - 4) return y == height ? 2 : 3;
    return noise(x, y, z) % 40 == 0 ? 13 + noise(z, x, y) % 4 : 1;
}
