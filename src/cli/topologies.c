/* Gets each distinct topology once. */
#include "cli/topologies.h"

#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "model/sysfs.h"
#include "transport/stream_child.h"
#include "util/alloc.h"
#include "util/clock.h"

/* A node that has not sent its files by then may be hung, so a twin is asked too. So is
 * one twin when a build is slow: bad files can keep hwloc busy. */
enum { PATIENCE_MS = 1000, SLOW_BUILD_MS = 2000, MAX_AT_ONCE = 8 };

struct wanted_topo {
    char *fingerprint;
    int64_t asked_at;      /* or when the build began */
    size_t node;           /* that was asked last, or whose files are being built */
    struct stream *stream; /* to the child, once there are files */
    struct cpuinfo *cpu;
};

struct question {
    unsigned hello; /* of the node, that it was asked after */
    int64_t due;    /* 0 unless its files are awaited */
};

struct topologies {
    struct loop *loop;
    struct cluster *cluster;
    void (*failed)(void *context, size_t node, const char *reason);
    void *context;
    struct wanted_topo *wanted;
    size_t count;
    unsigned generation;
    struct question *asked; /* by node */
    int timeout_ms;
    int64_t last_step; /* 0 in a replay, where files come unasked */
};

struct topologies *topologies_create(struct loop *loop, struct cluster *cluster, int timeout_ms,
                                     void (*failed)(void *context, size_t node, const char *reason),
                                     void *context)
{
    struct topologies *topologies = alloc_zeroed(1, sizeof *topologies);
    *topologies =
        (struct topologies){ loop,
                             cluster,
                             failed,
                             context,
                             .asked = alloc_zeroed(cluster->count + 1, sizeof(struct question)),
                             .timeout_ms = timeout_ms };
    return topologies;
}

static void drop(struct topologies *topologies, struct wanted_topo *wanted)
{
    if (wanted->stream)
        wanted->stream->close(wanted->stream, false); /* it has a folder to remove */
    cpuinfo_destroy(wanted->cpu);
    free(wanted->fingerprint);
    *wanted = topologies->wanted[--topologies->count];
}

void topologies_destroy(struct topologies *topologies)
{
    while (topologies->count)
        drop(topologies, topologies->wanted);
    free(topologies->wanted);
    free(topologies->asked);
    free(topologies);
}

static struct wanted_topo *find(const struct topologies *topologies, const char *fingerprint)
{
    const int64_t now = clock_steady_ms();
    bool passed_over = false;
    for (size_t i = 0; i < topologies->count; i++) {
        struct wanted_topo *wanted = &topologies->wanted[i];
        if (strcmp(wanted->fingerprint, fingerprint) != 0)
            continue;
        if (passed_over || !wanted->stream || now - wanted->asked_at < SLOW_BUILD_MS)
            return wanted;
        passed_over = true;
    }
    return NULL;
}

static struct wanted_topo *find_or_add(struct topologies *topologies, const char *fingerprint)
{
    struct wanted_topo *wanted = find(topologies, fingerprint);
    if (!wanted) {
        wanted = ARRAY_PUSH(topologies->wanted, topologies->count);
        wanted->fingerprint = alloc_string(fingerprint);
    }
    return wanted;
}

static void ignore(void *context)
{
    (void)context;
}

bool topologies_offer(struct topologies *topologies, size_t node, const struct message_files *files,
                      const char *line)
{
    static const char *const argv[] = { "/proc/self/exe", TOPOLOGIES_ARGUMENT, NULL };
    struct question *question = &topologies->asked[node];
    if (topologies->last_step &&
        (!question->due ||
         strcmp(files->fingerprint, topologies->cluster->nodes[node].fingerprint) != 0))
        return false;
    /* It can be asked again, should a twin's files come first and prove useless. */
    *question = (struct question){ 0 };
    if (cluster_topo(topologies->cluster, files->fingerprint))
        return false;
    struct wanted_topo *wanted = find_or_add(topologies, files->fingerprint);
    struct error err;
    if (wanted->stream)
        return false;
    wanted->node = node;
    wanted->asked_at = clock_steady_ms();
    wanted->stream = stream_child_open(topologies->loop, argv, NULL, &err);
    if (!wanted->stream) {
        topologies->failed(topologies->context, node, err.text);
        return false;
    }
    const char *cpuinfo = sysfs_file(files, "proc/cpuinfo");
    wanted->cpu =
        cpuinfo_parse(files->machine, cpuinfo ? cpuinfo : "", cpuinfo ? strlen(cpuinfo) : 0);
    wanted->stream->notify = ignore;
    buffer_printf(&wanted->stream->output, "%s\n", line);
    wanted->stream->flush(wanted->stream);
    return true;
}

