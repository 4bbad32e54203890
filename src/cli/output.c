#include "cli/output.h"

#include <errno.h>
#include <stdarg.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/demand.h"
#include "base/size.h"
#include "cli/when.h"

static void WSAG_PRINTF(3, 0)
    write_line(FILE *file, const char *prefix, const char *format, va_list arguments)
{
    apr_pool_t *pool = wsag_pool_create(NULL);
    fprintf(file, "%s%s\n", prefix,
            wsag_printable(apr_pvsprintf(pool, format, arguments), SIZE_MAX, pool));
    apr_pool_destroy(pool);
}

void wsag_output_line(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    write_line(stdout, "", format, arguments);
    va_end(arguments);
}

void wsag_output_note(const wsag_cli_t *cli, const char *format, ...)
{
    if (cli->json)
        return;
    fflush(stdout);
    va_list arguments;
    va_start(arguments, format);
    write_line(stderr, "wsag: ", format, arguments);
    va_end(arguments);
}

void wsag_output_lines(FILE *file, const char *first_prefix, const char *prefix, const char *text,
                       apr_pool_t *scratch_pool)
{
    char *lines = apr_pstrdup(scratch_pool, text), *rest;
    for (char *line = apr_strtok(lines, "\n", &rest); line; line = apr_strtok(NULL, "\n", &rest)) {
        fprintf(file, "%s%s\n", first_prefix, wsag_printable(line, SIZE_MAX, scratch_pool));
        first_prefix = prefix;
    }
}

json_t *wsag_output_json_lines(const char *text, apr_pool_t *scratch_pool)
{
    json_t *list = json_array();
    char *lines = apr_pstrdup(scratch_pool, text), *rest;
    for (char *line = apr_strtok(lines, "\n", &rest); line; line = apr_strtok(NULL, "\n", &rest))
        json_array_append_new(list, json_string(wsag_printable(line, SIZE_MAX, scratch_pool)));
    return list;
}

void wsag_output_error(const wsag_cli_t *cli, const wsag_error_t *err)
{
    fflush(stdout);
    if (cli->json)
        wsag_output_json(stderr, json_pack("{ss so}", "error", wsag_code_name(err->code), "reasons",
                                           wsag_output_json_lines(err->message, cli->pool)));
    else
        wsag_output_lines(stderr, "wsag: ", "      ", wsag_when_localize(err->message, cli->pool),
                          cli->pool);
}

void wsag_output_bytes(FILE *file, const char *bytes, size_t size, apr_pool_t *scratch_pool)
{
    if (isatty(fileno(file)))
        fputs(wsag_printable_lines(bytes, size, scratch_pool), file);
    else
        fwrite(bytes, 1, size, file);
}

void wsag_output_json(FILE *file, json_t *value)
{
    json_dumpf(value, file, JSON_INDENT(2) | JSON_ENSURE_ASCII);
    fputc('\n', file);
    json_decref(value);
}

void wsag_output_record(const wsag_record_t *record)
{
    char *json = wsag_record_json(record);
    puts(json);
    free(json);
}

void wsag_output_record_line(const wsag_record_t *record)
{
    char *indented = wsag_record_json(record);
    json_t *value = json_loads(indented, 0, NULL);
    json_dumpf(value, stdout, JSON_COMPACT | JSON_ENSURE_ASCII);
    putchar('\n');
    json_decref(value);
    free(indented);
}

void wsag_output_done(const wsag_cli_t *cli, const char *done, const char *subject)
{
    if (cli->json)
        wsag_output_json(stdout,
                         json_pack("{ss}", done, wsag_printable(subject, SIZE_MAX, cli->pool)));
    wsag_output_note(cli, "%s %s", done, subject);
}

wsag_error_t *wsag_output_flush(void)
{
    if (fflush(stdout) != 0)
        return wsag_error_system(errno, "cannot write to standard output");
    return ferror(stdout) ? wsag_errorf(WSAG_ERR_SYSTEM, "cannot write to standard output") : NULL;
}

