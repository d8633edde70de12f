/* Slurm's node features, and those of them that select a given set of nodes. */
#include "arch/sinfo.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "util/alloc.h"
#include "util/numbers.h"

enum { MAX_FEATURE = 64, MAX_FEATURES = 16, MIN_HINT = 3 };
static const size_t ELSEWHERE = SIZE_MAX;

/* A name that belongs to a node: its own, or a feature's. */
struct tag {
    const char *name;
    size_t node;
};

static int by_name(const void *a, const void *b)
{
    return strcmp(((const struct tag *)a)->name, ((const struct tag *)b)->name);
}

static int by_name_and_node(const void *a, const void *b)
{
    const struct tag *left = a, *right = b;
    const int difference = by_name(a, b);
    return difference ? difference : COMPARE(left->node, right->node);
}

/* Compare the key with a node's name up to its first dot. */
static int by_short_name(const void *key, const void *element)
{
    const char *name = ((const struct tag *)element)->name;
    const size_t len = strlen(key);
    const int difference = strncmp(key, name, len);
    return difference ? difference : '.' - (unsigned char)name[len];
}

/* Slurm mostly knows a host without its domain. */
static size_t find_node(const struct tag *hosts, size_t count, const char *name)
{
    const struct tag key = { name, 0 };
    const struct tag *host = bsearch(&key, hosts, count, sizeof *hosts, by_name);
    if (!host)
        host = bsearch(name, hosts, count, sizeof *hosts, by_short_name);
    return host ? host->node : ELSEWHERE;
}

/* Anything else is an operator to Slurm or a shell, or is sinfo's "(null)". */
static bool is_plain(const char *name)
{
    size_t len = 0;
    while (isalnum((unsigned char)name[len]) && isascii(name[len]))
        len += 1 + strspn(name + len + 1, "_-.");
    return !name[len] && len <= MAX_FEATURE;
}

static struct tag *read_tags(struct sinfo *sinfo, const struct compared_nodes *compared,
                             size_t *count)
{
    const size_t nodes = compared->nodes.count;
    struct tag *hosts = alloc_zeroed(nodes, sizeof *hosts), *tags = NULL;
    for (size_t i = 0; i < nodes; i++)
        hosts[i] = (struct tag){ compared->all[i].profile.name, i };
    qsort(hosts, nodes, sizeof *hosts, by_name);

    char *lines, *words;
    for (char *line = strtok_r(sinfo->text, "\r\n", &lines); line;
         line = strtok_r(NULL, "\r\n", &lines)) {
        const char *name = strtok_r(line, " \t", &words);
        if (!name)
            continue;
        const size_t node = find_node(hosts, nodes, name);
        if (node != ELSEWHERE)
            sinfo->names[node] = name;
        char *list = strtok_r(NULL, " \t", &words);
        for (const char *feature; list && (feature = strsep(&list, ","));)
            if (*feature && is_plain(feature))
                *ARRAY_PUSH(tags, *count) = (struct tag){ feature, node };
    }
    free(hosts);
    return tags;
}

struct sinfo sinfo_read(const struct compared_nodes *compared, const char *text)
{
    struct sinfo sinfo = { .text = alloc_string(text ? text : ""),
                           .names = alloc_zeroed(compared->nodes.count, sizeof *sinfo.names) };
    for (size_t i = 0; i < compared->nodes.count; i++)
        sinfo.names[i] = compared->all[i].profile.name;

    size_t count = 0;
    struct tag *tags = read_tags(&sinfo, compared, &count);
    if (!tags)
        return sinfo;
    qsort(tags, count, sizeof *tags, by_name_and_node);
    struct sinfo_feature *feature = NULL;
    for (size_t i = 0; i < count; i++) {
        if (i == 0 || by_name(&tags[i - 1], &tags[i]) != 0) {
            feature = ARRAY_PUSH(sinfo.features, sinfo.count);
            feature->name = tags[i].name;
        } else if (tags[i - 1].node == tags[i].node) {
            continue; /* a node has a line for each of its partitions */
        }
        if (tags[i].node == ELSEWHERE)
            feature->elsewhere = true;
        else
            index_list_add(&feature->nodes, tags[i].node);
    }
    free(tags);
    return sinfo;
}

void sinfo_clear(struct sinfo *sinfo)
{
    for (size_t i = 0; i < sinfo->count; i++)
        free(sinfo->features[i].nodes.items);
    free(sinfo->features);
    free(sinfo->names);
    free(sinfo->text);
    *sinfo = (struct sinfo){ 0 };
}

static bool is_usable(const struct sinfo_feature *feature, const bool *wanted,
                      const size_t *class_of)
{
    const size_t *nodes = feature->nodes.items;
    for (size_t i = 0; i < feature->nodes.count; i++)
        if (!wanted[nodes[i]] || (class_of && class_of[nodes[i]] != class_of[nodes[0]]))
            return false;
    return feature->nodes.count > 0;
}

static bool names_cpu(const char *name, const struct cpuinfo *cpu)
{
    const char *const texts[] = { cpu->microarch, cpu->title, cpu->short_model, cpu->isa_version };
    for (size_t i = 0; i < COUNT_OF(texts); i++)
        if (texts[i] && strlen(name) >= MIN_HINT && strcasestr(texts[i], name))
            return true;
    return false;
}

/* The more nodes it adds the better. Of equals, "skylake" is better than "rack3", which fits by
 * chance, and that is better if it selects no nodes that were not seen. */
static size_t score_feature(const struct sinfo_feature *feature,
                            const struct compared_nodes *compared, const bool *covered)
{
    size_t fresh = 0;
    for (size_t i = 0; i < feature->nodes.count; i++)
        if (!covered[feature->nodes.items[i]])
            fresh++;
    if (!fresh)
        return 0;
    const struct cpuinfo *cpu = compared_first(compared, feature->nodes)->profile.cpu;
    size_t score = fresh * 4;
    if (names_cpu(feature->name, cpu))
        score += 2;
    if (!feature->elsewhere)
        score++;
    return score;
}

char *sinfo_select(const struct sinfo *sinfo, const struct compared_nodes *compared,
                   const bool *wanted, const size_t *class_of, bool *elsewhere)
{
    AUTO_FREE bool *covered = alloc_zeroed(compared->nodes.count, sizeof *covered);
    bool reaches_out = false;
    struct buffer text = { 0 };
    for (int picked = 0; picked < MAX_FEATURES; picked++) {
        const struct sinfo_feature *best = NULL;
        size_t best_score = 0;
        EACH_ITEM (struct sinfo_feature, feature, sinfo->features, sinfo->count) {
            const size_t score = is_usable(feature, wanted, class_of)
                                     ? score_feature(feature, compared, covered)
                                     : 0;
            if (score > best_score) {
                best = feature;
                best_score = score;
            }
        }
        if (!best)
            break;
        for (size_t i = 0; i < best->nodes.count; i++)
            covered[best->nodes.items[i]] = true;
        if (best->elsewhere)
            reaches_out = true;
        buffer_append(&text, "|", "%s", best->name);
    }
    if (memcmp(covered, wanted, compared->nodes.count * sizeof *covered) != 0)
        buffer_clear(&text);
    else if (reaches_out)
        *elsewhere = true;
    return text.data;
}
