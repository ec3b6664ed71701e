/* Uses every part of the C API, and checks what it gets. It runs on a PC and on a Cortex-M. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "pocketvox.h"

/* The demo level in both formats; `run` makes these. */
extern const uint8_t demo_pvx[], demo_pvx_end[], demo_vwr[], demo_vwr_end[];

enum { AIR = 0, STONE = PV_BLOCK(1, 0), WATER = PV_BLOCK(5, 0), GOLD = PV_BLOCK(12, 0) };

#define CHECK(condition) ((condition) ? (void)0 : (printf("line %d: %s\n", __LINE__, #condition), exit(1)))
#define OK(call) expect(__LINE__, call, PV_OK)
#define REFUSED(call, status) expect(__LINE__, call, status)
#define SIZED(buffer) buffer, sizeof buffer

static uint8_t memory[PV_HANDLE_BYTES + 56 * 1024], scratch[PV_MESHER_BYTES_16], sram[2048];

static void expect(int line, PvStatus status, PvStatus wanted) {
    if (status == wanted) return;
    printf("line %d: %s\n", line, pv_status_message(status));
    exit(1);
}

static PvBlock block_at(const PvWorld *world, PvPos pos) {
    PvBlock block;
    OK(pv_get(world, pos, &block));
    return block;
}

typedef struct {
    uint8_t bytes[1024];
    size_t len;
} File;

static bool append(void *context, const uint8_t *bytes, size_t len) {
    File *file = context;
    if (len > sizeof file->bytes - file->len) return false;
    memcpy(file->bytes + file->len, bytes, len);
    file->len += len;
    return true;
}

static bool read_at(void *start, uint32_t offset, uint8_t *buffer, size_t len) {
    return memcpy(buffer, (const uint8_t *)start + offset, len);
}

static bool write_at(void *start, uint32_t offset, const uint8_t *bytes, size_t len) {
    return memcpy((uint8_t *)start + offset, bytes, len);
}

static uint8_t classify(void *context, PvBlock block) {
    (void)context;
    return block == AIR ? PV_NOT_CUBE : block == WATER ? PV_SEE_THROUGH : PV_OPAQUE;
}

static bool take_quad(void *room, const PvQuad *quad) {
    CHECK(quad->block != AIR && quad->face < 6);
    return (*(int *)room)-- > 0;
}

static bool count_record(void *count, const PvRecord *record) {
    *(int *)count += record->len > 0;
    return true;
}

static bool count_chunk(void *count, const PvWorld *world, PvPos chunk) {
    (void)world, (void)chunk;
    return ++*(int *)count;
}

/* Aims at the ground, digs, and remeshes what that touched. */
static PvPos dig(PvWorld *world) {
    PvPos chunk;
    while (pv_take_remesh(world, &chunk) == PV_OK) {}

    PvRay down = {{62 * PV_ONE + PV_ONE / 2, 30 * PV_ONE, 60 * PV_ONE + PV_ONE / 2}, 50 * PV_ONE, {0, -1, 0}};
    PvHit hit;
    OK(pv_cast_ray(world, &down, NULL, NULL, &hit));
    CHECK(hit.pos.y == 14 && hit.before.y == 15 && hit.face == 3 && hit.distance == 15 * PV_ONE);
    OK(pv_set(world, hit.pos, AIR));

    PvBody body = {{62 * PV_ONE, 20 * PV_ONE, 60 * PV_ONE}, {63 * PV_ONE, 22 * PV_ONE, 61 * PV_ONE}};
    int64_t fall = -10 * PV_ONE;
    bool touches;
    OK(pv_body_touches(world, &body, NULL, NULL, &touches));
    OK(pv_body_sweep(world, &body, 1, NULL, NULL, &fall));
    CHECK(!touches && fall == -6 * PV_ONE);

    int chunks = 0;
    for (; pv_take_remesh(world, &chunk) == PV_OK; chunks++) {
        int room = 3;
        size_t faces, quads, taken;
        OK(pv_mesh(world, chunk, &(PvMeshing){.classify = classify}, SIZED(scratch), &faces));
        OK(pv_mesh(world, chunk, &(PvMeshing){.classify = classify, .greedy = true}, SIZED(scratch), &quads));
        REFUSED(pv_mesh(world, chunk, &(PvMeshing){&room, classify, NULL, take_quad, true}, SIZED(scratch), &taken), PV_STOPPED);
        CHECK(faces > quads && taken == 3);
    }
    CHECK(chunks == 2);
    return hit.pos;
}

