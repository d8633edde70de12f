/* Searches the static data of Python's file for the list of its interpreters. */
#include "python_search.h"

#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "memory.h"

enum { MAX_DATA_BYTES = 16 << 20, PAGE_BYTES = 4096, MAX_TRIES = 20000 };

struct data {
    uint64_t start;
    uint64_t *words;
    size_t count;
};

/* Returns the code of libpython, or else of the program; or NULL if nothing shows Python. Sets
 * `minor` if a name tells it. */
static const struct code_range *find_code(const struct code_map *code, int *minor)
{
    const struct code_range *found = NULL;
    for (const struct code_range *range = code->ranges; range < code->ranges + code->count;
         range++) {
        const char *slash = strrchr(code_path(range), '/'),
                   *name = slash ? slash + 1 : code_path(range);
        const char *module = strstr(name, ".cpython-3"), *version = strstr(name, "python3.");
        if (module || version)
            *minor = (int)strtol(
                module ? module + strlen(".cpython-3") : version + strlen("python3."), NULL, 10);
        if (strncmp(name, "libpython3.", strlen("libpython3.")) == 0 && *minor)
            return range;
        if (module || strncmp(name, "python", strlen("python")) == 0)
            found = code->ranges;
    }
    return found;
}

/* The file's writable mapping, with the zeroed one after it. Pages that are not present stay 0. */
static struct data read_data(const struct code_range *range, int pid)
{
    char line[PATH_MAX + 128];
    snprintf(line, sizeof line, "proc/%d/maps", pid);
    FILE *maps = fopen(line, "r");
    uint64_t start = 0, end = 0;
    while (maps && fgets(line, sizeof line, maps)) {
        char *at;
        const uint64_t from = strtoull(line, &at, 16), to = strtoull(at + 1, &at, 16);
        if (from < range->end || strncmp(at, " rw", 3) != 0)
            continue;
        if (start && (from != end || (strchr(at, '/') && !strstr(at, code_path(range)))))
            break;
        start = start ? start : from;
        end = to;
        if (!strchr(at, '/'))
            break;
    }
    if (maps)
        fclose(maps);
    const size_t size = end - start < MAX_DATA_BYTES ? end - start : MAX_DATA_BYTES;
    const struct data data = { start,
                               array_resize(NULL, 0, size / sizeof *data.words + DESCRIPTION_WORDS,
                                            sizeof *data.words),
                               size / sizeof *data.words };
    for (size_t at = 0; at < size; at += PAGE_BYTES)
        at += memory_read_present(pid, start + at, (char *)data.words + at, size - at);
    return data;
}

static bool find_described(struct python *python, const struct data *data)
{
    for (size_t i = 0; i < data->count; i++) {
        if (memcmp(&data->words[i], "xdebugpy", sizeof *data->words) != 0 ||
            !python_layout_read(&python->layout, &data->words[i]))
            continue;
        python->interpreter = python_word(python->pid, data->start + i * sizeof *data->words +
                                                           python->layout.at[RUNTIME_INTERPRETERS]);
        return python_has_frames(python);
    }
    return false;
}

/* From 3.7, the list's head stands before the main interpreter, which is the same. */
static bool find_by_trying(struct python *python, const struct data *data, int minor)
{
    python->layout = python_layout_of(minor);
    for (size_t i = data->count, tries = 0; i-- > 0 && tries < MAX_TRIES;) {
        const uint64_t word = python->interpreter = data->words[i];
        if (word < MAX_PYTHON_OFFSET || word % sizeof word || word >> 48 ||
            (minor > 6 ? word != data->words[i + 1]
                       : word < data->start + data->count * sizeof word && word >= data->start))
            continue;
        tries++;
        if (python_has_frames(python))
            return true;
    }
    return false;
}

void python_search(struct python_search *search, const struct code_map *code, int pid)
{
    int minor = 0;
    const unsigned calls = search->calls++;
    const struct code_range *range =
        search->python || calls & (calls - 1) ? NULL : find_code(code, &minor);
    if (!range)
        return;
    const struct data data = read_data(range, pid);
    struct python *python = array_resize(NULL, 0, 1, sizeof *python);
    python->pid = pid;
    bool is_found = find_described(python, &data);
    const bool is_described = python->layout.minor,
               is_too_new = minor > NEWEST_PYTHON || python->layout.minor > NEWEST_PYTHON;
    for (int each = SELF_DESCRIBING_PYTHON - 1; !is_found && !is_described && each >= OLDEST_PYTHON;
         each--)
        is_found = (!minor || minor == each) && find_by_trying(python, &data, each);
    uint64_t word;
    const bool may_read = !data.count || memory_read_present(pid, data.start, &word, sizeof word);
    free(data.words);
    *search = (struct python_search){ python, range->file, NULL, search->calls };
    if (!is_found) {
        python_search_clear(search);
        /* A program may have the library for an option that it does not use. */
        const bool is_meant = range == code->ranges || is_too_new;
        search->failure = !may_read ? "refused" : is_meant ? "unknown" : NULL;
    }
}

void python_search_clear(struct python_search *search)
{
    if (search->python)
        python_forget_codes(search->python);
    free(search->python);
    search->python = NULL;
}
