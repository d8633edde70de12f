/* The probe's reader of Python's frames, on a process whose memory is the input. */
#include "fuzz.h"

/* NOLINTBEGIN(bugprone-suspicious-include): the probe is no library */
#include "probe/python_code.c"
#include "probe/python_layout.c"
#include "probe/python_stack.c"
#include "probe/util.c"
/* NOLINTEND(bugprone-suspicious-include) */

enum { BASE = 1 << 16 };

static const uint8_t *memory;
static size_t memory_size;

/* Every address leads into the input, so that a changed pointer still finds something. */
size_t memory_read(int pid, uint64_t address, void *into, size_t size)
{
    (void)pid;
    const size_t at = address % BASE % memory_size;
    size = size < memory_size - at ? size : memory_size - at;
    memcpy(into, memory + at, size);
    return size;
}

size_t memory_read_present(int pid, uint64_t address, void *into, size_t size)
{
    return memory_read(pid, address, into, size);
}

/* The first byte chooses the version. Later ones are described by the input's start. */
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static struct python python;
    uint64_t description[DESCRIPTION_WORDS] = { 0 };
    struct python_stack stack = { .count = 0 };
    if (!size)
        return 0;
    memory = data;
    memory_size = size;
    memory_read(0, 0, description, sizeof description);
    const int minor = OLDEST_PYTHON + *data % (SELF_DESCRIBING_PYTHON - OLDEST_PYTHON + 1);
    if (minor < SELF_DESCRIBING_PYTHON)
        python.layout = python_layout_of(minor);
    else if (!python_layout_read(&python.layout, description))
        return 0;
    python.interpreter = BASE;
    python_has_frames(&python);
    python_stack_read(&python, python_thread(&python, 1, 0), &stack);
    python_stack_read(&python, BASE + 256, &stack);
    assert(stack.count <= MAX_PYTHON_FRAMES);
    python_stack_clear(&stack);
    python_forget_codes(&python);
    return 0;
}
