/* Runs every test, and on a Cortex-M measures the stack of each call. */
#include "check.h"

uint8_t memory[], other_memory[];
PvError last_error;
char last_text[];

static long checks;
static int reports, depth;

void check(const char *file, int line, bool holds, const char *text) {
    checks++;
    if (holds) return;
    printf("%s:%d: %s\n", file, line, text);
    exit(1);
}

static void note_error(void *context, const PvError *error) {
    ++*(int *)context;
    last_error = *error;
    /* Making the text takes stack that is the callback's, and not the call's. */
    if (depth == 0) pv_error_text(error, SIZED(last_text));
}

#ifdef __arm__
enum { PAINTED_WORDS = 1024, PAINT = 0x5AC3A55C, MOST_STACK = 2560 };
static volatile uint32_t *stack_top;
static struct {
    int bytes, line;
    const char *file;
} deepest;

static void paint_stack(volatile uint32_t *top) {
    stack_top = top;
    for (int word = 16; word < PAINTED_WORDS; word++) top[-word] = PAINT;
}

static void measure_stack(const char *file, int line) {
    int word = PAINTED_WORDS - 1;
    while (stack_top[-word] == PAINT) word--;
    if (4 * word > deepest.bytes) deepest.bytes = 4 * word, deepest.file = file, deepest.line = line;
}
#endif

void begin_call(void) {
    reports = 0;
#ifdef __arm__
    if (depth == 0) paint_stack(__builtin_dwarf_cfa());
#endif
    depth++;
}

void gives(const char *file, int line, PvStatus status, PvStatus wanted) {
    depth--;
#ifdef __arm__
    if (depth == 0) measure_stack(file, line);
#endif
    bool is_error = status != PV_OK && status != PV_NOT_FOUND && status != PV_STOPPED;
    check(file, line, status == wanted, pv_status_message(status));
    check(file, line, reports == is_error && (!is_error || last_error.status == status), "the error callback");
    reports = 0;
}

void *scratch_of(size_t len) {
    static uint8_t *block;
    static size_t block_len;
    if (len == block_len) return block + 1;
    free(block);
    block = malloc((block_len = len) + 1);
    CHECK(block != NULL);
    return (uint8_t *)memset(block, 0xA5, len + 1) + 1;
}

uint32_t random_below(uint32_t limit) {
    static uint32_t state = 1;
    state = state * 1664525 + 1013904223;
    return (state >> 8) % limit;
}

bool same(PvPos a, PvPos b) { return a.x == b.x && a.y == b.y && a.z == b.z; }

PvBlock at(const PvWorld *world, PvPos pos) {
    PvBlock block;
    CHECK(pv_get(world, pos, &block) == PV_OK);
    return block;
}

PvWorldInfo info_of(const PvWorld *world) {
    PvWorldInfo info;
    OK(pv_world_info(world, &info));
    return info;
}

PvWorld *over_air(uint32_t edge, PvBox window) {
    PvWorld *world;
    OK(pv_world_create(memory + 1, sizeof memory - 1, edge, window, NULL, &world));
    return world;
}

static PvBlock plain_cell(void *context, PvPos pos) {
    (void)context;
    return pos.y < 0 ? STONE : AIR;
}

const PvGenerator plain = {NULL, 42, plain_cell};

bool append(void *context, const uint8_t *bytes, size_t len) {
    File *file = context;
    if (len > sizeof file->bytes - file->len) return false;
    memcpy(file->bytes + file->len, bytes, len);
    file->len += len;
    return true;
}

bool read_at(void *start, uint32_t offset, uint8_t *buffer, size_t len) {
    memcpy(buffer, (const uint8_t *)start + offset, len);
    return true;
}

bool count_chunk(void *count, const PvWorld *world, PvPos chunk) {
    (void)world, (void)chunk;
    return ++*(int *)count;
}

bool count_record(void *count, const PvRecord *record) {
    *(int *)count += record->len > 0;
    return true;
}

bool is_gold(void *context, PvBlock block) {
    (void)context;
    return block == GOLD;
}

int main(void) {
    static const uint32_t edges[] = {8, 10, 16, 32};
    pv_on_error(note_error, &reports);
    test_sizes(), test_handles(), test_errors(), test_bases(), test_levels();
    test_view(), test_movement(), test_banks(), test_wear(), test_vwr(), test_store();
    for (int i = 0; i < 4; i++) {
        test_editing(edges[i]), test_changes(edges[i]), test_arrays(edges[i]), test_meshes(edges[i]), test_light(edges[i]);
        test_saves(edges[i]), test_journal(edges[i]), test_palettes(edges[i]), test_neighbourhood(edges[i]);
    }
#ifdef __arm__
    printf("tests: the deepest call takes %d bytes of stack, at %s:%d\n", deepest.bytes, strrchr(deepest.file, '/') + 1, deepest.line);
    CHECK(deepest.bytes <= MOST_STACK);
#endif
    printf("tests: %ld checks passed\n", checks);
    return 0;
}
