/* Keeps libssh to the algorithms that OpenSSH would use under the same configuration.
 *
 * Before 0.11, libssh reads "-a,b" as "b", and every version falls back on its own defaults when
 * it knows nothing in a list. So it is told each list in full. */
#include "transport/ssh/algorithms.h"

#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>

#include "util/alloc.h"
#include "util/buffer.h"
#include "util/text.h"

#define CERTIFIED(name) name "-cert-v01@openssh.com"

enum { MAX_OF_A_KIND = 16, MAX_RSA_BITS = 16384 };

/* The listed algorithms are among the defaults of every OpenSSH since 8.0. A node that needs
 * another algorithm is left to the ssh program. */
static const struct kind {
    const char *keyword, *noun;
    enum ssh_options_e out, in;
    const char *names[MAX_OF_A_KIND];
} kinds[ALGORITHM_KINDS] = {
    { "kexalgorithms",
      "key exchange",
      SSH_OPTIONS_KEY_EXCHANGE,
      SSH_OPTIONS_KEY_EXCHANGE,
      { "curve25519-sha256", "curve25519-sha256@libssh.org", "ecdh-sha2-nistp256",
        "ecdh-sha2-nistp384", "ecdh-sha2-nistp521", "diffie-hellman-group-exchange-sha256",
        "diffie-hellman-group16-sha512", "diffie-hellman-group18-sha512",
        "diffie-hellman-group14-sha256" } },
    { "ciphers",
      "cipher",
      SSH_OPTIONS_CIPHERS_C_S,
      SSH_OPTIONS_CIPHERS_S_C,
      { "aes256-gcm@openssh.com", "aes128-gcm@openssh.com", "chacha20-poly1305@openssh.com",
        "aes256-ctr", "aes192-ctr", "aes128-ctr" } },
    { "macs",
      "MAC",
      SSH_OPTIONS_HMAC_C_S,
      SSH_OPTIONS_HMAC_S_C,
      { "hmac-sha2-256-etm@openssh.com", "hmac-sha2-512-etm@openssh.com", "hmac-sha2-256",
        "hmac-sha2-512" } },
    { "hostkeyalgorithms",
      "type of host key",
      SSH_OPTIONS_HOSTKEYS,
      SSH_OPTIONS_HOSTKEYS,
      { "ssh-ed25519", "ecdsa-sha2-nistp256", "ecdsa-sha2-nistp384", "ecdsa-sha2-nistp521",
        "rsa-sha2-512", "rsa-sha2-256" } },
    { "pubkeyaccepted*",
      "type of user key",
      SSH_OPTIONS_PUBLICKEY_ACCEPTED_TYPES,
      SSH_OPTIONS_PUBLICKEY_ACCEPTED_TYPES,
      { "ssh-ed25519", "ecdsa-sha2-nistp256", "ecdsa-sha2-nistp384", "ecdsa-sha2-nistp521",
        "rsa-sha2-512", "rsa-sha2-256", CERTIFIED("ssh-ed25519"), CERTIFIED("ecdsa-sha2-nistp256"),
        CERTIFIED("ecdsa-sha2-nistp384"), CERTIFIED("ecdsa-sha2-nistp521"),
        CERTIFIED("rsa-sha2-512"), CERTIFIED("rsa-sha2-256") } },
};

static bool is_listed(const char *list, const char *name)
{
    char *copy = alloc_string(list), *rest = copy;
    bool listed = false;
    for (const char *pattern; !listed && (pattern = strsep(&rest, ", \t\""));)
        listed = fnmatch(pattern, name, 0) == 0;
    free(copy);
    return listed;
}

/* A list that starts with + or ^ only adds. One with - names what is barred, and any other what is
 * not. */
static uint32_t barred_by(const struct kind *kind, const char *list)
{
    if (*list == '+' || *list == '^')
        return 0;
    uint32_t barred = 0;
    for (unsigned i = 0; kind->names[i]; i++)
        if (*list == '-' ? is_listed(list + 1, kind->names[i]) : !is_listed(list, kind->names[i]))
            barred |= UINT32_C(1) << i;
    return barred;
}

bool algorithms_read(struct algorithms *algorithms, const char *keyword, const char *value)
{
    long bits;
    if ((strcmp(keyword, "requiredrsasize") == 0 || strcmp(keyword, "rsaminsize") == 0) &&
        text_to_long(value, 0, MAX_RSA_BITS, &bits)) {
        if (bits > algorithms->min_rsa_bits)
            algorithms->min_rsa_bits = (int)bits;
        return true;
    }
    for (size_t i = 0; i < ALGORITHM_KINDS; i++) {
        if (fnmatch(kinds[i].keyword, keyword, 0) == 0) {
            algorithms->barred[i] |= barred_by(&kinds[i], value);
            return true;
        }
    }
    return false;
}

int algorithms_apply(const struct algorithms *algorithms, ssh_session session, struct error *err)
{
#if LIBSSH_VERSION_INT >= SSH_VERSION_INT(0, 10, 0)
    const bool sized =
        !algorithms->min_rsa_bits ||
        ssh_options_set(session, SSH_OPTIONS_RSA_MIN_SIZE, &algorithms->min_rsa_bits) == 0;
#else
    const bool sized = !algorithms->min_rsa_bits;
#endif
    if (!sized)
        return error_set(err, "libssh cannot honour RequiredRSASize");
    for (size_t i = 0; i < ALGORITHM_KINDS; i++) {
        AUTO_CLEAR(buffer_clear) struct buffer list = { 0 };
        for (unsigned n = 0; kinds[i].names[n]; n++) {
            if (!(algorithms->barred[i] >> n & 1))
                buffer_append(&list, ",", "%s", kinds[i].names[n]);
        }
        const bool set = list.len && ssh_options_set(session, kinds[i].out, list.data) == 0 &&
                         ssh_options_set(session, kinds[i].in, list.data) == 0;
        if (!set)
            return error_set(err, "libssh has no %s that the ssh configuration allows",
                             kinds[i].noun);
    }
    return 0;
}
