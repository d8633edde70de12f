/* Reads the numbers in files that the front end names. A metric has one reading for each of its
 * instances (the node, a PU, a device or a cgroup), and a reading is the sum over its files. */
#include "metrics.h"

#include <fnmatch.h>
#include <glob.h>
#include <inttypes.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "out.h"
#include "procfs.h"

enum { FIRST_READS = 3, LIMIT_EVERY = 8 }; /* a limit seldom changes once it is set */

#define NO_LIMIT (INT64_C(1) << 62) /* cgroup v1 has a huge number for none */

struct metric_file {
    char *path;
    int kept;
    int64_t last; /* -1 if it held no number */
};

struct metric_reading {
    char *instance;
    struct metric_file *files;
    size_t file_count;
    int64_t value, sent; /* -1 is unknown */
    unsigned age;        /* in samples */
    bool wanted;
    /* The reading is read once more, since what has ended may have been killed at this limit. */
    bool lingers;
};

struct metric {
    const char *name;
    int slot; /* of a `counter` request, whose sum goes into the node's row; else -1 */
    bool is_counter;
    bool is_limit, is_limited; /* the second is read only where a limit before it is set */
    bool is_of_job; /* the metric is read from the job's cgroup, for as long as that is there */
    bool needs_search, by_instance;
    const char *controller; /* NULL unless it is read from cgroups */
    const char *pattern;
    const char *key; /* or NULL */
    struct metric_reading *readings;
    size_t reading_count;
};

static struct metric *metrics;
static size_t metric_count;
static struct string_list job_cgroups; /* shell patterns for the last part of the path */

static struct metric *add_metric(struct metric metric)
{
    metrics = array_resize(metrics, metric_count, metric_count + 1, sizeof *metrics);
    metrics[metric_count] = metric;
    return &metrics[metric_count++];
}

static struct metric_reading *want_reading(struct metric *metric, const char *instance)
{
    size_t i = 0;
    while (i < metric->reading_count && strcmp(metric->readings[i].instance, instance) != 0)
        i++;
    if (i == metric->reading_count) {
        metric->readings = array_resize(metric->readings, i, i + 1, sizeof *metric->readings);
        metric->readings[metric->reading_count++] =
            (struct metric_reading){ .instance = string_copy(instance), .value = -1, .sent = -1 };
    }
    metric->readings[i].wanted = true;
    return &metric->readings[i];
}

static void add_file(struct metric_reading *reading, const char *path)
{
    const size_t count = reading->file_count++;
    reading->files = array_resize(reading->files, count, count + 1, sizeof *reading->files);
    reading->files[count] = (struct metric_file){ string_copy(path), 0, -1 };
}

/* The part of a path that stands where the pattern's first wildcard is: "cpu12". */
static void find_instance(const char *pattern, const char *path, char *instance, size_t size)
{
    for (const char *at = pattern; *at && !strchr("*?[", *at); at++)
        if (*at == '/' && strchr(path, '/'))
            path = strchr(path, '/') + 1;
    snprintf(instance, size, "%.*s", (int)strcspn(path, "/"), path);
}

static void find_files(struct metric *metric)
{
    glob_t found;
    metric->needs_search = false;
    if (glob(metric->pattern, 0, NULL, &found) != 0)
        return;
    for (size_t i = 0; i < found.gl_pathc; i++) {
        const char *path = found.gl_pathv[i];
        char instance[NAME_MAX + 1] = "";
        if (metric->by_instance)
            find_instance(metric->pattern, path, instance, sizeof instance);
        if (metric->slot < 0 || !strchr(path, '.')) /* a VLAN repeats its parent's traffic */
            add_file(want_reading(metric, instance), path);
    }
    globfree(&found);
}

