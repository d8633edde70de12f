/* Values as lines of text. Each is followed by a tab. A text starts with an apostrophe, and NULL
 * and NAN are empty. Reals are exact. */
#include "checkpoint/archive.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "util/alloc.h"

enum { LONG_LINE = 65536 };

bool archive_require(struct archive *archive, bool condition)
{
    if (archive->is_loading && !condition)
        archive->has_failed = true;
    return !archive->has_failed;
}

void archive_end_line(struct archive *archive)
{
    if (!archive->put || !archive->line.len)
        return;
    archive->put(archive->context, archive->line.data);
    buffer_clear(&archive->line);
}

static void save(struct archive *archive, const char *bytes, size_t len)
{
    buffer_add(&archive->line, bytes, len);
    buffer_add(&archive->line, "\t", 1);
    if (archive->line.len > LONG_LINE)
        archive_end_line(archive);
}

/* NULL after a failure. */
static char *load(struct archive *archive)
{
    if (!archive->has_failed && archive->get && (!archive->rest || !*archive->rest))
        archive->rest = archive->get(archive->context);
    char *const value = archive->rest, *const end = value ? strchr(value, '\t') : NULL;
    if (!archive_require(archive, end != NULL) || !end)
        return NULL;
    *end = '\0';
    archive->rest = end + 1;
    return value;
}

/* There are a hundred for each process, hence no snprintf(). */
static void save_number(struct archive *archive, int64_t value)
{
    char digits[24], *const end = digits + sizeof digits, *first = end;
    for (int64_t rest = value; rest || first == end; rest /= 10)
        *--first = (char)('0' + llabs(rest % 10));
    if (value < 0)
        *--first = '-';
    save(archive, first, (size_t)(end - first));
}

int64_t archive_number(struct archive *archive, int64_t value, int64_t least, int64_t most)
{
    if (!archive->is_loading) {
        save_number(archive, value);
        return value;
    }
    char *text = load(archive), *end = NULL;
    value = text ? strtoll(text, &end, 10) : least;
    return archive_require(archive, text && end > text && !*end && value >= least && value <= most)
               ? value
               : least;
}

double archive_real(struct archive *archive, double value, double least, double most)
{
    if (archive->is_loading) {
        char *text = load(archive), *end = text;
        value = text && *text ? strtod(text, &end) : NAN;
        return archive_require(archive, text && !*end && !(value < least) && !(value > most))
                   ? value
                   : least;
    }
    char text[32];
    if (isnan(value))
        save(archive, "", 0);
    else if (fabs(value) < 1e15 && value == trunc(value))
        save_number(archive, (int64_t)value);
    else
        save(archive, text, (size_t)snprintf(text, sizeof text, "%a", value));
    return value;
}

const char *archive_borrowed_text(struct archive *archive, const char *text)
{
    if (!archive->is_loading) {
        buffer_add(&archive->line, "'", text ? 1 : 0);
        save(archive, text ? text : "", text ? strlen(text) : 0);
        return text;
    }
    char *loaded = load(archive);
    if (!loaded)
        return "";
    return *loaded ? text_clean(loaded + 1) : NULL;
}

void archive_text(struct archive *archive, char **text)
{
    const char *value = archive_borrowed_text(archive, *text);
    if (archive->is_loading)
        alloc_replace(text, value);
}

void archive_known_text(struct archive *archive, char **text)
{
    archive_text(archive, text);
    if (!archive_require(archive, *text != NULL))
        alloc_replace(text, "");
}

void archive_lines(struct archive *archive, char **text)
{
    AUTO_CLEAR(buffer_clear) struct buffer loaded = { 0 };
    char *const copy = archive->is_loading ? NULL : alloc_string(*text), *rest = copy;
    const char *line;
    for (bool is_first = true;
         (line = archive_borrowed_text(archive, strsep(&rest, "\n"))) && !archive->has_failed;
         is_first = false)
        buffer_printf(&loaded, "%s%s", is_first ? "" : "\n", line);
    if (archive->is_loading)
        alloc_replace(text, buffer_text(&loaded));
    free(copy);
}

void archive_chars(struct archive *archive, char *text, size_t size)
{
    const char *value = archive_borrowed_text(archive, text);
    if (archive->is_loading && archive_require(archive, value && strlen(value) < size) && value)
        memcpy(text, value, strlen(value) + 1);
}

void archive_label(struct archive *archive, struct label *label)
{
    archive_chars(archive, label->text, sizeof label->text);
}

static void archive_ranges(struct archive *archive, hwloc_bitmap_t cpus)
{
    const int64_t ranges_end = -1;
    for (int first = 0, end = 0;;) {
        first = hwloc_bitmap_next(cpus, end - 1);
        if (ARCHIVE_NUMBER(archive, first, ranges_end, MAX_PUS - 1) == ranges_end)
            return;
        end = hwloc_bitmap_next_unset(cpus, first);
        ARCHIVE_NUMBER(archive, end, first + 1, MAX_PUS);
        if (archive->is_loading)
            hwloc_bitmap_set_range(cpus, (unsigned)first, end - 1);
    }
}

void archive_cpus(struct archive *archive, hwloc_bitmap_t *cpus)
{
    if (archive->is_loading)
        *cpus = cpus_create();
    archive_ranges(archive, *cpus);
}

void archive_mask(struct archive *archive, hwloc_const_bitmap_t *mask)
{
    if (!archive_number(archive, *mask != NULL, 0, 1))
        return;
    if (!archive->is_loading) {
        archive_ranges(archive, (hwloc_bitmap_t)*mask);
        return;
    }
    LOCAL_BITMAP(cpus);
    archive_ranges(archive, cpus);
    mask_replace(mask, cpus);
}

void archive_job(struct archive *archive, struct job **job)
{
    const struct job_table *table = archive->jobs;
    const int64_t index =
        archive_number(archive, *job ? (int64_t)(*job)->index : -1, -1, (int64_t)table->count - 1);
    if (archive->is_loading && index >= 0 &&
        archive_require(archive, table->jobs[index] && !table->jobs[index]->has_ended)) {
        *job = table->jobs[index];
        (*job)->references++;
    }
}
