#include "registry/tree.h"

#include <math.h>
#include <stdlib.h>

#include <apr_hash.h>

enum {
    AXES = 7,         /* the booking itself, and the resources that are offered most often */
    RAREST_AXIS = 16, /* of so many adverts, one has its resource */
    BOOKING = 0,
    LEAF_SIZE = 4,
    SAMPLE_SIZE = 64,
    DEEPEST = 64
};

/* What adverts are told apart by on each axis, and how much a difference in it is worth. */
enum {
    LEAST,
    MOST,
    FIXED,
    HOURLY,
    TRAITS
};
static const double weights[TRAITS] = {[LEAST] = 0.1, [MOST] = 0.1, [FIXED] = 0.6, [HOURLY] = 1};

/* A bound and a merit add up in different orders, so equal ones may differ by this. */
#define ROUNDING (1 + 1e-12)

/* Prices include the risk factor. The last three count only adverts that have the resource. */
typedef struct extent_t {
    int64_t least, most;
    int64_t smallest_most;
    double fixed, hourly;
} extent_t;

typedef struct node_t {
    const struct node_t *children; /* two, or NULL */
    const wsag_shelved_t *items;
    int count;
    extent_t extents[AXES];
} node_t;

struct wsag_advert_tree_t {
    const char *resources[AXES];
    int axes;
    node_t root;
};

typedef struct point_t {
    wsag_shelved_t item;
    float traits[AXES * TRAITS]; /* logarithms */
} point_t;

static extent_t extent_of(wsag_shelved_t item, const wsag_advert_tree_t *tree, int axis)
{
    const wsag_ware_t *ware = axis == BOOKING
                                  ? &item.advert->booking
                                  : wsag_advert_ware(item.advert, tree->resources[axis]);
    if (!ware)
        return (extent_t){0, 0, INT64_MAX, INFINITY, INFINITY};
    double risk = wsag_risk_factor(item.provider->reputation);
    return (extent_t){ware->least, ware->most, ware->most,
                      risk * (ware->fixed + (axis == BOOKING ? WSAG_TOKEN_PRICE : 0)),
                      risk * ware->hourly};
}

static extent_t join(extent_t a, extent_t b)
{
    return (extent_t){WSAG_MIN(a.least, b.least), WSAG_MAX(a.most, b.most),
                      WSAG_MIN(a.smallest_most, b.smallest_most), WSAG_MIN(a.fixed, b.fixed),
                      WSAG_MIN(a.hourly, b.hourly)};
}

static float logarithm(double value)
{
    return logf((float)WSAG_MIN(value + 1e-20, 1e30));
}

static void locate(point_t *point, const wsag_advert_tree_t *tree)
{
    for (int axis = 0; axis < tree->axes; axis++) {
        extent_t extent = extent_of(point->item, tree, axis);
        float *traits = &point->traits[axis * TRAITS];
        traits[LEAST] = logarithm((double)extent.least + 1);
        traits[MOST] = logarithm((double)extent.most + 1);
        traits[FIXED] = logarithm(extent.fixed);
        traits[HOURLY] = logarithm(extent.hourly);
    }
}

typedef struct usage_t {
    const char *resource;
    int count;
} usage_t;

static int by_use(const void *one, const void *other)
{
    const usage_t *a = *(usage_t *const *)one, *b = *(usage_t *const *)other;
    return a->count != b->count ? b->count - a->count : strcmp(a->resource, b->resource);
}

static void choose_axes(wsag_advert_tree_t *tree, const apr_array_header_t *points)
{
    apr_hash_t *by_name = apr_hash_make(points->pool);
    apr_array_header_t *all = apr_array_make(points->pool, AXES, sizeof(usage_t *));
    for (int i = 0; i < points->nelts; i++) {
        const wsag_advert_t *advert = APR_ARRAY_IDX(points, i, point_t).item.advert;
        for (int j = 0; j < advert->ware_count; j++) {
            const char *name = advert->wares[j].name;
            usage_t *usage = apr_hash_get(by_name, name, APR_HASH_KEY_STRING);
            if (!usage) {
                usage = APR_ARRAY_PUSH(all, usage_t *) = WSAG_NEW(points->pool, usage_t);
                usage->resource = name;
                apr_hash_set(by_name, name, APR_HASH_KEY_STRING, usage);
            }
            usage->count++;
        }
    }
    qsort(all->elts, (size_t)all->nelts, sizeof(usage_t *), by_use);
    tree->axes = 1;
    for (int i = 0; i < all->nelts && tree->axes < AXES; i++) {
        const usage_t *usage = APR_ARRAY_IDX(all, i, usage_t *);
        if (usage->count >= points->nelts / RAREST_AXIS)
            tree->resources[tree->axes++] = usage->resource;
    }
}

/* Put first those that are below the mean of the trait that varies most. Returns their number. */
static int divide(point_t **points, int count, int traits)
{
    double sums[AXES * TRAITS] = {0}, squares[AXES * TRAITS] = {0}, widest = 0;
    int samples = 0, chosen = 0, low = 0;
    for (int i = 0; i < count; i += 1 + count / SAMPLE_SIZE, samples++) {
        for (int trait = 0; trait < traits; trait++) {
            double value = points[i]->traits[trait];
            sums[trait] += value;
            squares[trait] += value * value;
        }
    }
    for (int trait = 0; trait < traits; trait++) {
        double weight = weights[trait % TRAITS];
        double spread = weight * weight * (squares[trait] * samples - sums[trait] * sums[trait]);
        if (spread > widest) {
            widest = spread;
            chosen = trait;
        }
    }
    for (int i = 0; i < count; i++) {
        point_t *point = points[i];
        if ((double)point->traits[chosen] * samples < sums[chosen]) {
            points[i] = points[low];
            points[low++] = point;
        }
    }
    return low;
}

