/* Whole saves, single chunks' changes, banks and the journal. */
#include "check.h"

static const PvBox window = {{-1, -1, -1}, {0, 0, 0}};
static size_t scratch_len;
#define SAVE_SCRATCH SCRATCH(scratch_len)

static PvWorld *new_game(uint32_t edge, size_t room) {
    PvWorld *world;
    scratch_len = PV_SCRATCH_BYTES(edge);
    OK(pv_world_create(memory, PV_WORLD_BYTES(8) + room, edge, window, &plain, &world));
    return world;
}

static bool keep_chunk(void *file, const PvWorld *world, PvPos chunk) {
    return pv_changes_write(world, chunk, &(PvWriter){file, append}, SAVE_SCRATCH) == PV_OK;
}

void test_saves(uint32_t edge) {
    static File save, kept;
    PvWorld *world = new_game(edge, 4096);
    PvSaveInfo saved;
    PvPos chunk;
    char state[8];
    size_t len, used;
    save.len = kept.len = 0;
    OK(pv_set(world, POS(-1, -1, -1), GOLD));
    OK(pv_set(world, POS(1, 1, 1), WATER));
    OK(pv_save_len(world, 3, SAVE_SCRATCH, &len));
    OK(pv_save_write(world, "abc", 3, &(PvWriter){&save, append}, SAVE_SCRATCH));
    OK(pv_mark_saved(world));
    CHECK(len == save.len && !info_of(world).has_unsaved);

    /* Two chunks in one file come back one at a time. */
    OK(pv_changes_len(world, POS(-1, -1, -1), SAVE_SCRATCH, &len));
    CHECK(keep_chunk(&kept, world, POS(-1, -1, -1)) && keep_chunk(&kept, world, POS(0, 0, 0)));
    OK(pv_world_reset(world, BOX(50, 0, 0, 51, 1, 1)));
    GIVES(pv_changes_apply_first(world, kept.bytes, kept.len, SAVE_SCRATCH, &chunk, &used), PV_CHUNK_OUTSIDE);
    CHECK(used == len && same(chunk, POS(-1, -1, -1)) && last_error.has_chunk && same(last_error.chunk, chunk));
    OK(pv_world_travel(world, window.min));
    OK(pv_changes_apply(world, kept.bytes, kept.len, SAVE_SCRATCH));
    CHECK(at(world, POS(-1, -1, -1)) == GOLD && at(world, POS(1, 1, 1)) == AIR);
    OK(pv_changes_apply_first(world, kept.bytes + len, kept.len - len, SAVE_SCRATCH, &chunk, &used));
    CHECK(len + used == kept.len && same(chunk, POS(0, 0, 0)) && at(world, POS(1, 1, 1)) == WATER);

    const PvReader reader = {save.bytes, (uint32_t)save.len, read_at};
    memset(state, 1, sizeof state);
    OK(pv_save_inspect(&reader, SIZED(state), &saved));
    OK(pv_save_load(world = new_game(edge, 4096), &reader, SAVE_SCRATCH));
    CHECK(saved.identity == 42 && saved.state_len == 3 && strcmp(state, "abc") == 0 && at(world, POS(1, 1, 1)) == WATER);
    world = over_air(edge, window);
    GIVES(pv_save_load(world, &reader, SAVE_SCRATCH), PV_WRONG_BASE);
    CHECK(last_error.found == 42);
    save.bytes[save.len - 6] ^= 1;
    GIVES(pv_save_inspect(&reader, NULL, 0, NULL), PV_DAMAGED);
}

/* NOR flash with ECC that insists on its rules. A cut tears the word that is being written. */
enum { WORD = 8, SECTOR = 512, CAPACITY = 64 * SECTOR };
static struct {
    uint8_t bytes[CAPACITY];
    long words_left, torn, erases;
    bool is_worn, was_torn;
} flash;

static bool flash_read(void *context, uint32_t address, uint8_t *buffer, size_t len) {
    flash.was_torn = flash.torn >= (long)address && flash.torn < (long)(address + len);
    return !flash.was_torn && read_at(context, address, buffer, len);
}

static bool flash_write(void *context, uint32_t address, const uint8_t *bytes, size_t len) {
    CHECK(context == flash.bytes && address % WORD == 0 && len % WORD == 0 && (uintptr_t)bytes % 4 == 0);
    for (size_t i = 0; i < len && !flash.is_worn; i++) {
        if (i % WORD == 0 && flash.words_left-- == 0) return flash.torn = (long)(address + i), false;
        CHECK(flash.bytes[address + i] == 0xFF);
        flash.bytes[address + i] = bytes[i];
    }
    return true;
}

