/* Places in a document that was written out and read again. */
#ifndef WSAG_BASE_XML_LINES_H
#define WSAG_BASE_XML_LINES_H

#include <libxml/tree.h>

/** The line of the element in `original` whose twin in `copy` is the last to start by `line`. */
long wsag_xml_original_line(const xmlNode *original, const xmlNode *copy, long line);

#endif
