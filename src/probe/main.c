/* ranktop-probe: answers the front end's requests on standard input, and ends with them.
 * docs/protocol.md describes the protocol. */
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <time.h>
#include <unistd.h>

#include "clock_speed.h"
#include "code_sender.h"
#include "exits.h"
#include "gpu_use.h"
#include "libraries.h"
#include "load.h"
#include "machine.h"
#include "metrics.h"
#include "out.h"
#include "procfs.h"
#include "rounds.h"
#include "rows.h"
#include "sampler.h"
#include "stacks.h"
#include "table.h"

static const char name[] = "ranktop-probe";

struct probe {
    struct wanted wanted;
    unsigned lease;     /* seconds that it lives without a request */
    long samples_left;  /* negative: no end */
    int64_t last, next; /* samples, in ms on the monotonic clock */
    int64_t cpu_us;
    bool whole;
    int memory_pid; /* 0: all; -1: none */
};

static int64_t read_us(clockid_t clock)
{
    struct timespec now;
    clock_gettime(clock, &now);
    return (int64_t)now.tv_sec * 1000000 + now.tv_nsec / 1000;
}

/* All nodes wake at the same instant, so that a job in lockstep is disturbed only once. */
static void plan_next_sample(struct probe *probe, bool first)
{
    const int64_t now = read_us(CLOCK_MONOTONIC) / 1000;
    const int64_t interval = probe->wanted.interval_ms;
    const int64_t to_instant = interval - read_us(CLOCK_REALTIME) / 1000 % interval;
    probe->next = now + (first ? interval : to_instant);
    if (probe->next - now < interval / 2)
        probe->next += interval;
}

static void sample(struct probe *probe, bool first)
{
    const int64_t now = read_us(CLOCK_MONOTONIC) / 1000, elapsed = first ? 0 : now - probe->last;
    plan_next_sample(probe, first);
    probe->last = now;

    const struct load_changes changes = load_read();
    table_update(&probe->wanted, elapsed, changes, probe->whole);
    probe->wanted.stacks_ms -= elapsed;
    metrics_read();
    if (changes.hotplug)
        machine_send_hello(&probe->wanted, true);
    if (!first && probe->memory_pid >= 0) {
        table_send_memory(probe->memory_pid);
        probe->memory_pid = -1;
    }
    const int64_t cpu_us = read_us(CLOCK_PROCESS_CPUTIME_ID);
    out_begin("sample");
    out_number("ms", elapsed);
    out_number("cost", cpu_us - probe->cpu_us);
    load_send();
    clock_speed_send();
    gpu_use_send(&probe->wanted, elapsed);
    table_send(probe->whole);
    metrics_send(probe->whole);
    out_end();
    probe->cpu_us = cpu_us;
    probe->whole = false;
}

static struct string_list *list_named(struct wanted *wanted, const char *verb)
{
    const struct {
        const char *verb;
        struct string_list *list;
    } lists[] = {
        { "match", &wanted->matches },
        { "variable", &wanted->variables },
        { "option", &wanted->options },
        { "library", &wanted->libraries },
        { "sign", &wanted->signs },
        { "topology", &wanted->topology },
        { "ignore", &wanted->ignored },
        { "fact", &wanted->facts },
        { "cpuset", &wanted->cpusets },
        { "name", &wanted->names },
        { "device", &wanted->devices },
        { "device-fact", &wanted->device_facts },
        { "driver-fact", &wanted->driver_facts },
        { "mpi-code", &wanted->code[CODE_MPI] },
        { "openmp-code", &wanted->code[CODE_OPENMP] },
        { "system-code", &wanted->code[CODE_SYSTEM] },
    };
    for (size_t i = 0; i < sizeof lists / sizeof *lists; i++)
        if (strcmp(verb, lists[i].verb) == 0)
            return lists[i].list;
    return NULL;
}

static bool is_our_address(const char *address)
{
    const char *node_name = getenv("RANKTOP_PROBE_NAME");
    if (*address == '@')
        return node_name && strcmp(address + 1, node_name) == 0;
    return strcmp(address, "*") == 0 || strcmp(address, machine_identity()) == 0;
}

