/* The executable bytes of an x86-64 or AArch64 file, cut into functions. */
#include "binary/code.h"

#include <endian.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "binary/dynamic.h"
#include "binary/sections.h"
#include "binary/unwind.h"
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

/* On AArch64 it is the kernel that tells. libgcc's atomic helpers ask by another name. */
static const char *const arm_cpu_tests[] = { "getauxval", "OPENSSL_armcap*", NULL };

/* The vector function ABI's names for AVX, AVX2, AVX-512 and SVE: libmvec, `omp declare simd`; and
 * SLEEF's. */
static const char *const vector_names[] = { "_ZGV[cde][NM][0-9]*", "_ZGVsM*", "*_sve", NULL };

/* The executable regions, and the functions that symbols and unwind entries declare in them. Both
 * lists are in no order, and may overlap. */
struct code_regions {
    bool is_arm;
    struct function *regions;
    size_t region_count;
    struct function *declared;
    size_t declared_count;
};

static void declare(struct code_regions *layout, uint64_t address, uint64_t size, const char *name)
{
    *ARRAY_PUSH(layout->declared, layout->declared_count) =
        (struct function){ { .address = address, .size = size }, name, true };
}

static void read_symbols(struct code *code, struct code_regions *layout, Elf_Data *symbols,
                         struct span strings, bool is_dynamic)
{
    GElf_Sym symbol;
    for (int i = 0; gelf_getsym(symbols, i, &symbol); i++) {
        const char *name = image_string(strings, symbol.st_name);
        const int type = GELF_ST_TYPE(symbol.st_info);
        if (symbol.st_shndx != SHN_UNDEF && name && text_matches(name, vector_names))
            code->vector_variants = true;
        /* A program holds its own copy of a variable that it imports. */
        if (symbol.st_shndx == SHN_UNDEF || (type == STT_OBJECT && is_dynamic)) {
            if (name && (text_matches(name, cpu_tests) ||
                         (layout->is_arm && text_matches(name, arm_cpu_tests))))
                code->imports_cpu_test = true;
        } else if (type == STT_GNU_IFUNC) {
            *ARRAY_PUSH(code->resolvers, code->resolver_count) = symbol.st_value;
        } else if (type == STT_FUNC && symbol.st_size) {
            declare(layout, symbol.st_value, symbol.st_size, name && *name ? name : NULL);
        }
    }
}

/* A linker may leave the addresses of the initialisers to the relocations. */
static void read_relocations(struct code *code, Elf_Data *relocations, Elf_Data *symbols,
                             struct span initialisers)
{
    GElf_Rela relocation;
    for (int i = 0; gelf_getrela(relocations, i, &relocation); i++) {
        GElf_Sym symbol = { 0 };
        if (GELF_R_TYPE(relocation.r_info) == R_X86_64_IRELATIVE ||
            GELF_R_TYPE(relocation.r_info) == R_AARCH64_IRELATIVE)
            *ARRAY_PUSH(code->resolvers, code->resolver_count) = (uint64_t)relocation.r_addend;
        if (relocation.r_offset - initialisers.address >= initialisers.size)
            continue;
        gelf_getsym(symbols, (int)GELF_R_SYM(relocation.r_info), &symbol);
        *ARRAY_PUSH(code->initialisers, code->initialiser_count) =
            symbol.st_value + (uint64_t)relocation.r_addend;
    }
}

static void read_initialisers(struct code *code, struct span initialisers)
{
    uint64_t address;
    for (size_t at = 0; at + sizeof address <= initialisers.size; at += sizeof address) {
        memcpy(&address, initialisers.bytes + at, sizeof address);
        *ARRAY_PUSH(code->initialisers, code->initialiser_count) = le64toh(address);
    }
}

static void read_dynamic(struct code *code, struct code_regions *layout, const struct image *image)
{
    Elf_Data *symbols = image_records(image, dynamic_symbols(image), ELF_T_SYM);
    const struct span initialisers = dynamic_table(image, DT_INIT_ARRAY, DT_INIT_ARRAYSZ),
                      tables[] = { dynamic_table(image, DT_RELA, DT_RELASZ),
                                   dynamic_table(image, DT_JMPREL, DT_PLTRELSZ) };
    read_symbols(code, layout, symbols, dynamic_from(image, DT_STRTAB), true);
    read_initialisers(code, initialisers);
    for (size_t i = 0; i < COUNT_OF(tables); i++)
        read_relocations(code, image_records(image, tables[i], ELF_T_RELA), symbols, initialisers);
}

static void read_unwind_table(struct code_regions *layout, const struct image *image)
{
    size_t count;
    AUTO_FREE struct span *functions = unwind_functions(image, &count);
    for (size_t i = 0; i < count; i++)
        declare(layout, functions[i].address, functions[i].size, NULL);
}

static bool is_left_out(const struct sections *sections, const struct image *image,
                        uint64_t address)
{
    return image_code_from(image, address).size && !sections_have_code(sections, address);
}

/* Whether the sections of code hold all the functions that the segments lead to. */
static bool hold_functions(const struct sections *sections, const struct code_regions *layout,
                           const struct image *image)
{
    for (size_t i = 0; i < layout->declared_count; i++)
        if (is_left_out(sections, image, layout->declared[i].span.address))
            return false;
    return !image->header.e_entry || !is_left_out(sections, image, image->header.e_entry);
}

static void use_sections(struct code *code, struct code_regions *layout, const struct image *image,
                         const struct sections *sections)
{
    for (size_t i = 0; i < sections->code_count; i++)
        ARRAY_PUSH(layout->regions, layout->region_count)->span = sections->code[i];
    read_symbols(code, layout, image_records(image, sections->symbols, ELF_T_SYM),
                 sections->symbol_names, false);
    if (image_segment(image, PT_DYNAMIC))
        return;
    read_initialisers(code, sections->initialisers);
    read_relocations(code, image_records(image, sections->relocations, ELF_T_RELA), NULL,
                     sections->initialisers);
}

static void use_segments(struct code_regions *layout, const struct image *image)
{
    size_t budget = image->file.size; /* segments that overlap must not multiply the work */
    for (size_t i = 0; i < image->segment_count; i++) {
        const GElf_Phdr *segment = &image->segments[i];
        const struct span span = image_of_segment(image, segment);
        if (segment->p_type == PT_LOAD && (segment->p_flags & PF_X) && span.size <= budget) {
            budget -= span.size;
            ARRAY_PUSH(layout->regions, layout->region_count)->span = span;
        }
    }
    /* An empty function makes the decoder start afresh, behind the padding before .fini. */
    const uint64_t finaliser = dynamic_value(image, DT_FINI);
    if (finaliser)
        declare(layout, finaliser, 0, NULL);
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
    struct code_regions layout = { .is_arm = image->header.e_machine == EM_AARCH64 };
    *code = (struct code){ 0 };
    read_dynamic(code, &layout, image);
    read_unwind_table(&layout, image);
    struct sections sections;
    code->has_sections =
        sections_read(&sections, image) && hold_functions(&sections, &layout, image);
    if (code->has_sections)
        use_sections(code, &layout, image, &sections);
    else
        use_segments(&layout, image);
    free(sections.code);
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