static bool flash_erase(void *context, uint32_t address, size_t len) {
    flash.erases += len / SECTOR;
    CHECK(address % SECTOR == 0 && len % SECTOR == 0);
    if (flash.torn >= (long)address && flash.torn < (long)(address + len)) flash.torn = -1;
    memset((uint8_t *)context + address, 0xFF, len);
    return true;
}

static bool flash_was_torn(void *context) { return context == flash.bytes && flash.was_torn; }

static const PvStorage storage = {flash.bytes, CAPACITY, 1, WORD, SECTOR, flash_read, flash_write, flash_erase, NULL};

static void new_flash(void) {
    memset(flash.bytes, 0xFF, CAPACITY);
    flash.words_left = flash.torn = -1, flash.is_worn = false, flash.erases = 0;
}

static void put_word(File *file, uint32_t word) {
    const uint8_t bytes[] = {word & 255, word >> 8 & 255, word >> 16 & 255, word >> 24};
    CHECK(append(file, SIZED(bytes)));
}

/* Lays out a bank as docs/banks.md describes it, with a save in which one cell is `block`. */
static void put_bank(uint32_t number, PvBlock block, const char state[4]) {
    static File bank;
    PvWorld *world = new_game(16, 4096);
    uint32_t crc = UINT32_MAX;
    size_t len;
    OK(pv_set(world, POS(1, 1, 1), block));
    OK(pv_save_len(world, 4, SAVE_SCRATCH, &len));
    bank.len = 0;
    CHECK(append(&bank, (const uint8_t *)"PVXB", 4));
    put_word(&bank, number);
    put_word(&bank, (uint32_t)len);
    OK(pv_save_write(world, state, 4, &(PvWriter){&bank, append}, SAVE_SCRATCH));
    for (size_t i = 0; i < bank.len; i++) {
        crc ^= bank.bytes[i];
        for (int bit = 0; bit < 8; bit++) crc = crc >> 1 ^ (crc & 1 ? 0x82F63B78 : 0);
    }
    put_word(&bank, ~crc);
    memcpy(flash.bytes + number * SECTOR, bank.bytes, bank.len);
}

void test_banks(void) {
    static uint8_t handle[PV_HANDLE_BYTES];
    PvWorld *world = new_game(16, 4096);
    PvBanks *banks;
    uint8_t found;
    char state[4];
    new_flash();
    OK(pv_banks_open(SIZED(handle), &storage, 0, 2 * SECTOR, &found, &banks));
    CHECK(found == PV_BANKS_EMPTY);
    GIVES(pv_banks_load(banks, world, SAVE_SCRATCH), PV_NO_SAVE);

    put_bank(0, GOLD, "one");
    put_bank(1, WATER, "two");
    OK(pv_banks_open(SIZED(handle), &storage, 0, 2 * SECTOR, &found, &banks));
    OK(pv_banks_inspect(banks, SIZED(state), NULL));
    CHECK(found == PV_BANKS_GOOD && strcmp(state, "two") == 0);

    flash.torn = SECTOR + 3 * WORD;
    GIVES(pv_banks_open(SIZED(handle), &storage, 1, 2 * SECTOR, &found, &banks), PV_INVALID);
    GIVES(pv_banks_open(SIZED(handle), &storage, 0, 2 * SECTOR, &found, &banks), PV_IO);
    OK(pv_banks_open_ecc(SIZED(handle), &storage, flash_was_torn, 0, 2 * SECTOR, &found, &banks));
    OK(pv_banks_inspect(banks, SIZED(state), NULL));
    OK(pv_banks_load(banks, world, SAVE_SCRATCH));
    CHECK(found == PV_BANKS_RECOVERED && strcmp(state, "one") == 0 && at(world, POS(1, 1, 1)) == GOLD);
}

static PvJournal *open_slot(uint8_t slot, uint8_t holding) {
    static uint8_t handle[PV_JOURNAL_BYTES];
    PvJournal *journal;
    uint8_t found;
    OK(pv_journal_open(SIZED(handle), &storage, &(PvJournalPlace){0, CAPACITY, slot, 2, WORD, flash_was_torn}, &journal));
    OK(pv_journal_scan(journal, &found));
    CHECK(found == holding);
    return journal;
}

