/* Checks a plugin's descriptor. */
#include "registry/descriptor.h"

#include "util/alloc.h"
#include "util/text.h"

#define WORD "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_"

enum { MAX_WORD = 63, MAX_LIST = 64, OLDEST_ABI = 2 };

static int check_word(const char *word, const char *field, const char *allowed, struct error *err)
{
    if (!word || !*word)
        return error_set(err, "its %s is empty", field);
    if (strlen(word) > MAX_WORD)
        return error_set(err, "its %s is past the limit of %d characters", field, MAX_WORD);
    if (word[strspn(word, allowed)])
        return error_set(err, "its %s '%s' may have only letters, digits and '%s'", field, word,
                         allowed + sizeof WORD - 2);
    return 0;
}

static int check_list(const char *const *list, const char *field, const char *allowed,
                      struct error *err)
{
    for (size_t i = 0; list && list[i]; i++) {
        if (i == MAX_LIST)
            return error_set(err, "its %s list is past the limit of %d", field, MAX_LIST);
        if (check_word(list[i], field, allowed, err) < 0)
            return -1;
    }
    return 0;
}

static int check_title(const char *title, struct error *err)
{
    if (!title || !*title || strlen(title) >= sizeof(struct label) || !text_is_clean(title))
        return error_set(err, "its title must be one short line of text");
    return 0;
}

static int check_launcher(const struct ranktop_launcher *launcher, struct error *err)
{
    if (!launcher->identify || !launcher->rank_variables || !*launcher->rank_variables)
        return error_set(err, "its launcher needs identify() and a rank variable");
    if (check_title(launcher->title, err) < 0 ||
        (launcher->family && check_word(launcher->family, "family", WORD "-", err) < 0) ||
        check_list(launcher->rank_variables, "rank variable", WORD, err) < 0 ||
        check_list(launcher->variables, "variable", WORD, err) < 0 ||
        check_list(launcher->binding_variables, "binding variable", WORD, err) < 0 ||
        (launcher->forward_option &&
         check_word(launcher->forward_option, "forward option", WORD "-", err) < 0) ||
        (launcher->local_rank_variable &&
         check_word(launcher->local_rank_variable, "local rank variable", WORD, err) < 0) ||
        check_list(launcher->options, "option", WORD "-", err) < 0)
        return -1;
    return check_list(launcher->libraries, "library", WORD "-.+", err);
}

static int check_scheduler(const struct ranktop_scheduler *scheduler, struct error *err)
{
    if (!scheduler->current)
        return error_set(err, "its scheduler needs current()");
    if (check_title(scheduler->title, err) < 0 ||
        check_list(scheduler->variables, "variable", WORD, err) < 0)
        return -1;
    return check_word(scheduler->job_variable, "job variable", WORD, err);
}

/* The plugin's own struct ends where that of its ABI did. */
static struct ranktop_launcher whole_launcher(const struct ranktop_plugin *plugin)
{
    struct ranktop_launcher whole = { 0 };
    memcpy(&whole, plugin->launcher,
           plugin->abi == 2 ? offsetof(struct ranktop_launcher, replaces) : sizeof whole);
    return whole;
}

int descriptor_check(const struct ranktop_plugin *plugin, struct error *err)
{
    /* Under a later ABI no other field can be read. */
    if (plugin->abi < OLDEST_ABI || plugin->abi > RANKTOP_PLUGIN_ABI)
        return error_set(err, "it was built for plugin ABI %d, not %d to %d; build it again",
                         plugin->abi, OLDEST_ABI, RANKTOP_PLUGIN_ABI);
    if (check_word(plugin->name, "name", WORD "-", err) < 0)
        return -1;
    if (!plugin->launcher && !plugin->scheduler)
        return error_set(err, "it has neither a launcher nor a scheduler");
    if (plugin->launcher) {
        const struct ranktop_launcher launcher = whole_launcher(plugin);
        if (check_launcher(&launcher, err) < 0)
            return -1;
    }
    return plugin->scheduler ? check_scheduler(plugin->scheduler, err) : 0;
}

struct descriptor *descriptor_copy(const struct ranktop_plugin *plugin)
{
    struct descriptor *copy = alloc_zeroed(1, sizeof *copy);
    copy->plugin = *plugin;
    if (plugin->launcher) {
        copy->launcher = whole_launcher(plugin);
        copy->plugin.launcher = &copy->launcher;
    }
    if (plugin->scheduler)
        copy->plugin.scheduler =
            memcpy(&copy->scheduler, plugin->scheduler,
                   plugin->abi == 2 ? offsetof(struct ranktop_scheduler, list_partition)
                                    : sizeof copy->scheduler);
    return copy;
}
