# Keeps track of a node's processes, and picks those to report by the rules of src/probe/table.c:
# the ones that match, their descendants and ancestors, and any other busy one.

BEGIN {
    QUIET_SAMPLES = 5
    BACKOFF_SAMPLES = 4
    BACKOFF_BELOW_MS = 2000
    RECHECK_SAMPLES = 64
    MAX_ANCESTORS = 32
    KERNEL_THREAD = 2097152
}

function table_forget(pid) {
    if (pid in sent)
        out_send("gone", out_number("pid", pid) \
            out_number("ticks", pid in matches ? unlisted_accounted(pid) : 0))
    unlisted_forget(pid)
    delete readable[pid]; delete live_thread[pid]
    threads_forget(pid, "")
    if (pid in cgroups_of)
        cgroups_changed = 1
    delete cgroups_of[pid]
    delete stat_text[pid]; delete start[pid]; delete parent[pid]; delete image[pid]
    delete run_ticks[pid]; delete thread_count[pid]; delete size[pid]; delete rss[pid]
    delete matches[pid]; delete watched[pid]; delete quiet[pid]
    delete age[pid]; delete idle_samples[pid]
    delete sent[pid]; delete must_send[pid]; delete rss_sent[pid]; delete mapped_size[pid]
    delete variables[pid]; delete confinement[pid]; delete libraries[pid]; delete own[pid]
}

function table_is_busy(ticks, elapsed) {
    return ticks >= 3 && ticks * 10 >= elapsed
}

function table_is_own(pid,    depth) {
    for (depth = 0; depth < 8 && pid != probe && pid in parent; depth++)
        pid = parent[pid]
    return pid == probe
}

function table_find_live_thread(pid,    lines, tids, count) {
    procfs_run("cd proc/" pid "/task && echo [0-9]*", lines)
    for (count = split(lines[1], tids, " "); count; count--)
        if (tids[count] != pid)
            live_thread[pid] = tids[count]
}

# Takes in a process's stat file, or its main thread's, and splits it into field[]. A new program
# goes into fresh[] with its name. False if the process is gone.
function table_poll(pid, text, field, fresh,    program) {
    if (!procfs_stat(text, field) || (field[1] == "Z" && field[18] <= 1)) {
        table_forget(pid)
        return 0
    }
    if (pid in start && start[pid] != field[20])
        table_forget(pid)
    if (field[1] == "Z")
        table_find_live_thread(pid)
    else
        delete live_thread[pid]
    program = field[25] " " field[49] " " field[0]
    if (pid in sent && (parent[pid] != field[2] || image[pid] != program))
        must_send[pid] = 1
    if (image[pid] != program && int(field[7] / KERNEL_THREAD) % 2)
        variables[pid] = out_number("readable", 0) out_list("variables")
    else if (image[pid] != program)
        fresh[pid] = field[0]
    stat_text[pid] = text
    idle_samples[pid] += 0
    image[pid] = program
    parent[pid] = field[2]
    start[pid] = field[20]
    thread_count[pid] = field[18]
    if (field[1] != "Z") {
        size[pid] = field[21]
        rss[pid] = field[22] * page_kib
    }
    return 1
}

# A container or `env -i` may have dropped their variables.
function table_match_descendants(    pid, more) {
    do {
        more = 0
        for (pid in parent)
            if (parent[pid] in matches && !(pid in matches || pid in own))
                more = matches[pid] = watched[pid] = 1
    } while (more)
}

# An environment is fixed when a program starts, so it is read once per program.
function table_examine(fresh,    pid, found, any) {
    for (pid in fresh) {
        if (table_is_own(pid)) {
            own[pid] = 1
            delete fresh[pid]
        }
    }
    process_info_read_variables(fresh, found)
    for (pid in fresh) {
        any = 1
        age[pid] = mapped_size[pid] = 0
        if (pid in found || ("name", fresh[pid]) in is_wanted || ("pid", pid) in is_wanted) {
            matches[pid] = watched[pid] = 1
        } else if (pid in matches) {
            delete matches[pid]
            quiet[pid] = QUIET_SAMPLES
        }
    }
    if (any)
        table_match_descendants()
}

# Forgets the processes that have ended, and returns the stat files of those that are due for a
# look. backs_off[] gets those that may have been passed over last time.
function table_list(backs_off,    lines, pids, count, pid, alive, paths) {
    procfs_run("cd proc && echo [0-9]*", lines)
    for (count = split(lines[1], pids, " "); count; count--) {
        pid = pids[count]
        alive[pid] = 1
        if (pid in watched)
            continue
        if (idle_samples[pid]++ >= BACKOFF_SAMPLES && interval < BACKOFF_BELOW_MS &&
            !(pid in sent || pid in own)) {
            if ((idle_samples[pid] + pid) % BACKOFF_SAMPLES)
                continue
            backs_off[pid] = 1
        }
        paths = paths " proc/" pid "/stat"
    }
    for (pid in idle_samples)
        if (!(pid in alive))
            table_forget(pid)
    return paths
}

