#include <stdlib.h>

#include <libxml/xmlIO.h>

#include "base/xml_lines.h"
#include "dialects/dialects.h"

static int write_more(void *text, const char *bytes, int size)
{
    wsag_text_add_bytes(text, bytes, (size_t)size);
    return size;
}

wsag_text_t *wsag_dialect_write(const wsag_conversion_t *conversion, apr_pool_t *pool)
{
    /* Room that is not used costs nothing, and growing a large text costs more than writing it. */
    wsag_text_t *text = wsag_text_make(3 * conversion->size_read, pool);
    xmlOutputBuffer *output = xmlOutputBufferCreateIO(write_more, NULL, text, NULL);
    xmlOutputBufferWriteString(output, "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n");
    for (xmlNode *node = conversion->document->children; node; node = node->next) {
        xmlNodeDumpOutput(output, node->doc, node, 0, true, "UTF-8");
        xmlOutputBufferWriteString(output, "\n");
    }
    xmlOutputBufferClose(output);
    return text;
}

wsag_error_t *wsag_dialect_blame(wsag_error_t *err, const wsag_conversion_t *conversion,
                                 apr_pool_t *scratch_pool)
{
    if (!err || !conversion->changed)
        return err;
    const char *origin = wsag_printable((const char *)conversion->document->URL, 200, scratch_pool);
    const wsag_text_t *text = wsag_dialect_write(conversion, scratch_pool);
    xmlDoc *written = NULL;
    wsag_error_clear(wsag_xml_parse(&written, text->data, text->size, origin, scratch_pool));
    if (!written)
        return err;
    const char *place = apr_pstrcat(scratch_pool, origin, ":", NULL);
    wsag_text_t *message = wsag_text_make(strlen(err->message), scratch_pool);
    char *rest = err->message;
    for (const char *found; (found = strstr(rest, place));) {
        const char *number = found + strlen(place);
        wsag_text_add_bytes(message, rest, (size_t)(number - rest));
        long line = strtol(number, &rest, 10);
        if (rest != number)
            wsag_text_addf(message, "%ld",
                           wsag_xml_original_line(xmlDocGetRootElement(conversion->document),
                                                  xmlDocGetRootElement(written), line));
    }
    wsag_error_t *blamed = wsag_errorf(err->code, "%s%s", message->data, rest);
    wsag_error_clear(err);
    return blamed;
}
