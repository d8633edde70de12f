/* Asks the scheduler plugins. */
#include "registry/allocation.h"

#include <ctype.h>
#include <stdio.h>

#include "hosts/hostfile.h"
#include "registry/host_api.h"
#include "util/alloc.h"
#include "util/buffer.h"
#include "util/text.h"

/* Whether the first `len` characters are letters, digits or among `others`. */
static bool is_plain(const char *text, size_t len, const char *others)
{
    for (size_t i = 0; i < len; i++)
        if (!isalnum((unsigned char)text[i]) && !strchr(others, text[i]))
            return false;
    return true;
}

static bool is_job_id(const char *id)
{
    const size_t len = strlen(id);
    return isalnum((unsigned char)*id) && len < sizeof((struct allocation *)NULL)->id &&
           is_plain(id, len, "._-+@:[]*%,");
}

/* PBS gives whole names in the node file, and may give short ones elsewhere. */
static void add_cpus(const struct ranktop_batch_job *job, struct hostlist *hosts)
{
    AUTO_CLEAR(hostlist_clear) struct hostlist held = { 0 };
    struct error ignored;
    if (job->cpus)
        hostfile_parse(&held, "", job->cpus, strlen(job->cpus), &ignored);
    for (struct host *host = hosts->hosts; host < hosts->hosts + hosts->count; host++) {
        const struct host *same = hostlist_find(&held, host->name);
        if (!same)
            same = hostlist_find(
                &held, text_label("%.*s", (int)strcspn(host->name, "."), host->name).text);
        if (same)
            host->cpus = same->slots;
        else if (job->cpus_per_slot > 0 && job->cpus_per_slot <= MAX_SLOTS)
            host->cpus = host->slots * job->cpus_per_slot;
    }
}

/* Turn the threads in each host's `cpus` into cores. They stay unknown for a host without a line.
 */
static void add_node_sizes(char *lines, struct hostlist *hosts)
{
    for (char *line; (line = strsep(&lines, "\n"));) {
        AUTO_CLEAR(hostlist_clear) struct hostlist members = { 0 };
        struct error ignored;
        const long cores = strtol(line, &line, 10), threads = strtol(line, &line, 10);
        if (cores > 0 && cores <= MAX_SLOTS && threads > 0 && threads <= MAX_SLOTS)
            hostfile_parse_list(&members, line, &ignored);
        for (size_t i = 0; i < members.count; i++) {
            struct host *host = hostlist_find(hosts, members.hosts[i].name);
            if (host && !host->node_cpus) {
                host->cpus = (host->cpus + threads - 1) / threads;
                host->node_cpus = cores;
            }
        }
    }
    for (struct host *host = hosts->hosts; host < hosts->hosts + hosts->count; host++)
        if (!host->node_cpus)
            host->cpus = 0;
}

/* A host that is in two parts counts for the last. */
static void add_parts(char *lines, struct hostlist *hosts)
{
    for (char *line; (line = strsep(&lines, "\n"));) {
        AUTO_CLEAR(hostlist_clear) struct hostlist members = { 0 };
        struct error ignored;
        const int part = (int)strtol(line, &line, 10);
        hostfile_parse_list(&members, line, &ignored);
        for (size_t i = 0; i < members.count; i++) {
            struct host *host = hostlist_find(hosts, members.hosts[i].name);
            if (host)
                host->part = part;
        }
    }
}

static int add_hosts(const struct ranktop_batch_job *job, struct hostlist *hosts, struct error *err)
{
    if (!job->hosts && !job->hostfile)
        return error_set(err, "the job has no hosts");
    if ((job->hosts ? hostfile_parse(hosts, "the job's hosts", job->hosts, strlen(job->hosts), err)
                    : hostfile_read_scheduled(hosts, job->hostfile, err)) < 0)
        return -1;
    add_cpus(job, hosts);
    if (job->node_sizes)
        add_node_sizes(job->node_sizes, hosts);
    add_parts(job->parts, hosts);
    return 0;
}

/* Why no scheduler had the job. A scheduler that could not be asked may merely be installed, so
 * that is told only if none has answered. */
struct refusals {
    struct buffer answers, silences;
    bool has_ended, is_known;
};

static enum ranktop_answer ask(const struct ranktop_scheduler *scheduler, const char *id,
                               int timeout_ms, struct ranktop_batch_job *job,
                               struct refusals *refusals)
{
    if (!scheduler || (id && !scheduler->lookup))
        return RANKTOP_NOT_MINE;
    struct host_api api = host_api_open(timeout_ms);
    const enum ranktop_answer answer =
        id ? scheduler->lookup(&api.calls, id, job) : scheduler->current(&api.calls, job);
    host_api_close(&api);
    job->id[sizeof job->id - 1] = job->message[sizeof job->message - 1] = '\0';
    if (answer == RANKTOP_FAILED) {
        struct buffer *reasons = job->no_answer ? &refusals->silences : &refusals->answers;
        buffer_append(reasons, "; ", "%s: %s", scheduler->title, job->message);
        if (job->has_ended)
            refusals->has_ended = true;
        else if (!job->no_answer)
            refusals->is_known = true;
    }
    return answer;
}

