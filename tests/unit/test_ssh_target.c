/* What the ssh configuration means for a host. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "transport/ssh/ssh_target.h"
#include "unit.h"
#include "util/alloc.h"
#include "util/text.h"

static char directory[] = "/tmp/ranktop-test.XXXXXX";
static const char *const names[] = { "config", "more", "known" };
static struct ssh_targets *targets;

static struct label path_of(const char *name)
{
    return text_label("%s/%s", directory, name);
}

/* An ampersand stands for the directory. */
static void write_file(const char *name, const char *text)
{
    FILE *file = fopen(path_of(name).text, "w");
    assert_non_null(file);
    for (; *text; text++)
        assert_true((*text == '&' ? fputs(directory, file) : fputc(*text, file)) >= 0);
    assert_int_equal(fclose(file), 0);
}

static struct ssh_target find(const char *config, const char *host)
{
    char *whole =
        alloc_printf("%s\nHost *\nUserKnownHostsFile &/known\nGlobalKnownHostsFile none\n", config);
    write_file("config", whole);
    free(whole);
    ssh_targets_destroy(targets);
    targets = ssh_targets_read(path_of("config").text);
    return ssh_targets_find(targets, host);
}

static void test_stock_configurations_stay_on_libssh(void **state)
{
    (void)state;
    assert_int_equal(
        find("Include &/none.d/*.conf\nHost *\n SendEnv LANG LC_*\n HashKnownHosts yes\n"
             " GSSAPIAuthentication yes\n KexAlgorithms -diffie-hellman-*  \n",
             "n1")
            .need,
        SSH_CLIENT_LIBSSH);
    write_file("more",
               "Ciphers aes256-gcm@openssh.com,aes256-ctr\nMACs hmac-sha2-256,hmac-sha1\n"
               "GSSAPIKexAlgorithms gss-curve25519-sha256-\nKexAlgorithms curve25519-sha256\n"
               "PubkeyAcceptedAlgorithms ssh-ed25519\nHostbasedAcceptedAlgorithms ssh-ed25519\n"
               "CASignatureAlgorithms ssh-ed25519\nRequiredRSASize 2048\n");
    const struct ssh_target rhel =
        find("Match final all\n\tInclude &/more\n\tGSSAPIAuthentication yes\n"
             "\tForwardX11Trusted yes\n",
             "n1");
    assert_int_equal(rhel.need, SSH_CLIENT_LIBSSH);
    assert_int_equal(rhel.algorithms.min_rsa_bits, 2048);
}

static void test_host_lines_fit_the_name_that_was_asked_for(void **state)
{
    (void)state;
    static const char config[] = "Host n? !n9 # nodes\r\n HostName %h.Example\r\n"
                                 "Host *.example n[1]\n Port 1\nHost n1\n port=2222\n User \"me\"\n"
                                 "Host *\n Port 3\n User other\n";
    const struct ssh_target target = find(config, "n1");
    assert_string_equal(target.address, "n1.example");
    assert_int_equal(target.port, 2222);
    assert_string_equal(target.user, "me");
    assert_string_equal(find(config, "n9").address, "n9");
    assert_int_equal(find(config, "n9").port, 3);
}

static void test_match_final_goes_through_again_with_the_real_name(void **state)
{
    (void)state;
    assert_int_equal(find("Host n1\nHostName real\nHost real\nPort 7\n", "n1").port, 22);
    assert_int_equal(find("Host n1\nHostName real\nHost real\nPort 7\nMatch final all", "n1").port,
                     7);
}

static void test_an_included_file_is_bound_by_its_block(void **state)
{
    (void)state;
    write_file("more", "Host *\n Port 7\nHost none\n");
    assert_int_equal(find("Host n1\n Include &/more\n", "n1").port, 7);
    assert_int_equal(find("Host n1\n Include &/more\n", "n2").port, 22);
    assert_string_equal(find("Host n1\n Include &/more\n User me", "n1").user, "me");
}

static void test_what_libssh_lacks_goes_to_ssh(void **state)
{
    (void)state;
    static const struct {
        const char *config;
        enum ssh_client need;
    } cases[] = {
        { "HostbasedAuthentication yes", SSH_CLIENT_OPENSSH_BETTER },
        { "HostbasedAuthentication no", SSH_CLIENT_LIBSSH },
        { "IdentityAgent none", SSH_CLIENT_OPENSSH_BETTER },
        { "ProxyJump gate", SSH_CLIENT_OPENSSH_ONLY },
        { "PubkeyAuthentication FALSE", SSH_CLIENT_OPENSSH_ONLY },
        { "Host other\nProxyJump gate", SSH_CLIENT_LIBSSH },
        { "HostKeyAlias x", SSH_CLIENT_OPENSSH_ONLY },
        { "UserKnownHostsFile &/known &/more", SSH_CLIENT_OPENSSH_ONLY },
        { "Match exec true\nPort 7", SSH_CLIENT_OPENSSH_ONLY },
        { "Match exec true\nForwardX11 yes", SSH_CLIENT_LIBSSH },
        { "Include &/config", SSH_CLIENT_OPENSSH_ONLY },
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        if (find(cases[i].config, "n1").need != cases[i].need)
            fail_msg("%s", cases[i].config);
}

static void test_many_hashed_lines_go_to_ssh(void **state)
{
    (void)state;
    char lines[4 * 500 + 1] = "";
    for (size_t i = 0; i + 1 < sizeof lines; i++)
        lines[i] = "|1|\n"[i % 4];
    write_file("known", lines);
    assert_non_null(strstr(find("", "n1").why.text, "hashed"));
    write_file("known", lines + sizeof lines / 2);
    assert_int_equal(find("", "n1").need, SSH_CLIENT_LIBSSH);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_stock_configurations_stay_on_libssh),
        cmocka_unit_test(test_host_lines_fit_the_name_that_was_asked_for),
        cmocka_unit_test(test_match_final_goes_through_again_with_the_real_name),
        cmocka_unit_test(test_an_included_file_is_bound_by_its_block),
        cmocka_unit_test(test_what_libssh_lacks_goes_to_ssh),
        cmocka_unit_test(test_many_hashed_lines_go_to_ssh),
    };
    if (!mkdtemp(directory))
        return 1;
    const int failed = cmocka_run_group_tests(tests, NULL, NULL);
    ssh_targets_destroy(targets);
    for (size_t i = 0; i < COUNT_OF(names); i++)
        unlink(path_of(names[i]).text);
    rmdir(directory);
    return failed;
}
