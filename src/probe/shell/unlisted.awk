# The CPU time of a process that no row of its threads has, by the rules of src/probe/unlisted.c.

# All the time of a process that was not there before belongs to this interval.
function unlisted_start_at_zero(pid) {
    total_own[pid] = total_children[pid] = 0
}

# Returns its row, or "". `ticks` and `children` are its totals, and `listed` what its threads' rows
# have.
function unlisted_update(pid, ticks, children, listed,    own_sent, children_sent) {
    own_sent = children_sent = 0
    if (pid in total_own && ticks >= total_own[pid] && children >= total_children[pid]) {
        held_back[pid] += ticks - total_own[pid] - listed
        children_sent = children - total_children[pid]
    }
    if (held_back[pid] > thread_count[pid] + 1) {
        own_sent = held_back[pid]
        held_back[pid] = 0
    }
    total_own[pid] = ticks
    total_children[pid] = children
    return own_sent || children_sent ? pid " " own_sent " " children_sent ";" : ""
}

function unlisted_accounted(pid,    ticks) {
    ticks = total_own[pid] - held_back[pid] + total_children[pid]
    return ticks > 0 ? ticks : 0
}

function unlisted_forget(pid) {
    delete total_own[pid]; delete total_children[pid]; delete held_back[pid]
}
