/* The lines of GNU parallel's sshloginfile.
 *
 *     line  = login { , login }
 *     login = [@groups/] [cpus/] ( [ssh-command options] [user[:password]@]host[:port]  |  : ) */
#include "hosts/sshlogin.h"

#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

#include "util/alloc.h"
#include "util/text.h"

#define DIGITS "0123456789"
#define BLANKS " \t\r\n"

/* The length up to the first of `ends` that is outside quotes and brackets. */
static size_t span_to(const char *text, const char *ends)
{
    size_t length = 0;
    for (char closing = '\0'; text[length] && (closing || !strchr(ends, text[length])); length++) {
        if (text[length] == closing)
            closing = '\0';
        else if (!closing && strchr("'\"[", text[length]))
            closing = (char)(text[length] == '[' ? ']' : text[length]);
    }
    return length;
}

/* Cut off the text up to one of `ends`. NULL if nothing is left. */
static char *take(char **rest, const char *ends)
{
    char *start = *rest + strspn(*rest, BLANKS), *end = start + span_to(start, ends);
    const bool is_empty = !*start;
    *rest = *end ? end + 1 : end;
    *end = '\0';
    return is_empty ? NULL : start;
}

/* A machine may be called "ssh", and be followed by its slots or a setting. */
static bool starts_with_command(const char *text)
{
    static const char *const commands[] = { "*ssh", "rsh", "*/rsh", NULL };
    const size_t length = strcspn(text, "," BLANKS);
    const char *next = text + length + strspn(text + length, BLANKS);
    const size_t next_length = strcspn(next, ",=" BLANKS);
    if (strspn(next, DIGITS) == next_length || (*next != '-' && next[next_length] == '='))
        return false;
    AUTO_FREE char *word = alloc_printf("%.*s", (int)length, text);
    return text_matches(word, commands);
}

static size_t groups_length(const char *login)
{
    const size_t length = strcspn(login, "/," BLANKS);
    return *login == '@' && login[length] == '/' ? length + 1 : 0;
}

static size_t cpus_length(const char *login)
{
    const size_t length = strspn(login, DIGITS);
    return length && login[length] == '/' ? length + 1 : 0;
}

static bool is_word(const char *text, const char *word)
{
    if (!text_starts(text, word))
        return false;
    text += strlen(word);
    return strchr(",", text[strspn(text, BLANKS)]) != NULL;
}

static bool is_parallel_line(const char *line)
{
    for (;; line++) {
        line += strspn(line, BLANKS);
        if (groups_length(line) || cpus_length(line) || starts_with_command(line) ||
            is_word(line, ":") || is_word(line, "..") || is_word(line, "-"))
            return true;
        line += span_to(line, ",");
        if (!*line)
            return false;
    }
}

/* Move past an ssh command and its options. Returns the word after them, or NULL. */
static char *skip_command(char **rest, const char **user)
{
    static const char options_with_value[] = "BbcDEeFIiJLlmOoPpQRSWw";
    take(rest, BLANKS);
    for (char *word; (word = take(rest, BLANKS));) {
        if (*word != '-')
            return word;
        const char *letter = strpbrk(word, options_with_value);
        const char *value = !letter ? NULL : letter[1] ? letter + 1 : take(rest, BLANKS);
        if (letter && *letter == 'l')
            *user = value;
    }
    return NULL;
}

static void cut_port(char *host)
{
    char *colon = strrchr(host, ':');
    if (colon && colon > host && (colon == strchr(host, ':') || colon[-1] == ']'))
        *colon = '\0';
}

static int rewrite_login(char *login, struct buffer *out, struct error *err)
{
    login += groups_length(login);
    const long cpus = cpus_length(login) ? strtol(login, NULL, 10) : 1;
    login += cpus_length(login);
    if (is_word(login, "..") || is_word(login, "-"))
        return error_set(err, "'%s' stands for the hosts in %s: give those with another -f",
                         *login == '-' ? "-" : "..",
                         *login == '-' ? "standard input" : "~/.parallel/sshloginfile");
    const char *user = NULL;
    char *host = starts_with_command(login) ? skip_command(&login, &user) : take(&login, BLANKS);
    if (!host || !host[strspn(host, DIGITS)])
        return error_set(err, "a host name must end this login for GNU parallel");
    const char *extra = take(&login, BLANKS);
    if (extra)
        return error_set(err, "'%.60s' follows the host, which must end a login for GNU parallel",
                         extra);
    char *at = strrchr(host, '@');
    if (at) {
        *at = host[strcspn(host, ":")] = '\0';
        user = host;
        host = at + 1;
    }
    cut_port(host);
    buffer_printf(out, "%s%s%s slots=%ld ", user ? user : "", user ? "@" : "",
                  strcmp(host, ":") == 0 ? "localhost" : host, cpus);
    return 1;
}

int sshlogin_rewrite(const char *line, struct buffer *out, struct error *err)
{
    if (!is_parallel_line(line))
        return 0;
    char *copy = alloc_string(line), *rest = copy;
    int result = 1;
    for (char *login; result > 0 && (login = take(&rest, ","));)
        if (*login)
            result = rewrite_login(login, out, err);
    free(copy);
    return result;
}