void metrics_add(const char *request)
{
    char *rest = string_copy(request), *name = strsep(&rest, " ");
    const char *kind = strsep(&rest, " ");
    char *controller = strsep(&rest, " ");
    const char *scope = strsep(&controller, ":"), *pattern = strsep(&rest, " ");
    if (!pattern || (strcmp(kind, "gauge") != 0 && strcmp(kind, "counter") != 0 &&
                     strcmp(kind, "limit") != 0)) {
        free(name);
        return;
    }
    struct metric *metric = add_metric((struct metric){ .name = name,
                                                        .slot = -1,
                                                        .is_counter = strcmp(kind, "counter") == 0,
                                                        .pattern = pattern,
                                                        .key = rest });
    metric->by_instance = strcmp(scope, "pu") == 0 || strcmp(scope, "device") == 0;
    metric->needs_search = metric->by_instance || strcmp(scope, "node") == 0;
    metric->is_limit = strcmp(kind, "limit") == 0;
    metric->is_limited = strcmp(scope, "limited") == 0;
    metric->is_of_job = strcmp(scope, "job") == 0;
    if ((strcmp(scope, "cgroup") == 0 || metric->is_limited || metric->is_of_job) &&
        strchr(pattern, '%'))
        metric->controller = controller ? controller : "";
}

void metrics_add_job_cgroup(const char *pattern)
{
    string_list_add_once(&job_cgroups, pattern);
}

static bool is_job_cgroup(const char *name)
{
    for (size_t i = 0; i < job_cgroups.count; i++)
        if (fnmatch(job_cgroups.items[i], name, 0) == 0)
            return true;
    return false;
}

void metrics_add_counter(const char *request)
{
    const int slot = request[0] - '0';
    if (slot >= 0 && slot < COUNTER_SLOTS && request[1] == ' ')
        add_metric((struct metric){ .slot = slot,
                                    .is_counter = true,
                                    .needs_search = true,
                                    .pattern = string_copy(request + 2) });
}

bool metrics_use_hierarchy(const char *controller)
{
    for (size_t i = 0; i < metric_count; i++)
        if (metrics[i].controller && strcmp(metrics[i].controller, controller) == 0)
            return true;
    return false;
}

static void want_one_cgroup(struct metric *metric, const char *instance)
{
    struct metric_reading *reading = want_reading(metric, instance);
    const char *hole = strchr(metric->pattern, '%');
    char file[PATH_MAX];
    if (reading->file_count)
        return;
    snprintf(file, sizeof file, "%.*s%s%s", (int)(hole - metric->pattern), metric->pattern,
             strchr(instance, ':') + 1, hole + 1);
    add_file(reading, file);
}

/* The root's path is empty. It counts too, since in a container it is the container's cgroup. */
static void want_cgroup(struct metric *metric, const char *cgroup)
{
    char *instance = string_copy(cgroup), *path = strchr(instance, ':') + 1;
    for (char *end = strchr(path, '\0'); end; end = strrchr(path, '/')) {
        *end = '\0';
        const char *name = strrchr(path, '/');
        if (!metric->is_of_job || (name && is_job_cgroup(name + 1)))
            want_one_cgroup(metric, instance);
    }
    free(instance);
}

static void want_limited(struct metric *metric)
{
    for (size_t i = 0; i < metric->reading_count; i++)
        metric->readings[i].wanted = false;
    for (const struct metric *limit = metrics; limit < metric; limit++) {
        if (!limit->is_limit || !limit->controller ||
            strcmp(limit->controller, metric->controller) != 0)
            continue;
        for (size_t i = 0; i < limit->reading_count; i++)
            if (limit->readings[i].value >= 0)
                want_one_cgroup(metric, limit->readings[i].instance);
    }
}

void metrics_set_cgroups(const struct string_list *cgroups)
{
    for (struct metric *metric = metrics; metric && metric < metrics + metric_count; metric++) {
        if (!metric->controller || metric->is_limited)
            continue;
        const size_t length = strlen(metric->controller);
        for (size_t i = 0; !metric->is_of_job && i < metric->reading_count; i++) {
            metric->readings[i].lingers = metric->is_limit && metric->readings[i].wanted;
            metric->readings[i].wanted = false;
        }
        for (size_t i = 0; i < cgroups->count; i++)
            if (strncmp(cgroups->items[i], metric->controller, length) == 0 &&
                cgroups->items[i][length] == ':')
                want_cgroup(metric, cgroups->items[i]);
    }
}

