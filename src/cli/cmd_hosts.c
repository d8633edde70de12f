/* ranktop hosts */
#include "cli/commands.h"

int cmd_hosts(const struct options *options)
{
    struct source source;
    const int status = source_open(&source, options);
    for (size_t i = 0; !status && i < source.info.hosts.count; i++)
        printf("%s %ld\n", source.info.hosts.hosts[i].name, source.info.hosts.hosts[i].slots);
    source_clear(&source);
    return status;
}
