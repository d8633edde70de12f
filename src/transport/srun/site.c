/* What the site's Slurm allows a step beside the job's own to do. */
#include "transport/srun/site.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>

#include "util/alloc.h"
#include "util/child.h"

/* The first releases with each of these, as YYMMPP. */
enum {
    RELEASE_OVERLAP = 220500,    /* the CPUs of an --overlap step do not count as used */
    RELEASE_GPU_CLOCKS = 230200, /* GpuFreqDef applies to steps without --gpu-freq */
    RELEASE_NO_VNI = 230201,     /* earlier ones refuse a step with --network=no_vni */
};

/* What `srun --version` says, from the first digit on. */
static struct label ask_version(int timeout_ms)
{
    AUTO_CLEAR(buffer_clear) struct buffer output = { 0 }, errors = { 0 };
    struct error err;
    const int status = child_run((const char *[]){ "srun", "--version", NULL }, timeout_ms, &output,
                                 &errors, &err);
    const char *digits = status == 0 ? strpbrk(buffer_text(&output), "0123456789") : NULL;
    return text_label("%.*s", digits ? (int)strspn(digits, "0123456789.") : 0,
                      digits ? digits : "");
}

/* An unknown version counts as the latest. */
static int release_of(const char *version)
{
    if (!*version)
        return INT_MAX;
    int release = 0;
    for (int part = 0; part < 3; part++) {
        char *end;
        const long number = strtol(version, &end, 10);
        release = 100 * release + (int)(number < 99 ? number : 99);
        version = end + (*end == '.');
    }
    return release;
}

/* The output of `scontrol show config`; empty if it fails. */
static struct buffer ask_config(int timeout_ms)
{
    struct buffer output = { 0 }, errors = { 0 };
    struct error err;
    if (child_run((const char *[]){ "scontrol", "show", "config", NULL }, timeout_ms, &output,
                  &errors, &err) != 0)
        buffer_clear(&output);
    buffer_clear(&errors);
    return output;
}

/* The value in the line "NAME   = VALUE", and all that follows it; or NULL. */
static const char *setting(const char *config, const char *name)
{
    const char *line = strstr(config, text_label("\n%s ", name).text);
    if (!line)
        return NULL;
    const char *rest = line + strlen("\n") + strlen(name);
    return rest + strspn(rest, " =");
}

static struct slurm_site ask_site(int timeout_ms)
{
    struct slurm_site site = { .version = ask_version(timeout_ms) };
    const int release = release_of(site.version.text);
    site.can_overlap = release >= RELEASE_OVERLAP;
    if (release < RELEASE_GPU_CLOCKS)
        return site;
    /* Most of the time is left for the step itself. */
    AUTO_CLEAR(buffer_clear) struct buffer config = ask_config(timeout_ms / 3);
    const char *fabric = setting(buffer_text(&config), "SwitchType");
    const char *clocks = setting(buffer_text(&config), "GpuFreqDef");
    site.needs_no_vni =
        release >= RELEASE_NO_VNI && (!fabric || text_starts(fabric, "switch/hpe_slingshot"));
    site.sets_gpu_clocks = !clocks || !(*clocks == '\n' || text_starts(clocks, "(null)"));
    return site;
}

const struct slurm_site *slurm_site(int timeout_ms)
{
    static struct slurm_site site;
    static bool was_asked;
    if (!was_asked)
        site = ask_site(timeout_ms);
    was_asked = true;
    return &site;
}
