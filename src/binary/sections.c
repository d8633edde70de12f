/* What the section table adds to the segments, if it agrees with them.
 *
 * Neither the kernel nor the loader reads the table, so a file runs with any. A sound one tells
 * code from data in a segment that has both, and leads to the symbols and a static program's
 * tables. */
#include "binary/sections.h"

#include <stdlib.h>
#include <string.h>

#include "util/alloc.h"
#include "util/numbers.h"

struct spans {
    struct span *items;
    size_t count;
};

static int by_address(const void *left, const void *right)
{
    const struct span *a = left, *b = right;
    return COMPARE(a->address, b->address);
}

/* False if any overlap. */
static bool sort_spans(struct span *spans, size_t count)
{
    if (count)
        qsort(spans, count, sizeof *spans, by_address);
    for (size_t i = 1; i < count; i++)
        if (spans[i].address - spans[i - 1].address < spans[i - 1].size)
            return false;
    return true;
}

/* Linkers pad with zeros, NOP or INT3, and patchelf fills what it has moved with X or Z. */
static bool is_padding(const uint8_t *bytes, size_t size)
{
    static const uint8_t fillers[] = { 0, 0x90, 0xcc, 'X', 'Z' };
    for (size_t i = 0; i < size; i++)
        if (!memchr(fillers, bytes[i], sizeof fillers))
            return false;
    return true;
}

/* Whether the sections leave nothing of a segment out but padding, and the file's headers. */
static bool cover(const struct spans *loaded, const struct image *image, const GElf_Phdr *segment)
{
    struct span rest = image_of_segment(image, segment);
    bool in_headers = segment->p_offset == 0;
    for (size_t i = 0; i < loaded->count; i++) {
        const uint64_t gap = loaded->items[i].address - rest.address;
        if (gap >= rest.size)
            continue;
        if (!in_headers && !is_padding(rest.bytes, gap))
            return false;
        in_headers = false;
        rest = image_skip(rest, gap + loaded->items[i].size);
    }
    return is_padding(rest.bytes, rest.size);
}

/* The loader's tables lead to all that matters in a dynamic file's data. */
static bool cover_segments(const struct spans *loaded, const struct image *image)
{
    const bool is_static = !image_segment(image, PT_DYNAMIC);
    for (size_t i = 0; i < image->segment_count; i++) {
        const GElf_Phdr *segment = &image->segments[i];
        const bool is_code = segment->p_flags & PF_X;
        const bool only_headers = !is_code && segment->p_offset == 0;
        if (segment->p_type == PT_LOAD && (is_code || (is_static && !only_headers)) &&
            !cover(loaded, image, segment))
            return false;
    }
    return true;
}

/* A table starts with an empty symbol, and its names with an empty name. */
static bool read_symbols(struct sections *sections, const struct image *image,
                         const GElf_Shdr *section)
{
    static const uint8_t empty[sizeof(Elf32_Sym)];
    GElf_Shdr names;
    if (!gelf_getshdr(elf_getscn(image->elf, section->sh_link), &names) ||
        names.sh_type != SHT_STRTAB)
        return false;
    sections->symbols = image_of_section(image, section);
    sections->symbol_names = image_of_section(image, &names);
    return sections->symbols.size >= sizeof empty && sections->symbol_names.size &&
           memcmp(sections->symbols.bytes, empty, sizeof empty) == 0 &&
           !*sections->symbol_names.bytes;
}

static bool is_named(const struct image *image, const GElf_Shdr *section, const char *wanted)
{
    size_t names = 0;
    elf_getshdrstrndx(image->elf, &names);
    const char *name = elf_strptr(image->elf, names, section->sh_name);
    return name && strcmp(name, wanted) == 0;
}

/* False if the section is not where the segments put its address. */
static bool read_loaded(struct sections *sections, struct spans *loaded, const struct image *image,
                        const GElf_Shdr *section)
{
    const bool is_code = section->sh_flags & SHF_EXECINSTR;
    const struct span span = image_of_section(image, section),
                      mapped = (is_code ? image_code_from : image_from)(image, section->sh_addr);
    if (!span.size || span.bytes != mapped.bytes || span.size > mapped.size)
        return false;
    *ARRAY_PUSH(loaded->items, loaded->count) = span;
    if (is_code)
        *ARRAY_PUSH(sections->code, sections->code_count) = span;
    else if (section->sh_type == SHT_INIT_ARRAY || is_named(image, section, ".init_array"))
        sections->initialisers = span;
    else if (section->sh_type == SHT_RELA || is_named(image, section, ".rela.plt"))
        sections->relocations = span;
    else if (is_named(image, section, ".text"))
        return false;
    return true;
}

bool sections_read(struct sections *sections, const struct image *image)
{
    struct spans loaded = { 0 };
    bool agree = true;
    *sections = (struct sections){ 0 };
    GElf_Shdr section;
    for (Elf_Scn *at = NULL;
         agree && (at = elf_nextscn(image->elf, at)) && gelf_getshdr(at, &section);) {
        if (section.sh_type == SHT_SYMTAB)
            agree = read_symbols(sections, image, &section);
        else if ((section.sh_flags & SHF_ALLOC) && section.sh_type != SHT_NOBITS && section.sh_size)
            agree = read_loaded(sections, &loaded, image, &section);
    }
    agree = agree && loaded.count && sort_spans(loaded.items, loaded.count) &&
            sort_spans(sections->code, sections->code_count) && cover_segments(&loaded, image);
    free(loaded.items);
    return agree;
}

static int against_span(const void *key, const void *element)
{
    const uint64_t address = *(const uint64_t *)key;
    const struct span *span = element;
    return address < span->address ? -1 : address - span->address >= span->size;
}

bool sections_have_code(const struct sections *sections, uint64_t address)
{
    return sections->code && bsearch(&address, sections->code, sections->code_count,
                                     sizeof *sections->code, against_span);
}
