/* Makes the library calls of rights.py, of which interfaces.py writes make_call. Arguments: an
 * address and a CA file. Each input ends with a zero byte, and is NAME=VALUE or a call's number. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <wsag.h>

wsag_record_t *out, *found;
wsag_error_t *make_call(long number, wsag_client_t *client, wsag_client_t *owner);

static const char *address, *ca_file;

/* Each token has one client, and so one connection. */
static wsag_client_t *client_of(const char *user_input, const char *token_input)
{
    const char *user = getenv(user_input), *token = getenv(token_input);
    if (!token)
        abort();
    static struct {
        char *token;
        wsag_client_t *client;
    } logins[64], *login;
    for (login = logins; login->token; login++) {
        if (strcmp(login->token, token) == 0)
            return login->client;
    }
    login->token = strdup(token);
    if (wsag_client_open(&login->client,
                         &(wsag_client_options_t){address, user, token, .ca_file = ca_file}))
        abort();
    return login->client;
}

static void answer(wsag_error_t *err)
{
    char *json = out ? wsag_record_json(out) : NULL;
    if (err)
        printf("%s %s", wsag_code_name(err->code), err->message);
    else
        printf("OK %s", json ? json : "");
    putchar('\0');
    fflush(stdout);
    free(json);
    wsag_error_clear(err);
    wsag_record_free(out);
    wsag_record_free(found);
    out = found = NULL;
}

int main(int count, char **words)
{
    if (count != 3)
        return 2;
    address = words[1];
    ca_file = words[2];
    char *input = NULL;
    for (size_t room = 0; getdelim(&input, &room, '\0', stdin) > 0;) {
        char *value = strchr(input, '=');
        if (value) {
            *value++ = '\0';
            setenv(input, value, 1);
        } else {
            answer(make_call(strtol(input, NULL, 10), client_of("me", "my_token"),
                             client_of("owner", "owners_token")));
        }
    }
    free(input);
    return 0;
}
