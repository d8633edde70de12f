/* The trees pass through a file in memory, as pairs of texts: a node's message, and hwloc's XML. */
#include "collect/shared_topologies.h"

#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/uio.h>
#include <unistd.h>

#include "machine/sysfs.h"
#include "util/alloc.h"
#include "util/map.h"

static int file = -1;
static off_t loaded; /* bytes of it */
static struct map by_fingerprint;

static void load_one(char *line, const char *xml)
{
    AUTO_CLEAR(message_clear) struct message message = { 0 };
    struct error err;
    if (message_parse(&message, line, &err) < 0 || message.type != MESSAGE_FILES ||
        shared_topologies_find(message.files.fingerprint))
        return;
    const struct topo *topo = topo_from_xml(xml, sysfs_cpuinfo(&message.files), &err);
    if (!topo)
        return;
    struct shared_topology *shared = alloc_zeroed(1, sizeof *shared);
    *shared = (struct shared_topology){ alloc_string(line), topo };
    map_set(&by_fingerprint, message.files.fingerprint, shared);
}

void shared_topologies_load(void)
{
    struct stat status;
    if (file < 0 && (file = memfd_create("topologies", MFD_CLOEXEC)) >= 0)
        fcntl(file, F_SETFL, O_APPEND);
    if (fstat(file, &status) < 0)
        return;
    const size_t size = (size_t)(status.st_size - loaded);
    AUTO_FREE char *texts = alloc_zeroed(size + 2, 1);
    if (pread(file, texts, size, loaded) != (ssize_t)size)
        return;
    for (char *line = texts;;) {
        char *xml = line + strlen(line) + 1, *next = xml + strlen(xml) + 1;
        if (next > texts + size) /* the rest is still being written */
            return;
        load_one(line, xml);
        loaded += next - line;
        line = next;
    }
}

void shared_topologies_publish(const char *line, const char *xml)
{
    const struct iovec texts[] = { { (char *)line, strlen(line) + 1 },
                                   { (char *)xml, strlen(xml) + 1 } };
    if (file >= 0 && writev(file, texts, COUNT_OF(texts)) < 0)
        file = -1;
}

const struct shared_topology *shared_topologies_find(const char *fingerprint)
{
    return map_get(&by_fingerprint, fingerprint);
}
