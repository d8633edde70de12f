# shellcheck shell=sh
# Keeps time for the awk program, which cannot wait for input and a clock at once.
#
# Timers are subshells that USR1 ends. No other shell here traps that signal, because a subshell
# can lose a signal that its parent traps if it comes just after the fork.

relay_begin_timer() {
    inherited=$!
    trap '[ "$!" = "$inherited" ] || kill -s KILL $!; wait; exit' USR1
}

relay_end_timer() {
    [ -z "$1" ] || { kill -s USR1 "$1" && wait "$1"; }
}

# A trap does not run while a command is in the foreground.
relay_sleep() {
    fraction=$((1000 + $1 % 1000))
    sleep "$(($1 / 1000)).${fraction#1}" >/dev/null &
    wait $!
}

# Says "alarm" after $1 ms, and then at multiples of that on the wall clock if date has nanoseconds.
relay_clock() {
    relay_begin_timer
    delay=$1
    while relay_sleep "$delay" && echo alarm; do
        now=$(date +%s%N)
        case $now in
        *[!0-9]*) ;;
        ???????????????????)
            delay=$(($1 - ${now%??????} % $1))
            [ $((2 * delay)) -ge "$1" ] || delay=$((delay + $1))
            ;;
        esac
    done
}

# The first shell has awk killed, which may be stuck in a write that nobody reads.
relay_expire() {
    relay_begin_timer
    relay_sleep $((lease * 1000)) && kill $$
}

relay_renew() {
    relay_end_timer "$expiry"
    relay_expire >/dev/null &
    expiry=$!
}

relay_is_count() {
    case $1 in
    '' | 0* | *[!0-9]* | ??????????*) return 1 ;;
    esac
}

relay_end() {
    trap '' HUP PIPE TERM
    relay_end_timer "$clock"
    relay_end_timer "$expiry"
    exit
}

# Passes on the requests for all probes and for probe $1, without their address.
relay_run() {
    lease=30 clock='' expiry=''
    sh -c 'echo $PPID'
    trap relay_end HUP PIPE TERM
    relay_renew
    while read -r address verb argument; do
        case $address in
        '*' | "$1" | "@${RANKTOP_PROBE_NAME-}") ;;
        *) continue ;;
        esac
        case $verb in
        quit) break ;;
        ping) relay_renew ;;
        lease) relay_is_count "$argument" && lease=$argument && relay_renew ;;
        watch | interval)
            relay_is_count "${argument%% *}" || continue
            relay_end_timer "$clock"
            printf '%s %s\n' "$verb" "$argument"
            relay_clock "${argument%% *}" &
            clock=$!
            ;;
        alarm) ;;
        *) printf '%s %s\n' "$verb" "$argument" ;;
        esac
    done
    relay_end
}
