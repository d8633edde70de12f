/* perf_event_open(2). musl has none of the kernel's headers, so its structs are spelled out. */
#include "perf.h"

#include <errno.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "procfs.h"

/* Version 3 of struct perf_event_attr. */
struct attributes {
    uint32_t type, size;
    uint64_t config, period, sample_type, read_format;
    uint64_t disabled : 1, inherit : 1, pinned : 1, exclusive : 1, exclude_user : 1,
        exclude_kernel : 1, exclude_hypervisor : 1;
    uint64_t unused[4];
    uint64_t registers;
    uint32_t stack_size, clock;
};

struct record_header {
    uint32_t type;
    uint16_t flags, size;
};

enum { TYPE_SOFTWARE = 1, TASK_CLOCK = 1, RECORD_SAMPLE = 9 };
enum { SAMPLE_IP = 1, SAMPLE_REGISTERS = 1 << 12, SAMPLE_STACK = 1 << 13 };
enum { HEAD_OFFSET = 1024, TAIL_OFFSET = 1032 }; /* in the ring's first page */
enum { BESIDES_STACK = 112 };                    /* bytes of a sample */
#define SET_PERIOD _IOW('$', 4, uint64_t)

/* The registers of a stack, as the kernel numbers them, and their slots. */
#ifdef __aarch64__
#define REGISTER_MASK (UINT64_C(7) << 29)
static const int register_slots[] = { SLOT_BP, SLOT_LINK, SLOT_SP };
#else
#define REGISTER_MASK (1 << 1 | 1 << 6 | 1 << 7 | 0xf << 20) /* bx, bp, sp and r12 to r15 */
static const int register_slots[] = { 3, SLOT_BP, SLOT_SP, 12, 13, 14, 15 };
#endif

/* The link register, by the kernel's numbers. */
#if defined(__aarch64__)
#define LINK_MASK (UINT64_C(1) << 30)
#elif defined(__powerpc64__)
#define LINK_MASK (UINT64_C(1) << 36)
#else
#define LINK_MASK UINT64_C(0)
#endif

static const char *failure;

const char *perf_failure(void)
{
    return failure;
}

/* A thread may have ended, or belong to a program that nobody may read. */
static bool fail_to_open(int tid)
{
    if (errno == EMFILE || errno == ENFILE)
        failure = "files";
    else if (!tid)
        failure = errno == EACCES || errno == EPERM ? "denied" : "unsupported";
    return false;
}

bool perf_open(struct perf *perf, int tid, struct perf_settings settings)
{
    struct attributes attributes = {
        TYPE_SOFTWARE,
        sizeof attributes,
        TASK_CLOCK,
        (uint64_t)settings.period_us * 1000,
        SAMPLE_IP | SAMPLE_STACK | (settings.registers || LINK_MASK ? SAMPLE_REGISTERS : 0),
        .exclude_kernel = 1,
        .exclude_hypervisor = 1,
        .registers = settings.registers ? REGISTER_MASK : LINK_MASK,
        .stack_size = (uint32_t)(settings.words * sizeof(uint64_t)),
    };
    const int fd = (int)syscall(SYS_perf_event_open, &attributes, tid, -1, -1, 0);
    if (fd < 0)
        return fail_to_open(tid);
    const size_t page = (size_t)getpagesize();
    size_t size = page;
    while (size <= settings.samples * (attributes.stack_size + BESIDES_STACK))
        size *= 2;
    char *ring = procfs_may_keep(fd)
                     ? mmap(NULL, page + size, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0)
                     : MAP_FAILED;
    if (ring == MAP_FAILED) {
        failure = procfs_may_keep(fd) ? "memory" : "files";
        close(fd);
        return false;
    }
    *perf = (struct perf){ fd, ring, size, settings.registers };
    return true;
}

void perf_set_period(const struct perf *perf, int64_t period_us)
{
    ioctl(perf->fd, SET_PERIOD, &(uint64_t){ (uint64_t)period_us * 1000 });
}

/* Records are whole words, so none is cut by the ring's end. */
static uint64_t take_word(const struct perf *perf, uint64_t *at)
{
    uint64_t word;
    memcpy(&word, perf->ring + getpagesize() + (*at & (perf->size - 1)), sizeof word);
    *at += sizeof word;
    return word;
}

static void read_sample(const struct perf *perf, uint64_t at, struct perf_sample *sample)
{
    memset(sample->registers, 0, sizeof sample->registers);
    sample->registers[SLOT_IP] = take_word(perf, &at);
    sample->link =
        LINK_MASK && !perf->has_registers && take_word(perf, &at) ? take_word(perf, &at) : 0;
    if (perf->has_registers && take_word(perf, &at))
        for (size_t i = 0; i < sizeof register_slots / sizeof *register_slots; i++)
            sample->registers[register_slots[i]] = take_word(perf, &at);
    const uint64_t room = take_word(perf, &at);
    uint64_t end = at + room;
    sample->word_count = room ? take_word(perf, &end) / sizeof(uint64_t) : 0;
    for (size_t i = 0; i < sample->word_count; i++)
        sample->words[i] = take_word(perf, &at);
}

static struct record_header header_at(const struct perf *perf, uint64_t at)
{
    const uint64_t word = take_word(perf, &at);
    struct record_header header;
    memcpy(&header, &word, sizeof header);
    return header;
}

static uint64_t *tail_of(const struct perf *perf)
{
    return (uint64_t *)(perf->ring + TAIL_OFFSET);
}

void perf_prefetch(const struct perf *perf)
{
    const uint64_t head = __atomic_load_n((uint64_t *)(perf->ring + HEAD_OFFSET), __ATOMIC_ACQUIRE);
    uint64_t at = *tail_of(perf);
    const uint16_t size = at < head ? header_at(perf, at).size : 0;
    for (; size && at < head; at += size)
        __builtin_prefetch(perf->ring + getpagesize() + (at & (perf->size - 1)));
}

void perf_skip(struct perf *perf)
{
    uint64_t *tail = tail_of(perf);
    __atomic_store_n(tail, *tail + header_at(perf, *tail).size, __ATOMIC_RELEASE);
}

bool perf_peek(struct perf *perf, uint64_t *address)
{
    const uint64_t head = __atomic_load_n((uint64_t *)(perf->ring + HEAD_OFFSET), __ATOMIC_ACQUIRE);
    for (; *tail_of(perf) < head; perf_skip(perf)) {
        if (header_at(perf, *tail_of(perf)).type == RECORD_SAMPLE) {
            *address =
                take_word(perf, &(uint64_t){ *tail_of(perf) + sizeof(struct record_header) });
            return true;
        }
    }
    return false;
}

bool perf_next(struct perf *perf, struct perf_sample *sample)
{
    uint64_t address;
    if (!perf_peek(perf, &address))
        return false;
    read_sample(perf, *tail_of(perf) + sizeof(struct record_header), sample);
    perf_skip(perf);
    return true;
}

void perf_close(struct perf *perf)
{
    if (perf->ring) {
        munmap(perf->ring, (size_t)getpagesize() + perf->size);
        close(perf->fd);
    }
    *perf = (struct perf){ 0 };
}
