/* What a printed page or a paste does to XML: padding before the declaration, end tags broken
 * across lines, and comments whose double hyphens have become single. */
#include "base/letters.h"
#include "dialects/rewrite.h"

#define SPACE " \t\r\n"
#define TAG_NAME "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789_-.:"

typedef struct mender_t {
    wsag_rewrite_t *rewrite;
    const char *at;
    long line;
    wsag_text_t *mended;
} mender_t;

static bool comes(const mender_t *mender, const char *text)
{
    return wsag_starts_with(mender->at, text);
}

static void copy(mender_t *mender, const char *from, const char *end)
{
    wsag_text_add_bytes(mender->mended, from, (size_t)(end - from));
    for (; from < end; from++)
        mender->line += *from == '\n';
}

static void report(const mender_t *mender, const char *what)
{
    wsag_rewrite_remark(mender->rewrite, WSAG_REMARK_REPAIR, mender->line, "%s", what);
}

/* The text is UTF-8 by now, so only the lines of its declaration are kept. */
static void mend_start(mender_t *mender)
{
    const char *padding = mender->at, *start = padding + strspn(padding, SPACE);
    const char *end = wsag_starts_with(start, "<?xml") ? strstr(start, "?>") : NULL;
    if (!end)
        return;
    if (start != padding)
        report(mender, "the XML declaration has to come first");
    mender->at = end + strlen("?>");
    for (; padding < end; padding++)
        copy(mender, padding, padding + (*padding == '\n'));
}

static bool mend_end_tag(mender_t *mender)
{
    const char *gap = mender->at + 2 + strspn(mender->at + 2, TAG_NAME);
    const char *rest = gap + strspn(gap, SPACE), *end = rest + strspn(rest, TAG_NAME);
    if (end == rest || *end != '>' || !memchr(gap, '\n', (size_t)(rest - gap)))
        return false;
    report(mender, "joined an end tag that was broken across lines");
    copy(mender, mender->at, gap);
    copy(mender, rest, end + 1);
    copy(mender, gap, rest);
    mender->at = end + 1;
    return true;
}

static bool mend_comment(mender_t *mender)
{
    const char *text = mender->at + strlen("<! -"), *end = text + strcspn(text, "<>");
    if (*end != '>' || end == text || end[-1] != '-')
        return false;
    report(mender, "read <! - ... -> as a comment");
    wsag_text_add(mender->mended, "<!--");
    copy(mender, text, end - 1);
    wsag_text_add(mender->mended, "-->");
    mender->at = end + 1;
    return true;
}

/* The end of what starts here and has to stay as it is. */
static const char *end_of_plain(const mender_t *mender)
{
    const char *closing = comes(mender, "<!--") ? "-->" : comes(mender, "<![CDATA[") ? "]]>" : NULL;
    if (!closing)
        return strchrnul(mender->at + 1, '<');
    const char *end = strstr(mender->at, closing);
    return end ? end : strchr(mender->at, '\0');
}

static bool names_another_encoding(const char *text, apr_pool_t *pool)
{
    const char *name = strstr(apr_pstrndup(pool, text, strcspn(text, ">")), "encoding");
    return name && !strcasestr(name, "utf-") && !strstr(name, "8859-1\"") &&
           !strstr(name, "8859-1'");
}

wsag_text_t *wsag_rewrite_mend(wsag_rewrite_t *rewrite, const char *bytes, size_t size)
{
    const wsag_text_t *text = wsag_text_decode(bytes, size, rewrite->pool);
    if (!text || names_another_encoding(text->data, rewrite->pool))
        return NULL;
    mender_t mender = {rewrite, text->data, 1, wsag_text_make(size, rewrite->pool)};
    if (!memchr(bytes, '\0', size) && text->size > size)
        report(&mender, "it is not UTF-8; read it as Latin-1");
    mend_start(&mender);
    while (*mender.at) {
        if ((comes(&mender, "</") && mend_end_tag(&mender)) ||
            (comes(&mender, "<! -") && mend_comment(&mender)))
            continue;
        const char *end = end_of_plain(&mender);
        copy(&mender, mender.at, end);
        mender.at = end;
    }
    return rewrite->conversion->changed ? mender.mended : NULL;
}
