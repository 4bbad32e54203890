# shellcheck shell=bash
# What the scenarios of scripts/demo share. Sourcing this enters a temporary folder; on exit the
# folder goes, with the site's daemon and jobs. A scenario's second line describes it.

scripts=$(realpath "$(dirname "${BASH_SOURCE[0]}")")
stage=$(mktemp -d -t wsag-demo.XXXXXX)
daemon=
simulation=()
declare -A neighbours=()
database_keeper=
output=
trap clear_stage EXIT
chmod 755 "$stage" # the daemon and the jobs may have accounts of their own
cd "$stage" || exit
export XDG_CONFIG_HOME=$stage/profiles WSAG_SITE=site
unset WSAG_PROFILE

heading() {
    printf '\n# %s\n' "$*"
}

fail() {
    echo "The demo failed: $*" >&2
    [[ ! -s daemon.log ]] || sed 's/^/  wsagd: /' daemon.log >&2
    exit 1
}

show_command() {
    local word line=$
    for word; do
        [[ $word =~ ^[[:alnum:]_./:=,@%+-]+$ ]] || word=${word@Q}
        line+=" $word"
    done
    printf '\n%s\n' "$line"
}

# Shows a command and what it prints, and keeps its standard output in $output.
run() {
    show_command "$@"
    "$@" | tee output || fail "$1 exited with $?"
    output=$(<output)
}

expect_output() {
    [[ $output == *"$1"* ]] || fail "the output lacks '$1'"
}

# Usage: expect AGREEMENT CONDITION...     each is a jq test of `wsag show --json`
expect() {
    local description condition
    local seconds='def seconds: (.[:19] + "Z" | fromdate) + ("0" + .[19:-1] | tonumber);'
    description=$(wsag show "$1" --json)
    for condition in "${@:2}"; do
        jq --exit-status "$seconds $condition" <<<"$description" >/dev/null ||
            fail "this does not hold: $condition"$'\n'"$description"
    done
}

# Usage: await COMMAND...     until it succeeds
await() {
    local limit=$((SECONDS + 60))
    until "$@" &>/dev/null; do
        ((SECONDS < limit)) || fail "this did not come about: $*"
        sleep 0.05
    done
}

# Usage: as PROFILE ARGUMENT OF wsag...
as() {
    wsag --profile "$@"
}

# Below the range of outgoing connections, which could take it while the site is down.
free_port() {
    local port
    while port=$((15000 + SRANDOM % 17000)); do
        grep -qs "$(printf ':%04X ' "$port")" /proc/net/{tcp,tcp6,udp} || break
    done
    echo "$port"
}

# Usage: open_site [OPTION OF wsagd init]...
open_site() {
    run wsagd init site --port "$(free_port)" "$@"
    start_daemon
    printf '\n$ export WSAG_SITE=site\n'
}

# Usage: await_daemon PID LOG
await_daemon() {
    local tries
    for ((tries = 0; tries < 600; tries++)); do
        grep -q 'serving https:' "$2" && cat "$2" && return
        kill -0 "$1" 2>/dev/null || break
        sleep 0.05
    done
    fail "wsagd did not start"
}

# Usage: set_clock TIME     in libfaketime's notation; for daemons alone, from their next start
set_clock() {
    local library=(/usr/lib/*/faketime/libfaketimeMT.so.1)
    simulation=()
    [[ $1 ]] || return 0
    [[ -f ${library[0]} ]] || fail "this scenario needs libfaketime"
    simulation=(LD_PRELOAD="${library[0]}" FAKETIME="$1" FAKETIME_DONT_FAKE_MONOTONIC=1
        ASAN_OPTIONS="${ASAN_OPTIONS:-}:verify_asan_link_order=0")
}

start_daemon() {
    printf '\n$ wsagd serve site &\n'
    : >daemon.log
    env "${simulation[@]}" wsagd serve site >>daemon.log 2>&1 &
    daemon=$!
    await_daemon "$daemon" daemon.log
}

# Usage: start_neighbour FOLDER [--port N]     a site whose jobs soon end, or a further daemon
start_neighbour() {
    local log=$1${3:-}.log
    printf '\n$ wsagd serve %s &\n' "$*"
    : >"$log"
    env "${simulation[@]}" wsagd serve "$@" >>"$log" 2>&1 &
    neighbours[$1${3:-}]=$!
    await_daemon $! "$log"
}

# Usage: restart_neighbour FOLDER
restart_neighbour() {
    run kill "${neighbours[$1]}"
    wait "${neighbours[$1]}" || fail "wsagd exited with $?"
    start_neighbour "$1"
}

stop_slurm() {
    exec {slurm}>&-
    wait "$slurm_process"
}

# A private Slurm with one node of 8 CPUs.
open_slurm() {
    [[ -n ${WSAG_BUILD:-} ]] || "$scripts/setup" slurm
    exec {slurm}> >(exec "$scripts/private-slurm" 8 >slurm.conf.path)
    slurm_process=$!
    trap 'clear_stage; stop_slurm' EXIT
    until [[ -s slurm.conf.path ]]; do
        kill -0 "$slurm_process" 2>/dev/null || fail "Slurm did not start"
        sleep 0.1
    done
    SLURM_CONF=$(<slurm.conf.path)
    export SLURM_CONF
    run sinfo
}

# Keeps the URL of a private PostgreSQL in $output.
open_database() {
    coproc database { exec "$scripts/private-postgres" 'fsync = off'; }
    database_keeper=$!
    read -r output <&"${database[0]}" || fail "PostgreSQL did not start"
}

# Usage: tell_database down|crash|up
tell_database() {
    echo "$1" >&"${database[1]}"
    read -r _ <&"${database[0]}"
}

stop_daemon() {
    local stopping=$daemon
    daemon=
    run kill "$stopping"
    wait "$stopping" || fail "wsagd exited with $?"
}

# Jobs outlive their daemon, so one is started to end them, however the scenario stopped.
end_jobs() {
    local id
    trap 'kill "$daemon"; wait' EXIT
    start_daemon
    for id in $(wsag ls --state observed --kind job --json | jq --raw-output '.[].id'); do
        wsag terminate "$id"
        wsag wait "$id"
    done
}

clear_stage() {
    set +e
    trap '' INT TERM HUP PIPE
    {
        [[ -z $daemon ]] || { kill "$daemon" && wait "$daemon"; }
        ((!${#neighbours[@]})) || { kill "${neighbours[@]}" && wait "${neighbours[@]}"; }
        [[ ! -d site/jobs ]] || (end_jobs)
        [[ -z $database_keeper ]] || { kill "$database_keeper" && wait "$database_keeper"; }
    } >/dev/null 2>&1
    rm -rf "$stage"
}
