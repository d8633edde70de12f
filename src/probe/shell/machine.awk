# Tells what does not change from sample to sample: identity, topology files and facts.

# A command that prints the topology files under their headings. They may be too many for one head,
# and some kernels put a NUL in them.
function machine_topology(    i, patterns, ignored) {
    for (i = 1; i <= wanted["topology"]; i++)
        patterns = patterns procfs_pattern(wanted["topology", i])
    for (i = 1; i <= wanted["ignore"]; i++)
        ignored = ignored " -e" procfs_quote("^" procfs_literal(wanted["ignore", i]))
    return "{ printf '%s\\000'" patterns " | xargs -0 sh -c '" HEAD " \"$@\"; echo' sh; }" \
        " | tr -d '\\000'" \
        (ignored == "" ? "" : " | grep -a -v" ignored)
}

# Fills about[] with the fields "fingerprint" and "machine", and the kernel's release.
# Sets own_uid and own_gid.
function machine_describe(about,    lines, word, machine) {
    procfs_run("uname -r -m; echo $(id -u; id -g); " machine_topology() " | sha256sum", lines)
    split(lines[1], word, " ")
    machine = "RANKTOP_PROBE_MACHINE" in ENVIRON ? ENVIRON["RANKTOP_PROBE_MACHINE"] : word[2]
    # Without a checksum all nodes would pass for equal. The front end refuses an empty one.
    about["fields"] = out_text("machine", machine) \
        out_text("fingerprint", 3 in lines ? "s" substr(lines[3], 1, 16) "." machine : "")
    about["kernel"] = word[1]
    split(lines[2], word, " ")
    own_uid = word[1]
    own_gid = word[2]
}

# A command that quotes the facts of one list, below a directory. It may be a shell's variable.
function machine_quote(list, directory,    i, fact, space, command) {
    for (i = 1; i <= wanted[list]; i++) {
        fact = wanted[list, i]
        space = index(fact " ", " ")
        command = command "grep -a -H -o -m 1 -e" \
            procfs_quote(procfs_literal(substr(fact, space + 1)) ".*") " -- " directory \
            substr(procfs_pattern(substr(fact, 1, space - 1)), 2) "; echo; "
    }
    return command
}

# A NUL ends a line too, so that a library can be searched. An empty line ends each search.
function machine_facts(key, command,    i, lines, count, colon, items, path, before) {
    count = command == "" ? 0 : procfs_run("{ " command ":; } | tr '\\000' '\\001'", lines)
    for (i = 1; i <= count; i++) {
        sub(/\001.*/, "", lines[i])
        # A PCI address has colons of its own.
        colon = match(lines[i], /^[^:]*\/[0-9a-f]+:[0-9a-f]+:[0-9a-f.]+\/[^:]*:/) ? RLENGTH : \
            index(lines[i], ":")
        path = substr(lines[i], 1, colon - 1)
        if (path != "" && path != before)
            items = items out_item(path) out_item(substr(lines[i], colon + 1))
        before = path
    }
    return out_list(key, items)
}

# A command that quotes the facts of the devices and their drivers; empty if there is no device.
function machine_quote_devices(    i, word, command, lines, count, part, seen, directories) {
    for (i = 1; i <= wanted["device"]; i++) {
        split(wanted["device", i], word, " ")
        command = command "grep -l -e" procfs_quote("^" word[2]) " --" procfs_pattern(word[1]) "; "
    }
    count = procfs_run(command ":", lines)
    for (i = 1; i <= count; i++) {
        part = match(lines[i], /:[0-9a-f.]+\//) ? substr(lines[i], 1, RSTART + RLENGTH - 1) : ""
        if (part != "" && !(part in seen))
            directories = directories procfs_quote(part)
        seen[part] = 1
    }
    return directories == "" ? "" : "for d in" directories "; do " \
        machine_quote("device-fact", "\"$d\"") ":; done; " machine_quote("driver-fact", "")
}

function machine_send_hello(again,    about) {
    machine_describe(about)
    out_send("hello", out_number("version", 1) out_text("probe", "shell") \
        out_number("again", again) out_text("id", identity) out_number("uid", own_uid) \
        out_number("gid", own_gid) \
        out_list("capabilities", out_item("metrics")) \
        about["fields"] out_text("kernel", about["kernel"]) \
        machine_facts("facts", machine_quote("fact", "")) \
        machine_facts("devices", machine_quote_devices()))
}

# The files are read apart from their checksum, so that is taken before and after them.
function machine_send_files(    about, before, lines, texts, order, count, f, n, i) {
    machine_describe(about)
    do {
        before = about["fields"]
        split("", texts)
        count = procfs_split(procfs_output(machine_topology()), texts, order)
        machine_describe(about)
    } while (before != about["fields"])
    printf "{\"t\":\"files\",\"files\":["
    for (f = 1; f <= count; f++) {
        printf "%s", substr(out_item(order[f]), f == 1 ? 2 : 1) ",\""
        n = split(texts[order[f]], lines, /\n/)
        for (i = 1; i <= n; i++)
            printf "%s", out_escape(lines[i]) (i < n ? "\\n" : "")
        printf "\""
    }
    print "]" before "}"
}

function machine_send_located(request,    space, path, lines, word) {
    space = index(request, " ")
    path = substr(request, space + 1)
    sub(/^\/*/, "./", path)
    if (space && procfs_run("f=$(readlink -f" procfs_quote(path) ") && " \
        "printf '%s\\n' \"${f##*/}\" && ls -ldn \"$f\"", lines) == 2 && split(lines[2], word, " "))
        out_send("located", out_text("name", substr(request, 1, space - 1)) \
            out_text("file", lines[1]) out_number("size", word[5]))
}
