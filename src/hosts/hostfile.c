/* Reads a hostfile and cuts it into lines. */
#include "hosts/hostfile.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>

#include "hosts/abaqus.h"
#include "hosts/charm.h"
#include "hosts/dialects.h"
#include "hosts/hostline.h"
#include "util/alloc.h"
#include "util/buffer.h"
#include "util/text.h"

enum { MAX_SIZE_MIB = 64, MAX_SIZE = MAX_SIZE_MIB << 20 };

static int refuse_size(const char *origin, struct error *err)
{
    return error_set(err, "%s: larger than the limit of %d MiB for a hostfile", origin,
                     MAX_SIZE_MIB);
}

/* Cut off the first line and return the rest, or NULL. Counts the line ends that it passes. */
static char *cut_line(char *line, size_t *ends)
{
    /* qstat -f folds a long value with a newline and a tab, even inside a name. */
    const bool folds = text_starts(line + strspn(line, " \t"), "exec_host =");
    for (char *to = line, *at = line;; at++) {
        const size_t len = strcspn(at, "\r\n");
        memmove(to, at, len);
        to += len;
        at += len;
        const bool last = !*at;
        if (!last)
            at += text_starts(at, "\r\n") ? 2 : 1;
        *to = '\0';
        ++*ends;
        if (last || !folds || *at != '\t')
            return last ? NULL : at;
    }
}

static int parse_line(struct hostline_reader *reader, char *line, struct error *err)
{
    AUTO_CLEAR(buffer_clear) struct buffer rewritten = { 0 };
    int result = dialects_rewrite(line, &rewritten, err);
    /* A line that is rewritten has shown by its form which words are hosts. */
    struct doubts *const doubts = reader->doubts;
    if (result > 0)
        reader->doubts = NULL;
    if (result >= 0)
        result = hostline_parse(reader, result ? rewritten.data : line, err);
    reader->doubts = doubts;
    return result;
}

/* Cut off the next line, without its comment and indent. */
static char *take_line(char **text, size_t *ends)
{
    char *line = *text;
    *text = cut_line(line, ends);
    line[strcspn(line, "#")] = '\0';
    return line + strspn(line, " \t");
}

/* The parsers of whole texts put the number of a bad line in *number. */
static int parse_nodelist(struct hostlist *list, char *text, size_t *number, struct error *err)
{
    struct charm_reader reader = { 0 };
    int result = 0;
    for (size_t ends = 0; text && result == 0;) {
        *number = ends + 1;
        result = charm_parse(&reader, list, take_line(&text, &ends), err);
    }
    charm_clear(&reader);
    return result;
}

static int parse_lines(struct hostline_reader *reader, const char *origin, char *text,
                       size_t *number, struct error *err)
{
    const bool lists_cpus = dialects_is_affinity_file(origin, text);
    for (size_t ends = 0; text;) {
        *number = ends + 1;
        char *line = take_line(&text, &ends);
        if (lists_cpus)
            line[strcspn(line, " \t")] = '\0';
        if (!reader->names && text && dialects_is_header(line))
            continue;
        if (reader->doubts)
            reader->doubts->line = *number;
        if (parse_line(reader, line, err) < 0 ||
            (reader->doubts && doubts_check_line(reader->doubts, number, err) < 0))
            return -1;
    }
    return reader->doubts ? doubts_check_file(reader->doubts, number, err) : 0;
}

static int parse_text(struct hostline_reader *reader, const char *origin, char *text,
                      struct error *err)
{
    size_t number = 0;
    int result;
    dialects_plain_spaces(text);
    if (abaqus_has_list(text)) {
        result = abaqus_parse(reader->list, text, &number, err);
    } else if (charm_is_nodelist(text)) {
        result = parse_nodelist(reader->list, text, &number, err);
    } else {
        result = parse_lines(reader, origin, text, &number, err);
        if (result == 0 && !reader->names)
            return error_set(err, "%s: no hosts, only blank lines or comments", origin);
    }
    return result < 0 ? error_set(err, "%s:%zu: %s", origin, number, err->text) : 0;
}

static int parse_bytes(struct hostline_reader *reader, const char *origin, const char *text,
                       size_t len, struct error *err)
{
    if (!len)
        return error_set(err, "%s: the file is empty", origin);
    if (len > MAX_SIZE)
        return refuse_size(origin, err);
    if (memchr(text, '\0', len))
        return error_set(err, "%s: the file is binary or UTF-16; save it as plain text", origin);
    AUTO_CLEAR(buffer_clear) struct buffer copy = { 0 };
    buffer_add(&copy, text, len);
    return parse_text(reader, origin, copy.data, err);
}

int hostfile_parse(struct hostlist *list, const char *origin, const char *text, size_t len,
                   struct error *err)
{
    struct hostline_reader reader = { .list = list };
    return parse_bytes(&reader, origin, text, len, err);
}

int hostfile_parse_file(struct hostlist *list, const char *origin, const char *text, size_t len,
                        struct error *err)
{
    struct doubts doubts = { 0 };
    struct hostline_reader reader = { .list = list, .doubts = &doubts };
    return parse_bytes(&reader, origin, text, len, err);
}

int hostfile_parse_list(struct hostlist *list, const char *text, struct error *err)
{
    struct hostline_reader reader = { .list = list };
    AUTO_CLEAR(buffer_clear) struct buffer copy = { 0 };
    buffer_add(&copy, text, strlen(text));
    dialects_plain_spaces(copy.data);
    const int result = parse_line(&reader, copy.data, err);
    return result == 0 && !reader.names ? error_set(err, "the list of hosts is empty") : result;
}

typedef int text_parser(struct hostlist *list, const char *origin, const char *text, size_t len,
                        struct error *err);

static int read_stream(struct hostlist *list, const char *origin, FILE *file, text_parser *parse,
                       struct error *err)
{
    struct stat status;
    if (fstat(fileno(file), &status) == 0 && S_ISREG(status.st_mode) && status.st_size > MAX_SIZE)
        return refuse_size(origin, err);
    AUTO_CLEAR(buffer_clear) struct buffer text = { 0 };
    char chunk[65536];
    for (size_t got; text.len <= MAX_SIZE && (got = fread(chunk, 1, sizeof chunk, file));)
        buffer_add(&text, chunk, got);
    return ferror(file) ? error_set(err, "%s: %s", origin, strerror(errno))
                        : parse(list, origin, buffer_text(&text), text.len, err);
}

static int read_path(struct hostlist *list, const char *path, text_parser *parse, struct error *err)
{
    if (strcmp(path, "-") == 0)
        return read_stream(list, "standard input", stdin, parse, err);
    FILE *file = fopen(path, "re");
    if (file) {
        const int result = read_stream(list, path, file, parse, err);
        fclose(file);
        return result;
    }
    const int code = errno;
    /* Job scripts ported from PBS pass Slurm's node list where the node file was. */
    if ((code != ENOENT && code != ENAMETOOLONG) || !strchr(path, '[') || strchr(path, '/'))
        return error_set(err, "%s: %s", path, strerror(code));
    if (hostfile_parse_list(list, path, err) < 0)
        return error_set(err, "%.200s: no such file, and as a host list: %s", path, err->text);
    return 0;
}

int hostfile_read(struct hostlist *list, const char *path, struct error *err)
{
    return read_path(list, path, hostfile_parse_file, err);
}

int hostfile_read_scheduled(struct hostlist *list, const char *path, struct error *err)
{
    return read_path(list, path, hostfile_parse, err);
}