# Looks at the processes that are not watched. One that has become busy goes into busy[] with the
# share of a PU that it used. A sleeping one's stat file stays the same, and is not parsed again.
function table_scan(first, busy,
    paths, backs_off, before, texts, order, i, pid, field, fresh, ran, born) {
    paths = table_list(backs_off)
    before = table_time
    table_time = procfs_clock()
    for (i = procfs_read(paths, texts, order); i > 0; i--) {
        pid = substr(order[i], 6, length(order[i]) - 10)
        if (!first && !(pid in start))
            born[pid] = 1
        if (stat_text[pid] == texts[order[i]] || !table_poll(pid, texts[order[i]], field, fresh))
            continue
        if (pid in run_ticks && !(pid in backs_off))
            ran[pid] = field[12] + field[13] - run_ticks[pid]
        run_ticks[pid] = field[12] + field[13]
        idle_samples[pid] = 0
    }
    table_examine(fresh)
    for (pid in born)
        if (pid in watched)
            unlisted_start_at_zero(pid)
    for (pid in ran)
        if (!first && !(pid in watched) && table_time > before &&
            table_is_busy(ran[pid], table_time - before) && !(pid in own))
            watched[pid] = busy[pid] = ran[pid] / (table_time - before)
}

# The microseconds that the probe and its commands have used since the last call, or -1.
function table_cost(    pid, field, before) {
    if (!(probe in own))
        return -1
    before = own_ticks
    own_ticks = 0
    for (pid in own)
        if (procfs_stat(stat_text[pid], field))
            own_ticks += field[12] + field[13] + field[14] + field[15]
    own_ticks = own_ticks > before ? own_ticks : before
    return (own_ticks - before) * 10000
}

# Libraries are loaded and cgroups joined early in a program's life: look often at first.
function table_recheck(    pid, samples, grew, due, grown) {
    for (pid in matches) {
        samples = age[pid]++
        grew = mapped_size[pid] != size[pid]
        if (samples >= 2 && samples % RECHECK_SAMPLES && !(pid in threads_changed) &&
            (!grew || RECHECK_SAMPLES % samples))
            continue
        due[pid] = 1
        if (grew)
            grown[pid] = 1
        mapped_size[pid] = size[pid]
    }
    process_info_refresh_cgroups(due)
    process_info_refresh_libraries(grown)
}

function table_mark_ancestors(    pid, above, depth, seen) {
    for (pid in watched) {
        if (!(pid in matches) && !readable[pid])
            continue
        above = parent[pid]
        for (depth = 0; depth < MAX_ANCESTORS && above in variables && !seen[above]++; depth++) {
            if (!(above in sent))
                must_send[above] = 1
            above = parent[above]
        }
    }
}

# `listed` is what its threads ran. field[] is the process's stat file if `is_split`.
function table_update_unlisted(pid, text, listed, field, is_split) {
    if (is_split || procfs_stat(text, field))
        unlisted_rows = unlisted_rows \
            unlisted_update(pid, field[12] + field[13], field[14] + field[15], listed)
}

# Takes in the threads' files, and sends the facts that changed, or all facts if `whole`.
function table_update(elapsed, busy, texts, tasks, whole,
    pid, main, field, fresh, ticks, took, same) {
    unlisted_rows = ""
    split("", threads_changed)
    for (pid in watched) {
        main = "proc/" pid "/task/" pid
        same = threads_is_same(main, texts)
        if (!same && !table_poll(pid, texts[main "/stat"], field, fresh))
            continue
        took[pid] = threads_update(pid, field, texts, tasks)
        if (took[pid] >= 0 && !(same && stands_in[main]))
            table_update_unlisted(pid, texts["proc/" pid "/stat"], took[pid], field,
                stands_in[main])
    }
    table_examine(fresh)
    for (pid in took) {
        ticks = took[pid]
        if (ticks >= 0 && pid in busy)
            threads_attribute_ticks(pid, int(busy[pid] * elapsed + 0.5))
        else if (!(pid in matches))
            quiet[pid] = table_is_busy(ticks, elapsed) ? 0 : quiet[pid] + 1
        if (ticks < 0 || !(pid in watched) || (!(pid in matches) && quiet[pid] >= QUIET_SAMPLES))
            table_forget(pid)
        else if (!(pid in sent))
            must_send[pid] = 1
    }
    table_recheck()
    table_mark_ancestors()
    if (whole)
        for (pid in sent)
            must_send[pid] = 1
    process_info_send(must_send)
    for (pid in must_send)
        sent[pid] = 1
    split("", must_send)
    for (pid in watched)
        if (whole || pid in threads_changed)
            threads_send_list(pid)
}

function table_send_memory(only,    pid, pids) {
    for (pid in matches)
        if (!only || pid + 0 == only)
            pids[pid] = 1
    process_info_send_memory(pids)
}

# Returns the processes' fields of a sample.
function table_fields(whole,    pid, rows, sizes, change) {
    for (pid in watched) {
        rows = rows threads_rows(pid, whole)
        change = rss[pid] - rss_sent[pid]
        if (whole || (change < 0 ? -change : change) > int(rss[pid] / 64)) {
            sizes = sizes pid " " rss[pid] ";"
            rss_sent[pid] = rss[pid]
        }
    }
    return ",\"threads\":\"" rows "\",\"unlisted\":\"" unlisted_rows "\",\"rss\":\"" sizes "\""
}
