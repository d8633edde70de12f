# shellcheck shell=sh
# Sourced by the other scripts and .ci/run, which set $top to the top of the tree.
# Nothing here reads stdin or writes to stdout: both belong to the program that runs afterwards.
: "${top:?}"

say() {
    echo "ranktop: $*" >&2
}

as_root() {
    if [ "$(id -u)" -eq 0 ]; then "$@"; else sudo "$@"; fi
}

# Prints those of the packages that are missing. A,B is satisfied by either, and asks for A.
packages_missing() {
    # shellcheck disable=SC2016 # a field of dpkg-query
    for choices; do
        echo "$choices" | tr , '\n' | xargs dpkg-query -W -f '${db:Status-Status}\n' 2>/dev/null |
            grep -qx installed || echo "${choices%%,*}"
    done
}

# Installs what building needs, and the packages given. Off Debian, configure names what is missing.
packages_install() {
    command -v dpkg-query >/dev/null || return 0
    # shellcheck disable=SC2046 # one word a package
    set -- $(packages_missing gcc libc6-dev make pkg-config,pkgconf libncurses-dev libhwloc-dev \
        libssh-dev libjansson-dev zlib1g-dev libelf-dev libdw-dev libzydis-dev musl-tools \
        openssh-client "$@")
    [ $# -gt 0 ] || return 0
    say "installing missing Debian packages: $*"
    case " $* " in *" openssh-server "*)
        say "only the tests need sshd: /etc/ssh/sshd_not_to_be_run will keep its service off"
        as_root install -D -m 644 /dev/null /etc/ssh/sshd_not_to_be_run || return
        ;;
    esac
    as_root apt-get -qq update || say "going on with the package lists as they are"
    as_root env DEBIAN_FRONTEND=noninteractive apt-get -qq -o Dpkg::Use-Pty=0 \
        -o DPkg::Lock::Timeout=120 install --no-install-recommends "$@" || return
    rm -f "$top"/build/Makefile "$top"/build-sanitized/Makefile # configure must look again
} </dev/null >&2

project_version() {
    sed -n 's/^AC_INIT(.*, \[\(.*\)\])$/\1/p' "$top/configure.ac"
}

# build DIRECTORY TARGET [CONFIGURE-OPTION...]
build() (
    directory=$1 target=$2
    shift 2
    mkdir -p "$top/$directory" && cd "$top/$directory" || exit
    flock 9 || exit # two commands started at once take turns
    if [ ! -f Makefile ]; then
        say "building in $top/$directory"
        "$(realpath --relative-to=. "$top")/configure" --quiet "$@" || exit
    fi
    make -s -j"$(nproc)" "$target"
) </dev/null >&2 9<"$top/configure.ac"
