ACLOCAL_AMFLAGS = -I m4

# Libraries' headers are system headers here, so that warnings are about our code only.
library_flags = $(BASE_CFLAGS) $(CURL_CFLAGS) $(GSOAP_CFLAGS) $(INIH_CFLAGS) $(JANSSON_CFLAGS) $(RSL_CFLAGS) $(SERVER_CFLAGS)
library_flags += $(LIBPQ_CFLAGS) $(VOMS_CFLAGS) $(XMLSEC_CFLAGS) $(Z3_CFLAGS)
AM_CPPFLAGS = -D_GNU_SOURCE -I$(srcdir)/src -I$(srcdir) -I. $(patsubst -I%,-isystem %,$(library_flags))
AM_CFLAGS = -std=gnu11 -Wall -Wextra -Wshadow -pthread

bin_PROGRAMS =
lib_LTLIBRARIES =
noinst_LTLIBRARIES =
check_PROGRAMS =
check_LTLIBRARIES =
EXTRA_PROGRAMS =
BUILT_SOURCES =
CLEANFILES = $(BUILT_SOURCES) $(EXTRA_PROGRAMS)
EXTRA_DIST = CHANGELOG.md docs scripts .clang-format .clang-tidy
EXTRA_DIST += examples/.npmrc $(wildcard $(srcdir)/examples/*.*) examples/catalogue
TESTS = $(check_PROGRAMS)

include gen/local.mk
include src/base/local.mk
include src/bargain/local.mk
include src/terms/local.mk
include src/dialects/local.mk
include src/dialects/job.mk
include src/authoring/local.mk
include src/lint/local.mk
include src/calendar/local.mk
include src/fulfilment/local.mk
include src/matching/local.mk
include src/store/local.mk
include src/auth/local.mk
include src/signing/local.mk
include src/veil/local.mk
include src/auction/local.mk
include src/ledger/local.mk
include src/groups/local.mk
include src/jobs/local.mk
include src/jobs/slurm/local.mk
include src/monitor/local.mk
include src/pricing/local.mk
include src/agreement/local.mk
include src/negotiation/local.mk
include src/http/local.mk
include src/remote/local.mk
include src/evaluator/local.mk
include src/registry/local.mk
include src/trade/local.mk
include src/drive/local.mk
include src/broker/local.mk
include src/workflow/local.mk
include src/market/local.mk
include src/replies/local.mk
include src/soap/local.mk
include src/notify/local.mk
include src/web/local.mk
include web/local.mk
include src/daemon/local.mk
include src/client/local.mk
include src/cli/local.mk
include packaging/local.mk
include tests/unit/local.mk
include tests/simulation/local.mk
include tests/fuzz/local.mk
include bench/local.mk

# For clang-tidy and editors. tests/system/library.c includes the installed header.
compile_flags.txt: Makefile $(BUILT_SOURCES) include/wsag.h
	$(AM_V_GEN)printf '%s\n' -Iinclude $(DEFS) $(AM_CPPFLAGS) $(AM_CFLAGS) >$@
CLEANFILES += compile_flags.txt
