/* The first line of a recording. */
#include "recording/header.h"

#include <jansson.h>

#include "recording/recording.h"
#include "util/alloc.h"
#include "util/json_load.h"

char *header_text(const struct session_info *info)
{
    json_t *nodes = json_array();
    EACH_ITEM (struct host, host, info->hosts.hosts, info->hosts.count)
        json_array_append_new(nodes,
                              json_pack("[sIII]", host->name, (json_int_t)host->slots,
                                        (json_int_t)host->cpus, (json_int_t)host->node_cpus));
    json_t *header =
        json_pack("{s:i, s:I, s:i, s:s?, s:s?, s:s?, s:s?, s:s?, s:o}", "ranktop_recording",
                  RECORDING_FORMAT, "start", (json_int_t)info->start, "interval", info->interval_ms,
                  "scheduler", info->scheduler, "job", info->batch_job, "process", info->process,
                  "label", info->label, "front_end", info->front_end, "nodes", nodes);
    json_object_set_new(header, "runtimes", json_boolean(info->knows_runtimes));
    json_object_set_new(header, "limits", json_boolean(info->knows_limits));
    json_object_set_new(header, "sampling", json_boolean(info->samples));
    json_object_set_new(header, "job_name", json_string(info->details.name));
    json_object_set_new(header, "job_user", json_string(info->details.user));
    if (info->details.has_elapsed)
        json_object_set_new(header, "job_elapsed", json_integer(info->details.elapsed));
    if (info->batch_job_gpus)
        json_object_set_new(header, "job_gpus", json_integer(info->batch_job_gpus));
    if (info->batch_job_cgroup)
        json_object_set_new(header, "job_cgroup", json_string(info->batch_job_cgroup));
    if (info->batch_job_memory)
        json_object_set_new(header, "job_memory", json_integer(info->batch_job_memory));
    if (info->details.limit)
        json_object_set_new(header, "job_limit", json_integer(info->details.limit));
    if (info->command.node)
        json_object_set_new(header, "command",
                            json_pack("{ss si sI si sI sI}", "node", info->command.node, "pid",
                                      info->command.pid, "start", (json_int_t)info->command.start,
                                      "wrapper", info->command.wrapper, "shared",
                                      (json_int_t)info->command.shared, "own_shared",
                                      (json_int_t)info->command.own_shared));
    if (info->batch_job_is_part)
        json_object_set_new(header, "job_is_part", json_true());
    char *line = alloc_check(json_dumps(header, JSON_COMPACT));
    json_decref(header);
    return line;
}

static char *text_of(const json_t *header, const char *key)
{
    char *text = alloc_string(json_string_value(json_object_get(header, key)));
    return text ? text_clean(text) : NULL;
}

/* 0 if it is missing or makes no sense. */
static int64_t number_of(const json_t *object, const char *key, int64_t most)
{
    const json_int_t number = json_integer_value(json_object_get(object, key));
    return number > 0 && number <= most ? number : 0;
}

static void read_job(const json_t *header, struct session_info *info)
{
    const json_t *command = json_object_get(header, "command");
    info->details =
        (struct batch_details){ text_of(header, "job_name"), text_of(header, "job_user"),
                                json_object_get(header, "job_elapsed") != NULL,
                                (long)number_of(header, "job_elapsed", INT32_MAX),
                                (long)number_of(header, "job_limit", INT32_MAX) };
    info->batch_job_gpus = (int)number_of(header, "job_gpus", INT16_MAX);
    info->command = (struct command_info){ text_of(command, "node"),
                                           (int)number_of(command, "pid", INT32_MAX),
                                           number_of(command, "start", MAX_EVENT_TIME),
                                           (int)number_of(command, "wrapper", INT32_MAX),
                                           number_of(command, "shared", INT64_MAX),
                                           number_of(command, "own_shared", MAX_EVENT_TIME) };
    info->batch_job_cgroup = text_of(header, "job_cgroup");
    info->batch_job_memory = number_of(header, "job_memory", INT64_MAX);
}

static int read_fields(json_t *header, struct session_info *info, struct error *err)
{
    json_int_t format, start, interval;
    json_t *nodes, *node;
    size_t i;
    if (json_unpack(header, "{s:I}", "ranktop_recording", &format) < 0)
        return error_set(err, "not a ranktop recording, or cut off within its header");
    if (format > RECORDING_FORMAT)
        return error_set(err,
                         "recorded in format %lld, and this ranktop reads up to %d: upgrade it",
                         (long long)format, RECORDING_FORMAT);
    if (json_unpack(header, "{s:I, s:I, s:o}", "start", &start, "interval", &interval, "nodes",
                    &nodes) < 0 ||
        interval < 1 || interval > MAX_INTERVAL_MS || start < 0 || start > MAX_EVENT_TIME)
        return error_set(err, "the header is damaged");
    json_array_foreach (nodes, i, node) {
        const char *name;
        int slots;
        if (json_unpack(node, "[si]", &name, &slots) < 0)
            return error_set(err, "the header is damaged");
        if (hostlist_add(&info->hosts, name, NULL, slots, err) < 0)
            return -1;
        const json_int_t cpus = json_integer_value(json_array_get(node, 2));
        const json_int_t node_cpus = json_integer_value(json_array_get(node, 3));
        struct host *host = &info->hosts.hosts[info->hosts.count - 1];
        host->cpus = cpus > 0 && cpus <= MAX_SLOTS ? cpus : 0;
        host->node_cpus = node_cpus > 0 && node_cpus <= MAX_SLOTS ? node_cpus : 0;
    }
    info->start = start;
    info->interval_ms = (int)interval;
    info->front_end = text_of(header, "front_end");
    info->scheduler = text_of(header, "scheduler");
    info->batch_job = text_of(header, "job");
    info->batch_job_is_part = json_is_true(json_object_get(header, "job_is_part"));
    info->knows_runtimes = json_is_true(json_object_get(header, "runtimes"));
    info->knows_limits = json_is_true(json_object_get(header, "limits"));
    info->samples = json_is_true(json_object_get(header, "sampling"));
    info->process = text_of(header, "process");
    info->label = text_of(header, "label");
    read_job(header, info);
    return info->hosts.count ? (int)(format < 1 ? 1 : format)
                             : error_set(err, "the header names no node");
}

int header_read(const char *line, struct session_info *info, struct error *err)
{
    enum { MAX_CONTAINERS = MAX_HOSTS + 64 };
    json_t *header = line ? json_load_limited(line, MAX_CONTAINERS, err) : NULL;
    if (line && !header)
        return error_set(err, "not a ranktop recording, or its header is damaged: %s", err->text);
    const int format = read_fields(header, info, err);
    json_decref(header);
    return format;
}
