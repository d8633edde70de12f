/* Tells which GPUs the watched processes use: by AMD's KFD, by DRM's fdinfo, or by nvidia-smi. */
#include "gpu_use.h"

#include <glob.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "facts.h"
#include "nvidia_smi.h"
#include "out.h"
#include "procfs.h"

enum { FIRST_SAMPLES = 3, USERS_EVERY_MS = 9500, LINKS_EVERY_MS = 30000 };
enum driver { DRIVER_NVIDIA, DRIVER_KFD, DRIVER_DRM, DRIVER_COUNT };

static struct user {
    int pid;
    enum driver driver;
} * users;
static size_t user_count;

void gpu_use_note(int pid, const struct string_list *mapped)
{
    static const char *const signs[DRIVER_COUNT] = { "/dev/nvidia", "/dev/kfd",
                                                     "/libze_intel_gpu" };
    for (enum driver driver = 0; driver < DRIVER_COUNT; driver++) {
        size_t i = 0;
        while (i < mapped->count && !strstr(mapped->items[i], signs[driver]))
            i++;
        if (i == mapped->count)
            continue;
        users = array_resize(users, user_count, user_count + 1, sizeof *users);
        users[user_count++] = (struct user){ pid, driver };
    }
}

static void send_use(int pid, const char *kind, const char *gpu, long long amount)
{
    char item[96];
    snprintf(item, sizeof item, "%d %s %.*s %lld", pid, kind, (int)strcspn(gpu, " \n"), gpu,
             amount);
    out_item(item);
}

static void send_kfd(int pid)
{
    char pattern[64];
    glob_t found;
    snprintf(pattern, sizeof pattern, "sys/class/kfd/kfd/proc/%d/queues/*/gpuid", pid);
    const bool has_queues = glob(pattern, 0, NULL, &found) == 0;
    snprintf(pattern, sizeof pattern, "sys/class/kfd/kfd/proc/%d/vram_*", pid);
    if (!has_queues && glob(pattern, 0, NULL, &found) != 0)
        return;
    for (size_t i = 0; i < found.gl_pathc; i++) {
        const char *text = procfs_read(NULL, NULL, "%s", found.gl_pathv[i]);
        if (text && has_queues)
            send_use(pid, "queue", text, 1);
        else if (text)
            send_use(pid, "vram", strrchr(found.gl_pathv[i], '_') + 1, strtoll(text, NULL, 10));
    }
    globfree(&found);
}

/* i915 counts the time of its engines, and xe their cycles. */
static void send_descriptor(int pid, int fd)
{
    char *rest = procfs_read(NULL, NULL, "proc/%d/fdinfo/%d", pid, fd);
    const char *address = NULL;
    long long work = 0;
    for (char *value; (value = strsep(&rest, "\n"));) {
        const char *key = strsep(&value, ":");
        if (value && strcmp(key, "drm-pdev") == 0)
            address = value + strspn(value, " \t");
        else if (value &&
                 (strcmp(key, "drm-engine-compute") == 0 || strcmp(key, "drm-engine-render") == 0 ||
                  strcmp(key, "drm-cycles-ccs") == 0))
            work += strtoll(value, NULL, 10) / 1000;
    }
    if (address)
        send_use(pid, "work", address, work);
}

static void send_drm(int pid)
{
    char path[64], target[sizeof "/dev/dri/" - 1];
    size_t count;
    snprintf(path, sizeof path, "proc/%d/fd", pid);
    int *descriptors = procfs_list(path, &count);
    for (size_t i = 0; i < count; i++) {
        snprintf(path, sizeof path, "proc/%d/fd/%d", pid, descriptors[i]);
        if (readlink(path, target, sizeof target) == sizeof target &&
            memcmp(target, "/dev/dri/", sizeof target) == 0)
            send_descriptor(pid, descriptors[i]);
    }
    free(descriptors);
}

static void send_users(void)
{
    out_list("gpu_users");
    for (size_t i = 0; i < user_count; i++) {
        if (users[i].driver == DRIVER_KFD)
            send_kfd(users[i].pid);
        else if (users[i].driver == DRIVER_DRM)
            send_drm(users[i].pid);
    }
    out_list_end();
}

void gpu_use_send(const struct wanted *wanted, int64_t elapsed_ms)
{
    static int64_t users_ms, links_ms;
    static size_t last_count;
    static unsigned age; /* of the present users, in samples */
    bool has_nvidia = false;
    for (size_t i = 0; i < user_count; i++)
        has_nvidia = has_nvidia || users[i].driver == DRIVER_NVIDIA;
    age = user_count == last_count ? age + 1 : 0;
    users_ms += elapsed_ms;
    links_ms += elapsed_ms;
    const bool is_due = user_count && (age < FIRST_SAMPLES || users_ms >= USERS_EVERY_MS);
    nvidia_smi_step(has_nvidia && wanted->may_run_nvidia_smi, is_due, wanted->interval_ms);
    if (is_due) {
        send_users();
        users_ms = 0;
    }
    if (user_count && (age == 1 || links_ms >= LINKS_EVERY_MS)) {
        facts_send_devices(wanted);
        links_ms = 0;
    }
    last_count = user_count;
    user_count = 0;
}
