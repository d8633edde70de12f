/* The lists of folders in which the loader looks for libraries. */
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

static void add(struct search_path *folders, const char *path)
{
    char *real_path = realpath(path, NULL);
    if (real_path && !search_path_have(folders, real_path))
        *ARRAY_PUSH(folders->items, folders->count) =
            (struct folder){ alloc_string(path), real_path };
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

/* $LIB is built into the loader: Debian's multiarch folder, or else lib64. */
static struct label lib_folder(const char *machine)
{
    if (access(text_label("/lib/%s-linux-gnu", machine).text, F_OK) == 0)
        return text_label("lib/%s-linux-gnu", machine);
    return text_label("lib64");
}

char *search_path_expand(const char *path, struct tokens tokens)
{
    struct buffer out = { 0 };
    for (size_t length; *path; path += length)
        if (tokens.origin && (length = token_length(path, "ORIGIN")))
            buffer_printf(&out, "%s", tokens.origin);
        else if (tokens.machine && (length = token_length(path, "PLATFORM")))
            buffer_printf(&out, "%s", tokens.machine);
        else if (tokens.machine && (length = token_length(path, "LIB")))
            buffer_printf(&out, "%s", lib_folder(tokens.machine).text);
        else
            buffer_add(&out, path, length = 1);
    if (*buffer_text(&out) == '/')
        return buffer_take(&out);
    char *here = getcwd(NULL, 0);
    char *absolute =
        alloc_printf("%s%s%s", here ? here : ".", out.len ? "/" : "", buffer_text(&out));
    free(here);
    buffer_clear(&out);
    return absolute;
}

void search_path_add_list(struct search_path *folders, const char *list, const char *separators,
                          struct tokens tokens)
{
    char *copy = list && *list ? alloc_string(list) : NULL;
    for (char *rest = copy; rest;) {
        char *path = search_path_expand(strsep(&rest, separators), tokens);
        add(folders, path);
        free(path);
    }
    free(copy);
}

static void add_conf(struct search_path *folders, const char *conf, int depth);

static void add_included(struct search_path *folders, const char *conf, const char *pattern,
                         int depth)
{
    char *copy = alloc_string(conf);
    char *full =
        *pattern == '/' ? alloc_string(pattern) : alloc_printf("%s/%s", dirname(copy), pattern);
    glob_t found = { 0 };
    if (depth < MAX_INCLUDE_DEPTH && glob(full, 0, NULL, &found) == 0)
        for (size_t i = 0; i < found.gl_pathc; i++)
            add_conf(folders, found.gl_pathv[i], depth + 1);
    globfree(&found);
    free(full);
    free(copy);
}

static void add_conf(struct search_path *folders, const char *conf, int depth)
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
            add(folders, word);
        else if (word && strcmp(word, "include") == 0)
            while ((word = strtok_r(NULL, blanks, &rest)))
                add_included(folders, conf, word, depth);
    }
    free(line);
    fclose(file);
}

void search_path_add_system(struct search_path *folders, const char *conf)
{
    add_conf(folders, conf, 0);
    search_path_add_list(folders, "/lib64:/usr/lib64:/lib:/usr/lib", ":", (struct tokens){ 0 });
}

bool search_path_have(const struct search_path *folders, const char *real_path)
{
    for (size_t i = 0; i < folders->count; i++)
        if (strcmp(folders->items[i].real_path, real_path) == 0)
            return true;
    return false;
}

void search_path_clear(struct search_path *folders)
{
    for (size_t i = 0; i < folders->count; i++) {
        free(folders->items[i].path);
        free(folders->items[i].real_path);
    }
    free(folders->items);
    *folders = (struct search_path){ 0 };
}
