/* Gets each distinct topology once.
 *
 * A node's hello has only a fingerprint of its files. For a fingerprint that is new, one of its
 * nodes is asked for the files, a child process has hwloc build the tree from them, and all nodes
 * with that fingerprint adopt it. A `struct wanted_topo` is one such fetch: first waiting for the
 * files, then, once it has a stream, for the child. In a replay the files come unasked. */
#include "collect/topologies.h"

#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "collect/shared_topologies.h"
#include "machine/sysfs.h"
#include "protocol/request.h"
#include "transport/stream_child.h"
#include "util/alloc.h"

/* A node that has not sent its files by then may be hung, so another with that fingerprint is asked
 * too. So is one other when a build is slow: bad files can keep hwloc busy. */
enum { FILES_WAIT_MS = 1000, SLOW_BUILD_MS = 2000, MAX_AT_ONCE = 8 };

struct wanted_topo {
    char *fingerprint;
    int64_t asked_at;      /* or when the build began */
    size_t node;           /* the one that was asked last, or whose files are being built */
    struct stream *stream; /* to the child, once there are files */
    char *line;            /* the message with the files */
    struct cpuinfo *cpu;
};

struct files_request {
    unsigned machine_version; /* when the node was asked: it is asked once for each hello */
    int64_t due;              /* 0 unless its files are awaited */
};

struct topologies {
    struct loop *loop;
    const struct cluster *cluster;
    struct topology_handlers handlers;
    struct map built; /* by fingerprint. They outlast a reset of the cluster */
    struct wanted_topo *wanted;
    size_t count;
    unsigned cluster_version;    /* when all nodes were last looked at */
    bool any_lacking;            /* some node had no topology then */
    struct files_request *asked; /* by node */
    int timeout_ms;
    bool is_live; /* files count only if they were asked for */
};

struct topologies *topologies_create(struct loop *loop, const struct cluster *cluster,
                                     int timeout_ms, struct topology_handlers handlers)
{
    struct topologies *topologies = alloc_zeroed(1, sizeof *topologies);
    *topologies = (struct topologies){ loop, cluster, handlers,
                                       .asked = alloc_zeroed(cluster->count + 1,
                                                             sizeof(struct files_request)),
                                       .timeout_ms = timeout_ms };
    return topologies;
}

static void drop(struct topologies *topologies, struct wanted_topo *wanted)
{
    if (wanted->stream)
        wanted->stream->close(wanted->stream, false); /* the child has a directory to remove */
    cpuinfo_destroy(wanted->cpu);
    free(wanted->fingerprint);
    free(wanted->line);
    *wanted = topologies->wanted[--topologies->count];
}

void topologies_stop(struct topologies *topologies)
{
    for (size_t i = topologies->count; i-- > 0;)
        drop(topologies, &topologies->wanted[i]);
}

static void free_topo(void *topo)
{
    topo_destroy(topo);
}

void topologies_destroy(struct topologies *topologies)
{
    map_clear(&topologies->built, free_topo);
    free(topologies->wanted);
    free(topologies->asked);
    free(topologies);
}

