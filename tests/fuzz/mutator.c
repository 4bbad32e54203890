/* Nearly any change of bytes leaves XML malformed, and then tests only libxml2. So most changes to
 * an input that ends in a document are made to its tree. */
#include <stdlib.h>

#include "tests/fuzz/fuzz.h"

size_t LLVMFuzzerMutate(uint8_t *data, size_t size, size_t room) __attribute__((weak));
size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t room, unsigned seed);
size_t LLVMFuzzerCustomCrossOver(const uint8_t *data, size_t size, const uint8_t *other,
                                 size_t other_size, uint8_t *out, size_t room, unsigned seed);

typedef struct tree_t {
    size_t preamble; /* bytes before the document */
    xmlDoc *document;
    apr_array_header_t *elements; /* all but the root */
    apr_array_header_t *values;   /* attributes, and elements that hold no others */
} tree_t;

static unsigned state;

static size_t below(size_t bound)
{
    return (size_t)rand_r(&state) % bound;
}

static xmlNode *any(const apr_array_header_t *nodes)
{
    return APR_ARRAY_IDX(nodes, below((size_t)nodes->nelts), xmlNode *);
}

static void list(tree_t *tree, xmlNode *element)
{
    for (xmlAttr *attribute = element->properties; attribute; attribute = attribute->next)
        APR_ARRAY_PUSH(tree->values, xmlNode *) = (xmlNode *)attribute;
    if (!xmlFirstElementChild(element))
        APR_ARRAY_PUSH(tree->values, xmlNode *) = element;
    WSAG_XML_EACH_CHILD (child, element) {
        APR_ARRAY_PUSH(tree->elements, xmlNode *) = child;
        list(tree, child);
    }
}

static bool read_tree(tree_t *tree, const uint8_t *data, size_t size)
{
    const uint8_t *start = memchr(data, '<', size);
    *tree = (tree_t){start ? (size_t)(start - data) : size, NULL,
                     apr_array_make(fuzz_pool, 64, sizeof(xmlNode *)),
                     apr_array_make(fuzz_pool, 64, sizeof(xmlNode *))};
    if (!start || !ACCEPTS(wsag_xml_parse(&tree->document, (const char *)start,
                                          size - tree->preamble, "", fuzz_pool)))
        return false;
    list(tree, xmlDocGetRootElement(tree->document));
    return tree->elements->nelts;
}

/* After the preamble, which `out` has already. 0 if there is no room. */
static size_t write_tree(uint8_t *out, size_t room, const tree_t *tree)
{
    wsag_text_t *text = wsag_text_make(room, fuzz_pool);
    wsag_xml_write(text, xmlDocGetRootElement(tree->document));
    if (tree->preamble + text->size > room)
        return 0;
    memcpy(out + tree->preamble, text->data, text->size);
    return tree->preamble + text->size;
}

static void set_value(xmlNode *node, const char *value)
{
    wsag_text_t *escaped = wsag_text_make(0, fuzz_pool);
    wsag_text_add_xml(escaped, wsag_force_utf8(value, fuzz_pool));
    xmlNodeSetContent(node, BAD_CAST escaped->data);
}

static const char *mutated(const char *value)
{
    size_t size = strlen(value), room = 2 * size + 40;
    char *copy = memcpy(apr_pcalloc(fuzz_pool, room + 1), value, size + 1);
    copy[LLVMFuzzerMutate((uint8_t *)copy, size, room)] = '\0';
    return copy;
}

static const char *extreme(void)
{
    // clang-format off
    static const char *const values[] = {
        "", " ", "0", "-1", "0.0000001", "2147483647", "2147483648", "9223372036854",
        "9223372036854775807", "-9223372036854775808", "1e18", "1e38", "1e308", "INF", "NaN",
        "true", "PT0S", "PT0.000001S", "-PT1S", "P365000D", "P1000Y", "1970-01-01T00:00:01Z",
        "2030-01-01T00:00:00Z", "9999-12-31T23:59:59Z", "\u00e9\U0001F600", "<&\"'\r\n\t>", "%s%n"};
    // clang-format on
    return values[below(WSAG_COUNT(values))];
}

/* A copy of one of the donor's elements, by preference where such an element stands already. */
static void graft(const tree_t *tree, const tree_t *donor)
{
    xmlNode *scion = any(donor->elements), *place = any(tree->elements);
    for (size_t tries = below(200); tries && !xmlStrEqual(place->parent->name, scion->parent->name);
         tries--)
        place = any(tree->elements);
    xmlNode *copy = xmlDocCopyNode(scion, tree->document, true);
    if (xmlStrEqual(place->name, scion->name) && below(2))
        xmlFreeNode(xmlReplaceNode(place, copy));
    else
        (below(8) ? below(2) ? xmlAddNextSibling : xmlAddPrevSibling : xmlAddChild)(place, copy);
}

static void change(const tree_t *tree)
{
    xmlNode *value = any(tree->values), *gone = below(3) ? any(tree->elements) : value;
    switch (below(10)) {
    case 0:
    case 1:
        xmlUnlinkNode(gone);
        xmlFreeNode(gone);
        break;
    case 2:
        graft(tree, tree);
        break;
    case 3:
        xmlNodeSetName(any(tree->elements), any(tree->elements)->name);
        break;
    case 4:
        set_value(value, wsag_xml_content(any(tree->values), fuzz_pool));
        break;
    case 5:
    case 6:
        set_value(value, extreme());
        break;
    default:
        set_value(value, mutated(wsag_xml_content(value, fuzz_pool)));
    }
}

size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t room, unsigned seed)
{
    tree_t tree;
    size_t written = 0;
    state = seed;
    if (below(20) && read_tree(&tree, data, size)) {
        change(&tree);
        written = write_tree(data, room, &tree);
    }
    apr_pool_clear(fuzz_pool);
    return written ? written : LLVMFuzzerMutate(data, size, room);
}

size_t LLVMFuzzerCustomCrossOver(const uint8_t *data, size_t size, const uint8_t *other,
                                 size_t other_size, uint8_t *out, size_t room, unsigned seed)
{
    tree_t tree, donor;
    size_t written = 0;
    state = seed;
    if (size <= room && read_tree(&tree, data, size) && read_tree(&donor, other, other_size)) {
        graft(&tree, &donor);
        memcpy(out, data, tree.preamble);
        written = write_tree(out, room, &tree);
    } else if (size <= room) {
        size_t head = below(size + 1), tail = below(WSAG_MIN(other_size, room - head) + 1);
        memcpy(mempcpy(out, data, head), other + other_size - tail, tail);
        written = head + tail;
    }
    apr_pool_clear(fuzz_pool);
    return written;
}
