/* An engine that draws from a flat array of its own, around the player. pocketvox only remembers the edits
 * and saves them, so there is no limit to their number but the save memory. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "pocketvox.h"

enum { EDGE = 16, SEED = 7, CHUNKS = 4, SIDE = CHUNKS * EDGE };
enum { AIR, STONE, BRICK };

/* The engine's side. The array wraps round, so the cells that stay in view never move. */
static uint8_t cells[SIDE][SIDE][SIDE];
#define CELL(pos) cells[(pos).y & (SIDE - 1)][(pos).z & (SIDE - 1)][(pos).x & (SIDE - 1)]
static int32_t player_x;

static PvBlock terrain(void *context, PvPos pos) {
    (void)context;
    return pos.y < 24 + (((pos.x >> 3) ^ (pos.z >> 3) ^ SEED) & 7) ? STONE : AIR;
}

static void generate(PvPos chunk) {
    for (int i = 0; i < EDGE * EDGE * EDGE; i++) {
        const PvPos pos = {chunk.x * EDGE + i % EDGE, chunk.y * EDGE + i / EDGE / EDGE, chunk.z * EDGE + i / EDGE % EDGE};
        CELL(pos) = (uint8_t)terrain(NULL, pos);
    }
}

/* pocketvox's side. The window covers what the array does. */
static uint8_t world_memory[PV_HANDLE_BYTES + 4 * 1024], journal_memory[PV_JOURNAL_BYTES];
static uint8_t scratch[PV_SCRATCH_BYTES(EDGE)], sram[32 * 1024];
static PvWorld *world;
static PvJournal *journal;
static PvBox shown; /* The chunks that are in the array. */

static bool read_sram(void *context, uint32_t address, uint8_t *buffer, size_t len) {
    return memcpy(buffer, (uint8_t *)context + address, len);
}

static bool write_sram(void *context, uint32_t address, const uint8_t *bytes, size_t len) {
    return memcpy((uint8_t *)context + address, bytes, len);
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
    const PvBox window = {{0, 0, 0}, {CHUNKS - 1, CHUNKS - 1, CHUNKS - 1}};
    const PvStorage storage = {sram, sizeof sram, 1, 1, 1, read_sram, write_sram, NULL, NULL};
    uint8_t found;
    pv_world_create(world_memory, sizeof world_memory, EDGE, window, &(PvGenerator){NULL, SEED, terrain}, &world);
    pv_journal_open(journal_memory, sizeof journal_memory, &storage, &(PvJournalPlace){.end = sizeof sram}, &journal);
    pv_journal_resume(journal, world, scratch, sizeof scratch, &found);
    player_x = 0;
    if (found != PV_BANKS_EMPTY) pv_journal_inspect(journal, &player_x, sizeof player_x, NULL);
    shown = (PvBox){{0, 0, 0}, {-1, -1, -1}};
}

static bool show_edit(void *context, PvPos pos, PvBlock block) {
    (void)context;
    CELL(pos) = (uint8_t)block;
    return true;
}

/* The engine generates each chunk that comes into view, and the edits are laid over it. */
static void follow(PvPos player) {
    PvWorldInfo info;
    pv_journal_follow(journal, world, (PvPos){player.x, SIDE / 2, player.z}, scratch, sizeof scratch, NULL);
    pv_world_info(world, &info);
    for (int i = 0; i < CHUNKS * CHUNKS * CHUNKS; i++) {
        const PvPos min = info.window.min, chunk = {min.x + i % CHUNKS, min.y + i / CHUNKS / CHUNKS, min.z + i / CHUNKS % CHUNKS};
        if (chunk.x >= shown.min.x && chunk.x <= shown.max.x && chunk.z >= shown.min.z && chunk.z <= shown.max.z) continue;
        generate(chunk);
        pv_visit_changed_cells(world, chunk, show_edit, NULL);
    }
    shown = info.window;
}

static void edit(PvPos pos, PvBlock block) {
    if (pv_set(world, pos, block) == PV_OK) CELL(pos) = (uint8_t)block;
}

int main(void) {
    pv_on_error(stop, NULL);
    power_on();
    while (player_x < 1000) {
        const PvPos pos = {++player_x, 40, 0};
        follow(pos);
        for (int32_t y = 38; y <= 40; y++) edit((PvPos){pos.x, y, 0}, BRICK);
        pv_journal_step(journal, world, &player_x, sizeof player_x, 256, scratch, sizeof scratch, NULL);
    }
    pv_journal_save(journal, world, &player_x, sizeof player_x, scratch, sizeof scratch);

    power_on();
    int bricks = 0;
    for (PvPos pos = {player_x, 40, 0}; pos.x > 0; pos.x--) {
        follow(pos);
        for (int32_t y = 37; y <= 41; y++) bricks += CELL(((PvPos){pos.x, y, 0})) == BRICK;
    }
    printf("flat_array: %d of 3000 bricks are back in the engine's array\n", bricks);
    return bricks == 3000 ? 0 : 1;
}
