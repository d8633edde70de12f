/* Reads code objects. All that comes from the process is checked, since it may change meanwhile. */
#include "python_code.h"

#include <stdlib.h>
#include <string.h>

#include "memory.h"
#include "util.h"

enum { MAX_TEXT = 255, MAX_LINE_BYTES = 1 << 18 };

uint64_t python_word(int pid, uint64_t address)
{
    uint64_t word;
    return address > MAX_PYTHON_OFFSET &&
                   memory_read(pid, address, &word, sizeof word) == sizeof word
               ? word
               : 0;
}

uint64_t python_field(const void *head, const struct python_layout *layout, enum python_field field)
{
    uint64_t word;
    memcpy(&word, (const char *)head + layout->at[field], sizeof word);
    return word;
}

/* An object may end where its mapping does, so the rest is left 0. */
static bool read_head(int pid, uint64_t address, char *head)
{
    memset(head, 0, MAX_HEAD_BYTES);
    return address % sizeof address == 0 && memory_read_present(pid, address, head, MAX_HEAD_BYTES);
}

/* Only names may leave the node, so what a torn pointer leads to must be of the right type. */
static bool has_type(const struct python_layout *layout, int pid, const char *head,
                     const char *wanted)
{
    char name[8] = "";
    uint64_t address = 0;
    memory_read_present(pid, python_field(head, layout, OBJECT_TYPE) + layout->at[TYPE_NAME],
                        &address, sizeof address);
    /* The name is a constant, whose page need not be present. */
    return address &&
           (!memory_read_present(pid, address, name, sizeof name - 1) || strcmp(name, wanted) == 0);
}

static char *add_utf8(char *end, uint32_t sign)
{
    const int more = sign < 0x80 ? 0 : sign < 0x800 ? 1 : sign < 0x10000 ? 2 : 3;
    *end++ = (char)(more ? (0xff80 >> more & 0xff) | (sign >> 6 * more & 0x1f) : sign);
    for (int i = more; i-- > 0;)
        *end++ = (char)(0x80 | (sign >> 6 * i & 0x3f));
    return end;
}

/* A longer one loses its start. NULL if no string is there. */
static char *read_text(const struct python_layout *layout, int pid, uint64_t address)
{
    char head[MAX_HEAD_BYTES], signs[4 * MAX_TEXT], text[4 * MAX_TEXT + 1], *end = text;
    if (!read_head(pid, address, head) || !has_type(layout, pid, head, "str"))
        return NULL;
    const uint64_t state = python_field(head, layout, TEXT_STATE) >>
                           (layout->is_free_threaded && layout->minor >= 14 ? 8 : 2);
    const uint64_t length = python_field(head, layout, TEXT_LENGTH);
    const size_t width = state & 7, count = length < MAX_TEXT ? length : MAX_TEXT;
    const bool is_compact = state >> 3 & 1, is_ascii = state >> 4 & 1;
    address += layout->at[TEXT_DATA] + (length - count) * width +
               (is_ascii             ? 0U
                : layout->minor < 12 ? 24U
                                     : 16U);
    if (!is_compact || (width != 1 && width != 2 && width != 4) ||
        memory_read_present(pid, address, signs, count * width) < count * width)
        return NULL;
    for (size_t i = 0; i < count; i++) {
        uint32_t sign = 0;
        memcpy(&sign, signs + i * width, width);
        end = add_utf8(end, sign);
    }
    *end = '\0';
    return string_copy(text);
}

static void read_lines(struct python_code *code, const struct python_layout *layout, int pid,
                       uint64_t address)
{
    char head[MAX_HEAD_BYTES];
    const uint64_t size =
        read_head(pid, address, head) ? python_field(head, layout, BYTES_SIZE) : 0;
    if (!size || size > MAX_LINE_BYTES)
        return;
    code->lines = array_resize(NULL, size, size, 1);
    code->line_bytes =
        memory_read_present(pid, address + layout->at[BYTES_DATA], code->lines, size);
}

bool python_code_read(struct python_code *code, const struct python_layout *layout, int pid,
                      uint64_t address)
{
    char head[MAX_HEAD_BYTES] = "";
    if (code->name && code->address == address ? !memory_read(pid, address, head, sizeof head)
                                               : !read_head(pid, address, head))
        return false;
    const uint64_t fields[] = { python_field(head, layout, CODE_NAME),
                                python_field(head, layout, CODE_FILE),
                                python_field(head, layout, CODE_LINES),
                                (uint32_t)python_field(head, layout, CODE_FIRST_LINE) };
    const uint64_t key = hash_bytes(HASH_START, (const char *)fields, sizeof fields);
    if (!code->name || code->address != address || code->key != key) {
        python_code_clear(code);
        code->file = has_type(layout, pid, head, "code") ? read_text(layout, pid, fields[1]) : NULL;
        code->name = code->file ? read_text(layout, pid, fields[0]) : NULL;
        if (!code->name)
            return false;
        code->address = address;
        code->key = key;
        code->first_line = (int)(fields[3] & 0xffffff);
        read_lines(code, layout, pid, fields[2]);
    }
    code->bytecode = layout->minor < 11
                         ? python_field(head, layout, CODE_BYTECODE) + layout->at[BYTES_DATA]
                         : address + layout->at[CODE_BYTECODE];
    code->copies = layout->at[CODE_COPIES] ? python_field(head, layout, CODE_COPIES) : 0;
    return true;
}

/* Pairs of steps in the bytecode and in the lines. Before 3.10 a line starts after its step. */
static int line_by_pairs(const struct python_code *code, int minor, int64_t position)
{
    int line = code->first_line;
    for (size_t i = 0; i + 1 < code->line_bytes && position >= 0; i += 2) {
        const int step = code->lines[i + 1] < 128 ? code->lines[i + 1] : code->lines[i + 1] - 256;
        position -= code->lines[i];
        if (minor < 10 ? position >= 0 : step != -128)
            line += step;
    }
    return line;
}

/* Six bits at a time, with the sign in the lowest. */
static int signed_step(const unsigned char *at, const unsigned char *end)
{
    int value = 0;
    for (int shift = 0; at < end && shift < 24; shift += 6) {
        value |= (*at & 63) << shift;
        if (!(*at++ & 64))
            break;
    }
    return value & 1 ? -(value >> 1) : value >> 1;
}

/* From 3.11 an entry starts with a byte that has the high bit, its form and its length. */
int python_code_line(const struct python_code *code, int minor, int64_t position)
{
    enum { SAME_LINE = 10, WITH_STEP = 13, NO_LINE = 15 };
    if (minor < 11)
        return line_by_pairs(code, minor, position);
    int64_t line = code->first_line;
    for (size_t i = 0; i < code->line_bytes && position >= 0; i++) {
        const int first = code->lines[i], form = first >> 3 & 15;
        if (first < 128)
            continue;
        if (form >= SAME_LINE && form < NO_LINE)
            line += form < WITH_STEP
                        ? form - SAME_LINE
                        : signed_step(code->lines + i + 1, code->lines + code->line_bytes);
        position -= 2 * ((first & 7) + INT64_C(1));
    }
    return (int)line;
}

void python_code_clear(struct python_code *code)
{
    free(code->name);
    free(code->file);
    free(code->lines);
    *code = (struct python_code){ 0 };
}
