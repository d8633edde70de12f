/* Reads the command line. */
#include "cli/parse.h"

#include <getopt.h>
#include <langinfo.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "cli/guess.h"
#include "cli/operand.h"
#include "cli/option_table.h"
#include "cli/output.h"
#include "cli/overwrite.h"
#include "cli/values.h"
#include "config.h"
#include "util/alloc.h"

enum { MOST_COMPARED = 200 };
enum { FIRST_LONG_ID = 256 }; /* getopt_long() returns this plus the row, or else the letter */

static int read_policy(struct options *options, const char *name, const char *text)
{
    const char *colon = strchr(text, ':');
    const int policy =
        value_choice(name, text_label("%.*s", (int)strcspn(text, ":"), text).text, policy_names,
                     options->command == CMD_PLAN || colon ? POLICY_UNBOUND : POLICY_COUNT);
    const char *levels[LEVEL_COUNT];
    for (enum level level = 0; level < LEVEL_COUNT; level++)
        levels[level] = level_names[level].id;
    int level = LEVEL_NONE;
    if (policy >= 0 && colon)
        level =
            value_choice(text_label("the level of %s", name).text, colon + 1, levels, LEVEL_COUNT);
    options->expectation = (struct expectation){ (enum policy)policy, (enum level)level };
    options->has_expectation = true;
    return policy < 0 || level < 0 ? STATUS_USAGE : STATUS_CONTINUE;
}

static int set_format(struct options *options, enum format format)
{
    if (options->format != FORMAT_TEXT && options->format != format)
        return complain("give only one of --json, --csv, --html and --svg");
    options->format = format;
    return STATUS_CONTINUE;
}

static int read_probe(struct options *options, const char *text)
{
    static const char *const kinds[] = { "auto", "shell", "a path with a slash" };
    options->probe = text;
    return (strchr(text, '/') && !strchr(text, '\n')) ||
                   value_choice("--probe", text, kinds, COUNT_OF(kinds)) >= 0
               ? STATUS_CONTINUE
               : STATUS_USAGE;
}

static int read_process(struct options *options, const char *text)
{
    options->process = basename(text); /* users name a program as they start it */
    if (!*options->process || !text_is_clean(options->process))
        return complain("--process takes the name of a program, not '%s'", text);
    return STATUS_CONTINUE;
}

/* `name` is for messages. */
static int apply(struct options *options, const struct option_entry *entry, const char *name,
                 const char *value)
{
    void *member = (char *)options + entry->offset;
    options->has_interval |= member == &options->interval_ms;
    switch (entry->kind) {
    case OPTION_FLAG:
        *(bool *)member = true;
        return STATUS_CONTINUE;
    case OPTION_TEXT:
    case OPTION_SUBJECT:
        *(const char **)member = value;
        return STATUS_CONTINUE;
    case OPTION_SECONDS:
        return value_seconds(name, value, entry->least, entry->most, member);
    case OPTION_COUNT:
        return value_count(name, value, (long)entry->least, (long)entry->most, member);
    case OPTION_CHOICE:
        *(int *)member = value_choice(name, value, entry->choices, (size_t)entry->most);
        return *(int *)member < 0 ? STATUS_USAGE : STATUS_CONTINUE;
    case OPTION_FORMAT:
        return set_format(options, (enum format)entry->most);
    case OPTION_SOURCE:
        *ARRAY_PUSH(options->sources, options->source_count) =
            (struct source_option){ entry->letter, value };
        return STATUS_CONTINUE;
    case OPTION_POLICY:
        return read_policy(options, name, value);
    case OPTION_PROBE:
        return read_probe(options, value);
    case OPTION_PROCESS:
        return read_process(options, value);
    case OPTION_HELP:
        help_print(options->command);
        return STATUS_FINE;
    default:
        puts(PACKAGE_STRING);
        return STATUS_FINE;
    }
}

static int refuse_option(const char *typed)
{
    const struct label name = text_label("%.*s", (int)strcspn(typed, "="), typed);
    struct guess guess = { .typed = name.text + strspn(name.text, "-") };
    for (const struct option_entry *option = option_table; option->name; option++) {
        if (!option->value && strchr(typed, '=') && strcmp(guess.typed, option->name) == 0)
            return complain("--%s takes no value", option->name);
        if (strlen(guess.typed) > 1) /* a single letter is near to anything short */
            guess_offer(&guess, option->name);
    }
    return complain("unknown option '%s'%s", typed,
                    *guess.best.text ? guess_text(&guess, "--").text : "; see 'ranktop --help'");
}

struct getopt_tables {
    struct option longs[MAX_OPTIONS + 1];
    char shorts[2 * MAX_OPTIONS + sizeof "+:"];
};

