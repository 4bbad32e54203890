#include "base/xml_lines.h"

long wsag_xml_original_line(const xmlNode *original, const xmlNode *copy, long line)
{
    xmlNode *twin = xmlLastElementChild((xmlNode *)original);
    xmlNode *child = xmlLastElementChild((xmlNode *)copy);
    for (; child && xmlGetLineNo(child) > line; child = xmlPreviousElementSibling(child))
        twin = xmlPreviousElementSibling(twin);
    return child ? wsag_xml_original_line(twin, child, line) : xmlGetLineNo(original);
}
