# Reads the kernel's files, many to a command. A read fails when a process ends, and mawk dies of
# that, so head and grep read all that can vanish. `paths` are shell words, each after a space.

BEGIN {
    HEAD = "head -v -c 999999999 --"
    MAX_COMMAND = 60000
}

function procfs_quote(text,    parts, count, i, word) {
    count = split(text, parts, "'")
    for (i = 1; i <= count; i++)
        word = word (i > 1 ? "'\\''" : "") parts[i]
    return " '" word "'"
}

# Puts a backslash before each byte that `special` matches.
function procfs_protect(text, special,    done) {
    while (match(text, special)) {
        done = done substr(text, 1, RSTART - 1) "\\" substr(text, RSTART, 1)
        text = substr(text, RSTART + 1)
    }
    return done text
}

# A word in which only wildcards are special.
function procfs_pattern(text) {
    return " " procfs_protect(text, "[^][A-Za-z0-9_./*?-]")
}

# A basic regular expression for just this text.
function procfs_literal(text) {
    return procfs_protect(text, "[.*^$[]|\\\\")
}

# Puts what a command prints into lines[], after the first `count` if given. Returns the new count.
function procfs_run(command, lines, count,    line) {
    command = "exec 2>/dev/null </dev/null; " command
    while ((command | getline line) > 0)
        lines[++count] = line
    close(command)
    return count + 0
}

# The same for `before` PATHS `after`, in as many commands as the kernel's limit needs.
function procfs_each(before, paths, after, lines,    count, cut) {
    while (paths != "") {
        cut = index(substr(paths, MAX_COMMAND), " proc/")
        cut = cut ? cut + MAX_COMMAND - 2 : length(paths)
        count = procfs_run(before substr(paths, 1, cut) after, lines, count)
        paths = substr(paths, cut + 1)
    }
    return count + 0
}

# Splits head's output into texts[path] and order[]. Returns the count of files, or
# -1 if a heading came twice. A process's name can hold a heading, but only one that is too short
# for a real path.
function procfs_split(lines, count, texts, order,    i, line, path, text, fresh, files) {
    for (i = 1; i <= count; i++) {
        line = lines[i]
        if (line == "" || substr(line, 1, 4) != "==> " || line !~ / <==$/ || length(line) < 14) {
            text = fresh ? line : text "\n" line
            fresh = 0
            continue
        }
        if (files)
            texts[path] = text
        path = substr(line, 5, length(line) - 8)
        if (path in texts)
            return -1
        order[++files] = path
        text = ""
        fresh = 1
    }
    if (files)
        texts[path] = text
    return files + 0
}

# A file that cannot be opened is left out, and one that cannot be read is empty. The last one
# loses its last newline.
function procfs_read(paths, texts, order,    lines) {
    return procfs_split(lines, procfs_each("exec " HEAD, paths, "", lines), texts, order)
}

# For files of NUL-terminated strings, which end in \001 here. Their owner can put a heading into
# them; then each is read by itself.
function procfs_strings(paths, texts,    filter, lines, order, each, count, n, i, path) {
    filter = " | tr '\\000\\001' '\\001?'; echo"
    if (procfs_split(lines, procfs_each(HEAD, paths, filter, lines), texts, order) >= 0)
        return
    split("", texts)
    for (count = split(paths, each, " "); count; count--) {
        path = each[count]
        n = procfs_run(HEAD " " path filter, lines)
        for (i = 2; i <= n; i++)
            texts[path] = i > 2 ? texts[path] "\n" lines[i] : lines[i]
    }
}

# Fills lines[] with "PATH:LINE".
function procfs_grep(options, paths, lines) {
    return procfs_each("exec grep -a -H " options " --", paths, "", lines)
}

# Splits a stat file so that field[N - 2] is proc(5)'s field N. The name, which may hold anything,
# becomes field[0].
function procfs_stat(text, field,    first, last, further) {
    first = last = index(text, "(")
    while ((further = index(substr(text, last + 1), ")")))
        last += further
    if (last == first || split(substr(text, last + 2), field, " ") < 37)
        return 0
    field[0] = substr(text, first + 1, last - first - 1)
    return 1
}

# In ticks. The wall clock may be set back, and a made-up root's stands still.
function procfs_clock(    line) {
    getline line <"/proc/uptime"
    close("/proc/uptime")
    return procfs_hundredths(line)
}

function procfs_hundredths(text) {
    return int(text * 100 + 0.5)
}

function procfs_page_kib(    line, word) {
    while ((getline line <"/proc/self/smaps") > 0 && line !~ /^KernelPageSize:/)
        continue
    close("/proc/self/smaps")
    return split(line, word, " ") == 3 ? word[2] + 0 : 4
}
