/* ranktop hosts */
#include "cli/commands.h"

int cmd_hosts(const struct options *options)
{
    struct source source;
    const int status = source_open(&source, options);
    for (size_t i = 0; !status && i < source.subject.hosts.count; i++)
        printf("%s %ld\n", source.subject.hosts.hosts[i].name, source.subject.hosts.hosts[i].slots);
    source_clear(&source);
    return status;
}