static void chunks_leave_ram_and_come_back(uint32_t edge) {
    enum { CHUNKS = 20, ROOM = 900 };
    PvWorld *world = new_game(edge, ROOM);
    PvJournal *journal = open_slot(1, PV_BANKS_EMPTY);
    PvSaveInfo saved;
    int32_t last;
    uint8_t found;
    bool moved;
    for (int32_t chunk = 0; chunk < CHUNKS; chunk++) {
        OK(pv_journal_travel(journal, world, POS(chunk, -1, -1), SAVE_SCRATCH));
        OK(pv_record_set(world, POS(chunk * (int32_t)edge, 0, 0), 1, demo_pvx + chunk, 60));
        for (bool done = false; !done;) OK(pv_journal_step(journal, world, &chunk, 4, 64, SAVE_SCRATCH, &done));
    }
    GIVES(pv_world_travel(world, window.min), PV_EVICTED);
    OK(pv_set(world, POS(CHUNKS * (int32_t)edge, 0, 0), GOLD));
    flash.words_left = 2;
    GIVES(pv_journal_save(journal, world, "lost", 4, SAVE_SCRATCH), PV_IO);

    /* The torn word gives a read error here, and wrong bytes after this. */
    OK(pv_journal_open(SIZED(other_memory), &storage, &(PvJournalPlace){0, CAPACITY, 1, 2, WORD, NULL}, &journal));
    GIVES(pv_journal_scan(journal, &found), PV_IO);
    OK(pv_journal_open(SIZED(other_memory), &storage, &(PvJournalPlace){0, CAPACITY, 1, 2, WORD, flash_was_torn}, &journal));
    OK(pv_journal_inspect(journal, &last, sizeof last, NULL));
    CHECK(last == CHUNKS - 1);
    flash.torn = -1;

    /* No whole entry of the lost commit was written, so nothing shows that it was begun. */
    open_slot(0, PV_BANKS_EMPTY);
    journal = open_slot(1, PV_BANKS_GOOD), world = new_game(edge, ROOM);
    GIVES(pv_journal_save(journal, world, "lost", 4, SAVE_SCRATCH), PV_NOT_LOADED);
    OK(pv_journal_inspect(journal, &last, sizeof last, &saved));
    OK(pv_journal_resume(journal, world, SAVE_SCRATCH, &found));
    CHECK(same(info_of(world).window.min, saved.window.min));
    OK(pv_journal_load(journal, world, SAVE_SCRATCH, &found));
    CHECK(last == CHUNKS - 1 && saved.window.min.x == last && found == PV_BANKS_GOOD);
    for (int32_t chunk = last; chunk >= 0; chunk--) {
        const PvPos pos = {chunk * (int32_t)edge, 0, 0};
        PvRecord record;
        OK(pv_journal_follow(journal, world, pos, SAVE_SCRATCH, &moved));
        OK(pv_record_get(world, pos, 1, &record));
        CHECK((moved || chunk < last) && record.len == 60 && memcmp(record.payload, demo_pvx + chunk, 60) == 0);
    }
}

static void a_slot_is_replaced_salvaged_and_deleted(uint32_t edge) {
    PvWorld *world = new_game(edge, 1024);
    PvJournal *journal = open_slot(1, PV_BANKS_GOOD);
    char state[8];
    uint8_t found;
    OK(pv_journal_start_afresh(journal));
    OK(pv_journal_save(journal, world, "first", 6, SAVE_SCRATCH));
    OK(pv_journal_save(journal, world, "second", 7, SAVE_SCRATCH));
    OK(pv_journal_save(journal, world, "third", 6, SAVE_SCRATCH));
    for (size_t i = 0; i < CAPACITY - 6; i++)
        if (flash.bytes[i] == 's' && memcmp(flash.bytes + i, "second", 6) == 0) flash.bytes[i] = 0;

    journal = open_slot(1, PV_BANKS_DAMAGED);
    GIVES(pv_journal_load(journal, world, SAVE_SCRATCH, NULL), PV_DAMAGED);
    OK(pv_journal_salvage(journal, &found));
    OK(pv_journal_inspect(journal, SIZED(state), NULL));
    CHECK(found == PV_BANKS_RECOVERED && strcmp(state, "third") == 0);
    OK(pv_journal_delete(journal));
    journal = open_slot(1, PV_BANKS_EMPTY);
    GIVES(pv_journal_inspect(journal, NULL, 0, NULL), PV_NO_SAVE);
}

