#compdef ranktop
# zsh completion for ranktop. Commands and options are read from its --help.

_ranktop_policies() {
    if compset -P '*:'; then
        compadd "$@" socket numa l3 l2
    else
        compadd "$@" scatter bunch spread
        [[ $subcommand == plan ]] || compadd "$@" unbound irregular
    fi
}

_ranktop_jobs() {
    compadd "$@" -- ${(f)"$(_call_program jobs $program jobs 2>/dev/null |
        sed -n 's/^\([0-9][^ ]*\) .*/\1/p')"}
}

# Sets `specs` to the options of the command given, or of the live view, as _arguments takes them.
_ranktop_options() {
    setopt local_options extended_glob
    local row value text MATCH MBEGIN MEND
    local -a match mbegin mend
    local -A actions=(
        FILE _files TOPOLOGY _files LIST _hosts NAME '_command_names -e'
        POLICY _ranktop_policies UNIT '(node socket core pu rank)'
        KIND '(auto libssh openssh srun)' PROBE '(auto shell)' WHEN '(auto always never)'
        '0|1' '(0 1)' ID _ranktop_jobs
    )
    specs=()
    for row in ${(f)"$(_call_program options $program "$@" --help)"}; do
        [[ $row =~ '^ +((-.), )?(--[a-z-]+)( ([A-Z0-9|]+)[^ ]*)? +(.*)' ]] || continue
        value=${match[5]:+:${(L)match[5]}:${actions[$match[5]]:- }}
        text="[${match[6]//(#m)[][:]/\\$MATCH}]"
        specs+=("*$match[3]${value:+=}$text$value")
        [[ -z $match[2] ]] || specs+=("*$match[2]${value:++}$text$value")
    done
}

_ranktop() {
    local program=$words[1] subcommand curcontext=$curcontext state state_descr line
    local -a specs subcommands
    local -A opt_args
    _ranktop_options
    _arguments -C -s $specs '(-)1: :->command' '(-)*:: :->rest' && return
    case $state in
    command)
        subcommands=(${(f)"$(_call_program commands $program --help |
            sed -n -e '/^Examples/q' -e 's/^  ranktop \([a-z][a-z]*\) .*   */\1:/p' \
                -e '/^  ranktop/d' -e 's/^  \([a-z][a-z]*\)  */\1:/p')"})
        _describe command subcommands
        ;;
    rest)
        subcommand=$words[1]
        local -i dashes=$words[(i)--]
        if [[ $subcommand == run ]] && (( dashes < CURRENT )); then
            shift dashes words
            (( CURRENT -= dashes ))
            _normal
            return
        fi
        _ranktop_options ${(q)subcommand}
        [[ $subcommand != run ]] || specs+=('(-)*:::command:_normal')
        _arguments -s -S $specs
        ;;
    *) return 1 ;;
    esac
}

_ranktop "$@"
