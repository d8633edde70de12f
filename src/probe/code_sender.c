/* Sends parts of programs and libraries: never their data or their constants. */
#include "code_sender.h"

#include <elf.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "code.h"
#include "out.h"
#include "protocol/file_id.h"

enum { MAX_ASKED = 256, MAX_SECTIONS = 256, MAX_NAME_BYTES = 8192, PATIENCE_MS = 3000 };

static struct {
    long number;
    int pid;
} asked[MAX_ASKED];
static size_t asked_count;

/* Of the first that is asked for. */
static struct {
    pid_t pid; /* or 0 */
    int fd;
    int64_t heard_ms;
    size_t used;
} child;
static pid_t abandoned; /* or 0 */

static void send_piece(uint64_t offset, const void *bytes, size_t size)
{
    out_begin("piece");
    out_number("number", asked->number);
    out_number("offset", (long long)offset);
    out_key("hex");
    putchar('"');
    for (const unsigned char *at = bytes; size--; at++) {
        putchar_unlocked("0123456789abcdef"[*at >> 4]);
        putchar_unlocked("0123456789abcdef"[*at & 15]);
    }
    putchar('"');
    out_end();
}

static void send_range(int fd, uint64_t offset, uint64_t size)
{
    static char bytes[CODE_PIECE_BYTES];
    for (ssize_t got; size; offset += (uint64_t)got, size -= (uint64_t)got) {
        got = pread(fd, bytes, size < sizeof bytes ? size : sizeof bytes, (off_t)offset);
        if (got <= 0)
            _exit(EXIT_FAILURE);
        send_piece(offset, bytes, (size_t)got);
    }
}

/* The most needed first: rules and exported names, all names, lines, and the code that shows which
 * function a call is to. */
enum need { NEED_RULES, NEED_NAMES, NEED_LINES, NEED_CALLS, NEED_NONE };

static enum need need_of(const Elf64_Shdr *section, const char *name)
{
    enum { MAX_CODE_BYTES = 4 << 20 };
    if (section->sh_type == SHT_NOBITS)
        return NEED_NONE;
    if (section->sh_type == SHT_SYMTAB || strcmp(name, ".strtab") == 0)
        return NEED_NAMES;
    if (section->sh_type == SHT_DYNSYM || section->sh_type == SHT_STRTAB ||
        section->sh_type == SHT_NOTE || strncmp(name, ".eh_frame", 9) == 0)
        return NEED_RULES;
    if (strncmp(name, ".debug_", 7) == 0 && strncmp(name, ".debug_loc", 10) != 0)
        return NEED_LINES;
    return (section->sh_flags & SHF_EXECINSTR || section->sh_type == SHT_RELA) &&
                   section->sh_size <= MAX_CODE_BYTES
               ? NEED_CALLS
               : NEED_NONE;
}

/* A section that is left out is marked as having no bytes. The table comes last, so that the file
 * has its whole size. */
static bool send_file(int fd)
{
    static Elf64_Shdr sections[MAX_SECTIONS];
    static char names[MAX_NAME_BYTES];
    enum need needs[MAX_SECTIONS];
    Elf64_Ehdr header;
    uint64_t sizes[NEED_NONE + 1] = { 0 }, left = MAX_SENT_CODE_BYTES - 2 * CODE_PIECE_BYTES;
    if (pread(fd, &header, sizeof header, 0) != sizeof header || header.e_shnum > MAX_SECTIONS ||
        header.e_shstrndx >= header.e_shnum)
        return false;
    const size_t size = header.e_shnum * sizeof *sections;
    if (pread(fd, sections, size, (off_t)header.e_shoff) != (ssize_t)size ||
        pread(fd, names, sizeof names - 1, (off_t)sections[header.e_shstrndx].sh_offset) <= 0)
        return false;
    send_range(fd, 0, FILE_ID_PAGE);
    for (size_t i = 0; i < header.e_shnum; i++) {
        needs[i] = need_of(&sections[i], names + sections[i].sh_name % sizeof names);
        sizes[needs[i]] += sections[i].sh_size;
    }
    for (enum need need = 0; need <= NEED_NONE; need++) {
        const bool is_sent = need < NEED_NONE && sizes[need] <= left;
        left -= is_sent ? sizes[need] : 0;
        for (size_t i = 1; i < header.e_shnum; i++) {
            if (needs[i] == need && is_sent)
                send_range(fd, sections[i].sh_offset, sections[i].sh_size);
            else if (needs[i] == need)
                sections[i].sh_type = SHT_NOBITS;
        }
    }
    send_piece(header.e_shoff, sections, size);
    return true;
}

static bool start_child(void)
{
    int ends[2];
    const pid_t self = getpid();
    if (fflush(stdout) != 0 || pipe(ends) < 0)
        return false;
    const pid_t pid = fork();
    if (!pid) {
        prctl(PR_SET_PDEATHSIG, SIGKILL);
        if (getppid() != self || dup2(ends[1], STDOUT_FILENO) < 0)
            _exit(EXIT_FAILURE);
        close(STDIN_FILENO); /* the connection must end even if this process cannot */
        close(STDERR_FILENO);
        const int fd = code_open(asked->number, asked->pid);
        _exit(fd >= 0 && send_file(fd) && fflush(stdout) == 0 ? EXIT_SUCCESS : EXIT_FAILURE);
    }
    close(ends[1]);
    fcntl(child.fd = ends[0], F_SETFL, O_NONBLOCK);
    if (pid < 0)
        close(child.fd);
    child.pid = pid > 0 ? pid : 0;
    child.used = 0;
    return child.pid;
}

static void finish(bool is_whole)
{
    out_begin("piece");
    out_number("number", asked->number);
    out_number("whole", is_whole);
    out_end();
    memmove(asked, asked + 1, --asked_count * sizeof *asked);
}

/* While a child that was killed is still there, another would hang too. */
static bool start_next(int64_t now_ms)
{
    if (abandoned && waitpid(abandoned, NULL, WNOHANG))
        abandoned = 0;
    for (; !child.pid && asked_count; child.heard_ms = now_ms)
        if (abandoned || !start_child())
            finish(false);
    return child.pid;
}

void code_sender_ask(long number, int pid)
{
    if (asked_count < MAX_ASKED) {
        asked[asked_count].number = number;
        asked[asked_count++].pid = pid;
    }
}

/* Only whole lines are passed on, since samples come between them. */
int code_sender_step(int64_t now_ms)
{
    static char lines[4 * CODE_PIECE_BYTES];
    if (!start_next(now_ms))
        return -1;
    const ssize_t got = read(child.fd, lines + child.used, sizeof lines - child.used);
    if (got > 0) {
        const char *last = memrchr(lines, '\n', child.used += (size_t)got);
        const size_t size = last ? (size_t)(last + 1 - lines) : 0;
        fwrite(lines, 1, size, stdout);
        memmove(lines, lines + size, child.used -= size);
        child.heard_ms = now_ms;
    }
    if (got && now_ms - child.heard_ms < PATIENCE_MS)
        return child.fd;
    int status = 1;
    if (got)
        kill(abandoned = child.pid, SIGKILL);
    else
        waitpid(child.pid, &status, 0);
    close(child.fd);
    child.pid = 0;
    finish(status == 0);
    return start_next(now_ms) ? child.fd : -1;
}