static void the_least_range_is_enough(uint32_t edge) {
    static uint8_t handle[PV_JOURNAL_BYTES];
    PvWorld *world = new_game(edge, 4096);
    PvJournal *journal;
    size_t len;
    FOR_EACH_CELL(chunk, window) OK(pv_record_set(world, chunk, 1, demo_pvx, 200));
    OK(pv_save_len(world, 4, SAVE_SCRATCH, &len));
    const uint32_t least = (uint32_t)pv_journal_range_bytes(len, 8, WORD, SECTOR);
    for (uint32_t end = least - 4 * SECTOR; end <= least; end += 4 * SECTOR) {
        new_flash();
        OK(pv_journal_open(SIZED(handle), &storage, &(PvJournalPlace){.end = end, .tear_size = WORD}, &journal));
        GIVES(pv_journal_save(journal, world, "abc", 4, SAVE_SCRATCH), end == least ? PV_OK : PV_FULL);
    }
}

static void a_full_journal_moves_to_a_larger_one(uint32_t edge) {
    static uint8_t small_handle[PV_JOURNAL_BYTES_FOR(0)], large_handle[PV_JOURNAL_BYTES];
    const PvJournalPlace small_place = {.end = 4 * SECTOR, .tear_size = WORD};
    const PvJournalPlace large_place = {.start = 4 * SECTOR, .end = CAPACITY, .tear_size = WORD};
    PvWorld *world = new_game(edge, 4096);
    PvJournal *small, *large;
    PvRecord record;
    PvUsage usage;
    new_flash();
    GIVES(pv_journal_open(SIZED(small_handle) - 1, &storage, &small_place, &small), PV_TOO_SMALL);
    OK(pv_journal_open(SIZED(small_handle), &storage, &small_place, &small));
    OK(pv_journal_open(SIZED(large_handle), &storage, &large_place, &large));
    OK(pv_record_set(world, POS(0, 0, 0), 1, demo_pvx, 700));
    OK(pv_journal_save(small, world, NULL, 0, SAVE_SCRATCH));
    OK(pv_journal_usage(small, &usage));
    CHECK(usage.used > 700 && usage.used <= usage.capacity && usage.capacity == 2 * SECTOR);
    OK(pv_record_set(world, POS(-1, 0, 0), 1, demo_pvx, 700));
    GIVES(pv_journal_save(small, world, NULL, 0, SAVE_SCRATCH), PV_FULL);

    GIVES(pv_journal_copy(small, small), PV_INVALID);
    OK(pv_journal_copy(small, large));
    OK(pv_journal_save(large, world, NULL, 0, SAVE_SCRATCH));
    OK(pv_journal_load(large, world = new_game(edge, 4096), SAVE_SCRATCH, NULL));
    OK(pv_record_get(world, POS(0, 0, 0), 1, &record));
    OK(pv_record_get(world, POS(-1, 0, 0), 1, &record));
    GIVES(pv_journal_copy(small, large), PV_NOT_LOADED);
}

/* The erases in 50 seconds of a game whose state changes in every frame, with the default tear size. */
static long erases_in_play(bool is_spaced) {
    static uint8_t handle[PV_JOURNAL_BYTES];
    PvWorld *world = new_game(16, 1024);
    PvJournal *journal;
    new_flash();
    OK(pv_journal_open(SIZED(handle), &storage, &(PvJournalPlace){.end = CAPACITY}, &journal));
    if (!is_spaced) OK(pv_journal_set_commit_spacing(journal, 0));
    for (int frame = 0; frame < 3000; frame++)
        CHECK(pv_journal_step(journal, world, &frame, sizeof frame, 256, SAVE_SCRATCH, NULL) == PV_OK);
    return flash.erases;
}

void test_wear(void) {
    const long spaced = erases_in_play(true);
    CHECK(spaced >= 8 && spaced <= 25 && erases_in_play(false) > 20 * spaced);
}

void test_journal(uint32_t edge) {
    a_full_journal_moves_to_a_larger_one(edge);
    new_flash();
    chunks_leave_ram_and_come_back(edge);
    a_slot_is_replaced_salvaged_and_deleted(edge);
    the_least_range_is_enough(edge);
}
