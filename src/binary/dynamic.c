/* The tables that the loader finds through a file's dynamic segment. */
#include "binary/dynamic.h"

#include <sys/param.h>

Elf_Data *dynamic_entries(const struct image *image)
{
    const GElf_Phdr *segment = image_segment(image, PT_DYNAMIC);
    if (!segment || !segment->p_filesz)
        return NULL;
    /* The loader reads up to DT_NULL, whatever the segment's size. */
    return image_records(image, image_from(image, segment->p_vaddr), ELF_T_DYN);
}

uint64_t dynamic_value(const struct image *image, int64_t tag)
{
    Elf_Data *entries = dynamic_entries(image);
    uint64_t value = 0;
    GElf_Dyn entry;
    for (int i = 0; gelf_getdyn(entries, i, &entry) && entry.d_tag != DT_NULL; i++)
        if (entry.d_tag == tag)
            value = entry.d_un.d_val;
    return value;
}

struct span dynamic_from(const struct image *image, int64_t tag)
{
    const uint64_t address = dynamic_value(image, tag);
    return address ? image_from(image, address) : (struct span){ 0 };
}

struct span dynamic_table(const struct image *image, int64_t tag, int64_t size_tag)
{
    struct span table = dynamic_from(image, tag);
    const uint64_t size = dynamic_value(image, size_tag);
    table.size = MIN(table.size, size);
    return table;
}

/* The table is: bucket count, first symbol, filter size, shift, filter, buckets, chains. A set low
 * bit ends a chain, and the last chain ends at the last symbol. */
static size_t count_by_gnu_hash(struct span table)
{
    const size_t first = image_word(table, 4), buckets = 16 + 8 * (size_t)image_word(table, 8),
                 chains = buckets + 4 * (size_t)image_word(table, 0);
    size_t last = 0;
    for (size_t at = buckets; at < MIN(chains, table.size); at += 4)
        last = MAX(last, image_word(table, at));
    if (!last || last < first)
        return first;
    for (size_t at = chains + 4 * (last - first); at < table.size && !(image_word(table, at) & 1);
         at += 4)
        last++;
    return last + 1;
}

static size_t count_by_relocations(const struct image *image, struct span table)
{
    Elf_Data *relocations = image_records(image, table, ELF_T_RELA);
    size_t count = 0;
    GElf_Rela relocation;
    for (int i = 0; gelf_getrela(relocations, i, &relocation); i++)
        count = MAX(count, GELF_R_SYM(relocation.r_info) + 1);
    return count;
}

/* No entry gives the table's size, and a file that exports nothing may hash nothing. */
struct span dynamic_symbols(const struct image *image)
{
    const size_t hashed = count_by_gnu_hash(dynamic_from(image, DT_GNU_HASH)),
                 chained = image_word(dynamic_from(image, DT_HASH), 4),
                 data = count_by_relocations(image, dynamic_table(image, DT_RELA, DT_RELASZ)),
                 calls = count_by_relocations(image, dynamic_table(image, DT_JMPREL, DT_PLTRELSZ));
    const size_t count = MAX(MAX(hashed, chained), MAX(data, calls));
    const size_t entry_size = gelf_fsize(image->elf, ELF_T_SYM, 1, EV_CURRENT);
    struct span table = dynamic_from(image, DT_SYMTAB);
    table.size = MIN(table.size, count * entry_size);
    return table;
}
