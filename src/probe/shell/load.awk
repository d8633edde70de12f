# Samples the figures of the node as a whole.

# The paths that load_update() needs. They go into asked[], since no command may read a file twice.
function load_paths(asked,    paths, each, i) {
    paths = " proc/stat proc/loadavg proc/meminfo proc/uptime"
    for (i = split(paths, each, " "); i > 0; i--)
        asked[each[i]] = 1
    return paths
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
            if (last >= 0)
                list = list (last > first ? "-" last : "") ","
            list = list os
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

# Returns the node's fields of a sample, and sets `hotplug`.
function load_update(texts,    row, word, i) {
    row = (texts["proc/uptime"] == "" ? -1 : procfs_hundredths(texts["proc/uptime"])) " " \
        load_memory(texts["proc/meminfo"], "MemTotal:") " " \
        load_memory(texts["proc/meminfo"], "MemAvailable:")
    split(texts["proc/loadavg"], word, " ")
    for (i = 1; i <= 3; i++)
        row = row " " (i in word ? procfs_hundredths(word[i]) : -1)
    for (i = 0; i < 4; i++)
        row = row " " metrics_counter(i)
    return load_pus(texts["proc/stat"]) out_text("node", row ";")
}
