# One program holds all fuzz targets. The tests replay their seeds, and scripts/fuzz links libFuzzer.
fuzz_sources = \
	tests/fuzz/amounts.c \
	tests/fuzz/dialects.c \
	tests/fuzz/exact_pools.c \
	tests/fuzz/expressions.c \
	tests/fuzz/fuzz.c tests/fuzz/fuzz.h \
	tests/fuzz/locations.c \
	tests/fuzz/mutator.c \
	tests/fuzz/others.c \
	tests/fuzz/proposals.c \
	tests/fuzz/requests.c \
	tests/fuzz/rules.c \
	tests/fuzz/site.c tests/fuzz/site.h \
	src/cli/cells.c src/cli/members.c src/cli/samples.c src/cli/sheet.c src/cli/when.c
fuzz_libraries = libpretender.la libdialects.la $(wsagd_LDADD) libhttp.la $(CSV_LIBS) $(RSL_LIBS)
fuzz_stand_ins = curl_easy_init wsag_command_run \
	$(addprefix wsag_request_,arguments cookie credentials has_argument header park resume)
fuzz_link_flags = $(foreach name,$(fuzz_stand_ins),-Xlinker --wrap=$(name))

check_LTLIBRARIES += libpretender.la
libpretender_la_SOURCES = tests/unit/pretender.c tests/unit/pretender.h

EXTRA_PROGRAMS += tests/fuzz/replay tests/fuzz/fuzzer
tests_fuzz_replay_SOURCES = $(fuzz_sources) tests/fuzz/replay.c
nodist_tests_fuzz_replay_SOURCES = gen/stock_templates.c
tests_fuzz_replay_LDADD = $(fuzz_libraries)
tests_fuzz_replay_LDFLAGS = $(fuzz_link_flags)
tests_fuzz_fuzzer_SOURCES = $(fuzz_sources)
nodist_tests_fuzz_fuzzer_SOURCES = gen/stock_templates.c
tests_fuzz_fuzzer_LDADD = $(fuzz_libraries)
tests_fuzz_fuzzer_LDFLAGS = $(fuzz_link_flags) -fsanitize=fuzzer

test-programs: tests/fuzz/replay
EXTRA_DIST += tests/fuzz/messages.py tests/fuzz/seeds tests/fuzz/seeds.py
