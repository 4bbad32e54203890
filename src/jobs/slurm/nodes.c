/* Slurm's short form for lists of nodes. */
#include "jobs/slurm/cluster.h"

#include <limits.h>
#include <stdio.h>
#include <stdlib.h>

enum {
    LONGEST_NODE_NAME = 256,
    MOST_NUMBERS = 4 * 65536 /* tried for one list; no cluster has as many nodes */
};

typedef struct expansion_t {
    const wsag_partition_t *partition;
    char name[LONGEST_NODE_NAME];
    int numbers;
} expansion_t;

/* The cores of the nodes whose names are the `size` bytes of the name followed by `pattern`, which
 * ends at a comma outside brackets. */
// NOLINTNEXTLINE(misc-no-recursion): as deep as one name has brackets
static int64_t cores_named(expansion_t *expansion, size_t size, const char *pattern)
{
    char *name = expansion->name;
    size_t plain = strcspn(pattern, "[,");
    if (size + plain >= LONGEST_NODE_NAME)
        return 0;
    memcpy(name + size, pattern, plain);
    size += plain;
    const char *close = pattern[plain] == '[' ? strchr(pattern, ']') : NULL;
    if (!close) {
        const int64_t *cores = apr_hash_get(expansion->partition->nodes, name, (apr_ssize_t)size);
        return cores ? *cores : 0;
    }
    int64_t cores = 0;
    for (char *at = (char *)pattern + plain; at < close;) {
        const char *digits = at + 1;
        long long first = strtoll(digits, &at, 10);
        int width = (int)(at - digits);
        long long last = *at == '-' ? strtoll(at + 1, &at, 10) : first;
        for (; first <= last && first < LLONG_MAX && expansion->numbers < MOST_NUMBERS; first++) {
            expansion->numbers++;
            int added = snprintf(name + size, LONGEST_NODE_NAME - size, "%0*lld", width, first);
            cores += cores_named(expansion, size + (size_t)added, close + 1);
        }
    }
    return cores;
}

int64_t wsag_partition_cores_on(const wsag_partition_t *partition, const char *nodes)
{
    expansion_t expansion = {.partition = partition};
    int64_t cores = cores_named(&expansion, 0, nodes);
    bool bracketed = false;
    for (const char *at = nodes; *at; at++) {
        bracketed = *at == '[' || (bracketed && *at != ']');
        if (*at == ',' && !bracketed)
            cores += cores_named(&expansion, 0, at + 1);
    }
    return cores;
}
