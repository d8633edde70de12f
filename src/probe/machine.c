/* Tells what does not change from sample to sample. */
#include "machine.h"

#include <glob.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/utsname.h>
#include <unistd.h>

#include "facts.h"
#include "out.h"
#include "procfs.h"

const char *machine_identity(void)
{
    static char identity[96];
    if (!*identity) {
        char space[64] = "";
        if (readlink("proc/self/ns/pid", space, sizeof space - 1) < 0)
            *space = '\0';
        const char *inode = space + strcspn(space, "0123456789");
        const char *boot = getenv("RANKTOP_PROBE_BOOT_ID");
        if (!boot)
            boot = procfs_read(NULL, NULL, "proc/sys/kernel/random/boot_id");
        snprintf(identity, sizeof identity, "%.36s.%lu", boot ? boot : "",
                 strtoul(inode, NULL, 10));
        identity[strcspn(identity, "\n")] = '\0';
    }
    return identity;
}

/* Cut out the lines that differ between equal machines, such as the clock rate. */
static size_t drop_ignored(char *text, size_t len, const struct string_list *ignored)
{
    size_t kept = 0;
    for (size_t at = 0; at < len;) {
        const char *end = memchr(text + at, '\n', len - at);
        const size_t length = end ? (size_t)(end - text) + 1 - at : len - at;
        if (!string_list_have_prefix(ignored, text + at)) {
            memmove(text + kept, text + at, length);
            kept += length;
        }
        at += length;
    }
    text[kept] = '\0';
    return kept;
}

static uint64_t walk_topology(const struct wanted *wanted, bool send)
{
    uint64_t hash = HASH_START;
    for (size_t p = 0; p < wanted->topology.count; p++) {
        glob_t found;
        if (glob(wanted->topology.items[p], 0, NULL, &found) != 0)
            continue;
        for (size_t i = 0; i < found.gl_pathc; i++) {
            const char *path = found.gl_pathv[i];
            size_t len = 0;
            char *text = procfs_read(NULL, &len, "%s", path);
            struct stat status;
            /* hwloc needs only the names of some directories. */
            if (!text && (stat(path, &status) < 0 || !S_ISDIR(status.st_mode)))
                continue;
            if (text)
                len = drop_ignored(text, len, &wanted->ignored);
            hash = hash_bytes(hash_bytes(hash, path, strlen(path) + 1), text, len);
            if (send) {
                out_item(path);
                putchar(',');
                out_string(text, len);
            }
        }
        globfree(&found);
    }
    return hash;
}

static const char *machine_type(const struct utsname *system)
{
    const char *pretended = getenv("RANKTOP_PROBE_MACHINE");
    return pretended ? pretended : system->machine;
}

static void send_fingerprint(uint64_t hash, const char *machine)
{
    out_key("fingerprint");
    printf("\"n%016" PRIx64 "\"", hash_bytes(hash, machine, strlen(machine)));
    out_text("machine", machine);
}

void machine_send_hello(const struct wanted *wanted, bool again)
{
    struct utsname system;
    uname(&system);
    out_begin("hello");
    out_number("version", PROTOCOL_VERSION);
    out_text("probe", "native");
    out_number("again", again);
    out_list("capabilities");
    out_item("metrics");
    out_item("sampling");
    out_item("clock");
    out_item("waits");
    out_list_end();
    out_text("id", machine_identity());
    out_number("uid", getuid());
    out_number("gid", getgid());
    send_fingerprint(walk_topology(wanted, false), machine_type(&system));
    out_text("kernel", system.release);
    facts_send(wanted);
    facts_send_devices(wanted);
    out_end();
}

void machine_send_files(const struct wanted *wanted)
{
    struct utsname system;
    uname(&system);
    out_begin("files");
    out_list("files");
    const uint64_t hash = walk_topology(wanted, true);
    out_list_end();
    send_fingerprint(hash, machine_type(&system));
    out_end();
}

void machine_send_located(char *request)
{
    char *path = request;
    const char *name = strsep(&path, " ");
    char *real = path ? realpath(path + strspn(path, "/"), NULL) : NULL;
    struct stat status;
    if (real && stat(real, &status) == 0) {
        out_begin("located");
        out_text("name", name);
        out_text("file", strrchr(real, '/') + 1);
        out_number("size", status.st_size);
        out_end();
    }
    free(real);
}
