# A benchmark of one component is listed beside that component.
EXTRA_DIST += bench/load.lua $(wildcard $(srcdir)/bench/driver/*.py $(srcdir)/bench/driver/catalogue/*.py)

# The linker drops the skeletons of other operations, which have no handlers here.
EXTRA_PROGRAMS += bench/floor
bench_floor_SOURCES = bench/floor.c
bench_floor_LDADD = libskeletons.la libwire.la $(BASE_LIBS)
bench_floor_LDFLAGS = -Wl,--gc-sections

EXTRA_PROGRAMS += bench/calls
bench_calls_SOURCES = bench/calls.c bench/client.h
bench_calls_LDADD = libwsag.la $(BASE_LIBS)

EXTRA_PROGRAMS += bench/alliance
bench_alliance_SOURCES = bench/alliance.c bench/client.h
bench_alliance_LDADD = libwsag.la $(BASE_LIBS)

EXTRA_PROGRAMS += bench/inserts
bench_inserts_SOURCES = bench/inserts.c
bench_inserts_LDADD = $(BASE_LIBS) $(SERVER_LIBS)

bench-programs: $(filter bench/%,$(EXTRA_PROGRAMS))
.PHONY: bench-programs
