# Samples the threads of the watched processes. A `task` is a thread's directory: proc/PID/task/TID.

# Reads their files and `more` into texts[]. Lists each process's tasks in tasks[], the main
# thread first. Masks cost the most, so those of a settled rank are read only now and then.
# For a process with one thread, the process's stat file stands in for the thread's.
function threads_read(pids, more, texts, tasks,
    all, pid, each, paths, statuses, order, count, i, part, task, lines, depth) {
    split("", stands_in)
    all = ++threads_reads % BACKOFF_SAMPLES == 0 || interval >= BACKOFF_BELOW_MS
    for (pid in pids) {
        each = " proc/" pid "/task/"
        paths = paths " proc/" pid "/stat" \
            (thread_count[pid] == 1 ? each pid "/schedstat" : each "*/stat" each "*/schedstat")
    }
    threads_time = procfs_clock()
    count = procfs_read(more paths, texts, order)
    for (i = 1; i <= count; i++) {
        if (!index(order[i], "/stat") || (depth = split(order[i], part, "/")) < 3 ||
            !(part[2] in pids) || (depth == 3 && thread_count[part[2]] != 1))
            continue
        pid = part[2]
        if (depth == 3)
            part[4] = pid
        task = "proc/" pid "/task/" part[4]
        stands_in[task] = depth == 3
        if (depth == 3)
            texts[task "/stat"] = texts[order[i]]
        tasks[pid] = part[4] == pid ? task " " tasks[pid] : tasks[pid] " " task
        if (all || age[pid] < BACKOFF_SAMPLES || !(task in thread_mask))
            statuses = statuses " " task "/status"
        else
            texts[task "/status"] = thread_mask[task]
    }
    for (i = procfs_grep("-m 1 ^Cpus_allowed_list:", statuses, lines); i > 0; i--)
        if (split(lines[i], part, ":") == 3)
            texts[part[1]] = substr(part[3], 2)
}

function threads_moved(now, before) {
    return before >= 0 && now >= before ? now - before : -1
}

# A thread that has run less than a tick mostly has the same stat file, which is not parsed again.
function threads_is_same(task, texts) {
    return task in thread_text && thread_text[task] == texts[task "/stat"]
}

# A process's stat file also counts threads that have ended. schedstat, where the kernel fills it,
# says how much of that was the thread's.
function threads_own_share(task, ran, exact) {
    if (stands_in[task] != stood_in[task])
        return exact
    return stands_in[task] && exact >= 0 && ran > exact + 1 ? exact : ran
}

# Takes in one thread. field[] is its stat file, unless that is the `same` as before.
function threads_take(task, same, field, texts,    word, known, waits, ticks, runs) {
    known = task in thread_text
    waits = split(texts[task "/schedstat"], word, " ") ? int(word[2] / 10000000) : -1
    thread_waited[task] = threads_moved(waits, known ? thread_waits[task] : -1)
    thread_waits[task] = waits
    thread_changed[task] = !known || thread_ran[task] < 0 || thread_waited[task] > 0
    thread_ran[task] = 0
    if (same)
        return
    ticks = field[12] + field[13]
    thread_ran[task] = threads_moved(ticks, known ? thread_ticks[task] : -1)
    runs = word[1] > 0 ? int(word[1] / 10000000) : -1
    if (known)
        thread_ran[task] = threads_own_share(task, thread_ran[task],
            threads_moved(runs, thread_runs[task]))
    thread_runs[task] = runs
    stood_in[task] = stands_in[task]
    if (thread_ran[task] || field[1] != thread_state[task] || field[37] != thread_cpu[task])
        thread_changed[task] = 1
    thread_text[task] = texts[task "/stat"]
    thread_ticks[task] = ticks
    thread_state[task] = field[1]
    thread_cpu[task] = field[37]
    thread_name[task] = out_item(substr(field[0], 1, 15))
}

# Takes in one process's threads. field[] is the main thread's stat file, if that has changed.
# Returns the ticks that they ran, or -1 if it is gone.
function threads_update(pid, field, texts, tasks,
    each, count, i, task, kept, items, ticks, prefix, same) {
    count = split(tasks[pid], each, " ")
    prefix = "proc/" pid "/task/"
    if (each[1] != prefix pid || texts[each[1] "/status"] == "")
        return -1
    for (i = 1; i <= count; i++) {
        task = each[i]
        same = threads_is_same(task, texts)
        if (i > 1 && (texts[task "/status"] == "" ||
            (!same && !procfs_stat(texts[task "/stat"], field))))
            continue
        if (i > 1 && !same && pid in live_thread) { # the main thread shows no memory then
            size[pid] = field[21]
            rss[pid] = field[22] * page_kib
        }
        thread_mask[task] = texts[task "/status"]
        threads_take(task, same, field, texts)
        kept = kept " " task
        items = items ",\"" substr(task, length(prefix) + 1) "\"" thread_name[task] \
            ",\"" thread_mask[task] "\""
        ticks += thread_ran[task] > 0 ? thread_ran[task] : 0
    }
    if (items != thread_list[pid]) {
        threads_forget(pid, kept)
        threads_of[pid] = kept
        thread_list[pid] = items
        threads_changed[pid] = 1
    }
    return ticks
}

# For a process that was watched only now: the time it ran, which its threads cannot yet tell.
function threads_attribute_ticks(pid, ticks,    each, count, i, running) {
    count = split(threads_of[pid], each, " ")
    for (i = 1; i <= count; i++)
        running += thread_state[each[i]] == "R"
    for (i = 1; i <= count; i++)
        if (running)
            thread_ran[each[i]] = thread_state[each[i]] == "R" ? int(ticks / running) : 0
        else
            thread_ran[each[i]] = i == 1 ? ticks : 0
}

function threads_send_list(pid) {
    out_send("threads", out_number("pid", pid) out_list("threads", thread_list[pid]))
}

# A sample's rows: for all threads, or for those that ran, waited, moved or changed state.
function threads_rows(pid, all,    each, count, i, task, rows) {
    count = split(threads_of[pid], each, " ")
    for (i = 1; i <= count; i++) {
        task = each[i]
        if (all || thread_changed[task])
            rows = rows pid " " (substr(task, length("proc//task/" pid) + 1) - pid) " " \
                thread_ran[task] " " thread_waited[task] " " thread_cpu[task] " " \
                (thread_state[task] ~ /[Tt]/) ";"
    }
    return rows
}

# Forgets the threads that are not among `kept`.
function threads_forget(pid, kept,    each, count, stays, task) {
    for (count = split(kept, each, " "); count; count--)
        stays[each[count]] = 1
    for (count = split(threads_of[pid], each, " "); count; count--) {
        task = each[count]
        if (task in stays)
            continue
        delete thread_ticks[task]; delete thread_ran[task]; delete thread_changed[task]
        delete thread_waits[task]; delete thread_waited[task]; delete thread_text[task]
        delete thread_state[task]; delete thread_cpu[task]; delete thread_name[task]
        delete thread_mask[task]; delete thread_runs[task]; delete stood_in[task]
    }
    delete threads_of[pid]; delete thread_list[pid]
}
