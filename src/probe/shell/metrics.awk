# Reads the numbers in files that the front end names, by the rules of src/probe/metrics.c.
#
# Metrics are numbered. A reading is "METRIC SUBSEP INSTANCE", and a file "READING SUBSEP PATH".

function metrics_add_file(metric, instance, path,    file) {
    file = metric SUBSEP instance SUBSEP path
    file_reading[file] = metric SUBSEP instance
    file_path[file] = path
    file_metric[file] = metric
    if (!(file in file_last))
        file_last[file] = -1
}

# Finds the files of the metrics that were asked for since the last call, with one command.
function metrics_find_files(    metric, command, lines, count, i, path, part) {
    for (metric in unexpanded)
        command = command "for f in" procfs_pattern(metric_pattern[metric]) \
            "; do [ -e \"$f\" ] && echo " metric " \"$f\"; done; "
    count = command == "" ? 0 : procfs_run(command, lines)
    for (i = 1; i <= count; i++) {
        metric = lines[i] + 0
        path = substr(lines[i], index(lines[i], " ") + 1)
        split(path, part, "/")
        # A VLAN repeats its parent's traffic.
        if (!(metric in metric_slot) || !index(path, "."))
            metrics_add_file(metric, unexpanded[metric] ? part[unexpanded[metric]] : "", path)
    }
    split("", unexpanded)
}

