-- wrk's script. Its arguments are three files, a pattern and a word:
--   REQUEST   a whole HTTP request, in which {VALUE} stands for what varies
--   VALUES    lines to draw that from at random; with none, each request gets 16 digits of its own
--   RESULTS   gets what the pattern captured in each reply, one a line
--   PATTERN   a reply is good if its status is 200 and its body matches
--   ORDER     "in-turn" takes the VALUES one after the other
-- Any other reply or a broken connection makes wrk exit with 1. The last line printed has the
-- 99th percentile of latency and the length of the run, in microseconds.
local threads = {}

function setup(thread)
    table.insert(threads, thread)
    thread:set("number", #threads)
end

local before, after, values, pattern, prefix, in_turn
local sent = 0

function init(arguments)
    before, after = io.open(arguments[1], "rb"):read("*a"):match("^(.*){VALUE}(.*)$")
    values = {}
    for line in io.lines(arguments[2]) do
        table.insert(values, line)
    end
    results_file, pattern = arguments[3], arguments[4]
    in_turn = arguments[5] == "in-turn"
    prefix = string.format("%07x%x", os.time() % 0x10000000, number) -- a run lasts a second or more
    math.randomseed(os.time() * 16 + number)
    good, bad, captures = 0, 0, {}
end

function request()
    sent = sent + 1
    local line = in_turn and (sent - 1) % #values + 1 or #values > 0 and math.random(#values)
    local value = line and values[line] or string.format("%s%08x", prefix, sent)
    return before .. value .. after
end

function response(status, _, body)
    if good + bad == 0 then
        print("the first reply has come")
        io.stdout:flush()
    end
    local capture = status == 200 and (body or ""):match(pattern)
    if capture then
        good = good + 1
        captures[good] = capture
    else
        bad = bad + 1
        complaint = complaint or status .. " " .. (body or "")
    end
end

function done(summary, latency)
    local errors = summary.errors
    local failures = errors.connect + errors.read + errors.write + errors.timeout
    local results = io.open(threads[1]:get("results_file"), "w")
    for _, thread in ipairs(threads) do
        failures = failures + thread:get("bad")
        io.stderr:write(thread:get("complaint") or "")
        for _, capture in ipairs(thread:get("captures")) do
            results:write(capture, "\n")
        end
    end
    results:close()
    if failures > 0 then
        io.stderr:write(string.format("\n%d requests failed\n", failures))
        os.exit(1)
    end
    print(string.format("%d %d", latency:percentile(99), summary.duration))
end