static void fill_leaf(node_t *node, const wsag_advert_tree_t *tree, point_t *const *points,
                      apr_pool_t *pool)
{
    wsag_shelved_t *items = apr_palloc(pool, node->count * sizeof *items);
    node->items = items;
    for (int i = 0; i < node->count; i++) {
        items[i] = points[i]->item;
        for (int axis = 0; axis < tree->axes; axis++) {
            extent_t extent = extent_of(items[i], tree, axis);
            node->extents[axis] = i ? join(node->extents[axis], extent) : extent;
        }
    }
}

static void grow(node_t *node, const wsag_advert_tree_t *tree, point_t **points, int depth,
                 apr_pool_t *pool)
{
    if (node->count <= LEAF_SIZE) {
        fill_leaf(node, tree, points, pool);
        return;
    }
    int low = depth < DEEPEST ? divide(points, node->count, tree->axes * TRAITS) : 0;
    if (!low || low == node->count)
        low = node->count / 2;
    node_t *children = apr_pcalloc(pool, 2 * sizeof *children);
    children[0].count = low;
    children[1].count = node->count - low;
    grow(&children[0], tree, points, depth + 1, pool);
    grow(&children[1], tree, points + low, depth + 1, pool);
    node->children = children;
    for (int axis = 0; axis < tree->axes; axis++)
        node->extents[axis] = join(children[0].extents[axis], children[1].extents[axis]);
}

wsag_advert_tree_t *wsag_advert_tree_build(const apr_array_header_t *items, apr_pool_t *pool)
{
    wsag_advert_tree_t *tree = WSAG_NEW(pool, wsag_advert_tree_t);
    apr_pool_t *scratch_pool = wsag_pool_create(NULL);
    tree->root.count = items->nelts;
    apr_array_header_t *points = apr_array_make(scratch_pool, items->nelts, sizeof(point_t));
    for (int i = 0; i < items->nelts; i++)
        APR_ARRAY_PUSH(points, point_t).item = APR_ARRAY_IDX(items, i, wsag_shelved_t);
    choose_axes(tree, points);
    point_t **order = apr_palloc(scratch_pool, points->nelts * sizeof(point_t *));
    for (int i = 0; i < points->nelts; i++) {
        order[i] = &APR_ARRAY_IDX(points, i, point_t);
        locate(order[i], tree);
    }
    grow(&tree->root, tree, order, 0, pool);
    apr_pool_destroy(scratch_pool);
    return tree;
}

typedef struct search_t {
    wsag_ranking_t *ranking;
    int axes;
    int64_t amounts[AXES];
    double hours;
    double unknown_fit; /* 1 where a resource that is needed has no axis */
} search_t;

/* No advert below `node` has a lower merit. */
static double bound_of(const node_t *node, const search_t *search)
{
    double price = 0, fit = search->unknown_fit;
    for (int axis = 0; axis < search->axes; axis++) {
        const extent_t *extent = &node->extents[axis];
        int64_t amount = search->amounts[axis];
        if (amount < extent->least || amount > extent->most)
            return INFINITY;
        if (!amount)
            continue;
        double each = extent->fixed + extent->hourly * search->hours;
        price += axis == BOOKING ? each : each * (double)amount;
        if (axis != BOOKING)
            fit = WSAG_MAX(fit, (double)amount / (double)extent->smallest_most);
    }
    return price * wsag_fit_factor(WSAG_MIN(fit, 1)) * ROUNDING;
}

static void visit(const node_t *node, double bound, const search_t *search)
{
    if (bound >= wsag_ranking_bar(search->ranking))
        return;
    if (!node->children) {
        for (int i = 0; i < node->count; i++) { /* waiting for memory is most of a search's time */
            __builtin_prefetch(node->items[i].provider);
            __builtin_prefetch(node->items[i].advert);
        }
        for (int i = 0; i < node->count; i++)
            __builtin_prefetch(node->items[i].advert->wares);
        for (int i = 0; i < node->count; i++)
            wsag_ranking_consider(search->ranking, node->items[i].provider, node->items[i].advert);
        return;
    }
    for (int i = 0; i < 2; i++)
        __builtin_prefetch(node->children[i].children ? (const void *)node->children[i].children
                                                      : node->children[i].items);
    double bounds[] = {bound_of(&node->children[0], search), bound_of(&node->children[1], search)};
    int first = bounds[1] < bounds[0];
    visit(&node->children[first], bounds[first], search);
    visit(&node->children[!first], bounds[!first], search);
}

void wsag_advert_tree_search(wsag_ranking_t *ranking, const wsag_advert_tree_t *tree)
{
    const wsag_wish_t *need = ranking->need;
    search_t search = {.ranking = ranking,
                       .axes = tree->axes,
                       .amounts = {[BOOKING] = need->length},
                       .hours = wsag_hours(need->length)};
    for (int i = 0; i < need->demands->nelts; i++) {
        const wsag_demand_t *demand = &APR_ARRAY_IDX(need->demands, i, wsag_demand_t);
        int place = wsag_name_index(demand->resource, tree->resources + 1, (size_t)tree->axes - 1);
        if (place < 0)
            search.unknown_fit = 1;
        else
            search.amounts[place + 1] = demand->amount;
    }
    visit(&tree->root, bound_of(&tree->root, &search), &search);
}
