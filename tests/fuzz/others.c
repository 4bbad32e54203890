/* The smaller parsers. The input's first byte picks one from the table at the end. */
#include <stdio.h>
#include <sys/mman.h>
#include <unistd.h>

#include "auction/announcement.h"
#include "auction/recount.h"
#include "auth/dn.h"
#include "auth/mapfile.h"
#include "base/allow.h"
#include "base/config.h"
#include "base/network.h"
#include "cli/members.h"
#include "cli/samples.h"
#include "jobs/slurm/cluster.h"
#include "jobs/slurm/command.h"
#include "monitor/prometheus.h"
#include "tests/fuzz/fuzz.h"
#include "veil/board.h"
#include "workflow/graph.h"

#define ALICE "o=example\ncn=alice\n"

/* For those that read a file. */
static const char *file_with(const char *input, size_t size)
{
    static int file;
    if (!file)
        file = memfd_create("input", MFD_CLOEXEC);
    REQUIRE(ftruncate(file, 0) == 0 && pwrite(file, input, size, 0) == (ssize_t)size);
    return apr_psprintf(fuzz_pool, "/proc/self/fd/%d", file);
}

static void read_address(const char *input, WSAG_UNUSED size_t size)
{
    static const char site[] = "https://site.example:";
    apr_array_header_t *allowed = apr_array_make(fuzz_pool, 1, sizeof(const char *));
    APR_ARRAY_PUSH(allowed, const char *) = "https://site.example:*/hooks";
    if (wsag_address_allowed(allowed, input))
        REQUIRE(strncmp(input, site, strlen(site)) == 0 && !strstr(input, "/.."));
    wsag_network_t network;
    struct in6_addr again;
    if (!ACCEPTS(wsag_network_parse(&network, input, fuzz_pool)))
        return;
    REQUIRE(wsag_ip_parse(&again, wsag_ip_format(&network.address, fuzz_pool)));
    REQUIRE(
        wsag_networks_hold(&(apr_array_header_t){.nelts = 1, .elts = (char *)&network}, &again));
}

/* Entries are taken on trust, since no mutation could sign one. */
static void read_board(const char *input, WSAG_UNUSED size_t size)
{
    wsag_board_t *board;
    if (ACCEPTS(wsag_board_read(&board, input, true, fuzz_pool)))
        ACCEPTS(wsag_board_reach(board, WSAG_ENTRY_MIX));
}

static void read_config(const char *input, size_t size)
{
    wsag_config_t *config, *again;
    const wsag_text_t bytes = {(char *)input, size, size, fuzz_pool};
    if (!ACCEPTS(wsag_config_decode(&config, &bytes, "config", fuzz_pool)))
        return;
    wsag_config_address(config, fuzz_pool);
    REQUIRE_OK(wsag_config_decode(&again, &bytes, "config", fuzz_pool));
    REQUIRE_TEXT(wsag_config_keep_fixed(again, config, true, fuzz_pool), "");
}

static void read_dn(const char *input, WSAG_UNUSED size_t size)
{
    bool same;
    if (wsag_dn_compare(&same, input, ALICE, fuzz_pool) && same)
        REQUIRE(strchr(input, '\\') ||
                (strcasestr(input, "alice") && strcasestr(input, "example")));
}

static void read_mapfile(const char *input, size_t size)
{
    const char *name;
    apr_array_header_t *attributes = apr_array_make(fuzz_pool, 2, sizeof(const char *));
    APR_ARRAY_PUSH(attributes, const char *) = "/vo/Role=admin";
    APR_ARRAY_PUSH(attributes, const char *) = "/vo";
    if (ACCEPTS(wsag_mapfile_look_up(&name, wsag_grounds_make(WSAG_NEVER, fuzz_pool),
                                     file_with(input, size), ALICE, attributes, fuzz_pool)))
        REQUIRE(!name || (*name && !strpbrk(name, " \t\r\n,")));
}

static void read_members(const char *input, size_t size)
{
    apr_array_header_t *members, *ignored;
    if (ACCEPTS(wsag_members_read(&members, &ignored, file_with(input, size), fuzz_pool)))
        REQUIRE(members->nelts > 0);
}

/* The first line is the selector. */
static void read_prometheus(const char *input, WSAG_UNUSED size_t size)
{
    const char *selector = fuzz_take_line(&input), *value;
    if (ACCEPTS(wsag_prometheus_check(selector, fuzz_pool)) &&
        ACCEPTS(wsag_prometheus_value(&value, input, selector, fuzz_pool)))
        REQUIRE(strstr(input, value));
}

