# Answers the requests and alarms that the relay passes on. docs/protocol.md describes them.
#
# A list's length is wanted[VERB] and its entries are wanted[VERB, 1] and so on.

BEGIN {
    if (named) {
        printf "ranktop-probe" >"/proc/self/comm"
        close("/proc/self/comm")
    }
    page_kib = procfs_page_kib()
    memory_pid = -1
}

function main_sample(first,    before, busy, texts, tasks, asked, paths, elapsed, load) {
    before = threads_time
    table_scan(first, busy)
    metrics_find_files()
    paths = load_paths(asked)
    threads_read(watched, paths metrics_paths(asked), texts, tasks)
    elapsed = first ? 0 : threads_time - before
    table_update(elapsed, busy, texts, tasks, whole_state)
    metrics_update(texts, asked)
    load = load_update(texts)
    if (hotplug)
        machine_send_hello(1)
    if (!first && memory_pid >= 0) {
        table_send_memory(memory_pid)
        memory_pid = -1
    }
    out_send("sample", out_number("ms", elapsed * 10) out_number("cost", table_cost()) load \
        table_fields(whole_state) metrics_field(whole_state))
    whole_state = 0
    just_started = first
}

# Alarms queue up while the probe is at work. The first interval is made whole, and later ones that
# come too soon are dropped.
function main_alarm(    passed, lines) {
    passed = (procfs_clock() - threads_time) * 10
    if (just_started && passed < interval)
        procfs_run(sprintf("exec sleep %.3f", (interval - passed) / 1000), lines)
    else if (2 * passed < interval)
        return
    samples_left--
    main_sample(0)
}

{
    argument = substr($0, length($1) + 2)
    if ($1 == "alarm" && samples_left) {
        main_alarm()
    } else if ($1 == "watch") {
        interval = $2 + 0
        samples_left = $3 + 0 > 0 ? $3 + 0 : -1
        main_sample(1)
    } else if ($1 == "interval") {
        interval = $2 + 0
    } else if ($1 == "hello") {
        machine_send_hello(0)
    } else if ($1 == "files") {
        machine_send_files()
    } else if ($1 == "locate") {
        machine_send_located(argument)
    } else if ($1 == "metric") {
        metrics_add(argument)
    } else if ($1 == "counter") {
        metrics_add_counter(argument)
    } else if ($1 == "state") {
        whole_state = 1
    } else if ($1 == "memory") {
        memory_pid = argument + 0
    } else if (argument != "") {
        wanted[$1, ++wanted[$1]] = argument
        is_wanted[$1, argument] = 1
        if ($1 == "match" || $1 == "variable")
            variable_is_match[argument] += $1 == "match"
    }
    fflush()
}
