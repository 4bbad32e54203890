# Each suite is a program of its own, listed beside the code that it tests.
check_LTLIBRARIES += libharness.la
libharness_la_SOURCES = tests/unit/harness.c tests/unit/harness.h
libharness_la_LIBADD = libbase.la $(CUNIT_LIBS) $(LIBPQ_LIBS)
AM_TESTS_ENVIRONMENT = export WSAG_SOURCE='$(abs_srcdir)';

check_PROGRAMS += tests/unit/base
tests_unit_base_SOURCES = tests/unit/base.c
tests_unit_base_LDADD = libterms.la libharness.la

test-programs: $(check_PROGRAMS) $(check_LTLIBRARIES)
	@echo $(check_PROGRAMS) >unit-suites
.PHONY: test-programs
CLEANFILES += unit-suites

EXTRA_DIST += tests/pytest.ini tests/system

EXTRA_PROGRAMS += tests/model/moves
tests_model_moves_SOURCES = tests/model/moves.c
tests_model_moves_LDADD = liballiance.la libbase.la
test-programs: tests/model/moves
EXTRA_DIST += tests/model/alliance.pml
