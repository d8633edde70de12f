/* The list of plugins, and the loading of a site's. */
#include "registry/registry.h"

#include <dirent.h>
#include <dlfcn.h>
#include <errno.h>
#include <fnmatch.h>
#include <libgen.h>
#include <sys/stat.h>
#include <unistd.h>

#include "registry/descriptor.h"
#include "util/alloc.h"
#include "util/text.h"

extern const struct ranktop_plugin ranktop_openmpi4, ranktop_openmpi5, ranktop_hydra,
    ranktop_intelmpi, ranktop_mpd, ranktop_mpirun_rsh, ranktop_lam, ranktop_srun, ranktop_pals,
    ranktop_flux, ranktop_torchrun, ranktop_pmix, ranktop_pbs, ranktop_slurm, ranktop_lsf,
    ranktop_sge, ranktop_openmpi_other, ranktop_hydra_mvapich2, ranktop_mpirun_rsh3, ranktop_pmi;

struct loaded_plugin {
    void *handle; /* from dlopen */
    struct descriptor *descriptor;
};

struct registry *registry_create(void)
{
    static const struct ranktop_plugin *const built_in[] = {
        &ranktop_openmpi4,      &ranktop_openmpi5,       &ranktop_hydra,       &ranktop_intelmpi,
        &ranktop_mpd,           &ranktop_mpirun_rsh,     &ranktop_lam,         &ranktop_srun,
        &ranktop_pals,          &ranktop_flux,           &ranktop_torchrun,    &ranktop_pmix,
        &ranktop_openmpi_other, &ranktop_hydra_mvapich2, &ranktop_mpirun_rsh3, &ranktop_pmi,
        &ranktop_pbs,           &ranktop_slurm,          &ranktop_lsf,         &ranktop_sge,
    };
    struct registry *registry = alloc_zeroed(1, sizeof *registry);
    for (size_t i = 0; i < COUNT_OF(built_in); i++)
        *ARRAY_PUSH(registry->plugins, registry->count) = built_in[i];
    return registry;
}

/* Whoever owns the program could change it anyway. */
static bool is_trusted(uid_t owner)
{
    struct stat program;
    return owner == 0 || owner == geteuid() ||
           (stat("/proc/self/exe", &program) == 0 && owner == program.st_uid);
}

static int check_path(const char *path, mode_t type, struct error *err)
{
    const char *what = type == S_IFDIR ? "directory" : "file";
    struct stat status;
    if (stat(path, &status) < 0)
        return error_set(err, "%s", strerror(errno));
    if ((status.st_mode & S_IFMT) != type)
        return error_set(err, "it is not a %s", what);
    if (!is_trusted(status.st_uid))
        return error_set(err, "the %s belongs to another user", what);
    if (status.st_mode & (S_IWGRP | S_IWOTH))
        return error_set(err, "the %s is writable by others (chmod go-w %s)", what, path);
    return 0;
}

/* A link may have led out of the directory that was checked. */
static int check_file(const char *real, struct error *err)
{
    AUTO_FREE char *copy = alloc_string(real);
    const int result = check_path(dirname(copy), S_IFDIR, err);
    return result < 0 ? -1 : check_path(real, S_IFREG, err);
}

static int add_plugin(struct registry *registry, void *handle, struct error *err)
{
    const struct ranktop_plugin *plugin = dlsym(handle, "ranktop_plugin");
    if (!plugin)
        return error_set(err, "it exports no ranktop_plugin");
    if (descriptor_check(plugin, err) < 0)
        return -1;
    for (size_t i = 0; i < registry->loaded_count; i++)
        if (registry->loaded[i].handle == handle) /* the same file by another path */
            return dlclose(handle);
    for (size_t i = 0; i < registry->count; i++)
        if (strcmp(registry->plugins[i]->name, plugin->name) == 0)
            return error_set(err, "there is a plugin named %s already", plugin->name);
    struct descriptor *descriptor = descriptor_copy(plugin);
    *ARRAY_PUSH(registry->plugins, registry->count) = &descriptor->plugin;
    *ARRAY_PUSH(registry->loaded, registry->loaded_count) =
        (struct loaded_plugin){ handle, descriptor };
    return 0;
}

static int load_file(struct registry *registry, const char *real, struct error *err)
{
    if (check_file(real, err) < 0)
        return -1;
    void *handle = dlopen(real, RTLD_NOW | RTLD_LOCAL);
    if (!handle)
        return error_set(err, "%s", dlerror());
    if (add_plugin(registry, handle, err) < 0) {
        dlclose(handle);
        return -1;
    }
    return 0;
}

static void note_skipped(struct buffer *skipped, const char *path, const char *why)
{
    struct error line;
    error_set(&line, "%s: %s", path, why);
    buffer_printf(skipped, "%s\n", line.text);
}

static int is_plugin_name(const struct dirent *entry)
{
    return fnmatch("*.so", entry->d_name, FNM_PERIOD) == 0;
}

static int load_directory(struct registry *registry, const char *directory, struct buffer *skipped,
                          struct error *err)
{
    struct dirent **entries;
    if (check_path(directory, S_IFDIR, err) < 0)
        return -1;
    const int count = scandir(directory, &entries, is_plugin_name, alphasort);
    if (count < 0)
        return error_set(err, "%s", strerror(errno));
    for (int i = 0; i < count; i++) {
        AUTO_FREE char *path = alloc_printf("%s/%s", directory, entries[i]->d_name);
        AUTO_FREE char *real = realpath(path, NULL);
        if (!real || load_file(registry, real, err) < 0)
            note_skipped(skipped, path, real ? err->text : strerror(errno));
        free(entries[i]);
    }
    free(entries);
    return 0;
}

void registry_load(struct registry *registry, const char *directories, struct buffer *skipped)
{
    AUTO_FREE char *copy = alloc_string(directories);
    for (char *rest = copy, *directory; (directory = strsep(&rest, ":"));) {
        struct error err;
        AUTO_FREE char *real = realpath(directory, NULL);
        if (!real && errno != ENOENT)
            note_skipped(skipped, directory, strerror(errno));
        if (real && load_directory(registry, real, skipped, &err) < 0)
            note_skipped(skipped, directory, err.text);
    }
}

bool registry_is_helper(const struct registry *registry, const char *name)
{
    for (size_t i = 0; i < registry->count; i++) {
        const struct ranktop_launcher *launcher = registry->plugins[i]->launcher;
        if (launcher && text_matches(name, launcher->helpers))
            return true;
    }
    return false;
}

void registry_destroy(struct registry *registry)
{
    if (!registry)
        return;
    for (size_t i = 0; i < registry->loaded_count; i++) {
        dlclose(registry->loaded[i].handle);
        free(registry->loaded[i].descriptor);
    }
    free(registry->loaded);
    free(registry->plugins);
    free(registry);
}
