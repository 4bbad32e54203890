/* Writing for people and for programs. Text from elsewhere is made printable on its way out. */
#ifndef WSAG_CLI_OUTPUT_H
#define WSAG_CLI_OUTPUT_H

#include <stdio.h>

#include <jansson.h>

#include "cli/command.h"

/** One line on standard output. */
void wsag_output_line(const char *format, ...) WSAG_PRINTF(1, 2);

/** One line on standard error, unless the output is for a program. */
void wsag_output_note(const wsag_cli_t *cli, const char *format, ...) WSAG_PRINTF(2, 3);

/** Each line of `text`, the first after `first_prefix` and the others after `prefix`. */
void wsag_output_lines(FILE *file, const char *first_prefix, const char *prefix, const char *text,
                       apr_pool_t *scratch_pool);

/** The lines of `text` as a JSON array. */
json_t *wsag_output_json_lines(const char *text, apr_pool_t *scratch_pool);

void wsag_output_error(const wsag_cli_t *cli, const wsag_error_t *err);

/** Exactly these bytes; on a terminal, with escapes for control characters but tabs and line ends.
 */
void wsag_output_bytes(FILE *file, const char *bytes, size_t size, apr_pool_t *scratch_pool);

/** Write `value` and release it. */
void wsag_output_json(FILE *file, json_t *value);

void wsag_output_record(const wsag_record_t *record);

/** The same on one line. */
void wsag_output_record_line(const wsag_record_t *record);

/** Say that a command with no answer of its own has worked, as in "retired batch". */
void wsag_output_done(const wsag_cli_t *cli, const char *done, const char *subject);

/** Fails if anything could not be written to standard output. */
wsag_error_t *wsag_output_flush(void);

/** A field as an instant; `otherwise` if it is absent or is none. */
apr_time_t wsag_field_time(const wsag_record_t *record, const char *field, apr_time_t otherwise);

/** How a field is shown to people; NULL if it is absent. */
typedef const char *wsag_format_fn(const wsag_record_t *record, const char *field,
                                   apr_pool_t *pool);

/** Text as it is, or a number in decimal. */
wsag_format_fn wsag_format_plain;

/** In local time, to the second, with the zone only in a repeated hour; and always with it. */
wsag_format_fn wsag_format_time, wsag_format_zoned_time;

/** With the record's "currency". */
wsag_format_fn wsag_format_money;

/** A list of bookings, as in "cpus 2, memory 4G". */
wsag_format_fn wsag_format_bookings;

/** An agreement's title, or else its name, shortened. */
wsag_format_fn wsag_format_title;

/** The texts of a list, with `separator` between them; NULL if it is empty. */
const char *wsag_format_joined(const wsag_record_t *record, const char *list, const char *separator,
                               apr_pool_t *pool);

wsag_format_fn wsag_format_span, wsag_format_size, wsag_format_switch;

#endif
