/* Tells the facts of one process. */
#include "process_info.h"

#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "metrics.h"
#include "out.h"
#include "rows.h"

enum { MAX_VALUE = 255, MAX_NUMA_NODES = 1024 };

/* Each string of a file of NUL-terminated ones. */
#define EACH_STRING(at, text, len)                                                                 \
    for (const char *(at) = (text); (at) && (at) < (text) + (len); (at) += strlen(at) + 1)

struct process_directory process_directory_of(int pid, const struct procfs_stat *stat)
{
    struct process_directory home = { .pid = pid };
    const int tid = procfs_live_thread(pid, stat);
    if (tid)
        snprintf(home.path, sizeof home.path, "proc/%d/task/%d", pid, tid);
    else
        snprintf(home.path, sizeof home.path, "proc/%d", pid);
    return home;
}

static FILE *open_file(const char *directory, const char *name)
{
    char path[64];
    snprintf(path, sizeof path, "%s/%s", directory, name);
    return fopen(path, "r");
}

enum environment process_info_environment(const struct wanted *wanted,
                                          struct process_directory home)
{
    size_t len = 0;
    const char *environment = procfs_read(NULL, &len, "%s/environ", home.path);
    /* Many entries may be empty: sshd and others clear them, to make room for a title. */
    EACH_STRING (entry, environment, len)
        if (*entry &&
            string_list_have(&wanted->matches, entry, (size_t)(strchrnul(entry, '=') - entry)))
            return ENVIRONMENT_MATCHES;
    if (environment)
        return ENVIRONMENT_PLAIN;
    struct stat owner;
    if (lstat(home.path, &owner) == 0 && owner.st_uid == getuid() && owner.st_gid != getgid())
        return ENVIRONMENT_OTHER_GROUP;
    return ENVIRONMENT_CLOSED;
}

/* Only hierarchies that a metric is read from are sent. */
static void add_cgroup(struct process_info *info, const char *controller, const char *path)
{
    char cgroup[PATH_MAX];
    snprintf(cgroup, sizeof cgroup, "%s:%s", controller, strcmp(path, "/") == 0 ? "" : path);
    if (metrics_use_hierarchy(controller))
        string_list_add(&info->cgroups, cgroup);
}

/* Lines are "ID:CONTROLLERS:PATH". The cpuset controller is in version 1 if it is there, else 2. */
static void read_cgroups(struct process_info *info, const char *directory)
{
    char *rest = procfs_read(NULL, NULL, "%s/cgroup", directory);
    const char *version_1 = NULL, *version_2 = "";
    for (char *path; (path = strsep(&rest, "\n"));) {
        strsep(&path, ":");
        char *controllers = strsep(&path, ":");
        for (const char *controller; path && (controller = strsep(&controllers, ","));) {
            add_cgroup(info, controller, path);
            if (strcmp(controller, "cpuset") == 0)
                version_1 = path;
            else if (!*controller)
                version_2 = path;
        }
    }
    info->cgroup = string_copy(version_1 ? version_1 : version_2);
}

static void read_cpusets(struct process_info *info, const struct string_list *places)
{
    char *path = string_copy(info->cgroup);
    for (char *slash; (slash = strrchr(path, '/')) && slash[1]; *slash = '\0') {
        char *cpus = NULL;
        for (size_t i = 0; !cpus && i < places->count; i++) {
            const char *place = places->items[i];
            const int directory = (int)strcspn(place, " ");
            if (place[directory])
                cpus = procfs_read(NULL, NULL, "%.*s%s/%s", directory, place, path,
                                   place + directory + 1);
        }
        string_list_add(&info->cpusets, cpus ? strsep(&cpus, "\n") : "");
    }
    free(path);
}

static void read_libraries(struct string_list *found, const struct wanted *wanted,
                           const char *directory)
{
    FILE *maps = open_file(directory, "maps");
    char line[PATH_MAX + 128];
    while (maps && fgets(line, sizeof line, maps)) {
        char *path = strchr(line, '/');
        if (!path)
            continue;
        path[strcspn(path, "\n")] = '\0';
        const char *name = strrchr(path, '/') + 1;
        if (string_list_have_prefix(&wanted->libraries, name))
            string_list_add_once(found, path);
        for (size_t i = 0; i < wanted->signs.count; i++)
            if (strncmp(name, wanted->signs.items[i], strlen(wanted->signs.items[i])) == 0)
                string_list_add_once(found, wanted->signs.items[i]);
    }
    if (maps)
        fclose(maps);
}

static bool same_strings(const struct string_list *a, const struct string_list *b)
{
    bool same = a->count == b->count;
    for (size_t i = 0; same && i < a->count; i++)
        same = strcmp(a->items[i], b->items[i]) == 0;
    return same;
}

