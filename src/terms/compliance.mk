# Schemas, Locations and the judgement of offers.
libterms_la_SOURCES += \
	src/terms/compliance/amounts.c src/terms/compliance/amounts.h \
	src/terms/compliance/changes.c src/terms/compliance/changes.h \
	src/terms/compliance/facets.c src/terms/compliance/facets.h \
	src/terms/compliance/guards.c src/terms/compliance/guards.h \
	src/terms/compliance/item.c src/terms/compliance/item.h \
	src/terms/compliance/kinds.c src/terms/compliance/kinds.h \
	src/terms/compliance/nodes.c src/terms/compliance/nodes.h \
	src/terms/compliance/review.c src/terms/compliance/review.h \
	src/terms/compliance/shape.c src/terms/compliance/shape.h \
	src/terms/compliance/shape_match.c \
	src/terms/compliance/simple.c src/terms/compliance/simple.h \
	src/terms/compliance/simple_judge.c \
	src/terms/compliance/survey.c src/terms/compliance/survey.h \
	src/terms/compliance/tree.c src/terms/compliance/tree.h \
	src/terms/compliance/xsd.c src/terms/compliance/xsd.h \
	src/terms/declarations.c src/terms/declarations.h \
	src/terms/location.c src/terms/location.h \
	src/terms/path.c src/terms/path.h \
	src/terms/pattern.c src/terms/pattern.h \
	src/terms/schemas.c src/terms/schemas.h \
	src/terms/template.c src/terms/template.h \
	src/terms/xpath.c src/terms/xpath.h

schema_files = $(sort $(wildcard $(srcdir)/schema/*.xsd))
EXTRA_DIST += $(schema_files)
nodist_libterms_la_SOURCES += src/terms/schema_files.c
CLEANFILES += src/terms/schema_files.c
src/terms/schema_files.c: $(schema_files)
	$(call embed,wsag_schema_files)

check_PROGRAMS += tests/unit/schemas
tests_unit_schemas_SOURCES = tests/unit/schemas.c
tests_unit_schemas_LDADD = libterms.la libharness.la

check_PROGRAMS += tests/unit/xpath
tests_unit_xpath_SOURCES = tests/unit/xpath.c
tests_unit_xpath_LDADD = libterms.la libharness.la

check_PROGRAMS += tests/unit/constraints
tests_unit_constraints_SOURCES = tests/unit/constraints.c tests/unit/judging.c tests/unit/judging.h
tests_unit_constraints_LDADD = libterms.la libharness.la

check_PROGRAMS += tests/unit/template
tests_unit_template_SOURCES = tests/unit/template.c tests/unit/judging.c tests/unit/judging.h
tests_unit_template_LDADD = libterms.la libharness.la

EXTRA_PROGRAMS += bench/check
bench_check_SOURCES = bench/check.c
bench_check_LDADD = libterms.la libbase.la