int allocation_find(const struct registry *registry, const char *only, const char *id,
                    int timeout_ms, struct hostlist *hosts, struct allocation *allocation,
                    struct error *err)
{
    *allocation = (struct allocation){ 0 };
    if (id && !is_job_id(id))
        return error_set(err, "'%.60s' is no job id", id);
    /* One scheduler's no is not the last word: its commands may be left over from another time. */
    struct refusals refusals = { 0 };
    int result = 0;
    for (size_t i = 0; i < registry->count && result == 0; i++) {
        const struct ranktop_scheduler *scheduler = registry->plugins[i]->scheduler;
        struct ranktop_batch_job job = { 0 };
        if (only && strcmp(registry->plugins[i]->name, only) != 0)
            continue;
        if (ask(scheduler, id, timeout_ms, &job, &refusals) == RANKTOP_FOUND) {
            allocation->plugin = registry->plugins[i];
            snprintf(allocation->id, sizeof allocation->id, "%s", text_clean(job.id));
            allocation->is_heterogeneous = job.parts != NULL;
            allocation->is_part = job.is_part;
            allocation->details = job.details;
            sscanf(job.cgroup, "%31[0-9A-Za-z]", allocation->cgroup);
            allocation->memory =
                job.memory > 0 && job.memory <= INT32_MAX ? (int64_t)job.memory << 20 : 0;
            result = 1;
            if (add_hosts(&job, hosts, err) < 0)
                result = error_set(err, "%s: %s", scheduler->title, err->text);
        }
        host_api_free_job(&job);
    }
    const struct buffer *reasons = refusals.answers.len ? &refusals.answers : &refusals.silences;
    allocation->has_ended = result == 0 && refusals.has_ended && !refusals.is_known;
    if (result == 0 && reasons->len)
        result = error_set(err, "%s", reasons->data);
    else if (result == 0 && id)
        result = error_set(err, "cannot look up job %s: no scheduler's commands are in PATH", id);
    buffer_clear(&refusals.answers);
    buffer_clear(&refusals.silences);
    return result;
}

const struct ranktop_plugin *allocation_partition(const struct registry *registry, const char *name,
                                                  int timeout_ms, struct hostlist *hosts,
                                                  struct error *err)
{
    if (!isalnum((unsigned char)*name) || !is_plain(name, strlen(name), "._-+,")) {
        error_set(err, "'%.60s' is no name of a partition", name);
        return NULL;
    }
    for (size_t i = 0; i < registry->count; i++) {
        const struct ranktop_scheduler *scheduler = registry->plugins[i]->scheduler;
        if (!scheduler || !scheduler->partition)
            continue;
        struct ranktop_batch_job nodes = { 0 };
        struct host_api api = host_api_open(timeout_ms);
        const enum ranktop_answer answer = scheduler->partition(&api.calls, name, &nodes);
        host_api_close(&api);
        const bool found = answer == RANKTOP_FOUND && add_hosts(&nodes, hosts, err) == 0;
        if (answer == RANKTOP_FAILED)
            error_set(err, "%s: %.*s", scheduler->title, (int)sizeof nodes.message, nodes.message);
        host_api_free_job(&nodes);
        if (answer != RANKTOP_NOT_MINE)
            return found ? registry->plugins[i] : NULL;
    }
    error_set(err, "cannot look up partition %s: Slurm's sinfo is not in PATH", name);
    return NULL;
}

/* Features end up in commands to paste, so only lines of plain words are kept. That also drops
 * Slurm's "(null)". A node has a line for each of its partitions. */
static void keep_features(struct buffer *kept, const char *line)
{
    const char *previous = NULL;
    while (line && *line) {
        const size_t len = strcspn(line, "\n"), name = strcspn(line, " \n");
        const bool plain = name && name + 1 < len && is_plain(line, name, "._-") &&
                           is_plain(line + name + 1, len - name - 1, "._-,:=");
        if (plain && !(previous && strncmp(previous, line, name + 1) == 0)) {
            buffer_printf(kept, "%.*s\n", (int)len, line);
            previous = line;
        }
        line += len + strspn(line + len, "\n");
    }
}

char *allocation_features(const struct registry *registry, int timeout_ms)
{
    struct buffer kept = { 0 };
    struct host_api api = host_api_open(timeout_ms);
    for (size_t i = 0; i < registry->count && !kept.len; i++) {
        const struct ranktop_scheduler *scheduler = registry->plugins[i]->scheduler;
        if (scheduler && scheduler->features)
            keep_features(&kept, scheduler->features(&api.calls));
    }
    host_api_close(&api);
    return kept.data;
}