# "NAME KIND SCOPE PATTERN [KEY]". unexpanded[] gets the part of a path that names its instance.
function metrics_add(request,    word, metric, part) {
    if (split(request, word, " ") < 4 || word[2] !~ /^(gauge|counter|limit)$/)
        return
    metric = ++metric_count
    metric_name[metric] = word[1]
    metric_is_counter[metric] = word[2] == "counter"
    metric_pattern[metric] = word[4]
    metric_key[metric] = word[5]
    metric_is_limit[metric] = word[2] == "limit"
    metric_is_limited[metric] = word[3] ~ /^limited/
    if (sub(/^(cgroup|limited)(:|$)/, "", word[3]) && index(word[4], "%")) {
        metric_controller[metric] = word[3]
        is_metric_hierarchy[metric_controller[metric]] = 1
    } else if (word[3] == "node") {
        unexpanded[metric] = 0
    } else if (word[3] == "pu" || word[3] == "device") {
        sub(/[*?[].*/, "x", word[4])
        unexpanded[metric] = split(word[4], part, "/")
    }
}

# "SLOT PATTERN"
function metrics_add_counter(request,    metric) {
    if (request !~ /^[0-3] /)
        return
    metric = ++metric_count
    metric_slot[metric] = substr(request, 1, 1)
    metric_is_counter[metric] = 1
    metric_pattern[metric] = substr(request, 3)
    unexpanded[metric] = 0
}

# The root's path is empty. It counts too, since in a container it is the container's cgroup.
function metrics_want_cgroup(metric, cgroup,    hole, path) {
    hole = index(metric_pattern[metric], "%")
    path = substr(cgroup, index(cgroup, ":") + 1)
    do {
        if (!metric_is_limited[metric] || (metric_controller[metric] ":" path) in has_limit)
            metrics_add_file(metric, metric_controller[metric] ":" path,
                substr(metric_pattern[metric], 1, hole - 1) path \
                substr(metric_pattern[metric], hole + 1))
    } while (sub(/\/[^\/]*$/, "", path))
}

# Reads the cgroups in cgroups_of[], a line each, from now on, and those above them. The limits of
# one that has dropped out are read once more, since what has ended may have been killed at one.
function metrics_set_cgroups(    file, pid, count, each, is_wanted_now, cgroup, metric) {
    cgroups_changed = 0
    for (file in file_metric)
        if (file_metric[file] in metric_controller)
            delete file_reading[file]
    for (pid in cgroups_of)
        for (count = split(cgroups_of[pid], each, "\n"); count > 1; count--)
            is_wanted_now[each[count]] = known_cgroups[each[count]] = 1
    for (cgroup in known_cgroups) {
        for (metric in metric_controller)
            if (index(cgroup, metric_controller[metric] ":") == 1 &&
                (cgroup in is_wanted_now || metric_is_limit[metric] || metric_is_limited[metric]))
                metrics_want_cgroup(metric, cgroup)
        if (!(cgroup in is_wanted_now)) {
            delete known_cgroups[cgroup]
            cgroups_changed = 1
        }
    }
    for (file in file_last) {
        if (!(file in file_reading)) {
            delete file_last[file]; delete file_path[file]; delete file_metric[file]
        }
    }
}

# The paths that are not in asked[] yet, as many as fit into a command. It adds them there.
function metrics_paths(asked,    file, paths) {
    for (file in file_path) {
        if (!(file_path[file] in asked) && length(paths) < MAX_COMMAND / 2) {
            asked[file_path[file]] = 1
            paths = paths procfs_quote(file_path[file])
        }
    }
    return paths
}

# The number that the text starts with or, given a key, that follows it at the start of a line.
function metrics_number(text, key,    lines, count, i, word) {
    if (key != "")
        text = substr(text, index("\n" text, "\n" key), 4096)
    count = split(text, lines, /\n/)
    for (i = 1; i <= count; i++) {
        split(lines[i], word, " ")
        if (key == "")
            return word[1] ~ /^[0-9]/ ? int(word[1]) : -1
        if (word[1] == key)
            return word[2] ~ /^[0-9]/ ? int(word[2]) : -1
    }
    return -1
}

# What depends on a limit is read from the next sample on. Cgroup v1 has a huge number for none.
function metrics_limit(cgroup, value) {
    if (value < 0 || value >= 4e18)
        return -1
    if (!(cgroup in has_limit))
        has_limit[cgroup] = cgroups_changed = 1
    return value
}

function metrics_sum(sum, value) {
    if (sum == "" || sum < 0)
        return value
    return value < 0 ? sum : sum + value
}

# Takes in texts[], which has the files in asked[], and reads any others.
function metrics_update(texts, asked,    paths, order, file, metric, reading, before, value) {
    if (cgroups_changed)
        metrics_set_cgroups()
    while ((paths = metrics_paths(asked)) != "")
        procfs_read(paths, texts, order)
    split("", reading_value)
    split("", slot_value)
    for (file in file_path) {
        metric = file_metric[file]
        reading = file_reading[file]
        before = file_last[file]
        value = file_path[file] in texts ? texts[file_path[file]] : ""
        value = file_last[file] = metrics_number(value, metric_key[metric])
        if (metric_is_limit[metric])
            value = metrics_limit(substr(reading, index(reading, SUBSEP) + 1), value)
        if (metric_is_counter[metric])
            value = before >= 0 && value >= before ? value - before : -1
        if (metric in metric_slot)
            slot_value[metric_slot[metric]] = metrics_sum(slot_value[metric_slot[metric]], value)
        else
            reading_value[reading] = metrics_sum(reading_value[reading], value)
    }
}

function metrics_counter(slot) {
    return slot in slot_value ? slot_value[slot] : -1
}

function metrics_item(reading, value,    at) {
    at = index(reading, SUBSEP)
    return out_item(metric_name[substr(reading, 1, at - 1)]) out_item(substr(reading, at + 1)) \
        out_item(value "")
}

# Returns the field of a sample: the values that have changed, or all. A reading that is no longer
# wanted goes out once more, as unknown.
function metrics_field(all,    reading, items) {
    for (reading in reading_sent) {
        if (!(reading in reading_value)) {
            if (all || reading_sent[reading] >= 0)
                items = items metrics_item(reading, -1)
            delete reading_sent[reading]
        }
    }
    for (reading in reading_value) {
        if (all || reading_value[reading] != (reading in reading_sent ? reading_sent[reading] : -1))
            items = items metrics_item(reading, reading_value[reading])
        reading_sent[reading] = reading_value[reading]
    }
    return out_list("metrics", items)
}
