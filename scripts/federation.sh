# shellcheck shell=bash
# For the scenarios in which several sites trade.

declare -A port

# Usage: make_site NAME [OPTION OF wsagd init]...     further settings come on standard input
make_site() {
    port[$1]=$(free_port)
    run wsagd init "$1" --port "${port[$1]}" "${@:2}" </dev/null
    printf '%s\n' '[sites]' 'allow = https://localhost:*' >>"$1/wsagd.conf"
    tee -a "$1/wsagd.conf"
    start_neighbour "$1"
}

# Usage: introduce SITE OTHER USER [OPTION]...     SITE is to call OTHER as that user
introduce() {
    local token=$3-at-$2.token
    [[ -f $token ]] || wsag --site "$2" user add "$3" >"$token"
    run wsag --site "$1" site add "$2" "https://localhost:${port[$2]}" --user "$3" \
        --token-file "$token" --ca "$2/ca.pem" "${@:4}"
}

log_in() {
    wsag --site "$2" user add "$1" | wsag login "https://localhost:${port[$2]}" --user "$1" \
        --ca "$2/ca.pem" --profile "$1" 2>/dev/null
    export WSAG_PROFILE=$1
    printf '\n$ export WSAG_PROFILE=%s\n' "$1"
}

id_of() {
    wsag ls --id "$1" --json | jq --raw-output '.[0].id'
}

# Usage: holds CONDITION ARGUMENT OF wsag...
holds() {
    wsag "${@:2}" --json | jq --exit-status "$1"
}

# Usage: expect_all_ended SITE
expect_all_ended() {
    await holds 'length == 0' --site "$1" ls --state pending,observed
}
