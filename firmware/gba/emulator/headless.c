/* Runs a ROM in mGBA with no window, and prints its log.
 *
 * headless ROM COMMAND...
 *   wait:TEXT   runs until a line that contains TEXT is logged, then lets go of the key
 *   press:KEY   holds a, b, select, start, right, left, up, down, r or l
 *   hold:KEYS:N holds keys such as up+left, or none, while the game shows N pictures
 *   shot:FILE   writes a PNG of the screen
 *   spoil:N     inverts byte N of SRAM
 *   reset       switches the console off and on; SRAM stays
 */
#include <mgba/flags.h>

#include <fcntl.h>
#include <mgba-util/vfs.h>
#include <mgba/core/core.h>
#include <mgba/core/log.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { WIDTH = 240, HEIGHT = 160, MOST_FRAMES = 20000 };

static const char *const KEYS[] = {"a", "b", "select", "start", "right", "left", "up", "down", "r", "l"};
static const char *awaited;

static void print_line(struct mLogger *logger, int category, enum mLogLevel level, const char *format, va_list arguments) {
    (void)logger, (void)level;
    if (category != mLogCategoryById("gba.debug")) return;
    char line[300];
    vsnprintf(line, sizeof line, format, arguments);
    puts(line);
    if (awaited && strstr(line, awaited)) awaited = NULL;
}

static void run_frames(struct mCore *core, int frames) {
    while (frames--) core->runFrame(core);
}

/* A game shows a picture by swapping its two pages. Counting those keeps a play the same at any speed. */
static bool run_pictures(struct mCore *core, int pictures) {
    enum { DISPLAY_CONTROL = 0x04000000, PAGE = 0x10 };
    for (int frame = 0; pictures > 0 && frame < MOST_FRAMES; frame++) {
        uint32_t before = core->busRead16(core, DISPLAY_CONTROL);
        core->runFrame(core);
        if ((core->busRead16(core, DISPLAY_CONTROL) ^ before) & PAGE) pictures--;
    }
    return pictures == 0;
}

static bool hold(struct mCore *core, const char *argument) {
    char names[100];
    int pictures;
    if (sscanf(argument, "%99[^:]:%d", names, &pictures) != 2) return false;
    uint32_t keys = 0;
    for (char *name = strtok(names, "+"); name && strcmp(name, "none") != 0; name = strtok(NULL, "+")) {
        unsigned key = 0;
        while (key < sizeof KEYS / sizeof *KEYS && strcmp(name, KEYS[key]) != 0) key++;
        if (key == sizeof KEYS / sizeof *KEYS) return false;
        keys |= 1u << key;
    }
    core->setKeys(core, keys);
    bool has_shown_all = run_pictures(core, pictures);
    core->setKeys(core, 0);
    return has_shown_all;
}

static bool obey(struct mCore *core, const char *command) {
    const char *argument = strchr(command, ':');
    if (!argument++) {
        core->reset(core);
        return strcmp(command, "reset") == 0;
    }
    if (strncmp(command, "wait:", 5) == 0) {
        awaited = argument;
        for (int frame = 0; awaited && frame < MOST_FRAMES; frame++) core->runFrame(core);
        core->setKeys(core, 0);
        return !awaited;
    }
    if (strncmp(command, "hold:", 5) == 0) return hold(core, argument);
    if (strncmp(command, "spoil:", 6) == 0) {
        uint32_t address = 0x0E000000 + (uint32_t)atoi(argument);
        core->busWrite8(core, address, (uint8_t)~core->busRead8(core, address));
        return true;
    }
    if (strncmp(command, "shot:", 5) == 0) {
        run_frames(core, 2);
        struct VFile *file = VFileOpen(argument, O_CREAT | O_TRUNC | O_WRONLY);
        return file && mCoreTakeScreenshotVF(core, file) && file->close(file);
    }
    for (unsigned key = 0; strncmp(command, "press:", 6) == 0 && key < sizeof KEYS / sizeof *KEYS; key++) {
        if (strcmp(argument, KEYS[key]) != 0) continue;
        run_frames(core, 45);
        core->setKeys(core, 1u << key);
        return true;
    }
    return false;
}

int main(int argc, char **argv) {
    static struct mLogger logger = {.log = print_line};
    static color_t screen[WIDTH * HEIGHT];
    mLogSetDefaultLogger(&logger);
    struct mCore *core = argc > 1 ? mCoreFind(argv[1]) : NULL;
    if (!core || !core->init(core) || !mCoreLoadFile(core, argv[1])) {
        fputs("usage: headless ROM COMMAND...\n", stderr);
        return 2;
    }
    mCoreInitConfig(core, NULL);
    core->setVideoBuffer(core, screen, WIDTH);
    core->loadSave(core, VFileMemChunk(NULL, 0));
    core->reset(core);
    for (int next = 2; next < argc; next++) {
        if (!obey(core, argv[next])) {
            fprintf(stderr, "headless: %s failed\n", argv[next]);
            return 1;
        }
    }
    return 0;
}
