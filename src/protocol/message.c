/* Checks a probe's messages at the door: shape first, then ranges. */
#include "protocol/message.h"

#include <assert.h>
#include <ctype.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>

#include "protocol/request.h"
#include "util/alloc.h"
#include "util/buffer.h"
#include "util/numbers.h"
#include "util/text.h"

enum { MAX_TEXT = 4096, MAX_WORD = 95, MAX_METRIC_DIGITS = 24 };

const char *const capability_names[CAPABILITY_COUNT] = { [CAN_READ_METRICS] = "metrics",
                                                         [CAN_SAMPLE] = "sampling",
                                                         [CAN_READ_CLOCK] = "clock",
                                                         [CAN_READ_WAITS] = "waits" };

/* The first error is kept, so that a message can be read without a check at each field. */
struct reader {
    struct message *message;
    bool has_escapes; /* the line is clean, so only these can hide a control character */
    struct error *err;
    bool failed;
};

static void fail(struct reader *reader, const char *key, const char *why)
{
    if (!reader->failed)
        error_set(reader->err, "bad message from the probe: '%s' %s", key, why);
    reader->failed = true;
}

static bool has(const struct reader *reader, const char *key)
{
    return fields_get(&reader->message->fields, key) != NULL;
}

static int64_t read_number(struct reader *reader, const char *key, int64_t min, int64_t max)
{
    const struct field *field = fields_get(&reader->message->fields, key);
    if (field && field->type == FIELD_INTEGER && field->integer >= min && field->integer <= max)
        return field->integer;
    fail(reader, key, "is missing or out of range");
    return min;
}

/* -1 if it is absent. */
static int64_t read_optional_number(struct reader *reader, const char *key)
{
    return has(reader, key) ? read_number(reader, key, -1, MAX_NUMBER) : -1;
}

static char *raw_text(struct reader *reader, const char *key)
{
    const struct field *field = fields_get(&reader->message->fields, key);
    if (field && field->type == FIELD_TEXT)
        return field->text;
    fail(reader, key, "is no text");
    return "";
}

static const char *read_text(struct reader *reader, const char *key)
{
    const char *text = text_clean(raw_text(reader, key));
    if (strlen(text) > MAX_TEXT)
        fail(reader, key, "is too long");
    return text;
}

/* A text that goes back out in requests, or into a file for hwloc. */
static const char *read_word(struct reader *reader, const char *key)
{
    static const char allowed[] =
        "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789._-";
    const char *word = read_text(reader, key);
    if (!*word || word[strspn(word, allowed)] || strlen(word) > MAX_WORD)
        fail(reader, key, "is no plain word");
    return word;
}

static struct strings read_strings(struct reader *reader, const char *key, size_t group, bool clean)
{
    const struct field *field = fields_get(&reader->message->fields, key);
    if (!field || field->type != FIELD_TEXTS || field->count % group) {
        fail(reader, key, "is no list of texts of the right length");
        return (struct strings){ NULL, 0 };
    }
    char **items = &reader->message->fields.texts[field->first];
    for (size_t i = 0; clean && reader->has_escapes && i < field->count; i++)
        text_clean(items[i]);
    return (struct strings){ (const char **)items, field->count };
}

/* For a field that some probes and recordings lack. The list is then empty. */
static struct strings read_optional_strings(struct reader *reader, const char *key, size_t group)
{
    if (!has(reader, key))
        return (struct strings){ NULL, 0 };
    return read_strings(reader, key, group, true);
}

/* "0-3,8": returns how many CPUs it lists. They must ascend. */
static size_t check_cpu_list(struct reader *reader, const char *key, const char *list)
{
    size_t count = 0;
    for (long next = 0; *list;) {
        const bool is_octal = list[0] == '0' && isdigit((unsigned char)list[1]); /* to hwloc */
        struct number_range range;
        if (is_octal || !number_range_read(&list, &range) || range.first < next ||
            (*list && *list != ',')) {
            fail(reader, key, "is no CPU list");
            break;
        }
        if (range.last >= MAX_PUS) {
            fail(reader, key, text_label("is past the limit of %d CPUs", MAX_PUS).text);
            break;
        }
        count += (size_t)(range.last - range.first + 1);
        next = range.last + 1;
        if (*list == ',')
            list++;
    }
    return count;
}

static struct rows read_rows(struct reader *reader, const char *key, size_t columns,
                             size_t signed_column)
{
    struct rows rows;
    if (!rows_parse(&rows, raw_text(reader, key), (struct row_shape){ columns, signed_column }))
        fail(reader, key, "has a bad row");
    assert(reader->message->table_count < COUNT_OF(reader->message->tables));
    reader->message->tables[reader->message->table_count++] = rows.values;
    return rows;
}

