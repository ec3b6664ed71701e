/* Keeps the chunks that leave the window in one file of the game's own, and puts them back when the
 * window returns. pv_world_travel and the journal do this for you; this is for a game that will not. */
#include <stdio.h>
#include <string.h>

#include "pocketvox.h"

enum { EDGE = 16, BRICK = PV_BLOCK(2, 0) };

static uint8_t memory[PV_WORLD_BYTES(3) + 1024], scratch[PV_SCRATCH_BYTES(EDGE)];
static uint8_t file[4096];
static size_t file_len;

static bool append(void *context, const uint8_t *bytes, size_t len) {
    (void)context;
    if (len > sizeof file - file_len) return false;
    memcpy(file + file_len, bytes, len);
    file_len += len;
    return true;
}

static bool store(void *context, const PvWorld *world, PvPos chunk) {
    return pv_changes_write(world, chunk, &(PvWriter){context, append}, scratch, sizeof scratch) == PV_OK;
}

/* A chunk is either in the window or in the file, so no old copy can overwrite newer edits. */
static PvStatus move_to(PvWorld *world, PvPos min) {
    size_t len_before = file_len;
    PvStatus status = pv_world_move_window(world, min, store, NULL);
    if (status != PV_OK) {
        file_len = len_before;
        return status;
    }
    for (size_t at = 0, used; at < file_len;) {
        status = pv_changes_apply_first(world, file + at, file_len - at, scratch, sizeof scratch, NULL, &used);
        if (status == PV_CHUNK_OUTSIDE) {
            at += used;
        } else if (status == PV_OK) {
            file_len -= used;
            memmove(file + at, file + at + used, file_len - at);
        } else {
            return status;
        }
    }
    return PV_OK;
}

int main(void) {
    PvWorld *world;
    int bricks = 0;
    if (pv_world_create(memory, sizeof memory, EDGE, (PvBox){{0, 0, 0}, {2, 0, 0}}, NULL, &world)) return 1;
    for (int32_t chunk = 0; chunk < 10; chunk++)
        if (move_to(world, (PvPos){chunk, 0, 0}) || pv_set(world, (PvPos){chunk * EDGE, 0, 0}, BRICK)) return 1;

    for (int32_t chunk = 9; chunk >= 0; chunk--) {
        PvBlock block;
        if (move_to(world, (PvPos){chunk, 0, 0}) || pv_get(world, (PvPos){chunk * EDGE, 0, 0}, &block)) return 1;
        bricks += block == BRICK;
    }
    printf("own_chunks: %d of 10 bricks are back\n", bricks);
    return bricks == 10 ? 0 : 1;
}