static const struct option_entry *entry_of(int id)
{
    const struct option_entry *entry = option_table;
    while (entry->name && entry->letter != id && entry - option_table != id - FIRST_LONG_ID)
        entry++;
    return entry;
}

static struct getopt_tables getopt_tables_create(void)
{
    struct getopt_tables tables = { .shorts = "+:" };
    for (size_t i = 0, end = strlen(tables.shorts); option_table[i].name; i++) {
        const struct option_entry *entry = &option_table[i];
        tables.longs[i] =
            (struct option){ entry->name, entry->value != NULL, NULL, FIRST_LONG_ID + (int)i };
        if (entry->letter)
            tables.shorts[end++] = entry->letter;
        if (entry->letter && entry->value)
            tables.shorts[end++] = ':';
    }
    return tables;
}

/* CMD_TOP if there is none of that name. */
static enum command command_named(const char *name)
{
    enum command command = CMD_COUNT - 1;
    while (command != CMD_TOP && strcmp(name, command_table[command].name) != 0)
        command--;
    return command;
}

/* The command is the first operand, wherever it stands. */
static int find_command(struct options *options, const struct getopt_tables *tables, int argc,
                        char **argv)
{
    for (int at = 1, id; (id = getopt_long(argc, argv, tables->shorts, tables->longs, NULL)) != -1;
         at = optind)
        if (id == '?')
            return refuse_option(argv[at]); /* what follows may be its value or the command */
    if (optind >= argc)
        return STATUS_CONTINUE;
    const char *word = argv[optind];
    if (strcmp(word, "help") == 0) {
        help_print(optind + 1 < argc ? command_named(argv[optind + 1]) : CMD_TOP);
        return STATUS_FINE;
    }
    options->command = command_named(word);
    if (options->command != CMD_TOP || operand_is_source(word))
        return STATUS_CONTINUE;
    /* The word may be a job's name. What follows a mistyped command would be refused first. */
    options->is_job_bare = *word && (optind + 1 == argc || !*guess_command(word).text);
    return options->is_job_bare ? STATUS_CONTINUE
                                : complain("%s", guess_unknown_command(word).text);
}

/* `position` counts the numbers of `stat`. */
static int read_operand(struct options *options, const char *text, int *position)
{
    const enum command command = options->command;
    if (command == CMD_DIFF) {
        *ARRAY_PUSH(options->compared, options->compared_count) = text;
        return options->compared_count > MOST_COMPARED
                   ? complain("diff takes at most %d recordings", MOST_COMPARED)
                   : STATUS_CONTINUE;
    }
    const bool is_number = !text[strspn(text, "0123456789.-")];
    if (command == CMD_STAT && is_number && *position < 2)
        return (*position)++ ? value_count("COUNT", text, 1, INT32_MAX, &options->count)
                             : apply(options, entry_of('d'), "INTERVAL", text);
    if (!(entry_of('r')->commands >> command & 1) || (command == CMD_STAT && is_number))
        return complain("unexpected '%s'; see 'ranktop %s --help'", text,
                        command_table[command].name);
    return operand_take(options, text);
}

/* A second thing to look at or to write would silently drop the first. */
static bool is_repeated(const struct options *options, const struct option_entry *entry,
                        const char *value, const char **given)
{
    const char *earlier = entry->kind == OPTION_SUBJECT
                              ? *(const char *const *)((const char *)options + entry->offset)
                              : given[entry - option_table];
    given[entry - option_table] = value;
    return earlier && strcmp(earlier, value) != 0 &&
           (entry->kind == OPTION_SUBJECT || entry->kind == OPTION_POLICY ||
            entry->kind == OPTION_PROCESS);
}

static int read_arguments(struct options *options, const struct getopt_tables *tables, int argc,
                          char **argv)
{
    int status = STATUS_CONTINUE, operands = 0, position = 0;
    const char *given[MAX_OPTIONS] = { NULL };
    for (optind = 0; status == STATUS_CONTINUE && optind < argc;) {
        const int at = optind ? optind : 1,
                  id = getopt_long(argc, argv, tables->shorts, tables->longs, NULL);
        const struct option_entry *entry = entry_of(id == ':' ? optopt : id);
        if (id == -1 && optind < argc && options->command == CMD_RUN && operands) {
            options->operands = argv + optind;
            break;
        }
        if (id == -1) {
            /* Files may be named like options, so for diff "--" holds to the end. */
            const int end = optind > at && options->command == CMD_DIFF ? argc : optind + 1;
            for (; optind < end && status == STATUS_CONTINUE; optind++)
                if (optind < argc && (operands++ || options->command == CMD_TOP))
                    status = read_operand(options, argv[optind], &position);
        } else if (!entry->name)
            status = refuse_option(argv[at]);
        else if (id == ':')
            status = complain("--%s needs %s", entry->name, entry->value);
        else if (!(entry->commands >> options->command & 1))
            status = complain("--%s is not an option of 'ranktop%s%s'", entry->name,
                              options->command ? " " : "", command_table[options->command].name);
        else if (is_repeated(options, entry, optarg, given))
            status = complain("--%s is given twice, and takes one %s", entry->name, entry->value);
        else
            status = apply(options, entry, text_label("--%s", entry->name).text, optarg);
    }
    return status;
}