/* If it is absent, there are no rows. */
static struct rows read_optional_rows(struct reader *reader, const char *key, size_t columns)
{
    return has(reader, key) ? read_rows(reader, key, columns, SIZE_MAX) : (struct rows){ NULL, 0 };
}

/* Capabilities of later versions are passed over. */
static unsigned read_capabilities(struct reader *reader)
{
    const struct strings names = read_optional_strings(reader, "capabilities", 1);
    unsigned set = 0;
    for (size_t i = 0; i < names.count; i++)
        for (enum capability capability = 0; capability < CAPABILITY_COUNT; capability++)
            if (strcmp(names.items[i], capability_names[capability]) == 0)
                set |= 1U << capability;
    return set;
}

static void read_hello(struct reader *reader, struct message *message)
{
    if (read_number(reader, "version", 1, INT_MAX) > PROTOCOL_VERSION)
        fail(reader, "version", "is newer than this ranktop's: use the probe that came with it");
    message->hello = (struct message_hello){
        .probe = read_word(reader, "probe"),
        .id = read_word(reader, "id"),
        .fingerprint = read_word(reader, "fingerprint"),
        .machine = read_word(reader, "machine"),
        .kernel = read_text(reader, "kernel"),
        .again = (int)read_number(reader, "again", 0, 1),
        .uid = read_number(reader, "uid", 0, UINT32_MAX),
        .gid = read_optional_number(reader, "gid"),
        .capabilities = read_capabilities(reader),
        .facts = read_strings(reader, "facts", 2, true),
        .devices = read_optional_strings(reader, "devices", 2),
    };
}

static void read_files(struct reader *reader, struct message *message)
{
    message->files = (struct message_files){
        .fingerprint = read_word(reader, "fingerprint"),
        .machine = read_word(reader, "machine"),
        .files = read_strings(reader, "files", 2, false),
    };
    for (size_t i = 0; !reader->failed && i < message->files.files.count; i += 2)
        if (!request_covers(message->files.files.items[i]))
            fail(reader, message->files.files.items[i], "is a file that was not asked for");
}

static void read_located(struct reader *reader, struct message *message)
{
    message->located =
        (struct message_located){ read_text(reader, "name"),
                                  read_text(reader, "file"),
                                  read_number(reader, "size", 0, MAX_NUMBER),
                                  has(reader, "path") ? text_clean(raw_text(reader, "path")) : NULL,
                                  read_optional_number(reader, "damaged") > 0,
                                  read_optional_strings(reader, "defines", 1),
                                  read_optional_strings(reader, "needs", 2) };
}

static void read_pid(struct reader *reader, struct message *message)
{
    message->pid = (int)read_number(reader, "pid", 1, INT_MAX);
}

static void read_gone(struct reader *reader, struct message *message)
{
    read_pid(reader, message);
    message->ticks = read_optional_number(reader, "ticks");
    message->exit = (struct message_exit){
        has(reader, "signal") ? (int)read_number(reader, "signal", 0, 127) : 0,
        has(reader, "status") ? (int)read_number(reader, "status", 0, 255) : -1,
        has(reader, "when") ? read_number(reader, "when", 0, INT64_C(1) << 56) : -1,
        has(reader, "ago") ? read_number(reader, "ago", 0, INT64_C(1) << 46) : 0,
    };
}

static void read_process(struct reader *reader, struct message *message)
{
    read_pid(reader, message);
    message->process = (struct message_process){
        .parent = (int)read_number(reader, "parent", 0, INT_MAX),
        .tty = (int)read_number(reader, "tty", 0, 1),
        .readable = (int)read_number(reader, "readable", 0, 1),
        .operands = (int)read_number(reader, "operands", 0, INT_MAX),
        .start = read_number(reader, "start", 0, MAX_NUMBER),
        .flags = read_number(reader, "flags", 0, UINT32_MAX),
        .uid = read_number(reader, "uid", -1, UINT32_MAX),
        .gid = read_optional_number(reader, "gid"),
        .name = read_text(reader, "name"),
        .program = read_text(reader, "program"),
        .cgroup = read_text(reader, "cgroup"),
        .variables = read_strings(reader, "variables", 1, true),
        .options = read_strings(reader, "options", 1, true),
        .libraries = read_strings(reader, "libraries", 1, true),
        .cpusets = read_strings(reader, "cpusets", 1, true),
        .cgroups = read_optional_strings(reader, "cgroups", 1),
    };
    for (size_t i = 0; i < message->process.cpusets.count; i++)
        check_cpu_list(reader, "cpusets", message->process.cpusets.items[i]);
}

