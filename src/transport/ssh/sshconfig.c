/* Reads ssh configuration files.
 *
 * libssh has a reader, but it matches Host lines against the latest HostName rather than the name
 * that was asked for, and passes over whatever it does not know. */
#include "transport/ssh/sshconfig.h"

#include <ctype.h>
#include <errno.h>
#include <fnmatch.h>
#include <glob.h>
#include <pwd.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "util/alloc.h"
#include "util/text.h"

enum { MAX_INCLUDE_DEPTH = 16, MAX_LINES = 1 << 20 };

static const char blanks[] = " \t\r\n";

bool sshconfig_is_absent(int code)
{
    return code == ENOENT || code == ENOTDIR || code == EACCES;
}

/* Returns the value, having cut the line down to its keyword. NULL if it holds no setting. */
static char *split(char *line)
{
    char *value = line;
    strsep(&value, " \t=");
    if (!value || *line == '#')
        return NULL;
    text_lower(line);
    value += strspn(value, " \t=");
    size_t end = 0;
    while (value[end] && !(isblank((unsigned char)value[end]) && value[end + 1] == '#'))
        end++;
    while (end && strchr(blanks, value[end - 1]))
        end--;
    value[end] = '\0';
    /* ssh takes the value of ProxyJump and ProxyCommand as it stands. */
    if (end > 1 && !text_starts(line, "proxy") && *value == '"' &&
        strchr(value + 1, '"') == value + end - 1) {
        value[end - 1] = '\0';
        value++;
    }
    return value;
}

static void read_file(struct sshconfig *config, const char *path, const char *base, size_t outer,
                      int depth);

static char *absolute_path(const struct sshconfig *config, const char *base, const char *path)
{
    if (text_starts(path, "~/"))
        return alloc_printf("%s%s", config->home, path + 1);
    return *path == '/' ? alloc_string(path) : alloc_printf("%s/%s", base, path);
}

static void include(struct sshconfig *config, char *patterns, const char *base, size_t block,
                    int depth)
{
    for (const char *word; (word = strsep(&patterns, " \t\""));) {
        AUTO_FREE char *pattern = absolute_path(config, base, word);
        glob_t found;
        if (strpbrk(word, "%$") || depth >= MAX_INCLUDE_DEPTH || config->count > MAX_LINES) {
            error_set(&config->error, "only ssh can follow 'Include %s'", word);
        } else if (*word && glob(pattern, 0, NULL, &found) == 0) {
            for (size_t i = 0; i < found.gl_pathc && !*config->error.text; i++)
                read_file(config, found.gl_pathv[i], base, block, depth + 1);
            globfree(&found);
        }
    }
}

static void read_file(struct sshconfig *config, const char *path, const char *base, size_t outer,
                      int depth)
{
    FILE *file = fopen(path, "re");
    if (!file) {
        if (!sshconfig_is_absent(errno))
            error_set(&config->error, "%s: %s", path, strerror(errno));
        return;
    }
    AUTO_FREE char *text = NULL;
    for (size_t room = 0, block = outer; getline(&text, &room, file) > 0;) {
        char *keyword = text + strspn(text, blanks), *value = split(keyword);
        if (!value)
            continue;
        if (strcmp(keyword, "include") == 0) {
            include(config, value, base, block, depth);
            continue;
        }
        const bool match = strcmp(keyword, "match") == 0,
                   opens = match || strcmp(keyword, "host") == 0;
        *ARRAY_PUSH(config->lines, config->count) =
            (struct sshconfig_line){ alloc_string(path), alloc_string(keyword), alloc_string(value),
                                     opens ? outer : block };
        block = opens ? config->count : block;
        if (match && strcasestr(value, "final"))
            config->twice = true;
    }
    fclose(file);
}

void sshconfig_read(struct sshconfig *config, const char *path)
{
    const struct passwd *user = getpwuid(getuid()); /* ssh ignores $HOME */
    *config = (struct sshconfig){ .home = alloc_string(user ? user->pw_dir : "/") };
    AUTO_FREE char *directory = alloc_printf("%s/.ssh", config->home),
                   *own = alloc_printf("%s/config", directory);
    if (!path || strcmp(path, "none") != 0)
        read_file(config, path ? path : own, directory, 0, 0);
    /* SUSE's ssh has its defaults under /usr, for as long as the site has made no file. */
    const char *system = "/etc/ssh/ssh_config";
    if (!path)
        read_file(config, access(system, F_OK) == 0 ? system : "/usr/etc/ssh/ssh_config",
                  "/etc/ssh", 0, 0);
}

void sshconfig_clear(struct sshconfig *config)
{
    for (size_t i = 0; i < config->count; i++) {
        free(config->lines[i].path);
        free(config->lines[i].keyword);
        free(config->lines[i].value);
    }
    free(config->lines);
    free(config->home);
}

/* To ssh a bracket is only a bracket, and no host name has one. */
static bool is_named(const char *patterns, const char *host)
{
    char *copy = alloc_string(patterns), *rest = copy;
    bool named = false, excepted = false;
    for (const char *word; (word = strsep(&rest, " \t\""));) {
        const bool negated = *word == '!';
        if (strchr(word, '[') || fnmatch(negated ? word + 1 : word, host, FNM_NOESCAPE) != 0)
            continue;
        if (negated)
            excepted = true;
        else
            named = true;
    }
    free(copy);
    return named && !excepted;
}

enum sshconfig_fit sshconfig_fits(const struct sshconfig *config, const struct sshconfig_line *line,
                                  const char *host, bool second_pass)
{
    enum sshconfig_fit fit = SSHCONFIG_YES;
    while (line->block && fit != SSHCONFIG_NO) {
        line = &config->lines[line->block - 1];
        if (strcmp(line->keyword, "host") == 0)
            fit = is_named(line->value, host) ? fit : SSHCONFIG_NO;
        else if (strcasecmp(line->value, "final all") == 0 || strcasecmp(line->value, "final") == 0)
            fit = second_pass ? fit : SSHCONFIG_NO;
        else if (strcasecmp(line->value, "all") != 0)
            fit = SSHCONFIG_PERHAPS;
    }
    return fit;
}