static void play_a_level(void) {
    static uint8_t bank_memory[PV_HANDLE_BYTES];
    PvStorage storage = {sram, sizeof sram, 1, 1, 1, read_at, write_at, NULL, NULL};
    PvWorld *world;
    PvBanks *banks;
    uint8_t found;
    /* An odd address: nothing needs to be aligned. */
    OK(pv_world_over_level(memory + 1, pv_world_bytes(1000) + 3 * pv_chunk_bytes(10, 16), demo_pvx, demo_pvx_end - demo_pvx, &world));
    OK(pv_banks_open(SIZED(bank_memory), &storage, 0, sizeof sram, &found, &banks));
    CHECK(found == PV_BANKS_EMPTY && pv_banks_bytes(1008, 1) == sizeof sram);
    REFUSED(pv_banks_load(banks, world, SIZED(scratch)), PV_NO_SAVE);

    PvPos hole = dig(world);
    int unsaved = 0;
    OK(pv_record_set(world, hole, 7, "coin", 4));
    OK(pv_visit_unsaved(world, count_chunk, &unsaved));
    CHECK(unsaved == 1);
    REFUSED(pv_fill_box(world, (PvBox){{5, 5, 5}, {94, 5, 94}}, GOLD), PV_FULL);

    OK(pv_banks_begin(banks, world, "3 lives", 8));
    for (bool done = false; !done;) OK(pv_banks_step(banks, world, 1, scratch + 1, PV_SCRATCH_BYTES_10, &done));

    /* The next start. */
    char state[8];
    PvSaveInfo saved;
    PvRecord record;
    OK(pv_world_over_level(SIZED(memory), demo_pvx, demo_pvx_end - demo_pvx, &world));
    OK(pv_banks_open(SIZED(bank_memory), &storage, 0, sizeof sram, &found, &banks));
    CHECK(found == PV_BANKS_GOOD && block_at(world, hole) != AIR);
    OK(pv_banks_load(banks, world, SIZED(scratch)));
    OK(pv_banks_inspect(banks, SIZED(state), &saved));
    OK(pv_record_get(world, hole, 7, &record));
    CHECK(block_at(world, hole) == AIR && strcmp(state, "3 lives") == 0 && memcmp(record.payload, "coin", record.len) == 0);
    OK(pv_record_remove(world, hole, 7));
    REFUSED(pv_record_get(world, hole, 7, &record), PV_NOT_FOUND);
}

static void load_a_vwr(void) {
    static uint8_t loader[PV_HANDLE_BYTES + 125];
    static File file;
    PvReader reader = {(void *)demo_vwr, (uint32_t)(demo_vwr_end - demo_vwr), read_at};
    PvWorld *world;
    PvVwr *vwr;
    PvVwrHeader header;
    PvWorldInfo info;
    int records = 0;
    OK(pv_world_create(SIZED(memory), 10, (PvBox){{0, 0, 0}, {0, 0, 0}}, NULL, &world));
    REFUSED(pv_vwr_open(loader, sizeof loader - 1, &reader, NULL, &vwr), PV_TOO_SMALL);
    OK(pv_vwr_open(SIZED(loader), &reader, &header, &vwr));
    for (bool done = false; !done;) OK(pv_vwr_load(world, vwr, 100, SIZED(scratch), &done));
    OK(pv_world_compact(world));
    OK(pv_world_info(world, &info));
    OK(pv_visit_records(world, info.bounds, count_record, &records));
    CHECK(header.chunks_per_axis == 10 && info.bounds.max.x == 99 && records == 4 && !info.has_unsaved);
    dig(world);

    OK(pv_vch1_write(world, (PvPos){6, 1, 4}, &(PvWriter){&file, append}, SIZED(scratch)));
    REFUSED(pv_vch1_read(world, (PvPos){0, 9, 0}, file.bytes, file.len - 1), PV_TRUNCATED);
    OK(pv_vch1_read(world, (PvPos){0, 9, 0}, file.bytes, file.len));
    OK(pv_copy_box(world, (PvBox){{2, 95, 6}, {2, 95, 6}}, (PvPos){50, 99, 50}));
    CHECK(block_at(world, (PvPos){2, 95, 6}) == GOLD && block_at(world, (PvPos){50, 99, 50}) == GOLD);
}

