# Tells the facts of processes: only what the front end asked for, never a whole environment or
# command line. Each function takes a set of pids, so that one command serves them all.

# Once its main thread has ended, a process's files are empty, and another thread's stand in.
function process_info_path(pid, file) {
    return "proc/" pid (pid in live_thread ? "/task/" live_thread[pid] : "") file
}

function process_info_paths(pids, file,    pid, paths) {
    for (pid in pids)
        paths = paths " " process_info_path(pid, file)
    return paths
}

function process_info_setting(name, value) {
    return out_item(name "=" substr(value, 1, 255))
}

# Our own processes that we cannot read run under another group, and match too.
function process_info_find_other_group(closed, found,    pid, uid, gid, program) {
    process_info_list(process_info_paths(closed, ""), uid, gid, program)
    for (pid in uid)
        if (uid[pid] == own_uid && gid[pid] != own_gid)
            found[pid] = 1
}

# Keeps the wanted variables in variables[pid], and puts those that match into found[].
function process_info_read_variables(pids, found,
    texts, pid, path, entries, count, i, name, items, closed) {
    procfs_strings(process_info_paths(pids, "/environ"), texts)
    for (pid in pids) {
        path = process_info_path(pid, "/environ")
        readable[pid] = path in texts
        if (!readable[pid])
            closed[pid] = 1
        variables[pid] = out_number("readable", readable[pid])
        count = split(texts[path], entries, "\001")
        items = ""
        for (i = 1; i <= count; i++) {
            name = substr(entries[i], 1, index(entries[i], "=") - 1)
            if (!(name in variable_is_match))
                continue
            if (variable_is_match[name])
                found[pid] = 1
            items = items process_info_setting(name, substr(entries[i], length(name) + 2))
        }
        variables[pid] = variables[pid] out_list("variables", items)
    }
    process_info_find_other_group(closed, found)
}

# The path in the hierarchy that has the cpuset controller: version 1 if it is there, else 2.
function process_info_cgroup(text,    lines, count, i, path) {
    count = split(text, lines, /\n/)
    for (i = 1; i <= count; i++) {
        if (match(lines[i], /^[^:]*:[^:]*cpuset[^:]*:/))
            return substr(lines[i], RLENGTH + 1)
        if (match(lines[i], /^[^:]*::/))
            path = substr(lines[i], RLENGTH + 1)
    }
    return path ""
}

# Keeps the process's cgroups that metrics are read from in cgroups_of[pid], each after a newline.
# Returns them as a field.
function process_info_metric_cgroups(pid, text,
    lines, count, i, part, path, n, c, name, all, items) {
    count = split(text, lines, /\n/)
    for (i = 1; i <= count; i++) {
        if (split(lines[i], part, ":") < 3)
            continue
        path = substr(lines[i], length(part[1] part[2]) + 3)
        sub(/^\/$/, "", path)
        n = split(part[2] ",", name, ",")
        for (c = 1; c < n; c++) {
            if (name[c] in is_metric_hierarchy) {
                all = all "\n" name[c] ":" path
                items = items out_item(name[c] ":" path)
            }
        }
    }
    if (all != cgroups_of[pid])
        cgroups_changed = 1
    cgroups_of[pid] = all
    return out_list("cgroups", items)
}

function process_info_cpuset_file(place, cgroup,    space) {
    space = index(wanted["cpuset", place], " ")
    return substr(wanted["cpuset", place], 1, space - 1) cgroup "/" \
        substr(wanted["cpuset", place], space + 1)
}

function process_info_above(cgroup) {
    return sub(/\/[^\/]*$/, "", cgroup) ? cgroup : ""
}

# Fills cpus[] for each cgroup that is a key of it.
function process_info_read_cpusets(cpus,    cgroup, place, paths, texts, order, file) {
    for (cgroup in cpus) {
        for (place = 1; place <= wanted["cpuset"]; place++)
            paths = paths procfs_quote(process_info_cpuset_file(place, cgroup))
        if (length(paths) > MAX_COMMAND / 2) {
            procfs_read(paths, texts, order)
            paths = ""
        }
    }
    procfs_read(paths, texts, order)
    for (cgroup in cpus) {
        for (place = wanted["cpuset"]; place > 0; place--) {
            file = process_info_cpuset_file(place, cgroup)
            if (file in texts)
                cpus[cgroup] = substr(texts[file], 1, index(texts[file] "\n", "\n") - 1)
        }
    }
}

# Reads confinement[pid] again, and marks the processes whose has changed.
function process_info_refresh_cgroups(pids,    texts, order, pid, home, cgroup, cpus, items) {
    procfs_read(process_info_paths(pids, "/cgroup"), texts, order)
    for (pid in pids) {
        home[pid] = process_info_cgroup(texts[process_info_path(pid, "/cgroup")])
        for (cgroup = home[pid]; cgroup ~ /\/[^\/]+$/; cgroup = process_info_above(cgroup))
            cpus[cgroup] = ""
    }
    process_info_read_cpusets(cpus)
    for (pid in pids) {
        items = ""
        for (cgroup = home[pid]; cgroup in cpus; cgroup = process_info_above(cgroup))
            items = items out_item(cpus[cgroup])
        process_info_keep(confinement, pid, out_text("cgroup", home[pid]) \
            out_list("cpusets", items) \
            process_info_metric_cgroups(pid, texts[process_info_path(pid, "/cgroup")]))
    }
}

