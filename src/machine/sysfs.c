/* Has hwloc build a tree from a node's files. */
#include "machine/sysfs.h"

#include <errno.h>
#include <fcntl.h>
#include <ftw.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "machine/cpus.h"
#include "util/alloc.h"

enum { HWLOC_SECONDS = 20, EXIT_UNUSABLE = 1, EXIT_INCOMPLETE = 2, EXIT_TOO_LARGE = 3 };
enum { HWLOC_BYTES = 1 << 30, MAX_XML = 64 << 20 };

/* The content of one of the files, or NULL. */
static const char *sysfs_file(const struct message_files *files, const char *path)
{
    for (size_t i = 0; i < files->files.count; i += 2)
        if (strcmp(files->files.items[i], path) == 0)
            return files->files.items[i + 1];
    return NULL;
}

static int write_file(int root, const char *path, const char *content)
{
    const int flags = O_WRONLY | O_CREAT | O_EXCL | O_NOFOLLOW;
    errno = EINVAL;
    if (*path == '/' || strstr(path, ".."))
        return -1;
    int fd = openat(root, path, flags, 0600);
    if (fd < 0 && errno == ENOENT) {
        AUTO_FREE char *directory = alloc_string(path);
        for (char *slash = directory; (slash = strchr(slash, '/')); *slash++ = '/') {
            *slash = '\0';
            mkdirat(root, directory, 0700);
        }
        fd = openat(root, path, flags, 0600);
    }
    if (fd < 0)
        return -1;
    errno = ENOSPC; /* what a short write means */
    const bool written = write(fd, content, strlen(content)) == (ssize_t)strlen(content);
    const int code = errno;
    close(fd);
    errno = code;
    return written ? 0 : -1;
}

/* An offline CPU has no topology folder, but old versions of hwloc look into that of CPU 0 to learn
 * which files the kernel has. */
static int write_names_for_cpu_0(int root, const struct message_files *files)
{
    const char *name = "thread_siblings";
    for (size_t i = 0; i < files->files.count; i += 2) {
        if (strstr(files->files.items[i], "/cpu0/topology/"))
            return 0;
        if (strstr(files->files.items[i], "/topology/core_cpus"))
            name = "core_cpus";
    }
    const char *online = sysfs_file(files, "sys/devices/system/cpu/online");
    return online && *online != '0'
               ? write_file(root, text_label("sys/devices/system/cpu/cpu0/topology/%s", name).text,
                            "")
               : 0;
}

static int write_files(const char *directory, const struct message_files *files)
{
    const int root = open(directory, O_PATH | O_DIRECTORY);
    int result = write_file(root, "proc/hwloc-nofile-info",
                            text_label("Architecture: %.40s\n", files->machine).text);
    for (size_t i = 0; result == 0 && i < files->files.count; i += 2)
        result = write_file(root, files->files.items[i], files->files.items[i + 1]);
    if (result == 0)
        result = write_names_for_cpu_0(root, files);
    const int code = errno;
    close(root);
    errno = code;
    return result;
}

static int remove_entry(const char *path, const struct stat *status, int type, struct FTW *walk)
{
    (void)status, (void)type, (void)walk;
    return remove(path);
}

/* One large number in a file makes hwloc allocate bitmaps of that many bits. */
static void limit_memory(void)
{
    char sizes[128] = "";
    const int fd = open("/proc/self/statm", O_RDONLY);
    if (fd >= 0 && read(fd, sizes, sizeof sizes - 1) > 0) {
        const rlim_t most = strtoull(sizes, NULL, 10) * (rlim_t)getpagesize() + HWLOC_BYTES;
        setrlimit(RLIMIT_AS, &(struct rlimit){ most, most });
    }
    close(fd);
}

static bool is_within_limit(hwloc_const_bitmap_t set)
{
    return hwloc_bitmap_next(set, MAX_PUS - 1) < 0;
}

/* The parent must be able to do the same without hwloc aborting. */
static bool can_be_read_back(const char *xml, int length)
{
    hwloc_topology_t copy;
    return hwloc_topology_init(&copy) == 0 &&
           hwloc_topology_set_flags(copy, HWLOC_TOPOLOGY_FLAG_INCLUDE_DISALLOWED) == 0 &&
           hwloc_topology_set_xmlbuffer(copy, xml, length) == 0 && hwloc_topology_load(copy) == 0;
}

