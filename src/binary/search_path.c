/* The lists of directories in which the loader looks for libraries. */
#include "binary/search_path.h"

#include <ctype.h>
#include <glob.h>
#include <libgen.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "util/alloc.h"
#include "util/buffer.h"
#include "util/text.h"

enum { MAX_INCLUDE_DEPTH = 4 };

/* A directory that the front end lacks may be on the nodes. */
static void add(struct search_path *directories, const char *path)
{
    char *real_path = realpath(path, NULL);
    real_path = real_path ? real_path : alloc_string(path);
    if (!search_path_has(directories, real_path))
        *ARRAY_PUSH(directories->items, directories->count) =
            (struct directory){ alloc_string(path), real_path };
    else
        free(real_path);
}

/* The length of $NAME or ${NAME} if text starts with it, else 0. */
static size_t token_length(const char *text, const char *name)
{
    const size_t length = strlen(name);
    if (text[0] != '$')
        return 0;
    if (text[1] == '{')
        return text_starts(text + 2, name) && text[length + 2] == '}' ? length + 3 : 0;
    if (!text_starts(text + 1, name))
        return 0;
    return isalnum((unsigned char)text[length + 1]) || text[length + 1] == '_' ? 0 : length + 1;
}

/* $LIB is built into the loader: Debian's multiarch directory, or else lib64. */
static struct label lib_directory(const char *machine)
{
    if (access(text_label("/lib/%s-linux-gnu", machine).text, F_OK) == 0)
        return text_label("lib/%s-linux-gnu", machine);
    return text_label("lib64");
}

/* Adds the value of the token that the text starts with, or else its first byte. Returns how much
 * of the text that stands for. */
static size_t expand_next(struct buffer *out, const char *text, struct tokens tokens)
{
    const size_t origin = tokens.origin ? token_length(text, "ORIGIN") : 0;
    const size_t platform = tokens.machine ? token_length(text, "PLATFORM") : 0;
    const size_t lib = tokens.machine ? token_length(text, "LIB") : 0;
    if (origin) {
        buffer_printf(out, "%s", tokens.origin);
        return origin;
    }
    if (platform) {
        buffer_printf(out, "%s", tokens.machine);
        return platform;
    }
    if (lib) {
        buffer_printf(out, "%s", lib_directory(tokens.machine).text);
        return lib;
    }
    buffer_add(out, text, 1);
    return 1;
}

char *search_path_expand(const char *path, struct tokens tokens)
{
    struct buffer out = { 0 };
    while (*path)
        path += expand_next(&out, path, tokens);
    if (*buffer_text(&out) == '/')
        return buffer_take(&out);
    AUTO_FREE char *here = getcwd(NULL, 0);
    char *absolute =
        alloc_printf("%s%s%s", here ? here : ".", out.len ? "/" : "", buffer_text(&out));
    buffer_clear(&out);
    return absolute;
}

void search_path_add_list(struct search_path *directories, const char *list, const char *separators,
                          struct tokens tokens)
{
    AUTO_FREE char *copy = list && *list ? alloc_string(list) : NULL;
    for (char *rest = copy; rest;) {
        AUTO_FREE char *path = search_path_expand(strsep(&rest, separators), tokens);
        add(directories, path);
    }
}

static void add_conf(struct search_path *directories, const char *conf, int depth);

static void add_included(struct search_path *directories, const char *conf, const char *pattern,
                         int depth)
{
    AUTO_FREE char *copy = alloc_string(conf);
    AUTO_FREE char *full =
        *pattern == '/' ? alloc_string(pattern) : alloc_printf("%s/%s", dirname(copy), pattern);
    glob_t found = { 0 };
    if (depth < MAX_INCLUDE_DEPTH && glob(full, 0, NULL, &found) == 0)
        for (size_t i = 0; i < found.gl_pathc; i++)
            add_conf(directories, found.gl_pathv[i], depth + 1);
    globfree(&found);
}

static void add_conf(struct search_path *directories, const char *conf, int depth)
{
    static const char blanks[] = " \t\r\n";
    FILE *file = fopen(conf, "re");
    if (!file)
        return;
    char *line = NULL, *rest;
    for (size_t size = 0; getline(&line, &size, file) > 0;) {
        line[strcspn(line, "#")] = '\0';
        const char *word = strtok_r(line, blanks, &rest);
        if (word && *word == '/')
            add(directories, word);
        else if (word && strcmp(word, "include") == 0)
            while ((word = strtok_r(NULL, blanks, &rest)))
                add_included(directories, conf, word, depth);
    }
    free(line);
    fclose(file);
}

void search_path_add_system(struct search_path *directories, const char *conf)
{
    add_conf(directories, conf, 0);
    search_path_add_list(directories, "/lib64:/usr/lib64:/lib:/usr/lib", ":", (struct tokens){ 0 });
}

bool search_path_has(const struct search_path *directories, const char *real_path)
{
    for (size_t i = 0; i < directories->count; i++)
        if (strcmp(directories->items[i].real_path, real_path) == 0)
            return true;
    return false;
}

void search_path_clear(struct search_path *directories)
{
    for (size_t i = 0; i < directories->count; i++) {
        free(directories->items[i].path);
        free(directories->items[i].real_path);
    }
    free(directories->items);
    *directories = (struct search_path){ 0 };
}
