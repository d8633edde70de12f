# Samples the figures of the node as a whole.

# Finds the counters' files, and returns all the paths that load_update() needs.
function load_paths(    i, slot, command, lines, count, path) {
    if (load_files != "")
        return load_files
    load_files = " proc/stat proc/loadavg proc/meminfo proc/uptime"
    for (i = 1; i <= wanted["counter"]; i++)
        if (wanted["counter", i] ~ /^[0-3] /)
            command = command "for f in" procfs_pattern(substr(wanted["counter", i], 3)) \
                "; do [ -e \"$f\" ] && echo " substr(wanted["counter", i], 1, 1) "\"$f\"; done; "
    count = procfs_run(command, lines)
    for (i = 1; i <= count; i++) {
        path = substr(lines[i], 2)
        # A VLAN repeats its parent's traffic.
        if (index(path, "."))
            continue
        counter_slot[path] = substr(lines[i], 1, 1)
        counter_value[path] = -1
        load_files = load_files procfs_quote(path)
    }
    return load_files
}

# Returns the fields "online" and "pus".
function load_pus(text,    lines, count, i, f, now, then, moved, os, last, first, rows, list) {
    count = split(text, lines, /\n/)
    last = -2
    for (i = 2; i <= count && lines[i] ~ /^cpu/; i++) {
        split(lines[i], now, " ")
        os = substr(now[1], 4) + 0
        split(os in pu_line ? pu_line[os] : lines[i], then, " ")
        # iowait is known to run backwards, and so does everything after hotplug.
        for (f = 2; f <= 9; f++)
            moved[f] = now[f] - then[f] > 0 ? now[f] - then[f] : 0
        rows = rows (moved[2] + moved[3]) " " (moved[4] + moved[7] + moved[8]) " " \
            moved[6] " " moved[9] " " moved[5] ";"
        if (os != last + 1) {
            list = list (last < 0 ? "" : (last > first ? "-" last : "") ",") os
            first = os
        }
        last = os
    }
    list = list (last > first ? "-" last : "")
    split("", pu_line)
    while (--i >= 2)
        pu_line[substr(lines[i], 4, index(lines[i], " ") - 4)] = lines[i]
    hotplug = online != "" && online != list
    online = list
    return ",\"online\":\"" list "\",\"pus\":\"" rows "\""
}

function load_memory(text, key,    at) {
    at = index(text, key)
    return at ? substr(text, at + length(key), 24) + 0 : -1
}

function load_counters(texts,    moved, path, slot, value) {
    moved[0] = moved[1] = moved[2] = moved[3] = -1
    for (path in counter_slot) {
        slot = counter_slot[path]
        value = texts[path] ~ /^[0-9]/ ? texts[path] + 0 : -1
        if (counter_value[path] >= 0 && value >= counter_value[path])
            moved[slot] = (moved[slot] < 0 ? 0 : moved[slot]) + (value - counter_value[path])
        counter_value[path] = value
    }
    return moved[0] " " moved[1] " " moved[2] " " moved[3]
}

# Returns the node's fields of a sample, and sets `hotplug`.
function load_update(texts,    row, word, i) {
    row = (texts["proc/uptime"] == "" ? -1 : procfs_hundredths(texts["proc/uptime"])) " " \
        load_memory(texts["proc/meminfo"], "MemTotal:") " " \
        load_memory(texts["proc/meminfo"], "MemAvailable:")
    split(texts["proc/loadavg"], word, " ")
    for (i = 1; i <= 3; i++)
        row = row " " (i in word ? procfs_hundredths(word[i]) : -1)
    return load_pus(texts["proc/stat"]) out_text("node", row " " load_counters(texts) ";")
}
