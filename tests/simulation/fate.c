#include "tests/simulation/fate.h"

#include "tests/simulation/site.h"

const char *const fate_names[FATE_COUNT] = {
    [SOUND] = "sound",
    [FAILS] = "failure",
    [OUTAGE] = "outage",
    [ANSWER_LOST] = "lost answer",
    [ROLLS_BACK] = "rollback",
    [TWICE] = "repeat",
    [DELAYED] = "delay",
    [CRASH_BEFORE] = "crash before",
    [CRASH_AFTER] = "crash after",
};

static weather_t weather;
static int64_t calls[LINE_COUNT], faults;

/* A commit whose answer is lost is that of a crash: a daemon that loses its connection to a shared
 * store joins it anew. */
bool fate_suits(fate_t fate, line_t line)
{
    return line == TO_STORE ? fate != ANSWER_LOST && fate != TWICE : fate != ROLLS_BACK;
}

void fate_set(weather_t new_weather)
{
    weather = new_weather;
    faults = calls[TO_STORE] = calls[TO_OUTSIDE] = 0;
}

int64_t fate_faults(void)
{
    return faults;
}

fate_t fate_of_message(const char *what)
{
    static const fate_t fates[] = {FAILS, ANSWER_LOST, TWICE, DELAYED};
    if (!weather.messages || !one_in(weather.messages))
        return SOUND;
    fate_t fate = fates[test_random(WSAG_COUNT(fates))];
    journal_step(STEP_FAULT, "%s: %s", fate_names[fate], what);
    return fate;
}

static fate_t draw(const call_t *call)
{
    const line_t line = call->line;
    if ((!weather.text || strstr(call->what, weather.text)) && ++calls[line] == weather.call &&
        line == weather.line)
        return weather.fate;
    if (!weather.one_in[line] || !one_in(weather.one_in[line]))
        return SOUND;
    fate_t fate = (fate_t)test_between(FAILS, FATE_COUNT - 1);
    return weather.fates & 1U << fate && fate_suits(fate, line) ? fate : FAILS;
}

static void strike(const call_t *call)
{
    site_t *site = call->site;
    faults++;
    journal_step(STEP_FAULT, "%s: %s: %.70s %s", site->name, fate_names[call->fate], call->what,
                 call->about);
    if (call->fate == OUTAGE)
        site->out_until[call->line] =
            fibers_now() + test_between(weather.call ? 5 * WSAG_SECOND : 0, 8 * WSAG_SECOND);
    if (call->fate == CRASH_BEFORE)
        site_crash(site);
}

static void travel(const call_t *call)
{
    if (call->fate == DELAYED && one_in(2))
        fiber_sleep(test_between(0, 4 * WSAG_SECOND));
    else if (call->line == TO_OUTSIDE)
        fiber_sleep(test_between(0, 5 * MILLISECOND));
}

static wsag_error_t *failure(const call_t *call)
{
    return wsag_errorf(WSAG_ERR_UNAVAILABLE, "%s is out of reach",
                       call->line == TO_STORE ? "the store" : "the other side");
}

static wsag_error_t *act(call_t *call)
{
    wsag_error_t *err = call->perform(call);
    call->acted = true;
    if (call->line == TO_OUTSIDE)
        journal_step(STEP_EFFECT, "%s: %s %s: %s", call->site->name, call->what, call->about,
                     err ? err->message : "done");
    return err;
}

wsag_error_t *fate_call(call_t *call)
{
    site_t *site = call->site;
    if (site->crashed || fibers_now() < site->out_until[call->line])
        return failure(call);
    if ((call->fate = draw(call)))
        strike(call);
    travel(call);
    if (site->crashed || call->fate == FAILS || call->fate == OUTAGE || call->fate == ROLLS_BACK)
        return failure(call);
    if (call->fate == TWICE)
        wsag_error_clear(act(call));
    wsag_error_t *err = act(call);
    if (call->fate == CRASH_AFTER)
        site_crash(site);
    travel(call);
    if (!site->crashed && call->fate != ANSWER_LOST)
        return err;
    wsag_error_clear(err);
    return failure(call);
}