/* The number that the text starts with or, given a key, that follows it at the start of a line. The
 * key "*" stands for any first word. */
static int64_t find_number(const char *text, const char *key)
{
    if (text && key && strcmp(key, "*") == 0) {
        text += strcspn(text, " \n");
        key = NULL;
    }
    const size_t length = key ? strlen(key) : 0;
    while (text && key && (strncmp(text, key, length) != 0 || !strchr(" \t", text[length]))) {
        text = strchr(text, '\n');
        if (text)
            text++;
    }
    if (!text)
        return -1;
    text += length + strspn(text + length, " \t");
    return *text >= '0' && *text <= '9' ? strtoll(text, NULL, 10) : -1;
}

static int64_t add_known(int64_t sum, int64_t value)
{
    if (sum < 0 || value < 0)
        return sum < 0 ? value : sum;
    return value > INT64_MAX - sum ? INT64_MAX : sum + value;
}

static int64_t read_file(const struct metric *metric, struct metric_file *file)
{
    const int64_t before = file->last;
    const char *text = procfs_read(&file->kept, NULL, "%s", file->path);
    if (!text) /* the file may be made again */
        procfs_close(&file->kept);
    file->last = find_number(text, metric->key);
    if (metric->is_limit && file->last >= NO_LIMIT)
        return -1;
    if (!metric->is_counter)
        return file->last;
    return before >= 0 && file->last >= before ? file->last - before : -1;
}

static void update_reading(const struct metric *metric, struct metric_reading *reading)
{
    const unsigned age = reading->age++;
    if (metric->is_limit && reading->wanted && age >= FIRST_READS && age % LIMIT_EVERY)
        return;
    reading->value = -1;
    for (size_t f = 0; (reading->wanted || reading->lingers) && f < reading->file_count; f++)
        reading->value = add_known(reading->value, read_file(metric, &reading->files[f]));
    if (metric->is_of_job && reading->value < 0)
        reading->wanted = false;
}

void metrics_read(void)
{
    for (size_t m = 0; m < metric_count; m++) {
        if (metrics[m].is_limited && metrics[m].controller)
            want_limited(&metrics[m]);
        if (metrics[m].needs_search)
            find_files(&metrics[m]);
        for (size_t r = 0; r < metrics[m].reading_count; r++)
            update_reading(&metrics[m], &metrics[m].readings[r]);
    }
}

int64_t metrics_counter(int slot)
{
    int64_t sum = -1;
    for (size_t i = 0; i < metric_count; i++)
        if (metrics[i].slot == slot && metrics[i].reading_count)
            sum = add_known(sum, metrics[i].readings[0].value);
    return sum;
}

static void reading_clear(struct metric_reading *reading)
{
    for (size_t i = 0; i < reading->file_count; i++) {
        procfs_close(&reading->files[i].kept);
        free(reading->files[i].path);
    }
    free(reading->files);
    free(reading->instance);
}

/* A reading that is no longer wanted goes out once more, as unknown. */
static void send_readings(struct metric *metric, bool all)
{
    size_t kept = 0;
    for (size_t i = 0; i < metric->reading_count; i++) {
        struct metric_reading *reading = &metric->readings[i];
        if (all || reading->value != reading->sent) {
            char value[24];
            snprintf(value, sizeof value, "%" PRId64, reading->value);
            out_item(metric->name);
            out_item(reading->instance);
            out_item(value);
            reading->sent = reading->value;
        }
        const bool stays = reading->wanted || reading->lingers;
        reading->lingers = false;
        if (stays)
            metric->readings[kept++] = *reading;
        else
            reading_clear(reading);
    }
    metric->reading_count = kept;
}

void metrics_send(bool all)
{
    out_list("metrics");
    for (size_t i = 0; i < metric_count; i++)
        if (metrics[i].slot < 0)
            send_readings(&metrics[i], all);
    out_list_end();
}
