noinst_LTLIBRARIES += libgroups.la
libgroups_la_SOURCES = \
	src/groups/budget.c src/groups/budget.h \
	src/groups/manager.c src/groups/manager.h \
	src/groups/roster.c src/groups/roster.h \
	src/groups/setup.c src/groups/setup.h \
	src/groups/usage.c src/groups/usage.h

check_LTLIBRARIES += libguild.la
libguild_la_SOURCES = tests/unit/chem.c tests/unit/chem.h tests/unit/guild.c tests/unit/guild.h
libguild_la_LIBADD = libworld.la

check_PROGRAMS += tests/unit/groups
tests_unit_groups_SOURCES = tests/unit/groups.c
tests_unit_groups_LDADD = libguild.la
