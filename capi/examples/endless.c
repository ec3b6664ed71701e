/* Walks over endless hills, leaves a trail of bricks, and autosaves as it goes. The power is then cut,
 * and the next start finds the player and the trail. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "pocketvox.h"

enum { EDGE = 16, SEED = 7, STONE = PV_BLOCK(1, 0), BRICK = PV_BLOCK(2, 0) };

static uint8_t base_memory[PV_BASE_BYTES], journal_memory[PV_JOURNAL_BYTES];
static uint8_t world_memory[PV_HANDLE_BYTES + 3 * 1024], scratch[PV_SCRATCH_BYTES(EDGE)];
static uint8_t sram[32 * 1024];

static PvWorld *world;
static PvJournal *journal;
static struct { int32_t x; } player;

static int32_t height(int32_t x, int32_t z) { return ((x >> 3) ^ (z >> 3) ^ SEED) & 7; }

static void paint_hills(void *context, PvCanvas *canvas, PvBox cells) {
    (void)context;
    for (int32_t z = cells.min.z; z <= cells.max.z; z++)
        for (int32_t x = cells.min.x; x <= cells.max.x; x++)
            pv_canvas_fill(canvas, (PvBox){{x, INT32_MIN, z}, {x, height(x, z) - 1, z}}, STONE);
}

static bool read_sram(void *context, uint32_t address, uint8_t *buffer, size_t len) {
    memcpy(buffer, (uint8_t *)context + address, len);
    return true;
}

static bool write_sram(void *context, uint32_t address, const uint8_t *bytes, size_t len) {
    memcpy((uint8_t *)context + address, bytes, len);
    return true;
}

/* With this in place, the calls below need no checks of their own. A game would tell the player. */
static void stop(void *context, const PvError *error) {
    char text[100];
    (void)context;
    pv_error_text(error, text, sizeof text);
    printf("error: %s\n", text);
    exit(1);
}

static void power_on(void) {
    const PvPainter hills = {NULL, SEED, paint_hills};
    const PvBox window = {{-2, -1, -2}, {2, 0, 2}};
    const PvStorage storage = {sram, sizeof sram, 1, 1, 1, read_sram, write_sram, NULL, NULL};
    const PvBase *base;
    uint8_t found;
    pv_base_of_painter(base_memory, sizeof base_memory, EDGE, &hills, &base);
    pv_world_over(world_memory, sizeof world_memory, base, &window, &world);
    pv_journal_open(journal_memory, sizeof journal_memory, &storage, &(PvJournalPlace){.end = sizeof sram}, &journal);
    pv_journal_resume(journal, world, scratch, sizeof scratch, &found);
    player.x = 0;
    if (found != PV_BANKS_EMPTY) pv_journal_inspect(journal, &player, sizeof player, NULL);
}

/* Brings the window to the ground at x, and gives the cell above it. */
static PvPos walk_to(int32_t x) {
    pv_journal_follow(journal, world, (PvPos){x, 0, 0}, scratch, sizeof scratch, NULL);
    return (PvPos){x, height(x, 0), 0};
}

static void play_a_frame(void) {
    pv_set(world, walk_to(++player.x), BRICK);
    pv_journal_step(journal, world, &player, sizeof player, 256, scratch, sizeof scratch, NULL);
}

int main(void) {
    pv_on_error(stop, NULL);
    power_on();
    while (player.x < 1500) play_a_frame();

    power_on(); /* The power was cut, with no last save. */
    int32_t bricks = 0;
    for (int32_t x = player.x; x > 0; x--) {
        PvBlock block;
        pv_get(world, walk_to(x), &block);
        bricks += block == BRICK;
    }
    printf("endless: the player is back at x = %ld, with %ld bricks behind\n", (long)player.x, (long)bricks);
    return player.x > 1400 && bricks == player.x ? 0 : 1;
}
