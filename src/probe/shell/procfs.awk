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

# What a command prints, which must have no NUL, without its last newline. It is read in one piece,
# since gawk goes through the whole command for each. mawk reads lines all the same, and copies a
# text to add to it. Either would take the square of the time.
function procfs_output(command,    text, recent, piece, count) {
    command = "exec 2>/dev/null </dev/null; " command
    RS = "\002"
    while ((command | getline piece) > 0) {
        if (length(recent) > 8192) {
            text = text recent
            recent = ""
        }
        recent = count++ ? recent "\n" piece : piece
    }
    RS = "\n"
    close(command)
    if (substr(piece, length(piece)) == "\n")
        recent = substr(recent, 1, length(recent) - 1)
    return text recent
}

# Cuts `paths` into as many parts as the kernel's limit on a command needs. Returns their count.
function procfs_parts(paths, parts,    count, cut) {
    while (paths != "") {
        cut = index(substr(paths, MAX_COMMAND), " proc/")
        cut = cut ? cut + MAX_COMMAND - 2 : length(paths)
        parts[++count] = substr(paths, 1, cut)
        paths = substr(paths, cut + 1)
    }
    return count + 0
}

# As procfs_run(), for `command` PATHS.
function procfs_each(command, paths, lines,    parts, n, i, count) {
    n = procfs_parts(paths, parts)
    for (i = 1; i <= n; i++)
        count = procfs_run(command parts[i], lines, count)
    return count + 0
}

# Adds head's output to texts[path] and order[], which has so many `files`. Returns the new count,
# or -1 if a heading came twice. A process's name can hold a heading, but only one that is too short
# for a real path.
function procfs_split(output, texts, order, files,    pieces, count, i, end, path) {
    count = split("\n" output, pieces, /\n==> /)
    for (i = 2; i <= count; i++) {
        end = index(pieces[i] "\n", "\n") - 4
        if (end < 7 || substr(pieces[i], end, 4) != " <==") {
            texts[path] = texts[path] "\n==> " pieces[i]
            continue
        }
        path = substr(pieces[i], 1, end - 1)
        if (path in texts)
            return -1
        order[++files] = path
        texts[path] = substr(pieces[i], end + 5)
    }
    return files + 0
}

# Has `before` PATHS `after` print files as head does.
function procfs_head(before, paths, after, texts, order,    parts, n, i, files) {
    n = procfs_parts(paths, parts)
    for (i = 1; i <= n && files >= 0; i++)
        files = procfs_split(procfs_output(before parts[i] after), texts, order, files)
    return files + 0
}

# A file that cannot be opened is left out, and one that cannot be read is empty. The last one
# loses its last newline.
function procfs_read(paths, texts, order) {
    return procfs_head("exec " HEAD, paths, "", texts, order)
}

# For files of NUL-terminated strings, which end in \001 here. Their owner can put a heading into
# them; then each is read by itself.
function procfs_strings(paths, texts,    filter, order, each, count, text) {
    filter = " | tr '\\000\\001' '\\001?'; echo"
    if (procfs_head(HEAD, paths, filter, texts, order) >= 0)
        return
    split("", texts)
    for (count = split(paths, each, " "); count; count--) {
        text = procfs_output(HEAD " " each[count] filter)
        if (sub(/^[^\n]+\n/, "", text))
            texts[each[count]] = text
    }
}

# Fills lines[] with "PATH:LINE".
function procfs_grep(options, paths, lines) {
    return procfs_each("exec grep -a -H " options " --", paths, lines)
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
