# Writes the probe's messages, as src/probe/out.c does.

BEGIN {
    # mawk's %d ends at 2^31, so numbers become text by concatenation alone.
    CONVFMT = OFMT = "%.0f"
    escapes["\n"] = "\\n"
    escapes["\t"] = "\\t"
    escapes["\""] = "\\u0022"
    escapes["\\"] = "\\u005c"
    escapes["}"] = "\\u007d"
}

# Not gsub(): awks disagree on backslashes in a replacement. gawk tests faster than it matches.
function out_escape(text,    done, byte) {
    while (text ~ /[\001-\037"}]|\\/ && match(text, /[\001-\037"}]|\\/)) {
        byte = substr(text, RSTART, 1)
        done = done substr(text, 1, RSTART - 1) (byte in escapes ? escapes[byte] : "?")
        text = substr(text, RSTART + 1)
    }
    return done text
}

function out_text(key, text) {
    return ",\"" key "\":\"" out_escape(text) "\""
}

function out_number(key, value) {
    return ",\"" key "\":" (value + 0)
}

# A list is any number of items, joined.
function out_item(text) {
    return ",\"" out_escape(text) "\""
}

function out_list(key, items) {
    return ",\"" key "\":[" substr(items, 2) "]"
}

function out_send(type, fields) {
    print "{\"t\":\"" type "\"" fields "}"
}
