/* A hostfile gives names that are safe as arguments, or an error that is safe to print. */
#include "fuzz.h"
#include "hosts/hostfile.h"

static bool is_safe(const char *name)
{
    return *name && *name != '-' && strlen(name) <= MAX_HOST_NAME && fuzz_is_clean(name) &&
           !strpbrk(name, " \"#$&'()*,;<>?[\\]`{|}~");
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct hostlist list = { 0 };
    struct error err = { "" };
    if (hostfile_parse_file(&list, "hosts", (const char *)data, size, &err) < 0)
        assert(text_starts(err.text, "hosts") && fuzz_is_clean(err.text));
    assert(list.count <= MAX_HOSTS);
    for (size_t i = 0; i < list.count; i++) {
        const struct host *host = &list.hosts[i];
        assert(is_safe(host->name) && (!host->user || is_safe(host->user)));
        assert(host->slots >= 0 && host->slots <= MAX_SLOTS);
    }
    hostlist_clear(&list);
    return 0;
}
