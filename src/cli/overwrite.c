/* Keeps ranktop from writing over a file that it reads. */
#include "cli/overwrite.h"

#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "util/alloc.h"
#include "util/whole_file.h"

struct named_file {
    const char *name; /* as the user knows it */
    const char *path; /* or NULL */
};

static bool is_same_inode(const char *path, const char *other)
{
    struct stat a, b;
    return stat(path, &a) == 0 && stat(other, &b) == 0 && a.st_dev == b.st_dev &&
           a.st_ino == b.st_ino;
}

/* The files need not exist yet. */
static bool is_same_file(const char *path, const char *other)
{
    const char *name = basename(path), *other_name = basename(other);
    if (strcmp(name, other_name) != 0)
        return is_same_inode(path, other);
    AUTO_FREE char *directory = alloc_printf("%.*s.", (int)(name - path), path);
    AUTO_FREE char *other_directory = alloc_printf("%.*s.", (int)(other_name - other), other);
    return strcmp(path, other) == 0 || is_same_inode(path, other) ||
           is_same_inode(directory, other_directory);
}

/* Writing to a terminal or a pipe destroys nothing that was read from it. */
static bool is_regular(const char *path)
{
    struct stat status;
    return path && stat(path, &status) == 0 && S_ISREG(status.st_mode);
}

/* The name of the input that is the same file, or NULL. */
static const char *input_at(const struct options *options, const char *path)
{
    const struct named_file inputs[] = {
        { "--replay", options->replay },
        { "--binary", options->binary },
        { "--ssh-config", options->ssh_config },
        { "--probe", strchr(options->probe, '/') ? options->probe : NULL },
        { "the job's hostfile", getenv("PBS_NODEFILE") },
        { "the job's hostfile", getenv("PE_HOSTFILE") },
        { "the job's hostfile", getenv("LSB_DJOB_HOSTFILE") },
    };
    for (size_t i = 0; i < COUNT_OF(inputs); i++)
        if (inputs[i].path && is_same_inode(inputs[i].path, path))
            return inputs[i].name;
    EACH_ITEM (struct source_option, at, options->sources, options->source_count)
        if (at->letter == 'f' && (strcmp(at->text, "-") == 0 ? path_is_open_as(path, STDIN_FILENO)
                                                             : is_same_inode(at->text, path)))
            return "--hostfile";
    return NULL;
}

int overwrite_check(const struct options *options)
{
    const struct named_file outputs[] = { { "--output", options->output },
                                          { "--output", options->page_file },
                                          { "--summary", options->summary },
                                          { "--hostfile-out", options->hostfile_out } };
    for (size_t i = 0; i < COUNT_OF(outputs); i++) {
        const char *input = is_regular(outputs[i].path) ? input_at(options, outputs[i].path) : NULL;
        if (input)
            return complain("%s and %s need a file each", input, outputs[i].name);
    }
    if (options->summary && options->output && is_same_file(options->summary, options->output))
        return complain("--summary and --output need a file each");
    return STATUS_CONTINUE;
}

/* As a whole, as in "if=FILE", or within the script of `sh -c`. */
static bool names_file(const char *word, const char *path)
{
    char *copy = alloc_string(word), *rest = copy;
    bool names = is_same_inode(word, path);
    for (const char *part; !names && (part = strsep(&rest, " \t\n=,:;<>|&()'\""));)
        names = is_same_inode(part, path);
    free(copy);
    return names;
}

bool overwrite_hits_command(const struct options *options, const char *path)
{
    if (!is_regular(path))
        return false;
    for (char *const *word = options->operands; *word; word++)
        if (names_file(*word, path))
            return true;
    return path_is_open_as(path, STDIN_FILENO);
}