static void read_threads(struct reader *reader, struct message *message)
{
    read_pid(reader, message);
    message->threads = read_strings(reader, "threads", 3, true);
    message->ticks = read_optional_number(reader, "ticks");
    message->thread_ticks = read_optional_rows(reader, "thread_ticks", 1);
    for (size_t i = 0; i < message->threads.count; i += 3) {
        long tid;
        if (!text_to_long(message->threads.items[i], 1, INT_MAX, &tid))
            fail(reader, "threads", "has a bad thread id");
        check_cpu_list(reader, "threads", message->threads.items[i + 2]);
    }
}

static void read_memory(struct reader *reader, struct message *message)
{
    read_pid(reader, message);
    message->memory = read_rows(reader, "numa", 2, SIZE_MAX);
}

static void read_wait(struct reader *reader, struct message *message)
{
    read_pid(reader, message);
    message->wait =
        (struct message_wait){ (enum wait_kind)read_number(reader, "kind", 0, WAIT_KINDS - 1),
                               read_text(reader, "call"),
                               read_text(reader, "file"),
                               (int)read_number(reader, "other", 0, INT_MAX),
                               read_text(reader, "other_name"),
                               read_number(reader, "has_lasted", 0, 1) };
}

static struct strings read_metrics(struct reader *reader)
{
    const struct strings metrics = read_optional_strings(reader, "metrics", 3);
    for (size_t i = 0; i < metrics.count; i += 3) {
        const char *value = metrics.items[i + 2];
        const size_t digits = strspn(value, "0123456789");
        if (strlen(metrics.items[i]) > MAX_WORD || strlen(metrics.items[i + 1]) > MAX_TEXT)
            fail(reader, "metrics", "has a name that is too long");
        if (strcmp(value, "-1") != 0 && (!digits || digits > MAX_METRIC_DIGITS || value[digits]))
            fail(reader, "metrics", "has a bad value");
    }
    return metrics;
}

static void sort_by_pid(const struct message_sample *sample)
{
    rows_sort_by_pid(sample->threads, ROW_COLUMNS);
    rows_sort_by_pid(sample->waits, WAITS_COLUMNS);
    rows_sort_by_pid(sample->unlisted, UNLISTED_COLUMNS);
    rows_sort_by_pid(sample->samples, SAMPLES_COLUMNS);
    rows_sort_by_pid(sample->usage, USAGE_COLUMNS);
    rows_sort_by_pid(sample->stack_signs, 2);
    rows_sort_by_pid(sample->rss, 2);
    rows_sort_by_pid(sample->blocked, 1);
}

static void read_sample(struct reader *reader, struct message *message)
{
    struct message_sample *sample = &message->sample;
    *sample = (struct message_sample){
        .ms = read_number(reader, "ms", 0, MAX_NUMBER),
        .cost = read_number(reader, "cost", -1, MAX_NUMBER),
        .online = raw_text(reader, "online"),
        .pus = read_rows(reader, "pus", PU_COLUMNS, SIZE_MAX),
        .node = read_rows(reader, "node", NODE_COLUMNS, SIZE_MAX),
        .threads = read_rows(reader, "threads", ROW_COLUMNS, ROW_TID_OFFSET),
        .rss = read_rows(reader, "rss", 2, SIZE_MAX),
        .metrics = read_metrics(reader),
    };
    sample->unlisted = read_optional_rows(reader, "unlisted", UNLISTED_COLUMNS);
    sample->samples = read_optional_rows(reader, "samples", SAMPLES_COLUMNS);
    sample->devices = read_optional_strings(reader, "devices", 2);
    sample->gpu_users = read_optional_strings(reader, "gpu_users", 1);
    sample->nvidia_gpus = read_optional_strings(reader, "nvidia_gpus", 1);
    sample->nvidia_processes = read_optional_strings(reader, "nvidia_processes", 1);
    sample->usage = read_optional_rows(reader, "usage", USAGE_COLUMNS);
    sample->clock = read_optional_rows(reader, "clock", 1);
    sample->blocked = read_optional_rows(reader, "blocked", 1);
    if (has(reader, "waits"))
        sample->waits = read_rows(reader, "waits", WAITS_COLUMNS, WAITS_TID_OFFSET);
    sample->stack_signs = read_optional_rows(reader, "stack_signs", 2);
    if (has(reader, "unsampled"))
        sample->unsampled = read_word(reader, "unsampled");
    sort_by_pid(sample);
    if (check_cpu_list(reader, "online", sample->online) != sample->pus.count)
        fail(reader, "pus", "does not have one row per online CPU");
    if (sample->node.count != 1)
        fail(reader, "node", "is not one row");
}

static void read_code(struct reader *reader, struct message *message)
{
    message->code = (struct message_code){
        (int)read_number(reader, "number", 1, MAX_CODE_FILES),
        (enum code_kind)read_number(reader, "kind", CODE_OWN, CODE_SYSTEM),
        read_text(reader, "path"),
        read_text(reader, "id"),
    };
}

