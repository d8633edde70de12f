/* ranktop arch */
#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "cli/arch_binary.h"
#include "cli/commands.h"
#include "registry/allocation.h"
#include "report/document.h"
#include "report/plain.h"
#include "ui/compare_table.h"
#include "ui/print.h"

static int write_hostfile(const char *path, const struct analysis *analysis)
{
    size_t kept = 0;
    for (size_t i = 0; i < analysis->compared_count; i++)
        kept += analysis->comparison->compatible[i];
    if (!kept) {
        complain("no host is known to be compatible, so %s is left as it is", path);
        return STATUS_FINE;
    }
    FILE *file = fopen(path, "we");
    if (!file)
        return complain("%s: %s", path, strerror(errno));
    /* A line per slot is the one form that every launcher reads. */
    for (size_t i = 0; i < analysis->compared_count; i++) {
        const struct node *node = &analysis->cluster->nodes[analysis->compared[i]];
        for (long slot = 0; analysis->comparison->compatible[i] && slot < node->slots; slot++)
            fprintf(file, "%s\n", node->name);
    }
    if (fclose(file) != 0)
        return complain("%s: %s", path, strerror(errno));
    complain("wrote %zu of %s to %s", kept, text_count(analysis->cluster->count, "host").text,
             path);
    return STATUS_FINE;
}

static void print_comparison(const struct options *options, const struct comparison *comparison)
{
    if (!comparison->class_count)
        return;
    const struct compare_table table = { comparison, 0, 0, SIZE_MAX, options->all_rows, 0 };
    struct canvas canvas = compare_table_paint(&table, options->ascii);
    print_text(stdout, &canvas, options_depth(options));
    canvas_destroy(&canvas);
    for (size_t c = 0; c < comparison->class_count; c++)
        printf("%s: %s\n", comparison->classes[c].label, comparison->classes[c].hosts);
    for (size_t i = 0; i < comparison->advice_count; i++)
        printf("%s%s\n", i ? "" : "\n", comparison->advice[i]);
}

/* `arch` is about the machines: how a job happens to be bound is for `check`. */
static void keep_arch_findings(struct analysis *analysis)
{
    struct findings kept = { 0 };
    findings_append(&kept, &analysis->comparison->findings);
    for (size_t f = 0; f < analysis->findings.count; f++)
        if (strcmp(analysis->findings.items[f].id, "software-mismatch") == 0)
            findings_append(&kept, &(struct findings){ &analysis->findings.items[f], 1 });
    findings_clear(&analysis->findings);
    analysis->findings = kept;
}

static int compare(const struct options *options, struct session *session,
                   struct arch_binary *binary)
{
    struct analysis *analysis = session->analysis;
    char *features = session->pool
                         ? allocation_features(session->source.registry, (int)options->timeout_ms)
                         : NULL;
    analysis->comparing.features = features;
    analysis->comparing.slurm |= features != NULL;
    analysis->comparing.front_end_newer = SEVERITY_WARNING;
    analysis->comparing.compatible = binary ? arch_binary_judge(binary, session->cluster) : NULL;
    analysis_update(analysis);
    free(features);
    keep_arch_findings(analysis);
    const bool fails =
        binary && arch_binary_add_findings(binary, &analysis->findings, session->pool != NULL);
    findings_sort(&analysis->findings);
    if (options->format == FORMAT_JSON) {
        json_t *document = document_create(analysis, false);
        document_add_arch(document, analysis);
        if (binary)
            json_object_set_new(document, "binary", arch_binary_json(binary));
        document_print(stdout, document);
    } else {
        print_comparison(options, analysis->comparison);
        if (binary)
            arch_binary_print(binary);
        fputs(analysis->findings.count ? "\n" : "", stdout);
        plain_findings(stdout, &analysis->findings);
    }
    fflush(stdout);
    const int unread = session_report_unread(session);
    if (options->hostfile_out && write_hostfile(options->hostfile_out, analysis))
        return STATUS_USAGE;
    return fails || findings_warnings(&analysis->findings) ? STATUS_WARNING : unread;
}

int cmd_arch(const struct options *options)
{
    struct error err;
    struct arch_binary *binary = options->binary ? arch_binary_open(options->binary, &err) : NULL;
    if (options->binary && !binary)
        return complain("%s", err.text);
    struct session session;
    int status = session_open(
        &session, options,
        (struct session_mode){ .once = true,
                               .front_end = true,
                               .extra = binary ? arch_binary_requests(binary) : NULL });
    if (!status && !(status = session_snapshot(&session)))
        status = compare(options, &session, binary);
    arch_binary_destroy(binary);
    return session_close(&session, status);
}
