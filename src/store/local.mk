noinst_LTLIBRARIES += libstore.la
libstore_la_SOURCES = \
	src/store/accounts.c src/store/accounts.h \
	src/store/agreements.c src/store/agreements.h \
	src/store/audit.c src/store/audit.h \
	src/store/batch.c src/store/batch.h \
	src/store/bookings.c src/store/bookings.h \
	src/store/catalogue.c src/store/catalogue.h \
	src/store/census.c src/store/census.h \
	src/store/copy.c src/store/copy.h \
	src/store/custodies.c src/store/custodies.h \
	src/store/parts.c src/store/parts.h \
	src/store/prices.c src/store/prices.h \
	src/store/deals.c src/store/deals.h \
	src/store/drive.c src/store/drive.h \
	src/store/driver.h \
	src/store/dump.c src/store/dump.h \
	src/store/format.c src/store/format.h \
	src/store/groups.c src/store/groups.h \
	src/store/libpq.c src/store/libpq.h \
	src/store/memo.c src/store/memo.h \
	src/store/overview.c src/store/overview.h \
	src/store/peers.c src/store/peers.h \
	src/store/permits.c src/store/permits.h \
	src/store/postgresql.c \
	src/store/listing.c \
	src/store/negotiations.c src/store/negotiations.h \
	src/store/registry.c src/store/registry.h \
	src/store/relations.c src/store/relations.h \
	src/store/retention.c src/store/retention.h \
	src/store/samples.c src/store/samples.h \
	src/store/searches.c src/store/searches.h \
	src/store/sessions.c src/store/sessions.h \
	src/store/signers.c src/store/signers.h \
	src/store/sites.c src/store/sites.h \
	src/store/trade.c src/store/trade.h \
	src/store/sqlite.c \
	src/store/sqlite_files.c src/store/sqlite_files.h \
	src/store/store.c src/store/store.h \
	src/store/subscriptions.c src/store/subscriptions.h \
	src/store/successions.c src/store/successions.h \
	src/store/table.c src/store/table.h \
	src/store/tasks.c src/store/tasks.h \
	src/store/templates.c src/store/templates.h \
	src/store/trail.c src/store/trail.h \
	src/store/transfers.c src/store/transfers.h \
	src/store/auctions.c src/store/auctions.h \
	src/store/workflows.c src/store/workflows.h \
	src/store/usage.c src/store/usage.h \
	src/store/users.c src/store/users.h
nodist_libstore_la_SOURCES = gen/store_formats.c

# One file for each format version, in order.
store_formats = src/store/format-1.sql src/store/format-2.sql
EXTRA_DIST += $(store_formats)
CLEANFILES += gen/store_formats.c
gen/store_formats.c: $(store_formats)
	$(call embed,wsag_store_formats)

check_PROGRAMS += tests/unit/series
tests_unit_series_SOURCES = tests/unit/series.c
tests_unit_series_LDADD = libstore.la libharness.la $(SERVER_LIBS)

check_PROGRAMS += tests/unit/store
tests_unit_store_SOURCES = tests/unit/store.c
tests_unit_store_LDADD = libstore.la libharness.la $(SERVER_LIBS)

check_PROGRAMS += tests/unit/store_growth
tests_unit_store_growth_SOURCES = tests/unit/store_growth.c
tests_unit_store_growth_LDADD = libstore.la libharness.la $(SERVER_LIBS)