/* Lines for other nodes, and verbs of later versions, are passed over. */
static void handle_request(struct probe *probe, char *line)
{
    const char *address = strsep(&line, " "), *verb = strsep(&line, " ");
    if (!verb || !is_our_address(address))
        return;
    struct string_list *list = list_named(&probe->wanted, verb);
    char *rest = line;
    const long number = line ? strtol(line, &rest, 10) : 0;
    if (list && line) {
        string_list_add(list, line);
    } else if (strcmp(verb, "wait") == 0 && number >= 0 && number < WAIT_KINDS && rest && *rest) {
        string_list_add(&probe->wanted.waits[number], rest + 1);
    } else if (strcmp(verb, "brief") == 0) {
        probe->wanted.is_brief = true;
    } else if (strcmp(verb, "pack") == 0) {
        rows_allow_packing();
    } else if (strcmp(verb, "metric") == 0 && line) {
        metrics_add(line);
    } else if (strcmp(verb, "job-cgroup") == 0 && line) {
        metrics_add_job_cgroup(line);
    } else if (strcmp(verb, "counter") == 0 && line) {
        metrics_add_counter(line);
    } else if (strcmp(verb, "quit") == 0) {
        exit(EXIT_SUCCESS);
    } else if (strcmp(verb, "hello") == 0) {
        machine_send_hello(&probe->wanted, false);
    } else if (strcmp(verb, "files") == 0) {
        machine_send_files(&probe->wanted);
    } else if (strcmp(verb, "locate") == 0 && line) {
        machine_send_located(line);
    } else if (strcmp(verb, "directory") == 0 && line) {
        libraries_add_directory(line);
    } else if (strcmp(verb, "resolve") == 0 && line) {
        libraries_resolve(line);
    } else if (strcmp(verb, "state") == 0) {
        probe->whole = true;
    } else if (strcmp(verb, "memory") == 0) {
        probe->memory_pid = (int)number;
    } else if (strcmp(verb, "sample") == 0 && number > 0) {
        probe->wanted.period_us = number;
        sampler_try_kernel();
    } else if (strcmp(verb, "stacks") == 0 && line) {
        probe->wanted.stacks = (int)number;
        probe->wanted.stacks_ms = strtol(rest, NULL, 10);
    } else if (strcmp(verb, "send-code") == 0 && line) {
        code_sender_ask(number, (int)strtol(rest, NULL, 10));
    } else if (strcmp(verb, "nvidia-smi") == 0) {
        probe->wanted.may_run_nvidia_smi = true;
    } else if (strcmp(verb, "pid") == 0) {
        probe->wanted.pid = (int)number;
    } else if (strcmp(verb, "clock") == 0 && line) {
        clock_speed_set(line);
    } else if (strcmp(verb, "lease") == 0 && number > 0) {
        probe->lease = (unsigned)number;
        alarm(probe->lease);
    } else if (strcmp(verb, "interval") == 0 && number > 0) {
        probe->wanted.interval_ms = number;
        plan_next_sample(probe, false);
    } else if (strcmp(verb, "watch") == 0 && number > 0) {
        const long count = strtol(rest, NULL, 10);
        probe->wanted.interval_ms = number;
        probe->samples_left = count > 0 ? count : -1;
        sample(probe, true);
    }
}

static bool read_requests(struct probe *probe)
{
    static char input[16384];
    static size_t used;
    const ssize_t got = read(STDIN_FILENO, input + used, sizeof input - used);
    if (got <= 0)
        return false;
    alarm(probe->lease);
    used += (size_t)got;
    char *line = input;
    for (char *end; (end = memchr(line, '\n', used - (size_t)(line - input))); line = end + 1) {
        *end = '\0';
        handle_request(probe, line);
    }
    used -= (size_t)(line - input);
    memmove(input, line, used);
    alarm(probe->lease);
    return true;
}

static int64_t earlier(int64_t a, int64_t b)
{
    return a < b ? a : b;
}

/* Does what is due, and waits for the next. False once the connection has ended. */
static bool take_turn(struct probe *probe)
{
    const int64_t now = read_us(CLOCK_MONOTONIC) / 1000;
    if (probe->samples_left && probe->next <= now) {
        probe->samples_left -= probe->samples_left > 0;
        sample(probe, false);
        return true;
    }
    const int64_t due = probe->samples_left
                            ? earlier(probe->next, earlier(rounds_step(&probe->wanted, now),
                                                           stacks_step(&probe->wanted, now)))
                            : 0;
    struct pollfd inputs[] = { { STDIN_FILENO, POLLIN, 0 },
                               { exits_fd(), POLLIN, 0 },
                               { code_sender_step(now), POLLIN, 0 } };
    if (fflush(stdout) != 0)
        return false;
    if (poll(inputs, 3, probe->samples_left ? (int)(due - now) : -1) <= 0)
        return true;
    if (inputs[1].revents)
        exits_take();
    return !inputs->revents || read_requests(probe);
}

int main(int argc, char **argv)
{
    static char output[32768];
    static struct probe probe = { .lease = 30, .memory_pid = -1 };
    if (argc > 1) /* the bootstrap asks whether this program can run here at all */
        return strcmp(argv[1], "--runs") == 0 ? EXIT_SUCCESS : EXIT_FAILURE;
    if (strncmp(argv[0], "/proc/self/fd/", 14) == 0) /* be recognisable in ps */
        execl(argv[0], name, (char *)NULL);
    prctl(PR_SET_NAME, name);
    signal(SIGALRM, SIG_DFL);
    signal(SIGPIPE, SIG_DFL);
    alarm(probe.lease);
    setvbuf(stdout, output, _IOFBF, sizeof output);
    if (!procfs_open(getenv("RANKTOP_PROBE_ROOT"))) {
        perror(name);
        return EXIT_FAILURE;
    }
    while (take_turn(&probe))
        continue;
    return EXIT_SUCCESS;
}