static int run_hwloc(const char *directory, const char *online)
{
    hwloc_topology_t tree;
    char *xml;
    int length;
    alarm(HWLOC_SECONDS);
    setrlimit(RLIMIT_CORE, &(struct rlimit){ 0, 0 });
    limit_memory();
    setenv("HWLOC_FSROOT", directory, 1);
    setenv("HWLOC_COMPONENTS", "linux,stop", 1); /* or this machine's CPUID gets mixed in */
    if (hwloc_topology_init(&tree) < 0 ||
        hwloc_topology_set_flags(tree, HWLOC_TOPOLOGY_FLAG_INCLUDE_DISALLOWED) < 0 ||
        hwloc_topology_load(tree) < 0)
        return EXIT_UNUSABLE;
    if (!is_within_limit(hwloc_topology_get_complete_cpuset(tree)) ||
        !is_within_limit(hwloc_topology_get_complete_nodeset(tree)))
        return EXIT_TOO_LARGE;
    /* hwloc says nothing of files that are missing. */
    if (online &&
        !hwloc_bitmap_isequal(cpus_parse(online), hwloc_topology_get_topology_cpuset(tree)))
        return EXIT_INCOMPLETE;
    unsetenv("HWLOC_FSROOT");
    unsetenv("HWLOC_COMPONENTS");
    if (hwloc_topology_export_xmlbuffer(tree, &xml, &length, 0) < 0 || length > MAX_XML ||
        !can_be_read_back(xml, length))
        return EXIT_UNUSABLE;
    return fputs(xml, stdout) < 0 || fflush(stdout) != 0 ? EXIT_UNUSABLE : EXIT_SUCCESS;
}

static int load(const char *directory, const struct message_files *files, struct error *err)
{
    const char *listed = sysfs_file(files, "sys/devices/system/cpu/online");
    const pid_t pid = fork();
    if (pid == 0)
        _exit(run_hwloc(directory, listed ? strndup(listed, strcspn(listed, "\n")) : NULL));
    int status;
    if (pid < 0 || waitpid(pid, &status, 0) < 0)
        return error_set(err, "cannot run hwloc: %s", strerror(errno));
    if (WIFEXITED(status) && WEXITSTATUS(status) == EXIT_INCOMPLETE)
        return error_set(err, "its topology files do not cover its online CPUs");
    if (WIFEXITED(status) && WEXITSTATUS(status) == EXIT_TOO_LARGE)
        return error_set(err, "its topology is past the limit of %d CPUs", MAX_PUS);
    return status ? error_set(err, "hwloc cannot read its topology files") : 0;
}

static bool is_about_names(int code)
{
    return code == EINVAL || code == EEXIST || code == ENOTDIR || code == EISDIR ||
           code == ENAMETOOLONG;
}

/* hwloc would take many seconds over a "cpu4000000000". */
static bool is_numbered_past_limit(const struct message_files *files)
{
    static const char digits[] = "0123456789";
    for (size_t i = 0; i < files->files.count; i += 2)
        for (const char *at = files->files.items[i]; (at = strpbrk(at, digits));
             at += strspn(at, digits))
            if (strtoul(at, NULL, 10) >= MAX_PUS)
                return true;
    return false;
}

int sysfs_print_xml(const struct message_files *files, struct error *err)
{
    if (is_numbered_past_limit(files))
        return error_set(err, "its topology is past the limit of %d CPUs", MAX_PUS);
    const char *const places[] = { "/dev/shm", getenv("TMPDIR"), "/tmp", "/var/tmp" };
    for (size_t i = 0; i < COUNT_OF(places); i++) {
        if (!places[i])
            continue;
        AUTO_FREE char *directory = alloc_printf("%s/ranktop.XXXXXX", places[i]);
        const bool made = mkdtemp(directory), written = made && write_files(directory, files) == 0;
        const bool misnamed = made && !written && is_about_names(errno);
        int result = -1;
        if (written)
            result = load(directory, files, err);
        else if (misnamed)
            error_set(err, "its topology files have impossible names");
        else
            error_set(
                err,
                "no temporary directory on this machine takes its topology files (%s): set TMPDIR",
                strerror(errno));
        if (made)
            nftw(directory, remove_entry, 8, FTW_DEPTH | FTW_PHYS);
        if (written || misnamed)
            return result;
    }
    return -1;
}

struct cpuinfo *sysfs_cpuinfo(const struct message_files *files)
{
    const char *text = sysfs_file(files, "proc/cpuinfo");
    return cpuinfo_parse(files->machine, text ? text : "", text ? strlen(text) : 0);
}
