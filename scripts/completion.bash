# shellcheck shell=bash
# bash completion for ranktop. Commands and options are read from its --help.

# Prints the placeholder of an option's value, if it takes one. $1 is the help.
_ranktop_placeholder() {
    local pattern="($2, --[a-z-]+|$2) ([A-Z0-9][^ ]*)"
    [[ $2 =~ ^--?[a-zA-Z][a-z-]*$ && $1 =~ $'\n'\ +(-.,\ )?$pattern ]] && echo "${BASH_REMATCH[3]}"
}

# Prints the values for a placeholder $1 that suit the word $2, for the command $3.
_ranktop_values() {
    case $1 in
    POLICY*)
        if [[ $2 == *:* ]]; then
            echo "${2%%:*}":{socket,numa,l3,l2}
        else
            echo scatter bunch spread
            [[ $3 == plan ]] || echo unbound irregular
        fi
        ;;
    UNIT) echo node socket core pu rank ;;
    KIND) echo auto libssh openssh srun ;;
    PROBE) echo auto shell ;;
    WHEN) echo auto always never ;;
    '0|1') echo 0 1 ;;
    ID) "$program" jobs 2>/dev/null | sed -n 's/^\([0-9][^ ]*\) .*/\1/p' ;;
    LIST) compgen -A hostname ;;
    NAME) compgen -c -- "$2" ;;
    esac
}

_ranktop() {
    local line=${COMP_LINE:0:COMP_POINT} program=${1/#\~/$HOME}
    local words help commands command='' placeholder='' current='' choices i
    read -ra words <<<"$line" # COMP_WORDS is cut at each ':' and '=' too
    if [[ $line != *[[:space:]] ]]; then
        current=${words[-1]}
        unset 'words[-1]'
    fi
    help=$("$program" --help 2>/dev/null) || return
    commands=$(sed -n '1,/^Examples/s/^  \(ranktop \)\{0,1\}\([a-z]\{1,8\}\) .*/\2/p' <<<"$help" |
        grep -vx ranktop)
    COMPREPLY=()

    for ((i = 1; i < ${#words[@]}; i++)); do
        if [[ $placeholder ]]; then
            placeholder=
        elif [[ $command == run && ${words[i]} == -- && $((i + 1)) == "${#words[@]}" ]]; then
            placeholder=NAME
        elif [[ $command == run && ${words[i]} != -[a-zA-Z]* && ${words[i]} != --?* ]]; then
            placeholder=FILE # the rest belongs to the command that is run
            break
        elif [[ ! $command && $'\n'$commands$'\n' == *$'\n'"${words[i]}"$'\n'* ]]; then
            command=${words[i]}
            help=$("$program" "$command" --help)
        else
            placeholder=$(_ranktop_placeholder "$help" "${words[i]}")
        fi
    done
    if [[ ! $placeholder && $current == --*=* ]]; then
        placeholder=$(_ranktop_placeholder "$help" "${current%%=*}")
        current=${current#*=}
    fi

    if [[ $placeholder == FILE || $placeholder == TOPOLOGY || $current == */* ]]; then
        compopt -o default
        return
    elif [[ $placeholder ]]; then
        choices=$(_ranktop_values "$placeholder" "$current" "$command")
    elif [[ $command || $current == -* ]]; then
        choices=$(sed -n 's/^  \(-., \|    \)\(--[a-z-]*\).*/\2/p' <<<"$help")
    else
        choices=$commands
    fi
    # bash replaces only $2, which starts after a colon. compgen -W would expand what was typed.
    read -d '' -ra words <<<"$choices"
    for i in "${words[@]}"; do
        [[ $i != "$current"* ]] || COMPREPLY+=("${i#"${current%"$2"}"}")
    done
}

complete -F _ranktop ranktop