static void read_piece(struct reader *reader, struct message *message)
{
    struct message_piece *piece = &message->piece;
    piece->number = (int)read_number(reader, "number", 1, MAX_CODE_FILES);
    if (has(reader, "whole")) {
        piece->is_whole = read_number(reader, "whole", 0, 1);
        return;
    }
    piece->offset = read_number(reader, "offset", 0, INT64_C(1) << 36);
    piece->hex = raw_text(reader, "hex");
    if (piece->hex[strspn(piece->hex, "0123456789abcdef")] ||
        strlen(piece->hex) > 2 * (size_t)CODE_PIECE_BYTES)
        fail(reader, "hex", "is no piece of a file");
}

const char *const python_failure_names[PYTHON_FAILURES] = { "", "refused", "unknown" };

static void read_stack(struct reader *reader, struct message *message)
{
    struct message_stack *stack = &message->stack;
    read_pid(reader, message);
    *stack = (struct message_stack){ .ms = read_number(reader, "ms", 0, INT_MAX),
                                     .call = read_text(reader, "call"),
                                     .file = read_text(reader, "file") };
    stack->clock_ms = has(reader, "clock") ? read_number(reader, "clock", 0, INT_MAX) : stack->ms;
    stack->thread =
        has(reader, "thread") ? (int)read_number(reader, "thread", 0, MAX_STACK_THREADS - 1) : 0;
    if (has(reader, "no_python"))
        stack->python_failure =
            strcmp(read_text(reader, "no_python"), python_failure_names[PYTHON_REFUSED]) == 0
                ? PYTHON_REFUSED
                : PYTHON_UNKNOWN;
    if (message->type == MESSAGE_STACK) {
        stack->slots = read_rows(reader, "slots", SLOT_COLUMNS, SIZE_MAX);
        stack->is_at_return = has(reader, "at_return");
        if (has(reader, "python")) {
            stack->python = read_strings(reader, "python", 3, true);
            stack->interpreter = (int)read_number(reader, "interpreter", 1, MAX_CODE_FILES);
        }
        return;
    }
    if (has(reader, "places"))
        stack->places = read_strings(reader, "places", 1, true);
    for (size_t i = 0; i < stack->places.count; i++)
        if (i >= MAX_FRAMES || strlen(stack->places.items[i]) > MAX_WORD)
            fail(reader, "places", "is too long");
    stack->frames = read_strings(reader, "frames", 1, true);
    stack->place = read_text(reader, "place");
    for (size_t i = 0; i < stack->frames.count; i++)
        if (i >= MAX_FRAMES || strlen(stack->frames.items[i]) > MAX_WORD)
            fail(reader, "frames", "is too long");
}

static const struct {
    const char *name;
    void (*read)(struct reader *reader, struct message *message);
} types[] = {
    [MESSAGE_HELLO] = { "hello", read_hello },
    [MESSAGE_FILES] = { "files", read_files },
    [MESSAGE_LOCATED] = { "located", read_located },
    [MESSAGE_PROCESS] = { "process", read_process },
    [MESSAGE_THREADS] = { "threads", read_threads },
    [MESSAGE_GONE] = { "gone", read_gone },
    [MESSAGE_MEMORY] = { "memory", read_memory },
    [MESSAGE_WAIT] = { "wait", read_wait },
    [MESSAGE_SAMPLE] = { "sample", read_sample },
    [MESSAGE_CODE] = { "code", read_code },
    [MESSAGE_PIECE] = { "piece", read_piece },
    [MESSAGE_STACK] = { "stack", read_stack },
    [MESSAGE_FRAMES] = { "frames", read_stack },
};

int message_parse(struct message *message, char *line, struct error *err)
{
    *message = (struct message){ 0 };
    if (fields_parse(&message->fields, text_clean(line), err) < 0)
        return error_set(err, "bad message from the probe: %s", err->text);
    struct reader reader = { message, strchr(line, '\\') != NULL, .err = err };
    const char *name = read_text(&reader, "t");
    for (size_t type = MESSAGE_HELLO; type < COUNT_OF(types); type++) {
        if (strcmp(name, types[type].name) == 0) {
            message->type = (enum message_type)type;
            types[type].read(&reader, message);
        }
    }
    return reader.failed ? -1 : 0;
}

void message_clear(struct message *message)
{
    for (size_t i = 0; i < message->table_count; i++)
        free(message->tables[i]);
    fields_clear(&message->fields);
}

bool message_is_cpu_list(const char *list)
{
    struct error err;
    struct reader reader = { .err = &err };
    check_cpu_list(&reader, "", list);
    return !reader.failed;
}

char *strings_as_lines(const struct strings *texts)
{
    struct buffer lines = { 0 };
    for (size_t i = 0; i < texts->count; i++)
        buffer_printf(&lines, "%s\n", text_is_clean(texts->items[i]) ? texts->items[i] : "?");
    return buffer_take(&lines);
}
