/* Runs nvidia-smi with fixed arguments: one that goes on reporting the GPUs, and now and then one
 * that lists their processes. Each is killed with the probe, and given up after a failure. */
#include "nvidia_smi.h"

#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "out.h"
#include "procfs.h"

enum { MAX_OUTPUT = 32768, MIN_LOOP_MS = 500, MAX_LOOP_MS = 5000 };

struct query {
    const char *key, *argument;
    pid_t pid; /* 0 unless it is running, or has yet to be reaped */
    int fd;    /* 0 once it has been closed */
    bool has_failed;
    size_t used;
    char output[MAX_OUTPUT];
};

/* A perf event would go on interrupting its thread for as long as nvidia-smi held it. */
static void close_other_files(void)
{
    size_t count;
    int *descriptors = procfs_list("/proc/self/fd", &count);
    for (size_t i = 0; i < count; i++)
        if (descriptors[i] > STDERR_FILENO)
            close(descriptors[i]);
    free(descriptors);
}

static void start(struct query *query, const char *loop)
{
    int ends[2];
    const pid_t self = getpid();
    if (query->pid || query->has_failed || pipe2(ends, O_CLOEXEC) < 0)
        return;
    query->pid = fork();
    if (query->pid == 0) {
        prctl(PR_SET_PDEATHSIG, SIGKILL);
        const int null = open("/dev/null", O_RDWR);
        if (getppid() != self || dup2(null, STDIN_FILENO) < 0 || dup2(null, STDERR_FILENO) < 0 ||
            dup2(ends[1], STDOUT_FILENO) < 0)
            _exit(1);
        close_other_files();
        execlp("nvidia-smi", "nvidia-smi", query->argument, "--format=csv,noheader,nounits", loop,
               (char *)NULL);
        _exit(1);
    }
    close(ends[1]);
    if (query->pid < 0) {
        query->pid = 0;
        close(ends[0]);
        return;
    }
    query->fd = ends[0];
    query->used = 0;
    fcntl(query->fd, F_SETFL, O_NONBLOCK);
}

static void stop(struct query *query)
{
    if (!query->fd)
        return;
    if (query->pid)
        kill(query->pid, SIGKILL);
    close(query->fd);
    query->fd = 0;
}

/* Returns whether it has now ended well. One that says too much has failed. */
static bool take_output(struct query *query)
{
    int status = 0;
    const bool has_ended = query->pid && waitpid(query->pid, &status, WNOHANG) == query->pid;
    if (has_ended)
        query->pid = 0;
    if (!query->fd)
        return false;
    const ssize_t got = read(query->fd, query->output + query->used, MAX_OUTPUT - query->used);
    query->used += got > 0 ? (size_t)got : 0;
    query->has_failed = query->used == MAX_OUTPUT || status != 0;
    if (has_ended || query->has_failed)
        stop(query);
    return has_ended && !query->has_failed;
}

/* Half a line is kept for the next time. */
static void send_lines(struct query *query)
{
    char *line = query->output;
    out_list(query->key);
    for (char *end; (end = memchr(line, '\n', query->used - (size_t)(line - query->output)));
         line = end + 1) {
        *end = '\0';
        out_item(line);
    }
    out_list_end();
    query->used -= (size_t)(line - query->output);
    memmove(query->output, line, query->used);
}

void nvidia_smi_step(bool is_wanted, bool asks_for_processes, int64_t interval_ms)
{
    static struct query gpus, processes;
    gpus.key = "nvidia_gpus";
    gpus.argument =
        "--query-gpu=pci.bus_id,utilization.gpu,memory.used,memory.total,mig.mode.current";
    processes.key = "nvidia_processes";
    processes.argument = "--query-compute-apps=gpu_bus_id,pid,used_gpu_memory";
    if (take_output(&gpus)) /* this query should go on for ever */
        gpus.has_failed = true;
    if (gpus.used && !gpus.has_failed)
        send_lines(&gpus);
    if (take_output(&processes))
        send_lines(&processes);
    if (!is_wanted) {
        stop(&gpus);
        stop(&processes);
        return;
    }
    char loop[32];
    const int64_t ms = interval_ms < MIN_LOOP_MS ? MIN_LOOP_MS : interval_ms;
    snprintf(loop, sizeof loop, "--loop-ms=%d", ms > MAX_LOOP_MS ? MAX_LOOP_MS : (int)ms);
    start(&gpus, loop);
    if (asks_for_processes)
        start(&processes, NULL);
}
