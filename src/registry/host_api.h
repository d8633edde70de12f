/* What ranktop does for a scheduler plugin, and what it takes from one. */
#ifndef RANKTOP_REGISTRY_HOST_API_H
#define RANKTOP_REGISTRY_HOST_API_H

#include "hosts/session_info.h"
#include "ranktop/plugin.h"
#include "util/text.h"

struct host_api {
    struct ranktop_host_api calls; /* first, so that a plugin's pointer leads back here */
    int timeout_ms;
    char **texts; /* lent to the plugin */
    size_t text_count;
};

struct host_api host_api_open(int timeout_ms);
void host_api_close(struct host_api *api);
/* Cleaned, and for the caller to clear. */
struct batch_details host_api_take_details(struct ranktop_job_details *details);
struct label host_api_own_user(void); /* as a scheduler takes it */
void host_api_free_job(struct ranktop_batch_job *job);

#endif
