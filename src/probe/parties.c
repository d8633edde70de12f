/* Finds who is at the other end of a thread's wait. */
#include "parties.h"

#include <arpa/inet.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "calls.h"
#include "procfs.h"

/* Work is counted in links of descriptors, which take 10 us each. */
enum { WORK_PER_INTERVAL = 1000, WORK_OF_TABLE = 300, MAX_DESCRIPTORS = 64 };

static party_lister *list_candidates;
static int work_left;

void parties_begin(party_lister *lister)
{
    list_candidates = lister;
    work_left = WORK_PER_INTERVAL;
}

bool parties_may_search(void)
{
    return work_left > 0;
}

/* The link's own mode tells how the descriptor was opened. */
static bool name_if_open_for(int pid, int fd, bool writing, char *file)
{
    char link[64];
    struct stat status;
    snprintf(link, sizeof link, "proc/%d/fd/%d", pid, fd);
    work_left--;
    if (lstat(link, &status) < 0 || !(status.st_mode & (writing ? S_IWUSR : S_IRUSR)))
        return false;
    call_name_descriptor(pid, fd, file);
    return true;
}

static bool has_pipe(int pid, const char *pipe, bool writing)
{
    char file[PATH_MAX];
    for (int fd = 0, closed = 0; fd < MAX_DESCRIPTORS && closed < MAX_DESCRIPTORS / 4; fd++) {
        const bool is_open = name_if_open_for(pid, fd, writing, file);
        if (is_open && strcmp(file, pipe) == 0)
            return true;
        closed = is_open ? 0 : closed + 1;
    }
    return false;
}

struct party party_of_pipe(int pid, const char *pipe, bool writes)
{
    size_t count;
    const int *candidates = list_candidates(&count);
    for (size_t i = 0; i < count && work_left > -WORK_PER_INTERVAL; i++)
        if (candidates[i] != pid && has_pipe(candidates[i], pipe, !writes))
            return (struct party){ .pid = candidates[i] };
    return (struct party){ 0 };
}

void parties_guess_file(int pid, bool is_pipe, bool writes, char *file)
{
    char other[PATH_MAX];
    int count = 0;
    for (int fd = is_pipe ? 0 : 3; fd < (is_pipe ? 2 : MAX_DESCRIPTORS); fd++) {
        if ((name_if_open_for(pid, fd, writes, other) ||
             (!is_pipe && name_if_open_for(pid, fd, !writes, other))) &&
            (is_pipe ? strncmp(other, "pipe:", 5) == 0
                     : *other == '/' && strncmp(other, "/dev/", 5) != 0 &&
                           strncmp(other, "/proc/", 6) != 0) &&
            !count++)
            memcpy(file, other, strlen(other) + 1);
    }
    if (count != 1)
        *file = '\0';
}

/* The word of that number, from 0, in a line. */
static char *word_of(char *line, int number)
{
    line += strspn(line, " ");
    while (number--) {
        line += strcspn(line, " ");
        line += strspn(line, " ");
    }
    return line;
}

/* "1: FLOCK ADVISORY WRITE PID ..." is followed by its waiters: "1: -> FLOCK ...". */
struct party party_of_lock(int pid)
{
    char *rest = procfs_read(NULL, NULL, "proc/locks");
    int holder = 0;
    work_left -= WORK_OF_TABLE;
    for (char *line; (line = strsep(&rest, "\n"));) {
        const bool waits = *word_of(line, 1) == '-';
        const int owner = (int)strtol(word_of(line, waits ? 5 : 4), NULL, 10);
        if (waits && owner == pid)
            return (struct party){ .pid = holder > 0 ? holder : 0 };
        holder = waits ? holder : owner;
    }
    return (struct party){ 0 };
}

/* "0100007F:1F90": words in the machine's own order, and the port. */
static struct party party_at(const char *hex, bool is_v6)
{
    struct party party = { 0 };
    uint32_t words[4] = { 0 };
    char address[INET6_ADDRSTRLEN], digits[9] = "";
    for (int i = 0; i < (is_v6 ? 4 : 1) && strnlen(hex, 9) == 9; i++, hex += 8)
        words[i] = (uint32_t)strtoul(memcpy(digits, hex, 8), NULL, 16);
    const unsigned long port = *hex ? strtoul(hex + 1, NULL, 16) : 0;
    if (port && inet_ntop(is_v6 ? AF_INET6 : AF_INET, words, address, sizeof address))
        snprintf(party.address, sizeof party.address, is_v6 ? "[%s]:%u" : "%s:%u", address,
                 (uint16_t)port);
    return party;
}

struct party party_of_socket(int pid, const char *socket)
{
    const unsigned long long inode = strtoull(socket + strcspn(socket, "0123456789"), NULL, 10);
    work_left -= 2 * WORK_OF_TABLE;
    for (int is_v6 = 0; is_v6 <= 1; is_v6++) {
        char *rest = procfs_read(NULL, NULL, "proc/%d/net/tcp%s", pid, is_v6 ? "6" : "");
        for (char *line; (line = strsep(&rest, "\n"));)
            if (inode && strtoull(word_of(line, 9), NULL, 10) == inode)
                return party_at(word_of(line, 2), is_v6);
    }
    return (struct party){ 0 };
}
