/* The model in a checkpoint. */
#include "checkpoint/cluster_archive.h"

#include <stdlib.h>

#include "checkpoint/fields.h"
#include "checkpoint/rank_archive.h"
#include "util/hash.h"

uint64_t cluster_rules_hash(const struct cluster *cluster)
{
    const struct rank_rules *rules = &cluster->rules;
    uint64_t hash =
        hash_add(hash_add_text(CHECKPOINT_VERSION, fields_layout), (uint64_t)rules->base);
    for (size_t i = 0; i < rules->registry->count; i++)
        if (rules->registry->plugins[i]->launcher)
            hash = hash_add_text(hash, rules->registry->plugins[i]->name);
    return hash_add_text(hash, rules->process ? rules->process : "");
}

static void save_user(void *archive, const char *uid, void *name)
{
    archive_borrowed_text(archive, uid);
    archive_borrowed_text(archive, name);
}

static void users_archive(struct archive *archive, struct map *users)
{
    int64_t count = archive_number(archive, (int64_t)users->count, 0, MAX_USERS);
    if (!archive->is_loading)
        map_each(users, save_user, archive);
    for (; archive->is_loading && !archive->has_failed && count > 0; count--) {
        char *uid = NULL, *name = NULL;
        archive_known_text(archive, &uid);
        archive_known_text(archive, &name);
        free(map_get(users, uid));
        map_set(users, uid, name);
        free(uid);
    }
}

void cluster_archive_start(struct archive *archive, struct cluster *cluster)
{
    jobs_archive(archive, cluster->rules.registry, &cluster->jobs);
    archive->jobs = &cluster->jobs;
    cluster_fields_archive(archive, cluster);
    const struct death *first = &cluster->ending.first;
    archive_require(archive, !first->job || (first->node < cluster->count && first->command));
    users_archive(archive, &cluster->users);
    archive_end_line(archive);
}

void cluster_archive_end(struct archive *archive, struct cluster *cluster)
{
    for (struct node *node = cluster->nodes; node < cluster->nodes + cluster->count; node++) {
        const int64_t leader =
            archive_number(archive, node->link.leader ? node->link.leader - cluster->nodes : -1, -1,
                           (int64_t)cluster->count - 1);
        if (archive->is_loading && leader >= 0)
            archive_require(archive, node_follow(node, &cluster->nodes[leader]));
    }
    archive_end_line(archive);
    if (archive->is_loading)
        cluster_settle(cluster);
}
