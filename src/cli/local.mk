bin_PROGRAMS += wsag
wsag_SOURCES = \
	src/cli/agreements.c \
	src/cli/archive.c src/cli/archive.h src/cli/restore.c \
	src/cli/authoring.c src/cli/authoring.h \
	src/cli/alliance.c src/cli/catalogue.c \
	src/cli/arguments.c src/cli/arguments.h \
	src/cli/auctions.c src/cli/auctions.h src/cli/auction_view.c src/cli/bids.c \
	src/cli/private.c src/cli/private.h \
	src/cli/verifiable.c src/cli/verifiable.h \
	src/cli/bookings.c \
	src/cli/calendar.c src/cli/calendar.h \
	src/cli/prices.c \
	src/cli/cells.c src/cli/cells.h \
	src/cli/changes.c src/cli/changes.h \
	src/cli/check.c \
	src/cli/command.c src/cli/command.h \
	src/cli/documents.c src/cli/documents.h \
	src/cli/contracts.c \
	src/cli/files.c src/cli/files.h \
	src/cli/follow.c src/cli/follow.h \
	src/cli/funds.c \
	src/cli/grid.c \
	src/cli/group_reports.c \
	src/cli/groups.c \
	src/cli/help.c src/cli/help.h \
	src/cli/ical.c \
	src/cli/job_file.c src/cli/job_file.h \
	src/cli/keyring.c src/cli/keyring.h \
	src/cli/main.c \
	src/cli/maintenance.c \
	src/cli/matching.c \
	src/cli/members.c src/cli/members.h \
	src/cli/negotiate.c \
	src/cli/notifications.c \
	src/cli/monitoring.c \
	src/cli/offers.c src/cli/offers.h \
	src/cli/output.c src/cli/output.h \
	src/cli/profile.c src/cli/profile.h \
	src/cli/records.c \
	src/cli/registry.c \
	src/cli/replay.c \
	src/cli/samples.c src/cli/samples.h \
	src/cli/session.c src/cli/session.h \
	src/cli/sheet.c src/cli/sheet.h \
	src/cli/show.c \
	src/cli/clearing.c src/cli/sites.c src/cli/sites.h \
	src/cli/spreadsheet.c src/cli/spreadsheet.h \
	src/cli/statements.c src/cli/statements.h \
	src/cli/table.c src/cli/table.h \
	src/cli/templates.c \
	src/cli/terms.c src/cli/terms.h \
	src/cli/timeline.c \
	src/cli/transfers.c \
	src/cli/users.c \
	src/cli/chart.c src/cli/chart.h src/cli/gantt.c src/cli/gantt.h src/cli/workflows.c \
	src/cli/when.c src/cli/when.h
wsag_LDADD = libwsag.la libauthoring.la libjobfiles.la libdraft.la $(RSL_LIBS) \
	libdialects.la libmatching.la libmonitor.la libterms.la libbase.la $(CSV_LIBS) $(JANSSON_LIBS)

# The same with Z3; wsag starts it for `wsag template lint`.
bin_PROGRAMS += wsag-lint
wsag_lint_SOURCES = $(wsag_SOURCES) src/cli/lint.c
wsag_lint_LDADD = liblint.la $(wsag_LDADD)

check_PROGRAMS += tests/unit/when
tests_unit_when_SOURCES = tests/unit/when.c src/cli/when.c
tests_unit_when_LDADD = libharness.la

check_PROGRAMS += tests/unit/samples
tests_unit_samples_SOURCES = tests/unit/samples.c src/cli/samples.c src/cli/sheet.c \
	src/cli/cells.c src/cli/when.c
tests_unit_samples_LDADD = libharness.la $(CSV_LIBS)
