/* For aarch64: prints its own stack as a probe would, in a function without a frame. */
#include <inttypes.h>
#include <signal.h>
#include <stdio.h>
#include <ucontext.h>
#include <unistd.h>

#define SEEN __attribute__((noipa, optimize("no-optimize-sibling-calls")))

extern const char __executable_start[], __etext[]; /* NOLINT: the linker's names */

static void print_slot(int slot, uint64_t value, uint64_t top)
{
    if (value >= (uint64_t)__executable_start && value < (uint64_t)__etext)
        printf("%d 1 %" PRIu64 ";", slot, value - (uint64_t)__executable_start);
    else if (value - top < 4096)
        printf("%d 0 %" PRIu64 ";", slot, value - top);
}

static void print_stack(int number, siginfo_t *info, void *context)
{
    (void)number, (void)info, (void)context;
#ifdef __aarch64__
    const mcontext_t *machine = &((ucontext_t *)context)->uc_mcontext;
    print_slot(0, machine->regs[30], machine->sp);
    print_slot(6, machine->regs[29], machine->sp);
    print_slot(7, machine->sp, machine->sp);
    print_slot(16, machine->pc, machine->sp);
    for (int i = 0; i < 100; i++)
        print_slot(17 + i, ((const uint64_t *)machine->sp)[i], machine->sp);
#else
    print_slot(0, 0, 1);
#endif
    fflush(stdout);
    _exit(0);
}

static SEEN void leaf(void)
{
    __builtin_trap();
}

static SEEN int step(int count)
{
    volatile char room[count];
    room[0] = 0;
    leaf();
    return room[0];
}

int main(int argc, char **argv)
{
    (void)argv;
    sigaction(SIGTRAP, &(struct sigaction){ .sa_sigaction = print_stack, .sa_flags = SA_SIGINFO },
              NULL);
    return step(argc * 40);
}
