/* A file's functions. */
#include "symbols/functions.h"

#include "config.h"

#ifdef HAVE_LIBDW
#include <elfutils/libdwfl.h>
#include <stdlib.h>
#include <string.h>

#include "util/alloc.h"
#include "util/numbers.h"

/* Of several names for one function, the plainest comes last. */
static int by_start(const void *left, const void *right)
{
    const struct function_range *a = left, *b = right;
    if (a->start != b->start)
        return COMPARE(a->start, b->start);
    const int order = COMPARE(strspn(b->name, "_"), strspn(a->name, "_"));
    return order ? order : COMPARE(strlen(b->name), strlen(a->name));
}

struct function_table functions_read(Dwfl_Module *module)
{
    struct function_table functions = { 0 };
    for (int i = 1, count = dwfl_module_getsymtab(module); i < count; i++) {
        GElf_Sym symbol;
        GElf_Addr address;
        GElf_Word section;
        const char *name =
            dwfl_module_getsym_info(module, i, &symbol, &address, &section, NULL, NULL);
        if (name && *name && symbol.st_size && section != SHN_UNDEF &&
            GELF_ST_TYPE(symbol.st_info) != STT_OBJECT && GELF_ST_TYPE(symbol.st_info) != STT_TLS)
            *ARRAY_PUSH(functions.items, functions.count) =
                (struct function_range){ address, symbol.st_size, name };
    }
    sort_if_needed(functions.items, functions.count, sizeof *functions.items, by_start);
    return functions;
}

const char *functions_find(const struct function_table *functions, uint64_t address)
{
    size_t low = 0, high = functions->count;
    while (low < high) {
        const size_t middle = (low + high) / 2;
        if (functions->items[middle].start <= address)
            low = middle + 1;
        else
            high = middle;
    }
    const struct function_range *last = low ? &functions->items[low - 1] : NULL;
    return last && address - last->start < last->size ? last->name : NULL;
}
#endif
