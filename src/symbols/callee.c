/* Follows a call through the linker's stub to its slot in the table of addresses. */
#include "symbols/callee.h"

#include "config.h"

#ifdef HAVE_LIBDW
#include <gelf.h>
#include <string.h>

/* The code at an address, if the file has so many bytes of it; or NULL. */
static const char *code_at(Elf *elf, uint64_t address, size_t size)
{
    size_t file_size;
    const char *file = elf_rawfile(elf, &file_size);
    GElf_Phdr segment;
    for (int i = 0; file && gelf_getphdr(elf, i, &segment); i++) {
        const uint64_t offset = address - segment.p_vaddr + segment.p_offset;
        if (segment.p_type == PT_LOAD && address - segment.p_vaddr < segment.p_filesz &&
            offset < file_size && size <= file_size - offset)
            return file + offset;
    }
    return NULL;
}

/* Where an instruction that starts with those bytes, and ends with a distance, points; or 0. */
static uint64_t target_of(Elf *elf, uint64_t address, const char *start)
{
    int32_t distance;
    const size_t length = strlen(start);
    const char *code = code_at(elf, address, length + sizeof distance);
    if (!code || memcmp(code, start, length) != 0)
        return 0;
    memcpy(&distance, code + length, sizeof distance);
    return address + length + sizeof distance + (uint64_t)distance;
}

static const char *name_of_slot(Elf *elf, uint64_t slot)
{
    for (Elf_Scn *section = NULL; (section = elf_nextscn(elf, section));) {
        GElf_Shdr header, symbols;
        GElf_Rela entry;
        GElf_Sym symbol;
        if (!gelf_getshdr(section, &header) || header.sh_type != SHT_RELA)
            continue;
        Elf_Data *entries = elf_getdata(section, NULL);
        Elf_Scn *table = elf_getscn(elf, header.sh_link);
        for (int i = 0; gelf_getrela(entries, i, &entry); i++)
            if (entry.r_offset == slot && gelf_getshdr(table, &symbols) &&
                gelf_getsym(elf_getdata(table, NULL), (int)GELF_R_SYM(entry.r_info), &symbol))
                return elf_strptr(elf, symbols.sh_link, symbol.st_name);
    }
    return NULL;
}

/* A stub jumps through the slot, perhaps after `endbr64` and with `bnd`. -fno-plt calls through
 * it. */
const char *callee_name(Elf *elf, uint64_t end)
{
    static const char *const jumps[] = { "\xff\x25", "\xf3\x0f\x1e\xfa\xff\x25",
                                         "\xf3\x0f\x1e\xfa\xf2\xff\x25" };
    const uint64_t stub = target_of(elf, end - 5, "\xe8");
    uint64_t slot = target_of(elf, end - 6, "\xff\x15");
    for (size_t i = 0; stub && !slot && i < sizeof jumps / sizeof *jumps; i++)
        slot = target_of(elf, stub, jumps[i]);
    return slot ? name_of_slot(elf, slot) : NULL;
}
#endif