const char *wsag_format_plain(const wsag_record_t *record, const char *field, apr_pool_t *pool)
{
    int64_t number = wsag_record_number(record, field, INT64_MIN);
    return number == INT64_MIN ? wsag_record_text(record, field)
                               : apr_psprintf(pool, "%" APR_INT64_T_FMT, number);
}

apr_time_t wsag_field_time(const wsag_record_t *record, const char *field, apr_time_t otherwise)
{
    const char *text = wsag_record_text(record, field);
    apr_time_t time = otherwise;
    wsag_error_t *unreadable = text ? wsag_time_parse(&time, text) : NULL;
    if (unreadable)
        time = otherwise;
    wsag_error_clear(unreadable);
    return time;
}

static const char *local_time(const wsag_record_t *record, const char *field, bool zoned,
                              apr_pool_t *pool)
{
    apr_time_t time = wsag_field_time(record, field, WSAG_NEVER);
    if (time == WSAG_NEVER)
        return wsag_record_text(record, field);
    return wsag_when_format(time, zoned || wsag_when_is_repeated(time) ? "%F %T %Z" : "%F %T",
                            pool);
}

const char *wsag_format_time(const wsag_record_t *record, const char *field, apr_pool_t *pool)
{
    return local_time(record, field, false, pool);
}

const char *wsag_format_zoned_time(const wsag_record_t *record, const char *field, apr_pool_t *pool)
{
    return local_time(record, field, true, pool);
}

const char *wsag_format_bookings(const wsag_record_t *record, const char *field, apr_pool_t *pool)
{
    wsag_text_t *text = wsag_text_make(40, pool);
    for (size_t i = 0; i < wsag_record_count(record, field); i++) {
        const wsag_record_t *booking = wsag_record_item(record, field, i);
        const char *resource = wsag_record_text(booking, "resource");
        wsag_text_addf(
            text, "%s%s %s", i ? ", " : "", resource,
            wsag_amount_format(resource, wsag_record_number(booking, "amount", 0), pool));
    }
    return text->data;
}

const char *wsag_format_title(const wsag_record_t *record, const char *field, apr_pool_t *pool)
{
    const char *title = wsag_record_text(record, field);
    if (!title || !*title)
        title = wsag_record_text(record, "name");
    return title ? wsag_printable(title, 50, pool) : NULL;
}

const char *wsag_format_money(const wsag_record_t *record, const char *field, apr_pool_t *pool)
{
    const char *amount = wsag_record_text(record, field);
    const char *currency = wsag_record_text(record, "currency");
    return amount && currency ? apr_pstrcat(pool, amount, " ", currency, NULL) : amount;
}

const char *wsag_format_span(const wsag_record_t *record, const char *field, apr_pool_t *pool)
{
    const char *text = wsag_record_text(record, field);
    if (!text)
        return NULL;
    apr_interval_time_t length;
    wsag_error_t *unreadable = wsag_duration_parse(&length, text);
    if (!unreadable)
        return wsag_span_format(length - length % (WSAG_SECOND / 1000), pool);
    wsag_error_clear(unreadable);
    return text;
}

const char *wsag_format_size(const wsag_record_t *record, const char *field, apr_pool_t *pool)
{
    int64_t bytes = wsag_record_number(record, field, -1);
    return bytes < 0 ? NULL : wsag_size_format(bytes, pool);
}

const char *wsag_format_joined(const wsag_record_t *record, const char *list, const char *separator,
                               apr_pool_t *pool)
{
    wsag_text_t *text = wsag_text_make(40, pool);
    for (size_t i = 0; i < wsag_record_count(record, list); i++)
        wsag_text_addf(text, "%s%s", i ? separator : "",
                       wsag_record_text(wsag_record_item(record, list, i), NULL));
    return text->size ? text->data : NULL;
}

const char *wsag_format_switch(const wsag_record_t *record, const char *field,
                               WSAG_UNUSED apr_pool_t *pool)
{
    return wsag_record_number(record, field, false) ? "yes" : "no";
}