static void read_samples(const char *input, size_t size)
{
    apr_array_header_t *samples;
    apr_time_t last = 1;
    if (!ACCEPTS(wsag_samples_read(&samples, file_with(input, size), fuzz_pool)))
        return;
    REQUIRE(samples->nelts > 0);
    WSAG_EACH (wsag_csv_sample_t, sample, samples) {
        REQUIRE(sample->at >= last && *sample->name && wsag_is_utf8(sample->value));
        last = sample->at;
    }
}

static const char *slurm_says;

/* The linker puts it in place of the one that runs a command. squeue is given its separator at
 * the end of a variable, and a tab in the input stands for that. */
// NOLINTNEXTLINE(bugprone-reserved-identifier)
wsag_error_t *__wrap_wsag_command_run(char **output, const wsag_slurm_command_t *command)
{
    const char *format = command->variables[1];
    *output = apr_pstrdup(fuzz_pool, slurm_says);
    if (format) {
        wsag_text_t *text = wsag_text_make(0, fuzz_pool);
        for (const char *column; (column = strsep(output, "\t"));)
            wsag_text_addf(text, "%s%s", column, strrchr(format, '|'));
        *output = text->data;
    }
    return NULL;
}

static void read_slurm(const char *input, WSAG_UNUSED size_t size)
{
    wsag_partition_t partition;
    apr_array_header_t *licences, *reservations, *jobs;
    bool unsure;
    slurm_says = input;
    REQUIRE_OK(wsag_cluster_licences(&licences, NULL, fuzz_pool));
    REQUIRE_OK(wsag_cluster_jobs(&jobs, NULL, fuzz_pool));
    wsag_licence_list(licences, fuzz_pool);
    REQUIRE_OK(wsag_cluster_reservations(&reservations, NULL, fuzz_pool));
    if (!ACCEPTS(wsag_cluster_partition(&partition, NULL, NULL, fuzz_pool)))
        return;
    REQUIRE(partition.cores >= partition.cores_in_service && partition.threads > 0);
    REQUIRE_OK(wsag_cluster_is_unsure(&unsure, NULL, &partition, fuzz_pool));
    WSAG_EACH (wsag_slurm_reservation_t, reservation, reservations)
        REQUIRE(wsag_partition_cores_on(&partition, reservation->nodes) >= 0);
}

/* A whole transcript, and then its record without the auctioneer's signature. */
static void read_transcript(const char *input, WSAG_UNUSED size_t size)
{
    wsag_transcript_t transcript = {.protocol = WSAG_VERIFIABLE, .auction = "a"};
    wsag_findings_t findings = wsag_findings_make(fuzz_pool);
    ACCEPTS(wsag_transcript_read(&(wsag_transcript_t){0}, input, fuzz_pool));
    if (ACCEPTS(wsag_says_parse(&transcript.record, input, fuzz_pool)))
        ACCEPTS(wsag_recount(&findings, &transcript, fuzz_pool));
}

static void read_text(const char *input, size_t size)
{
    const wsag_text_t *text = wsag_text_decode(input, size, fuzz_pool);
    REQUIRE(!text || wsag_is_utf8(text->data));
    REQUIRE(wsag_is_utf8(wsag_force_utf8(input, fuzz_pool)));
    REQUIRE(wsag_is_utf8(wsag_printable_lines(input, size, fuzz_pool)));
    const char *line = wsag_printable(input, size / 2, fuzz_pool);
    REQUIRE(wsag_is_utf8(line) && !strpbrk(line, "\r\n\033"));
}

static void read_workflow(const char *input, size_t size)
{
    wsag_graph_source_t source = {.schemas = fuzz_schemas(), .now = FUZZ_NOW};
    wsag_graph_t graph;
    if (!ACCEPTS(wsag_xml_parse(&source.document, input, size, "workflow", fuzz_pool)) ||
        !ACCEPTS(wsag_graph_read(&graph, &source, fuzz_pool)))
        return;
    bool *is_done = apr_pcalloc(fuzz_pool, (size_t)graph.count);
    for (int i = 0; i < graph.count; i++) {
        WSAG_EACH (wsag_edge_t, link, graph.vertices[graph.order[i]].links)
            REQUIRE(is_done[link->source]);
        is_done[graph.order[i]] = true;
    }
}

void fuzz_others(const char *input, size_t size)
{
    static fuzz_target_fn *const readers[UINT8_MAX + 1] = {
        ['a'] = read_address, ['b'] = read_board,      ['c'] = read_config,
        ['d'] = read_dn,      ['g'] = read_mapfile,    ['m'] = read_members,
        ['n'] = read_slurm,   ['p'] = read_prometheus, ['s'] = read_samples,
        ['t'] = read_text,    ['v'] = read_transcript, ['w'] = read_workflow,
    };
    if (readers[(uint8_t)*input])
        readers[(uint8_t)*input](input + 1, size - 1);
}
