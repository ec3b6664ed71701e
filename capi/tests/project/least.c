/* The least that a game does. Its size less that of the same with no calls is what they cost. */
#include "pocketvox.h"

#ifdef WITH_JOURNAL
#include <string.h>

static uint8_t sram[4096];

static bool read_sram(void *context, uint32_t address, uint8_t *buffer, size_t len) {
    return memcpy(buffer, (uint8_t *)context + address, len);
}

static bool write_sram(void *context, uint32_t address, const uint8_t *bytes, size_t len) {
    return memcpy((uint8_t *)context + address, bytes, len);
}

static bool load_and_autosave(PvWorld *world) {
    static uint8_t memory[PV_JOURNAL_BYTES], scratch[PV_SCRATCH_BYTES(16)];
    const PvStorage storage = {sram, sizeof sram, 1, 1, 1, read_sram, write_sram, NULL, NULL};
    PvJournal *journal;
    return pv_journal_open(memory, sizeof memory, &storage, &(PvJournalPlace){.end = sizeof sram}, &journal) == PV_OK &&
           pv_journal_load(journal, world, scratch, sizeof scratch, NULL) == PV_OK &&
           pv_journal_step(journal, world, NULL, 0, 256, scratch, sizeof scratch, NULL) == PV_OK;
}
#endif

/* Gives 0 if the block comes back. */
int main(void) {
    PvBlock block = 0;
#ifndef WITHOUT_POCKETVOX
    static uint8_t memory[PV_WORLD_BYTES(8) + 1024];
    PvWorld *world;
    PvPos pos = {1, 2, 3};
    if (pv_world_create(memory, sizeof memory, 16, (PvBox){{0, 0, 0}, {1, 1, 1}}, NULL, &world)) return 1;
#ifdef WITH_JOURNAL
    if (!load_and_autosave(world)) return 1;
#endif
    if (pv_set(world, pos, 7) || pv_get(world, pos, &block)) return 1;
#endif
    return block != 7;
}