static struct wanted_topo *find(const struct topologies *topologies, const char *fingerprint)
{
    const int64_t now = loop_now(topologies->loop);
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

void topologies_offer(struct topologies *topologies, size_t node, const struct message_files *files,
                      char *line)
{
    const char *builder = getenv("RANKTOP_TEST_TOPOLOGY_BUILDER");
    const char *const argv[] = { builder && *builder ? builder : "/proc/self/exe",
                                 TOPOLOGIES_ARGUMENT, NULL };
    struct files_request *asked = &topologies->asked[node];
    if (topologies->is_live &&
        (!asked->due || !topologies->cluster->nodes[node].machine.lacks_topo ||
         strcmp(files->fingerprint, topologies->cluster->nodes[node].machine.fingerprint) != 0))
        return;
    /* The node can be asked again, should another node's files come first and prove useless. */
    *asked = (struct files_request){ 0 };
    if (cluster_topo(topologies->cluster, files->fingerprint))
        return;
    const struct topo *known = map_get(&topologies->built, files->fingerprint);
    if (known) {
        topologies->handlers.built(topologies->handlers.context, node, line, files->fingerprint,
                                   known);
        return;
    }
    struct wanted_topo *wanted = find_or_add(topologies, files->fingerprint);
    struct failure failure;
    if (wanted->stream)
        return;
    wanted->node = node;
    wanted->asked_at = loop_now(topologies->loop);
    wanted->stream = stream_child_open(topologies->loop, argv, NULL, &failure);
    if (!wanted->stream) {
        topologies->handlers.failed(topologies->handlers.context, node, failure.detail.text);
        return;
    }
    wanted->cpu = sysfs_cpuinfo(files);
    wanted->line = alloc_string(line);
    buffer_printf(&wanted->stream->output, "%s\n", line);
    wanted->stream->flush(wanted->stream);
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
    if (!topo) {
        topologies->handlers.failed(topologies->handlers.context, wanted->node, err.text);
    } else if (map_get(&topologies->built, wanted->fingerprint)) {
        topo_destroy(topo);
    } else {
        map_set(&topologies->built, wanted->fingerprint, topo);
        shared_topologies_publish(wanted->line, stream->input.data);
        topologies->handlers.built(topologies->handlers.context, wanted->node, wanted->line,
                                   wanted->fingerprint, topo);
    }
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
    topologies->any_lacking = false;
    for (size_t i = 0; i < cluster_count_all(cluster); i++) {
        const struct node *node = &cluster->nodes[i];
        struct files_request *asked = &topologies->asked[i];
        if (node->machine.lacks_topo && !node->link.leader && asked->due && now > asked->due)
            topologies->handlers.failed(topologies->handlers.context, i,
                                        "the probe does not send its topology files");
        if (!node->machine.lacks_topo || node->link.leader) {
            asked->due = 0;
            continue;
        }
        const struct shared_topology *shared = shared_topologies_find(node->machine.fingerprint);
        if (shared) {
            topologies->handlers.built(topologies->handlers.context, i, shared->line,
                                       node->machine.fingerprint, shared->topo);
            continue;
        }
        topologies->any_lacking = true;
        if (asked->machine_version == node->machine.version || is_building(topologies, i))
            continue;
        const struct wanted_topo *known = find(topologies, node->machine.fingerprint);
        if (known ? known->stream || now - known->asked_at < FILES_WAIT_MS
                  : topologies->count >= MAX_AT_ONCE)
            continue;
        find_or_add(topologies, node->machine.fingerprint)->asked_at = now;
        asked->machine_version = node->machine.version;
        if (!asked->due)
            asked->due = now + topologies->timeout_ms;
        AUTO_FREE char *request = request_topology(node->machine.identity);
        pool_send(pool, i, request);
    }
}

void topologies_step(struct topologies *topologies, struct pool *pool)
{
    const int64_t now = loop_now(topologies->loop);
    for (size_t i = topologies->count; i-- > 0;) {
        struct wanted_topo *wanted = &topologies->wanted[i];
        if (wanted->stream && wanted->stream->cause != CAUSE_NONE)
            finish(topologies, wanted);
        else if (!wanted->stream && now - wanted->asked_at >= FILES_WAIT_MS)
            drop(topologies, wanted);
    }
    if (!pool)
        return;
    topologies->is_live = true;
    if (version_is_new(&topologies->cluster_version, topologies->cluster->version) ||
        topologies->any_lacking)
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
    AUTO_FREE char *line = NULL;
    size_t room = 0;
    AUTO_CLEAR(message_clear) struct message message = { 0 };
    struct error err = { "its topology files did not arrive" };
    /* The temporary directory must go, even if the parent has. hwloc's time is bounded. */
    sigset_t blocked;
    sigfillset(&blocked);
    sigdelset(&blocked, SIGALRM);
    sigprocmask(SIG_SETMASK, &blocked, NULL);
    const ssize_t length = getline(&line, &room, stdin);
    if (length > 0)
        line[length - 1] = '\0';
    const bool built = length > 0 && message_parse(&message, line, &err) == 0 &&
                       message.type == MESSAGE_FILES && sysfs_print_xml(&message.files, &err) == 0;
    if (!built)
        fprintf(stderr, "\n%s", err.text);
    return !built;
}
