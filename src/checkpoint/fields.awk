# Reads headers, and writes TAG_fields_archive() for each struct that has marked fields: see
# util/saved.h. A type that it does not know makes code that does not compile.

function without_comments(text,    start) {
    while ((start = index(text, "/*")))
        text = substr(text, 1, start - 1) substr(text, start + index(substr(text, start), "*/") + 1)
    return text
}

# The statement for one value, such as item->loads[i].
function statement(type, value, is_pointer, mark, arguments,    nested) {
    nested = substr(type, length("struct ") + 1) "_fields_archive"
    if (mark == "SAVED_BY")
        return arguments "(archive, &" value ");"
    if (mark == "SAVED_IN")
        return (type ~ /^(float|double)$/ ? "ARCHIVE_REAL" : "ARCHIVE_NUMBER") \
            "(archive, " value ", " arguments ");"
    if (mark == "SAVED_LIST")
        return "ARCHIVE_EACH (archive, i, " value ", item->" arguments ") " \
            nested "(archive, &" value "[i]);"
    if (type == "bool")
        return "ARCHIVE_NUMBER(archive, " value ", 0, 1);"
    if (type == "char")
        return is_pointer ? "archive_text(archive, &" value ");" \
                          : "archive_chars(archive, " value ", sizeof " value ");"
    if (type ~ /^hwloc_/)
        return (type ~ /const/ ? "archive_mask" : "archive_cpus") "(archive, &" value ");"
    return is_pointer ? "if (ARCHIVE_OPTIONAL(archive, " value ")) " nested "(archive, " value ");" \
                      : nested "(archive, &" value ");"
}

# "float run, wait SAVED_IN(0, 100)"
function add_declaration(tag, text,    mark, arguments, type, names, count, i, value, loop) {
    match(text, / SAVED[A-Z_]*/)
    mark = substr(text, RSTART + 1, RLENGTH - 1)
    arguments = substr(text, RSTART + RLENGTH + 1, length(text) - RSTART - RLENGTH - 1)
    text = substr(text, 1, RSTART - 1)
    match(text, /^((struct|enum) )?[a-z0-9_]+/)
    type = substr(text, 1, RLENGTH)
    count = split(substr(text, RLENGTH + 1), names, ",")
    if (!(tag in bodies))
        tags[++tag_count] = tag
    for (i = 1; i <= count; i++) {
        match(names[i], /[a-z_0-9]+/)
        value = "item->" substr(names[i], RSTART, RLENGTH)
        loop = names[i] ~ /\[/ && type != "char" ? \
            "for (size_t i = 0; i < COUNT_OF(" value "); i++) " : ""
        bodies[tag] = bodies[tag] "    " loop \
            statement(type, value (loop ? "[i]" : ""), names[i] ~ /\*/, mark, arguments) "\n"
    }
    layout = layout "\n    \"" tag " " text " " arguments "\""
}

FNR == 1 {
    header = FILENAME
    sub(/^(.*\/)?src\//, "", header)
    print "#include \"" header "\""
}

!/^#/ { source = source " " $0 }

END {
    count = split(without_comments(source), parts, ";")
    for (i = 1; i <= count; i++) {
        gsub(/ +/, " ", parts[i])
        if (match(parts[i], /struct [a-z_]+ [{]/)) {
            tag = substr(parts[i], RSTART + length("struct "), RLENGTH - length("struct  {"))
            parts[i] = substr(parts[i], RSTART + RLENGTH)
        }
        if (parts[i] ~ / SAVED/)
            add_declaration(tag, substr(parts[i], 2))
    }
    print "#include \"checkpoint/fields.h\"\n\nconst char fields_layout[] =" layout ";\n"
    for (i = 1; i <= tag_count; i++) {
        head[i] = "void " tags[i] "_fields_archive(struct archive *archive, struct " tags[i] " *item)"
        print head[i] ";"
    }
    for (i = 1; i <= tag_count; i++)
        printf "\n%s\n{\n%s}\n", head[i], bodies[tags[i]]
}
