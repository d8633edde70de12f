/* ranktop arch */

#include "cli/binary_check.h"
#include "cli/commands.h"
#include "facts/libraries.h"
#include "registry/allocation.h"
#include "util/alloc.h"
#include "util/whole_file.h"

/* Without a program, a host is judged by its instruction set alone. */
static bool is_known_compatible(const struct comparison *comparison, size_t profile,
                                bool has_binary)
{
    return comparison->compatible[profile] &&
           (has_binary || comparison->known[comparison->class_of[profile]]);
}

/* A line per slot is the one form that every launcher reads. Returns how many hosts have any. With
 * a NULL file, it only counts. */
static size_t print_compatible(FILE *file, const struct analysis *analysis, bool has_binary)
{
    const struct comparison *comparison = analysis->hardware.comparison;
    size_t count = 0;
    for (size_t i = 0; i < comparison->compared.nodes.count; i++) {
        const struct host *host =
            &analysis->cluster->info->hosts.hosts[comparison_node(comparison, i)];
        if (!is_known_compatible(comparison, i, has_binary) || !host->slots)
            continue;
        count++;
        for (long slot = 0; file && slot < host->slots; slot++)
            fprintf(file, "%s%s%s\n", host->user ? host->user : "", host->user ? "@" : "",
                    host->name);
    }
    return count;
}

static void say_no_hosts(const struct whole_file *hostfile)
{
    complain(hostfile->had_earlier
                 ? "no host is known to be compatible, so the earlier %s is removed"
                 : "no host is known to be compatible, so %s is not written",
             hostfile->path);
}

/* Returns STATUS_UNREAD if there is no host to write. */
static int write_hostfile(const struct whole_file *hostfile, const struct analysis *analysis,
                          bool has_binary)
{
    struct error err;
    if (!print_compatible(NULL, analysis, has_binary)) {
        say_no_hosts(hostfile);
        return STATUS_UNREAD;
    }
    FILE *file = whole_file_open(hostfile, &err);
    const size_t count = print_compatible(file, analysis, has_binary);
    if (!file || whole_file_close(hostfile, file, &err) < 0)
        return complain("%s", err.text);
    complain("wrote %zu of %s to %s", count, text_count(analysis->cluster->count, "host").text,
             hostfile->path);
    return STATUS_FINE;
}

static int compare(const struct options *options, struct session *session,
                   const struct binary *binary, const struct whole_file *hostfile)
{
    struct verdicts verdicts = { 0 };
    if (binary)
        verdicts = verdicts_create(binary, session->cluster);
    /* A recording has no look-ups of libraries, and a node that is lost may not have sent them. */
    for (size_t i = 0; binary && session->live && i < session->cluster->count; i++)
        if (session->cluster->nodes[i].link.state != NODE_UP ||
            libraries_missing_on(binary, &session->cluster->nodes[i]))
            verdicts.compatible[i] = false;
    AUTO_FREE char *features =
        session->live ? allocation_features(session->source.registry, (int)options->timeout_ms)
                      : NULL;
    struct analysis *analysis =
        analysis_create(session->cluster,
                        (struct analysis_settings){
                            .hold = 1,
                            .checks = { .for_arch = true, .binary = session->live ? binary : NULL },
                            .compares_front_end = true,
                            .features = features,
                            .compatible = verdicts.compatible });
    cluster_settle(session->cluster);
    analysis_update(analysis);
    document_print(output_page(options), SECTIONS(&program_section, &comparison_section),
                   &(struct subject){ analysis, .verdicts = binary ? &verdicts : NULL,
                                      .all_rows = options->all_rows });
    int status = session_report_unread(session);
    if (verdicts.is_unknown)
        status = STATUS_UNREAD;
    if (verdicts.fails || findings_warnings(&analysis->engine.findings))
        status = STATUS_WARNING;
    if (options->hostfile_out) {
        const int written = write_hostfile(hostfile, analysis, binary != NULL);
        if (written == STATUS_USAGE || status == STATUS_FINE)
            status = written;
    }
    analysis_destroy(analysis);
    verdicts_clear(&verdicts);
    return status;
}

static int read_and_compare(const struct options *options, const struct whole_file *hostfile)
{
    struct error err;
    struct binary *binary = options->binary ? binary_open(options->binary, &err) : NULL;
    if (options->binary && !binary) {
        complain("%s", err.text);
        if (options->hostfile_out)
            say_no_hosts(hostfile);
        return STATUS_USAGE;
    }
    struct request_files files = { 0 };
    if (binary)
        files = libraries_files(binary);
    struct session session;
    int status = session_open_snapshot(&session, options,
                                       (struct session_mode){ .front_end = true, .files = files });
    if (status == STATUS_FINE)
        status = compare(options, &session, binary, hostfile);
    else if (options->hostfile_out)
        say_no_hosts(hostfile);
    libraries_files_clear(&files);
    binary_destroy(binary);
    return session_close(&session, status);
}

int cmd_arch(const struct options *options)
{
    struct error err;
    struct whole_file hostfile = { 0 };
    const int status =
        options->hostfile_out && whole_file_claim(&hostfile, options->hostfile_out, &err) < 0
            ? complain("%s", err.text)
            : read_and_compare(options, &hostfile);
    whole_file_clear(&hostfile);
    return status;
}
