/* A server's world. Eight players build far apart on generated hills, and fill chests. Each is sent whole
 * sections, and the world saves itself as they play. After a restart, all is as they left it. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "pocketvox.h"

#ifndef ROOM
#define ROOM (16 * 1024)
#endif

enum { EDGE = 16, SEED = 7, PLAYERS = 8, CHEST_RECORD = 1, CHEST_SLOTS = 27 };
enum { AIR, STONE, GRASS, PLANKS, CHEST };

static uint8_t world_memory[PV_HANDLE_BYTES + ROOM], journal_memory[PV_JOURNAL_BYTES];
static uint8_t scratch[PV_SCRATCH_BYTES(EDGE)], save_memory[4 * ROOM];

static PvWorld *world;
static PvJournal *journal;
static PvPos players[PLAYERS];

static int32_t height(int32_t x, int32_t z) { return 64 + abs((x & 31) - 16) / 4 + abs((z & 63) - 32) / 4; }

static PvBlock terrain(void *context, PvPos pos) {
    (void)context;
    const int32_t top = height(pos.x, pos.z);
    return pos.y > top ? AIR : pos.y == top ? GRASS : STONE;
}

static bool read_save(void *context, uint32_t address, uint8_t *buffer, size_t len) {
    return memcpy(buffer, (uint8_t *)context + address, len);
}

static bool write_save(void *context, uint32_t address, const uint8_t *bytes, size_t len) {
    return memcpy((uint8_t *)context + address, bytes, len);
}

/* With this in place, the calls below need no checks of their own. A server would tell its players. */
static void stop(void *context, const PvError *error) {
    char text[100];
    (void)context;
    pv_error_text(error, text, sizeof text);
    printf("error: %s\n", text);
    exit(1);
}

static void start(void) {
    /* A window costs nothing for its size, so this one holds everybody: 65,536 × 256 × 65,536 cells. */
    const PvBox window = {{-2048, 0, -2048}, {2047, 15, 2047}};
    const PvStorage storage = {save_memory, sizeof save_memory, 1, 1, 1, read_save, write_save, NULL, NULL};
    uint8_t found;
    pv_world_create(world_memory, sizeof world_memory, EDGE, window, &(PvGenerator){NULL, SEED, terrain}, &world);
    pv_journal_open(journal_memory, sizeof journal_memory, &storage, &(PvJournalPlace){.end = sizeof save_memory}, &journal);
    pv_journal_load(journal, world, scratch, sizeof scratch, &found);
    for (int i = 0; i < PLAYERS; i++) players[i] = (PvPos){8000 * i - 30000, 70, 28000 - 7000 * i};
    if (found != PV_BANKS_EMPTY) pv_journal_inspect(journal, players, sizeof players, NULL);
}

/* A new block never inherits the records of the one that it replaces. */
static void place(PvPos pos, PvBlock block) {
    static const uint8_t empty[CHEST_SLOTS];
    const PvRecord chest = {.kind = CHEST_RECORD, .payload = empty, .len = sizeof empty};
    pv_set_with_records(world, pos, block, &chest, block == CHEST ? 1 : 0);
}

/* Puts one more item in a slot, where the chest lies. It gives how many are there. */
static int click(PvPos chest, int slot) {
    uint8_t *slots;
    size_t len;
    return pv_record_edit(world, chest, CHEST_RECORD, &slots, &len) == PV_OK ? ++slots[slot] : 0;
}

/* Reads the section around a cell in x, z, y order. A checksum stands in for the network. */
static uint32_t send_section(PvPos pos) {
    static uint8_t packet[EDGE * EDGE * EDGE];
    const PvPos min = {pos.x & -EDGE, pos.y & -EDGE, pos.z & -EDGE};
    const PvBox section = {min, {min.x + EDGE - 1, min.y + EDGE - 1, min.z + EDGE - 1}};
    pv_read_array(world, section, &(PvArray){packet, sizeof packet, {1, EDGE * EDGE, EDGE}, 1, false}, scratch, sizeof scratch);
    uint32_t sum = 0;
    for (size_t i = 0; i < sizeof packet; i++) sum = sum * 31 + packet[i];
    return sum;
}

/* Each player lays a road, with a chest at every fiftieth step. */
static void tick(int number) {
    for (PvPos *player = players; player < players + PLAYERS; player++) {
        player->x++;
        player->y = height(player->x, player->z) + 1;
        place(*player, number % 50 == 0 ? CHEST : PLANKS);
        click(*player, 3);
    }
    pv_journal_step(journal, world, players, sizeof players, 512, scratch, sizeof scratch, NULL);
}

int main(void) {
    uint32_t sent[PLAYERS];
    pv_on_error(stop, NULL);
    start();
    for (int number = 1; number <= 300; number++) tick(number);
    for (int i = 0; i < PLAYERS; i++) sent[i] = send_section(players[i]);
    pv_journal_save(journal, world, players, sizeof players, scratch, sizeof scratch);

    start();
    int whole = 0;
    for (int i = 0; i < PLAYERS; i++) whole += send_section(players[i]) == sent[i] && click(players[i], 3) == 2;
    printf("server: %d of %d players find their road and their chest again\n", whole, PLAYERS);
    return whole == PLAYERS ? 0 : 1;
}