bool process_info_refresh(struct process_info *info, const struct wanted *wanted,
                          struct process_directory home, bool libraries)
{
    struct process_info now = { .has_mapped = libraries };
    read_cgroups(&now, home.path);
    read_cpusets(&now, &wanted->cpusets);
    if (libraries)
        read_libraries(&now.libraries, wanted, home.path);
    for (size_t i = 0; !libraries && i < info->libraries.count; i++)
        string_list_add(&now.libraries, info->libraries.items[i]);
    const bool same = info->cgroup && strcmp(info->cgroup, now.cgroup) == 0 &&
                      same_strings(&info->cgroups, &now.cgroups) &&
                      same_strings(&info->cpusets, &now.cpusets) &&
                      same_strings(&info->libraries, &now.libraries);
    process_info_clear(info);
    *info = now;
    return !same;
}

static void send_setting(const char *name, size_t name_len, const char *value)
{
    char setting[2 * MAX_VALUE];
    snprintf(setting, sizeof setting, "%.*s=%.*s", (int)name_len, name, MAX_VALUE, value);
    out_item(setting);
}

static void send_variables(const struct wanted *wanted, const char *directory)
{
    size_t len = 0;
    const char *environment = procfs_read(NULL, &len, "%s/environ", directory);
    out_number("readable", environment != NULL);
    out_list("variables");
    EACH_STRING (entry, environment, len) {
        const size_t name = strcspn(entry, "=");
        if (entry[name] && (string_list_have(&wanted->matches, entry, name) ||
                            string_list_have(&wanted->variables, entry, name)))
            send_setting(entry, name, entry + name + 1);
    }
    out_list_end();
}

static void send_options(const struct wanted *wanted, const char *directory)
{
    size_t len = 0;
    const char *line = procfs_read(NULL, &len, "%s/cmdline", directory);
    int operands = 0;
    out_list("options");
    EACH_STRING (word, line, len) {
        const size_t name = strcspn(word, "=");
        if (word != line && *word != '-')
            operands++;
        if (string_list_have(&wanted->options, word, name) && word + name + 1 < line + len)
            send_setting(word, name, word + name + 1);
    }
    out_list_end();
    out_number("operands", operands);
}

static void send_strings(const char *key, const struct string_list *list)
{
    out_list(key);
    for (size_t i = 0; i < list->count; i++)
        out_item(list->items[i]);
    out_list_end();
}

void process_info_send(const struct process_info *info, const struct wanted *wanted,
                       struct process_directory home, const struct procfs_stat *stat)
{
    char path[64], program[PATH_MAX] = "";
    struct stat owner;
    const bool has_owner = lstat(home.path, &owner) == 0;
    snprintf(path, sizeof path, "%s/exe", home.path);
    const bool has_program = readlink(path, program, sizeof program - 1) > 0;

    out_begin("process");
    out_number("pid", home.pid);
    out_number("parent", stat->parent);
    out_number("start", stat->start);
    out_number("flags", stat->flags);
    out_number("tty", stat->tty != 0);
    out_number("uid", has_owner ? (long long)owner.st_uid : -1);
    out_number("gid", has_owner ? (long long)owner.st_gid : -1);
    out_text("name", stat->name);
    out_text("program", has_program ? program : "");
    send_variables(wanted, home.path);
    send_options(wanted, home.path);
    out_text("cgroup", info->cgroup ? info->cgroup : "");
    send_strings("cgroups", &info->cgroups);
    send_strings("cpusets", &info->cpusets);
    send_strings("libraries", &info->libraries);
    out_end();
}

void process_info_send_memory(struct process_directory home)
{
    FILE *maps = open_file(home.path, "numa_maps");
    if (!maps)
        return;
    long long kib[MAX_NUMA_NODES] = { 0 };
    char *line = NULL;
    size_t room = 0;
    while (getline(&line, &room, maps) > 0) {
        /* Files are cached wherever they were first read, and interleaving is meant. */
        const char *anonymous = strstr(line, " anon="), *size = strstr(line, " kernelpagesize_kB=");
        if (!anonymous || strstr(line, "interleave"))
            continue;
        const long page = size ? strtol(strchr(size, '=') + 1, NULL, 10) : getpagesize() / 1024;
        for (char *at = strstr(anonymous, " N"); at; at = strstr(at, " N")) {
            const unsigned long numa = strtoul(at + 2, &at, 10);
            if (*at == '=' && numa < MAX_NUMA_NODES)
                kib[numa] += strtoll(at + 1, &at, 10) * page;
        }
    }
    free(line);
    fclose(maps);
    out_begin("memory");
    out_number("pid", home.pid);
    for (int numa = 0; numa < MAX_NUMA_NODES; numa++)
        if (kib[numa])
            ROWS_ADD(numa, kib[numa]);
    rows_send("numa");
    out_end();
}

void process_info_clear(struct process_info *info)
{
    free(info->cgroup);
    string_list_clear(&info->cgroups);
    string_list_clear(&info->cpusets);
    string_list_clear(&info->libraries);
    *info = (struct process_info){ 0 };
}
