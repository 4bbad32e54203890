noinst_LTLIBRARIES += libbase.la
libbase_la_SOURCES = \
	src/base/allow.c src/base/allow.h \
	src/base/base.h \
	src/base/category.c src/base/category.h \
	src/base/clock.c src/base/clock.h \
	src/base/codes.h \
	src/base/config.c src/base/config.h \
	src/base/credit.c src/base/credit.h \
	src/base/demand.c src/base/demand.h \
	src/base/embedded.c src/base/embedded.h \
	src/base/error.c src/base/error.h \
	src/base/file.c src/base/file.h \
	src/base/grid.h \
	src/base/jsdl.h \
	src/base/json.h \
	src/base/latch.c src/base/latch.h \
	src/base/letters.h \
	src/base/library.c src/base/library.h \
	src/base/limits.c src/base/limits.h \
	src/base/log.c src/base/log.h \
	src/base/metrics.c src/base/metrics.h \
	src/base/money.c src/base/money.h \
	src/base/namespaces.h \
	src/base/network.c src/base/network.h \
	src/base/pool.c src/base/pool.h \
	src/base/prices.c src/base/prices.h \
	src/base/random.c src/base/random.h \
	src/base/rate.c src/base/rate.h \
	src/base/settings.c src/base/settings.h \
	src/base/size.c src/base/size.h \
	src/base/spaces.c src/base/spaces.h \
	src/base/steady.c src/base/steady.h \
	src/base/text.c src/base/text.h \
	src/base/thread.c src/base/thread.h \
	src/base/xml.c src/base/xml.h \
	src/base/xml_lines.c src/base/xml_lines.h \
	src/base/xml_pool.h
libbase_la_LIBADD = $(BASE_LIBS) $(INIH_LIBS)

# Apart, since only the daemon links APR-util.
noinst_LTLIBRARIES += libworkers.la
libworkers_la_SOURCES = src/base/workers.c src/base/workers.h

# In a rule: $(call embed,SYMBOL) compiles the rule's prerequisites into the program.
embed = $(AM_V_GEN)$(MKDIR_P) $(@D) && $(srcdir)/gen/embed $(1) $^ >$@.tmp && mv $@.tmp $@
EXTRA_DIST += gen/embed

check_PROGRAMS += tests/unit/config
tests_unit_config_SOURCES = tests/unit/config.c
tests_unit_config_LDADD = libharness.la

check_PROGRAMS += tests/unit/allow
tests_unit_allow_SOURCES = tests/unit/allow.c
tests_unit_allow_LDADD = libharness.la