static int count_sources(const struct options *options)
{
    const void *const sources[] = { options->sources,
                                    options->batch_job,
                                    options->replay,
                                    options->topology,
                                    options->partition,
                                    options->user,
                                    options->is_local ? options : NULL };
    int count = 0;
    for (size_t i = 0; i < COUNT_OF(sources); i++)
        if (sources[i])
            count++;
    return count;
}

static int check_together(const struct options *options)
{
    const enum command command = options->command;
    if (count_sources(options) > 1)
        return complain("give only one source: hosts (-f, -w), a job (-j), a recording (-r)%s",
                        command == CMD_PLAN  ? " or --topology"
                        : options->user      ? " or a user (-u)"
                        : options->is_local  ? " or --local"
                        : options->partition ? " or a partition (-p)"
                                             : "");
    if (command == CMD_CHECK && (options->user || options->partition) &&
        (options->has_expectation || options->wait_ms >= 0))
        return complain("--expect and --wait are for one job, and not for -u or -p");
    if (options->at_ms >= 0 && !options->replay && command != CMD_DEMO)
        return complain("--at needs a recording: -r FILE");
    if (options->output && options->replay && (command != CMD_RECORD || options->duration_ms >= 0))
        return complain("a replay can only be recorded whole: ranktop record -r FILE -o FILE");
    if (command == CMD_RECORD && !options->output)
        return complain("record needs -o FILE");
    if (command == CMD_SUMMARY && !options->replay)
        return complain("summary needs a recording: ranktop summary FILE");
    if (command == CMD_DIFF && options->compared_count < 2)
        return complain("diff needs two recordings or more: ranktop diff FILE FILE...");
    if (command == CMD_RUN && !options->operands)
        return complain("run needs a command: ranktop run -- mpirun ./solver");
    if (command == CMD_PLAN && (!options->has_expectation || !options->ranks))
        return complain("plan needs --policy POLICY and -n RANKS");
    return overwrite_check(options);
}

static int read_switch(const struct options *options, const char *name, bool *is_off)
{
    static const char *const settings[] = { "on", "off" };
    const char *value = getenv(name);
    const int choice =
        value && *value ? value_choice(name, value, settings, COUNT_OF(settings)) : 0;
    *is_off = *is_off || choice != 0;
    /* `run` must start its command whatever the environment holds. */
    return choice < 0 && options->command != CMD_RUN ? STATUS_USAGE : STATUS_CONTINUE;
}

int options_parse(struct options *options, int argc, char **argv)
{
    *options = (struct options){ .at_ms = -1,
                                 .interval_ms = 1000,
                                 .timeout_ms = 10000,
                                 .wait_ms = -1,
                                 .duration_ms = -1,
                                 .probe = "auto",
                                 .threads = 1 };
    const struct getopt_tables tables = getopt_tables_create();
    int status = find_command(options, &tables, argc, argv);
    if (status == STATUS_CONTINUE)
        status = read_arguments(options, &tables, argc, argv);
    if (status == STATUS_CONTINUE)
        status = read_switch(options, "RANKTOP_SAMPLING", &options->no_sampling);
    if (status == STATUS_CONTINUE)
        status = read_switch(options, "RANKTOP_NVIDIA_SMI", &options->no_nvidia_smi);
    if (options->output && (options->command == CMD_REPORT || options->command == CMD_CHECK ||
                            options->command == CMD_SUMMARY)) {
        options->page_file = options->output;
        options->output = NULL;
        if (options->format == FORMAT_TEXT)
            options->format = output_format_of(options->page_file, FORMAT_TEXT);
    }
    if (strcmp(nl_langinfo(CODESET), "UTF-8") != 0)
        options->ascii = true;
    const char *no_colour = getenv("NO_COLOR");
    if (options->colour == COLOUR_AUTO && no_colour && *no_colour)
        options->colour = COLOUR_NEVER;
    return status == STATUS_CONTINUE ? check_together(options) : status;
}

void options_clear(struct options *options)
{
    free(options->sources);
    free(options->compared);
}
