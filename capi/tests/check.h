/* What all the tests share. They run on a PC and on a Cortex-M. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "pocketvox.h"

enum { AIR = 0, STONE = PV_BLOCK(1, 0), WATER = PV_BLOCK(5, 0), SHALLOW = PV_BLOCK(5, 1), GOLD = PV_BLOCK(12, 0) };

#define CHECK(condition) check(__FILE__, __LINE__, condition, #condition)
#define GIVES(call, status) gives(__FILE__, __LINE__, (begin_call(), call), status)
#define OK(call) GIVES(call, PV_OK)
#define SIZED(array) array, sizeof array
#define FILE_IN_ROM(name) name, (size_t)(name##_end - name)
#define POS(x, y, z) ((PvPos){x, y, z})
#define BOX(a, b, c, x, y, z) ((PvBox){{a, b, c}, {x, y, z}})
#define FOR_EACH_CELL(pos, box)                                                 \
    for (PvPos pos = (box).min; pos.z <= (box).max.z; pos.z++)                  \
        for (pos.y = (box).min.y; pos.y <= (box).max.y; pos.y++)                \
            for (pos.x = (box).min.x; pos.x <= (box).max.x; pos.x++)

void check(const char *file, int line, bool holds, const char *text);
void begin_call(void);
/* Also checks that the error callback had the status, once. */
void gives(const char *file, int line, PvStatus status, PvStatus wanted);

extern const uint8_t demo_pvx[], demo_pvx_end[], demo_vwr[], demo_vwr_end[], chapel_pvx[], chapel_pvx_end[];
extern uint8_t memory[PV_HANDLE_BYTES + 96 * 1024], other_memory[PV_HANDLE_BYTES + 16 * 1024];
extern PvError last_error;
extern char last_text[128];

/* Exactly `len` bytes at an odd address, until the next call, so that a sanitizer sees any overrun. */
void *scratch_of(size_t len);
#define SCRATCH(len) scratch_of(len), (len)

uint32_t random_below(uint32_t limit);
bool same(PvPos a, PvPos b);
PvBlock at(const PvWorld *world, PvPos pos);
PvWorldInfo info_of(const PvWorld *world);
PvWorld *over_air(uint32_t edge, PvBox window);
/* Stone below y = 0. */
extern const PvGenerator plain;

typedef struct {
    uint8_t bytes[8192];
    size_t len;
} File;

bool append(void *file, const uint8_t *bytes, size_t len);
bool read_at(void *start, uint32_t offset, uint8_t *buffer, size_t len);
bool count_chunk(void *count, const PvWorld *world, PvPos chunk);
bool count_record(void *count, const PvRecord *record);
bool is_gold(void *context, PvBlock block);

void test_sizes(void), test_handles(void), test_errors(void), test_bases(void), test_levels(void);
void test_editing(uint32_t edge), test_arrays(uint32_t edge), test_meshes(uint32_t edge);
void test_light(uint32_t edge), test_saves(uint32_t edge), test_journal(uint32_t edge);
void test_palettes(uint32_t edge), test_view(void), test_movement(void), test_banks(void), test_wear(void);
void test_vwr(void), test_store(void), test_neighbourhood(uint32_t edge), test_changes(uint32_t edge);