/* The child's last line on standard error is its reason; hwloc may have said things before. */
static void finish(struct topologies *topologies, struct wanted_topo *wanted)
{
    struct stream *stream = wanted->stream;
    struct error err;
    const char *reason = strrchr(buffer_text(&stream->errors), '\n');
    struct topo *topo = NULL;
    error_set(&err, "%s",
              reason && reason[1] ? reason + 1 : "hwloc cannot read its topology files");
    if (stream->input.len) {
        topo = topo_from_xml(stream->input.data, wanted->cpu, &err);
        wanted->cpu = NULL;
    }
    if (topo && cluster_topo(topologies->cluster, wanted->fingerprint))
        topo_destroy(topo);
    else if (topo)
        cluster_add_topo(topologies->cluster, wanted->fingerprint, topo);
    else
        topologies->failed(topologies->context, wanted->node, err.text);
    drop(topologies, wanted);
}

static bool is_building(const struct topologies *topologies, size_t node)
{
    for (size_t i = 0; i < topologies->count; i++)
        if (topologies->wanted[i].stream && topologies->wanted[i].node == node)
            return true;
    return false;
}

static void ask(struct topologies *topologies, struct pool *pool, int64_t now)
{
    const struct cluster *cluster = topologies->cluster;
    bool lacking = false;
    for (size_t i = 0; i < cluster->count + (cluster->front_end != NULL); i++) {
        const struct node *node = &cluster->nodes[i];
        struct question *question = &topologies->asked[i];
        if (node->lacks_topo && question->due && now > question->due)
            topologies->failed(topologies->context, i,
                               "the probe does not send its topology files");
        if (!node->lacks_topo) {
            question->due = 0;
            continue;
        }
        lacking = true;
        if (question->hello == node->hellos || is_building(topologies, i))
            continue;
        const struct wanted_topo *known = find(topologies, node->fingerprint);
        if (known ? known->stream || now - known->asked_at < PATIENCE_MS
                  : topologies->count >= MAX_AT_ONCE)
            continue;
        find_or_add(topologies, node->fingerprint)->asked_at = now;
        *question = (struct question){ node->hellos, question->due ? question->due
                                                                   : now + topologies->timeout_ms };
        char *request = alloc_printf("%s files\n", node->identity);
        pool_send(pool, i, request);
        free(request);
    }
    topologies->generation = cluster->generation - lacking;
}

void topologies_step(struct topologies *topologies, struct pool *pool)
{
    const int64_t now = clock_steady_ms();
    for (size_t i = topologies->count; i-- > 0;) {
        struct wanted_topo *wanted = &topologies->wanted[i];
        if (wanted->stream && wanted->stream->cause != CAUSE_NONE)
            finish(topologies, wanted);
        else if (!wanted->stream && now - wanted->asked_at >= PATIENCE_MS)
            drop(topologies, wanted);
    }
    if (!pool)
        return;
    const int64_t pause = now - topologies->last_step; /* if it is long, we were stopped */
    for (size_t i = 0; pause > PATIENCE_MS && i <= topologies->cluster->count; i++)
        topologies->asked[i].due += topologies->asked[i].due ? pause : 0;
    topologies->last_step = now;
    if (topologies->generation != topologies->cluster->generation)
        ask(topologies, pool, now);
}

bool topologies_busy(const struct topologies *topologies)
{
    for (size_t i = 0; i < topologies->count; i++)
        if (topologies->wanted[i].stream)
            return true;
    return false;
}

int topologies_main(void)
{
    char *line = NULL;
    size_t room = 0;
    struct message message = { 0 };
    struct error err = { "its topology files did not arrive" };
    /* The temporary folder must go, even if the parent has. hwloc's time is bounded. */
    signal(SIGPIPE, SIG_IGN);
    signal(SIGTERM, SIG_IGN);
    signal(SIGXFSZ, SIG_IGN);
    const ssize_t length = getline(&line, &room, stdin);
    if (length > 0)
        line[length - 1] = '\0';
    const bool built = length > 0 && message_parse(&message, line, &err) == 0 &&
                       message.type == MESSAGE_FILES && sysfs_print_xml(&message.files, &err) == 0;
    if (!built)
        fprintf(stderr, "\n%s", err.text);
    message_clear(&message);
    free(line);
    return !built;
}
