/* libxml2's trees, freed with a pool. */
#ifndef WSAG_BASE_XML_POOL_H
#define WSAG_BASE_XML_POOL_H

#include <libxml/tree.h>

#include "base/base.h"

/* Each is a `release` for wsag_pool_own. */

static inline void wsag_xml_free_document(void *document)
{
    xmlFreeDoc(document);
}

static inline void wsag_xml_free_node(void *node)
{
    xmlFreeNode(node);
}

#endif
