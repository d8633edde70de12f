# shellcheck shell=sh
# Starts the shell probe: the relay passes requests and alarms to the awk program.

cd "${RANKTOP_PROBE_ROOT:-/}" || exit
export LC_ALL=C
unset GREP_OPTIONS QUOTING_STYLE TIME_STYLE BLOCK_SIZE LS_BLOCK_SIZE POSIXLY_CORRECT BASH_ENV

# awk needs a few descriptors, and dash one above 9 for each that it redirects.
# shellcheck disable=SC3045 # every sh on Linux has it
if ! ulimit -n 64 2>/dev/null; then
    echo "the shell probe needs a limit of 64 open files: see 'ulimit -H -n'" >&2
    exit 1
fi

# Be recognisable in ps. Subshells inherit the name; awk takes it only if that is known to work.
{ printf ranktop-probe >/proc/self/comm; } 2>/dev/null && named=1 || named=0

{ read -r boot <proc/sys/kernel/random/boot_id; } 2>/dev/null
space=$(readlink proc/self/ns/pid)
space=${space#*\[}
space=${space%\]}
identity=${RANKTOP_PROBE_BOOT_ID:-$boot}.${space:-0}

# Unless told otherwise, mawk waits for a full buffer of input.
case $(awk -W version 2>&1 </dev/null) in
mawk*) set -- -W interactive ;;
*) set -- ;;
esac

# The relay's first line is its pid. If awk fails or is killed, the relay ends with it.
main_answer() {
    read -r relay
    exec 3<&0
    awk "$@" -v identity="$identity" -v probe=$$ -v named="$named" "${program:?}" <&3 3<&- &
    trap 'kill -s KILL $!' TERM
    wait $! && return
    wait
    # A shell can overlook a signal that comes just as it starts to read.
    for pause in 0.05 0.2 1 0; do
        kill "$relay" || break
        sleep "$pause"
    done 2>/dev/null
}

# A background job's input is /dev/null unless it is redirected.
exec 3<&0
relay_run "$identity" <&3 2>/dev/null | main_answer "$@" &
trap 'kill $!' TERM
wait
wait
