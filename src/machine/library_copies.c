/* A node's copies of the libraries that it was asked about. */
#include "machine/library_copies.h"

#include <stdlib.h>
#include <string.h>

#include "util/alloc.h"
#include "util/buffer.h"
#include "util/hash.h"
#include "util/text.h"

enum { MOST_COPIES = 1 << 15, MOST_BYTES = 16 << 20 };

/* The position of the first copy with a higher number. */
static size_t end_of(const struct library_copies *copies, size_t number)
{
    size_t low = 0;
    for (size_t high = copies->count; low < high;) {
        const size_t middle = (low + high) / 2;
        if (copies->items[middle].number <= number)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

void library_copies_add(struct library_copies *copies, const struct message_located *found)
{
    copies->is_cut |= copies->count == MOST_COPIES || copies->bytes > MOST_BYTES;
    if (copies->is_cut)
        return;
    const struct located copy = { strtoul(found->name, NULL, 10),
                                  alloc_string(found->file),
                                  found->size,
                                  alloc_string(found->path),
                                  found->is_damaged,
                                  { strings_as_lines(&found->defines),
                                    strings_as_lines(&found->needs) } };
    const struct label more =
        text_label("%d %lld %.99s", copy.is_damaged, (long long)copy.size, copy.file);
    const char *const texts[] = { found->name, copy.path ? copy.path : "-", copy.versions.defined,
                                  copy.versions.needed, more.text };
    for (size_t i = 0; i < COUNT_OF(texts); i++) {
        copies->hash = hash_add_text(copies->hash, texts[i]);
        copies->bytes += strlen(texts[i]);
    }
    const size_t at = end_of(copies, copy.number);
    (void)ARRAY_PUSH(copies->items, copies->count);
    memmove(&copies->items[at + 1], &copies->items[at], (copies->count - 1 - at) * sizeof copy);
    copies->items[at] = copy;
}

void library_copies_clear(struct library_copies *copies)
{
    for (size_t i = 0; i < copies->count; i++) {
        free(copies->items[i].file);
        free(copies->items[i].path);
        free(copies->items[i].versions.defined);
        free(copies->items[i].versions.needed);
    }
    free(copies->items);
    *copies = (struct library_copies){ 0 };
}

/* The loader knows the folders of glibc-hwcaps from glibc 2.33. A folder that is itself on the
 * search path cannot be told from them. */
static bool suits(const char *path, const struct cpuinfo *cpu, const char *glibc)
{
    static const char parent[] = "/glibc-hwcaps/";
    const char *folder = strstr(path, parent);
    if (!folder)
        return true;
    folder += strlen(parent);
    if (!cpu || !glibc || strverscmp(glibc, "2.33") < 0)
        return false;
    return text_starts(folder, "power")
               ? strtoul(folder + strlen("power"), NULL, 10) <= cpu->power
               : cpu->isa_version && strncmp(folder, cpu->isa_version, strlen("x86-64-v2")) <= 0;
}

const struct located *library_copies_find(const struct library_copies *copies, size_t number,
                                          const struct cpuinfo *cpu, const char *glibc,
                                          bool *was_searched)
{
    const struct located *at_same_path = NULL;
    *was_searched = false;
    for (size_t i = number ? end_of(copies, number - 1) : 0;
         i < copies->count && copies->items[i].number == number; i++) {
        const struct located *copy = &copies->items[i];
        if (!copy->path) {
            at_same_path = at_same_path ? at_same_path : copy;
        } else if (suits(copy->path, cpu, glibc)) {
            *was_searched = true;
            return *copy->path ? copy : NULL;
        }
    }
    return at_same_path;
}
