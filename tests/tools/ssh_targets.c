/* ssh_targets CONFIG HOST...: what ranktop takes from an ssh configuration, in the words of ssh -G.
 * An empty line ends each host. */
#include <stdio.h>

#include "transport/ssh/ssh_target.h"

int main(int argc, char **argv)
{
    struct ssh_targets *targets = ssh_targets_read(argv[1]);
    for (int i = 2; i < argc; i++) {
        const struct ssh_target target = ssh_targets_find(targets, argv[i]);
        printf("client %s\nhostname %s\nport %u\nuserknownhostsfile %s\n",
               target.need == SSH_CLIENT_LIBSSH ? "libssh" : "openssh", target.address, target.port,
               target.user_known_hosts);
        if (target.user)
            printf("user %s\n", target.user);
        for (size_t key = 0; key < target.identity_count; key++)
            printf("identityfile %s\n", target.identities[key]);
        putchar('\n');
    }
    ssh_targets_destroy(targets);
    return 0;
}
