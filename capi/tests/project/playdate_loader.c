/* Runs a program as the Playdate does: it copies it to an address that it was not linked for, adds that
 * address to each whole word that holds a pointer, and mends nothing else. */
#include <elf.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>

static uint32_t file[256 * 1024], ram[64 * 1024];

static void *in_file(uint32_t offset) { return (uint8_t *)file + offset; }

static void mend_words(const Elf32_Shdr *table) {
    const Elf32_Rel *entries = in_file(table->sh_offset);
    for (size_t i = 0; i < table->sh_size / sizeof *entries; i++)
        if (ELF32_R_TYPE(entries[i].r_info) == R_ARM_ABS32) ram[entries[i].r_offset / 4] += (uintptr_t)ram;
}

int main(void) {
    FILE *game = fopen("pdex", "rb");
    if (game == NULL || fread(file, 1, sizeof file, game) == 0 || !feof(game)) return 2;
    const Elf32_Ehdr *header = in_file(0);
    const Elf32_Shdr *sections = in_file(header->e_shoff), *end = sections + header->e_shnum;

    for (const Elf32_Shdr *section = sections; section < end; section++)
        if (section->sh_type == SHT_PROGBITS && section->sh_flags & SHF_ALLOC)
            memcpy((uint8_t *)ram + section->sh_addr, in_file(section->sh_offset), section->sh_size);
    for (const Elf32_Shdr *section = sections; section < end; section++)
        if (section->sh_type == SHT_REL && sections[section->sh_info].sh_flags & SHF_ALLOC) mend_words(section);

    int (*entry)(void) = (int (*)(void))((uintptr_t)ram + header->e_entry);
    int status = entry();
    printf("Playdate: moved by its loader, the program gives %d\n", status);
    return status;
}
