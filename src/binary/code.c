/* The executable bytes of an x86-64 file, cut into functions. */
#include "binary/code.h"

#include <endian.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "util/alloc.h"
#include "util/numbers.h"
#include "util/text.h"

/* Symbols through which libraries share what they know of the CPU. */
static const char *const cpu_tests[] = {
    "__cpu_model",  "*cpu_feature*",    "*cpu_flags*",        "*cpu_supports*",
    "*cpuid*",      "cpuinfo_*",        "*CpuInfo*",          "*ia32cap*",
    "orc_target_*", "SDL_Has[AS][VS]*", "*hwy*ChosenTarget*", "*hwy*SupportedTargets*",
    NULL,
};

/* The vector function ABI's names for AVX, AVX2 and AVX-512: libmvec, `omp declare simd`. */
static const char *const vector_names[] = { "_ZGV[cde][NM][0-9]*", NULL };

/* The executable regions, and the functions that symbols and unwind entries declare in them. Both
 * lists are in no order, and may overlap. */
struct code_regions {
    struct function *regions;
    size_t region_count;
    struct function *declared;
    size_t declared_count;
    struct span unwind;
    struct span initialisers; /* .init_array */
};

static void declare(struct code_regions *layout, uint64_t address, uint64_t size, const char *name)
{
    if (size)
        *ARRAY_PUSH(layout->declared, layout->declared_count) =
            (struct function){ { .address = address, .size = size }, name, true };
}

static void read_symbols(struct code *code, struct code_regions *layout, const struct image *image,
                         const GElf_Shdr *section)
{
    Elf_Data *symbols = image_records(image, image_of_section(image, section), ELF_T_SYM);
    GElf_Shdr names;
    if (!gelf_getshdr(elf_getscn(image->elf, section->sh_link), &names))
        return;
    const struct span strings = image_of_section(image, &names);
    GElf_Sym symbol;
    for (int i = 0; gelf_getsym(symbols, i, &symbol); i++) {
        const char *name = image_string(strings, symbol.st_name);
        const int type = GELF_ST_TYPE(symbol.st_info);
        if (symbol.st_shndx != SHN_UNDEF && name && text_matches(name, vector_names))
            code->vector_variants = true;
        /* A program holds its own copy of a variable that it imports. */
        if (symbol.st_shndx == SHN_UNDEF ||
            (type == STT_OBJECT && section->sh_type == SHT_DYNSYM)) {
            if (name && text_matches(name, cpu_tests))
                code->imports_cpu_test = true;
        } else if (type == STT_GNU_IFUNC) {
            *ARRAY_PUSH(code->resolvers, code->resolver_count) = symbol.st_value;
        } else if (type == STT_FUNC) {
            declare(layout, symbol.st_value, symbol.st_size, name && *name ? name : NULL);
        }
    }
}

/* A linker may leave the addresses in .init_array to the relocations. */
static void read_relocations(struct code *code, const struct code_regions *layout,
                             const struct image *image, const GElf_Shdr *section)
{
    Elf_Data *relocations = image_records(image, image_of_section(image, section), ELF_T_RELA);
    GElf_Shdr table;
    Elf_Data *symbols = gelf_getshdr(elf_getscn(image->elf, section->sh_link), &table)
                            ? image_records(image, image_of_section(image, &table), ELF_T_SYM)
                            : NULL;
    GElf_Rela relocation;
    for (int i = 0; gelf_getrela(relocations, i, &relocation); i++) {
        GElf_Sym symbol = { 0 };
        if (GELF_R_TYPE(relocation.r_info) == R_X86_64_IRELATIVE)
            *ARRAY_PUSH(code->resolvers, code->resolver_count) = (uint64_t)relocation.r_addend;
        if (relocation.r_offset - layout->initialisers.address >= layout->initialisers.size)
            continue;
        gelf_getsym(symbols, (int)GELF_R_SYM(relocation.r_info), &symbol);
        *ARRAY_PUSH(code->initialisers, code->initialiser_count) =
            symbol.st_value + (uint64_t)relocation.r_addend;
    }
}

static void read_initialisers(struct code *code, struct code_regions *layout,
                              const struct image *image)
{
    GElf_Shdr section;
    for (Elf_Scn *at = NULL; (at = elf_nextscn(image->elf, at)) && gelf_getshdr(at, &section);)
        if (section.sh_type == SHT_INIT_ARRAY)
            layout->initialisers = image_of_section(image, &section);
    uint64_t address;
    for (size_t at = 0; at + sizeof address <= layout->initialisers.size; at += sizeof address) {
        memcpy(&address, layout->initialisers.bytes + at, sizeof address);
        *ARRAY_PUSH(code->initialisers, code->initialiser_count) = le64toh(address);
    }
}

