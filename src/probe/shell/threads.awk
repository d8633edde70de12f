# Samples the threads of the watched processes. A thread goes by its folder, "proc/PID/task/TID".

# Reads their files and `more` into texts[]. Lists each process's folders in folders[], the main
# thread first. Masks cost the most, so those of a settled rank are read only now and then.
function threads_read(pids, more, texts, folders,
    all, pid, each, paths, statuses, order, count, i, part, folder, lines) {
    all = ++threads_reads % BACKOFF_SAMPLES == 0 || interval >= BACKOFF_BELOW_MS
    for (pid in pids) {
        each = " proc/" pid "/task/" (thread_count[pid] == 1 ? pid : "*")
        paths = paths each "/stat" each "/schedstat"
    }
    threads_time = procfs_clock()
    count = procfs_read(more paths, texts, order)
    for (i = 1; i <= count; i++) {
        if (!index(order[i], "/stat") || split(order[i], part, "/") != 5 || part[1] != "proc")
            continue
        pid = part[2]
        folder = "proc/" pid "/task/" part[4]
        folders[pid] = part[4] == pid ? folder " " folders[pid] : folders[pid] " " folder
        if (all || age[pid] < BACKOFF_SAMPLES || !(folder in thread_mask))
            statuses = statuses " " folder "/status"
        else
            texts[folder "/status"] = thread_mask[folder]
    }
    for (i = procfs_grep("-m 1 ^Cpus_allowed_list:", statuses, lines); i > 0; i--)
        if (split(lines[i], part, ":") == 3)
            texts[part[1]] = substr(part[3], 2)
}

function threads_moved(now, before) {
    return before >= 0 && now >= before ? now - before : -1
}

# A thread that has run less than a tick mostly has the same stat file, which is not parsed again.
function threads_is_same(folder, texts) {
    return folder in thread_text && thread_text[folder] == texts[folder "/stat"]
}

# Takes in one thread. field[] is its stat file, unless that is the `same` as before.
function threads_take(folder, same, field, texts,    word, known, waits, ticks) {
    known = folder in thread_text
    waits = split(texts[folder "/schedstat"], word, " ") ? int(word[2] / 10000000) : -1
    thread_waited[folder] = threads_moved(waits, known ? thread_waits[folder] : -1)
    thread_waits[folder] = waits
    thread_changed[folder] = !known || thread_ran[folder] < 0 || thread_waited[folder] > 0
    thread_ran[folder] = 0
    if (same)
        return
    ticks = field[12] + field[13]
    thread_ran[folder] = threads_moved(ticks, known ? thread_ticks[folder] : -1)
    if (thread_ran[folder] || field[1] != thread_state[folder] || field[37] != thread_cpu[folder])
        thread_changed[folder] = 1
    thread_text[folder] = texts[folder "/stat"]
    thread_ticks[folder] = ticks
    thread_state[folder] = field[1]
    thread_cpu[folder] = field[37]
    thread_name[folder] = out_item(substr(field[0], 1, 15))
}

# Takes in one process's threads. field[] is the main thread's stat file, if that has changed.
# Returns the ticks that they ran, or -1 if it is gone.
function threads_update(pid, field, texts, folders,
    each, count, i, folder, kept, items, ticks, prefix, same) {
    count = split(folders[pid], each, " ")
    prefix = "proc/" pid "/task/"
    if (each[1] != prefix pid || texts[each[1] "/status"] == "")
        return -1
    for (i = 1; i <= count; i++) {
        folder = each[i]
        same = threads_is_same(folder, texts)
        if (i > 1 && (texts[folder "/status"] == "" ||
            (!same && !procfs_stat(texts[folder "/stat"], field))))
            continue
        thread_mask[folder] = texts[folder "/status"]
        threads_take(folder, same, field, texts)
        kept = kept " " folder
        items = items ",\"" substr(folder, length(prefix) + 1) "\"" thread_name[folder] \
            ",\"" thread_mask[folder] "\""
        ticks += thread_ran[folder] > 0 ? thread_ran[folder] : 0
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
function threads_rows(pid, all,    each, count, i, folder, rows) {
    count = split(threads_of[pid], each, " ")
    for (i = 1; i <= count; i++) {
        folder = each[i]
        if (all || thread_changed[folder])
            rows = rows pid " " (substr(folder, length("proc//task/" pid) + 1) - pid) " " \
                thread_ran[folder] " " thread_waited[folder] " " thread_cpu[folder] " " \
                (thread_state[folder] ~ /[Tt]/) ";"
    }
    return rows
}

# Forgets the threads that are not among `kept`.
function threads_forget(pid, kept,    each, count, stays, folder) {
    for (count = split(kept, each, " "); count; count--)
        stays[each[count]] = 1
    for (count = split(threads_of[pid], each, " "); count; count--) {
        folder = each[count]
        if (folder in stays)
            continue
        delete thread_ticks[folder]; delete thread_ran[folder]; delete thread_changed[folder]
        delete thread_waits[folder]; delete thread_waited[folder]; delete thread_text[folder]
        delete thread_state[folder]; delete thread_cpu[folder]; delete thread_name[folder]
        delete thread_mask[folder]
    }
    delete threads_of[pid]; delete thread_list[pid]
}