static PvBlock plain(void *context, PvPos pos) {
    (void)context;
    return pos.y < 0 ? STONE : AIR;
}

static bool keep_chunk(void *file, const PvWorld *world, PvPos chunk) {
    return pv_changes_write(world, chunk, &(PvWriter){file, append}, SIZED(scratch)) == PV_OK;
}

static void walk_endless_terrain(void) {
    static File kept, save;
    PvBox window = {{-1, -1, -1}, {0, 0, 0}}, shaft = {{-5, -3, -5}, {-5, -1, -5}};
    PvWorld *world;
    PvBlock column[3];
    PvSaveInfo saved;
    size_t len;
    OK(pv_world_create(memory, 4096, 16, window, &(PvGenerator){NULL, 42, plain}, &world));
    OK(pv_fill_box(world, shaft, WATER));
    OK(pv_world_move_window(world, (PvPos){50, -1, -1}, keep_chunk, &kept));
    REFUSED(pv_get(world, shaft.min, column), PV_OUT_OF_BOUNDS);
    REFUSED(pv_changes_apply(world, kept.bytes, kept.len, SIZED(scratch)), PV_CHUNK_OUTSIDE);
    OK(pv_world_move_window(world, window.min, keep_chunk, &kept));
    OK(pv_changes_apply(world, kept.bytes, kept.len, SIZED(scratch)));

    OK(pv_save_len(world, 0, SIZED(scratch), &len));
    OK(pv_save_write(world, NULL, 0, &(PvWriter){&save, append}, SIZED(scratch)));
    OK(pv_mark_saved(world));
    PvReader reader = {save.bytes, (uint32_t)save.len, read_at};
    OK(pv_save_inspect(&reader, NULL, 0, &saved));
    OK(pv_world_reset(world, saved.window));
    OK(pv_save_load(world, &reader, SIZED(scratch)));
    OK(pv_read_box(world, shaft, column, 3));
    CHECK(len == save.len && saved.identity == 42 && column[0] == WATER && column[2] == WATER);

    REFUSED(pv_read_box(world, shaft, column, 2), PV_TOO_SMALL);
    REFUSED(pv_save_load(world, &reader, scratch, pv_scratch_bytes(16) - 1), PV_TOO_SMALL);
    REFUSED(pv_mesh(world, window.min, &(PvMeshing){0}, scratch, pv_mesher_bytes(16) - 1, NULL), PV_TOO_SMALL);
    REFUSED(pv_save_load(world, &reader, NULL, sizeof scratch), PV_NULL);
    REFUSED(pv_set(NULL, shaft.min, AIR), PV_NULL);
    OK(pv_world_create(memory, 4096, 16, window, NULL, &world));
    REFUSED(pv_save_load(world, &reader, SIZED(scratch)), PV_WRONG_BASE);
    save.bytes[save.len - 6] ^= 1;
    REFUSED(pv_save_inspect(&reader, NULL, 0, NULL), PV_DAMAGED);
    REFUSED(pv_world_create(memory, pv_world_bytes(8) - 1, 16, window, NULL, &world), PV_TOO_SMALL);
    REFUSED(pv_world_create(NULL, 4096, 16, window, NULL, &world), PV_NULL);
    REFUSED(pv_world_create(memory, 4096, 12, window, NULL, &world), PV_BAD_EDGE);
}

int main(void) {
    play_a_level();
    load_a_vwr();
    walk_endless_terrain();
    for (PvStatus status = PV_OK; status <= PV_STOPPED; status++) CHECK(strcmp(pv_status_message(status), pv_status_message(-1)) != 0);
    puts("the C example passed");
    return 0;
}