static void read_sections(struct code *code, struct code_regions *layout, const struct image *image)
{
    size_t names = 0, budget = image->file.size;
    elf_getshdrstrndx(image->elf, &names);
    GElf_Shdr section;
    for (Elf_Scn *at = NULL; (at = elf_nextscn(image->elf, at)) && gelf_getshdr(at, &section);) {
        const struct span span = image_of_section(image, &section);
        const char *name = elf_strptr(image->elf, names, section.sh_name);
        /* Sections that overlap must not multiply the work. */
        if (span.size > budget)
            continue;
        budget -= span.size;
        if (section.sh_type == SHT_SYMTAB || section.sh_type == SHT_DYNSYM)
            read_symbols(code, layout, image, &section);
        else if (section.sh_type == SHT_RELA)
            read_relocations(code, layout, image, &section);
        else if (section.sh_flags & SHF_EXECINSTR)
            ARRAY_PUSH(layout->regions, layout->region_count)->span = span;
        else if (name && strcmp(name, ".eh_frame") == 0)
            layout->unwind = span;
    }
}

static uint32_t word_at(struct span span, size_t offset)
{
    uint32_t word;
    memcpy(&word, span.bytes + offset, sizeof word);
    return le32toh(word);
}

/* Unwind tables hold addresses as signed 32-bit distances, outside the large code model. */
static uint64_t address_at(struct span span, size_t offset)
{
    return span.address + offset + (uint64_t)(int32_t)word_at(span, offset);
}

static void read_segments(struct code_regions *layout, const struct image *image)
{
    size_t budget = image->file.size;
    for (size_t i = 0; i < image->segment_count; i++) {
        const GElf_Phdr *segment = &image->segments[i];
        const struct span span = image_of_segment(image, segment);
        if (segment->p_type == PT_LOAD && (segment->p_flags & PF_X) && span.size <= budget) {
            budget -= span.size;
            ARRAY_PUSH(layout->regions, layout->region_count)->span = span;
        } else if (segment->p_type == PT_GNU_EH_FRAME && span.size >= 8) {
            layout->unwind = image_from(image, address_at(span, 4));
        }
    }
}

/* The unwind table survives strip. An entry is: length, parent (0 if it is one), start, size. */
static void read_unwind_table(struct code_regions *layout)
{
    const struct span table = layout->unwind;
    for (size_t at = 0; at + 16 <= table.size && word_at(table, at);
         at += 4 + (size_t)word_at(table, at))
        if (word_at(table, at + 4))
            declare(layout, address_at(table, at + 8), word_at(table, at + 12), NULL);
}

static int by_address_then_named(const void *left, const void *right)
{
    const struct function *a = left, *b = right;
    if (a->span.address != b->span.address)
        return COMPARE(a->span.address, b->span.address);
    return COMPARE(a->name == NULL, b->name == NULL);
}

/* Make a function of the first bytes of the rest of a region. */
static void take(struct code *code, struct span *rest, uint64_t wanted,
                 const struct function *declared)
{
    const size_t size = MIN(wanted, rest->size);
    if (!size)
        return;
    *ARRAY_PUSH(code->functions, code->function_count) = (struct function){
        { rest->bytes, rest->address, size }, declared ? declared->name : NULL, declared != NULL
    };
    *rest = (struct span){ rest->bytes + size, rest->address + size, rest->size - size };
}

static void cut_regions(struct code *code, const struct code_regions *layout)
{
    size_t next = 0;
    uint64_t end = 0;
    for (size_t i = 0; i < layout->region_count; i++) {
        struct span rest = layout->regions[i].span;
        if (rest.address < end)
            continue;
        end = rest.address + rest.size;
        for (; next < layout->declared_count && layout->declared[next].span.address < end; next++) {
            const struct function *declared = &layout->declared[next];
            if (declared->span.address < rest.address)
                continue;
            take(code, &rest, declared->span.address - rest.address, NULL);
            take(code, &rest, declared->span.size, declared);
        }
        take(code, &rest, rest.size, NULL);
    }
}

void code_map(struct code *code, const struct image *image)
{
    struct code_regions layout = { 0 };
    *code = (struct code){ 0 };
    read_initialisers(code, &layout, image);
    read_sections(code, &layout, image);
    if (!layout.region_count)
        read_segments(&layout, image);
    read_unwind_table(&layout);
    if (layout.region_count)
        qsort(layout.regions, layout.region_count, sizeof *layout.regions, by_address_then_named);
    if (layout.declared_count)
        qsort(layout.declared, layout.declared_count, sizeof *layout.declared,
              by_address_then_named);
    cut_regions(code, &layout);
    free(layout.regions);
    free(layout.declared);
}

void code_clear(struct code *code)
{
    free(code->functions);
    free(code->resolvers);
    free(code->initialisers);
}

static int against_function(const void *key, const void *element)
{
    const uint64_t address = *(const uint64_t *)key;
    const struct span *span = &((const struct function *)element)->span;
    return address < span->address ? -1 : address - span->address >= span->size;
}

const struct function *code_find(const struct code *code, uint64_t address)
{
    if (!code->functions)
        return NULL;
    return bsearch(&address, code->functions, code->function_count, sizeof *code->functions,
                   against_function);
}