function process_info_keep(facts, pid, text) {
    if (facts[pid] != text)
        must_send[pid] = 1
    facts[pid] = text
}

function process_info_refresh_libraries(pids,
    i, options, lines, count, part, path, items, seen, pid) {
    for (i = 1; i <= wanted["library"]; i++)
        options = options " -e" procfs_quote("/" procfs_literal(wanted["library", i]) "[^/]*$")
    count = options == "" ? 0 : procfs_grep(options, process_info_paths(pids, "/maps"), lines)
    for (i = 1; i <= count; i++) {
        split(lines[i], part, "/")
        path = substr(lines[i], index(lines[i], ":"))
        path = substr(path, index(path, "/"))
        if (!seen[part[2], path]++)
            items[part[2]] = items[part[2]] out_item(path)
    }
    for (pid in pids)
        process_info_keep(libraries, pid, items[pid] "")
}

function process_info_options(text,    words, count, i, equals, name, items, operands) {
    sub(/\001$/, "", text)
    count = split(text, words, "\001")
    for (i = 1; i <= count; i++) {
        operands += i > 1 && words[i] !~ /^-/
        equals = index(words[i], "=")
        name = equals ? substr(words[i], 1, equals - 1) : words[i]
        if (("option", name) in is_wanted && (equals || i < count))
            items = items process_info_setting(name,
                equals ? substr(words[i], equals + 1) : words[i + 1])
    }
    return out_list("options", items) out_number("operands", operands)
}

# A program's path may go on over several lines.
function process_info_list(paths, uid, gid, program,    lines, count, i, word, pid) {
    count = procfs_each("ls -ldn", paths, lines)
    for (i = 1; i <= count; i++) {
        if (lines[i] !~ /^[dl][-rwx]/ || !match(lines[i], / proc\/[0-9]+/)) {
            program[pid] = program[pid] "\n" lines[i]
            continue
        }
        pid = substr(lines[i], RSTART + 6, RLENGTH - 6)
        if (lines[i] ~ /^l/) {
            program[pid] = match(lines[i], /\/exe -> /) ? substr(lines[i], RSTART + RLENGTH) : ""
        } else if (split(lines[i], word, " ")) {
            uid[pid] = word[3]
            gid[pid] = word[4]
        }
    }
}

function process_info_send(pids,    texts, uid, gid, program, pid, field) {
    procfs_strings(process_info_paths(pids, "/cmdline"), texts)
    process_info_list(process_info_paths(pids, "") process_info_paths(pids, "/exe"),
        uid, gid, program)
    for (pid in pids) {
        procfs_stat(stat_text[pid], field)
        match(program[pid], /[^\/]*$/)
        program[pid] = substr(program[pid], RSTART, RLENGTH)
        out_send("process", out_number("pid", pid) out_number("parent", field[2]) \
            out_number("start", field[20]) out_number("flags", field[7]) \
            out_number("tty", field[5] != 0) out_number("uid", pid in uid ? uid[pid] : -1) \
            out_number("gid", pid in gid ? gid[pid] : -1) \
            out_text("name", field[0]) out_text("program", program[pid]) variables[pid] \
            process_info_options(texts[process_info_path(pid, "/cmdline")]) \
            (pid in confinement ? confinement[pid] : out_text("cgroup", "") out_list("cpusets")) \
            out_list("libraries", libraries[pid]))
    }
}

# Files are cached wherever they were first read, and interleaving is meant.
function process_info_send_memory(pids,
    lines, count, i, word, n, page, pid, node, kib, last, rows) {
    count = procfs_grep("-e ' anon=' -e ' stack'", process_info_paths(pids, "/numa_maps"), lines)
    for (i = 1; i <= count; i++) {
        split(lines[i], word, "/")
        pid = word[2]
        last[pid] += 0
        if (lines[i] !~ / anon=/ || lines[i] ~ /interleave/)
            continue
        page = match(lines[i], /pagesize_kB=/) ? substr(lines[i], RSTART + RLENGTH) : page_kib
        for (n = split(lines[i], word, " "); n > 1; n--) {
            if (word[n] !~ /^N[0-9]+=/)
                continue
            node = substr(word[n], 2) + 0
            kib[pid, node] += substr(word[n], index(word[n], "=") + 1) * page
            if (node > last[pid] && node < 1024)
                last[pid] = node
        }
    }
    for (pid in last) {
        rows = ""
        for (node = 0; node <= last[pid]; node++)
            if (kib[pid, node])
                rows = rows node " " kib[pid, node] ";"
        out_send("memory", out_number("pid", pid) out_text("numa", rows))
    }
}
