# The simulation stands in for these functions; see wrap.h.
simulated = pthread_create pthread_join pthread_detach pthread_mutex_lock pthread_cond_wait \
	pthread_cond_timedwait pthread_cond_clockwait pthread_cond_signal pthread_cond_broadcast \
	pthread_getspecific pthread_setspecific wsag_store_intend \
	wsag_workers_create wsag_workers_run apr_time_now apr_sleep clock_gettime RAND_bytes apr_hash_make \
	wsag_sqlite_connect wsag_postgresql_connect wsag_case_save wsag_store_agreements \
	wsag_store_check_bookings wsag_ledger_check_accounts wsag_groups_check \
	wsag_exchange_create wsag_dial_begin wsag_dial_all wsag_dial wsag_dialer_stop \
	wsag_dialer_is_stopped wsag_request_header wsag_request_credentials wsag_request_set_header \
	wsag_request_park wsag_request_resume
simulation_flags = $(simulated:%=-Wl,--wrap=%)

simulation_sources = \
	tests/simulation/accounts.c tests/simulation/accounts.h \
	tests/simulation/administration.c tests/simulation/administration.h \
	tests/simulation/auctions.c tests/simulation/auctions.h \
	tests/simulation/auditor.c tests/simulation/auditor.h \
	tests/simulation/brokerage.c tests/simulation/brokerage.h \
	tests/simulation/cast.c tests/simulation/cast.h \
	tests/simulation/commands.c tests/simulation/commands.h \
	tests/simulation/connections.c tests/simulation/connections.h \
	tests/simulation/deals.c \
	tests/simulation/fate.c tests/simulation/fate.h \
	tests/simulation/fibers.c tests/simulation/fibers.h \
	tests/simulation/founding.c tests/simulation/founding.h \
	tests/simulation/journal.c tests/simulation/journal.h \
	tests/simulation/letters.c tests/simulation/letters.h \
	tests/simulation/model.c tests/simulation/model.h \
	tests/simulation/negotiations.c \
	tests/simulation/network.c tests/simulation/network.h \
	tests/simulation/offers.c tests/simulation/offers.h \
	tests/simulation/outside.c tests/simulation/outside.h \
	tests/simulation/request.c tests/simulation/request.h \
	tests/simulation/site.c tests/simulation/site.h \
	tests/simulation/store.c \
	tests/simulation/system.c \
	tests/simulation/tally.c tests/simulation/tally.h \
	tests/simulation/workflows.c tests/simulation/workflows.h \
	tests/simulation/wrap.h
simulation_libraries = $(wsagd_LDADD) libflows.la libguild.la $(JANSSON_LIBS)
EXTRA_DIST += tests/simulation/probed.xml

check_PROGRAMS += tests/simulation/core_mixes
tests_simulation_core_mixes_SOURCES = $(simulation_sources) tests/simulation/core_mixes.c \
	tests/simulation/actions.c tests/simulation/actions.h
tests_simulation_core_mixes_LDADD = $(simulation_libraries)
tests_simulation_core_mixes_LDFLAGS = $(simulation_flags)

check_PROGRAMS += tests/simulation/sweeps
tests_simulation_sweeps_SOURCES = $(simulation_sources) tests/simulation/sweeps.c \
	tests/simulation/scenarios.c tests/simulation/scenarios.h
tests_simulation_sweeps_LDADD = $(simulation_libraries)
tests_simulation_sweeps_LDFLAGS = $(simulation_flags)
