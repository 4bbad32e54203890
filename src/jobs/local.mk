noinst_LTLIBRARIES += libjobs.la
libjobs_la_SOURCES = \
	src/jobs/adapter.h \
	src/jobs/accounts.c src/jobs/accounts.h \
	src/jobs/cgroup.c src/jobs/cgroup.h \
	src/jobs/files.c src/jobs/files.h \
	src/jobs/front.h \
	src/jobs/hierarchy.c src/jobs/hierarchy.h \
	src/jobs/knob.c src/jobs/knob.h \
	src/jobs/launcher.c src/jobs/launcher.h \
	src/jobs/local.c src/jobs/local.h \
	src/jobs/meter.c src/jobs/meter.h \
	src/jobs/networks.c src/jobs/networks.h \
	src/jobs/order.c src/jobs/order.h \
	src/jobs/outside.c src/jobs/outside.h \
	src/jobs/process.c src/jobs/process.h \
	src/jobs/ration.c src/jobs/ration.h \
	src/jobs/record.c src/jobs/record.h \
	src/jobs/requests.c src/jobs/requests.h \
	src/jobs/runner.c src/jobs/runner.h \
	src/jobs/sandbox.c src/jobs/sandbox.h \
	src/jobs/staging.c src/jobs/staging.h \
	src/jobs/supervisor.c src/jobs/supervisor.h \
	src/jobs/traits.c src/jobs/traits.h \
	src/jobs/tree.c src/jobs/tree.h \
	src/jobs/view.c src/jobs/view.h \
	src/jobs/watcher.c src/jobs/watcher.h \
	src/jobs/workspace.c src/jobs/workspace.h
nodist_libjobs_la_SOURCES = src/jobs/init_image.c src/jobs/stager_image.c
CLEANFILES += src/jobs/wsag-init src/jobs/wsag-stager $(nodist_libjobs_la_SOURCES)

# These two run inside a sandbox, where the runtimes of sanitizers and profilers cannot work.
link_inmate = $(AM_V_CCLD)$(MKDIR_P) $(@D) && \
	$(filter-out -fsanitize% --coverage -fprofile% -pg,$(COMPILE) $(LDFLAGS)) \
		-s -o $@ $(filter %.c,$^)
inmate_sources = src/base/letters.h \
	src/jobs/adapter.h src/jobs/enclosure.c src/jobs/enclosure.h src/jobs/knob.c \
	src/jobs/knob.h src/jobs/order.c src/jobs/order.h src/jobs/process.c src/jobs/process.h
init_sources = src/jobs/init.c src/jobs/confinement.c src/jobs/confinement.h
stager_sources = src/jobs/stager.c src/jobs/pace.c src/jobs/pace.h src/jobs/transfer.c \
	src/jobs/transfer.h
EXTRA_DIST += src/jobs/enclosure.c src/jobs/enclosure.h $(init_sources) $(stager_sources)

src/jobs/wsag-init: $(init_sources) $(inmate_sources)
	$(link_inmate) $(INIT_LDFLAGS)

src/jobs/wsag-stager: $(stager_sources) $(inmate_sources) src/base/allow.c src/jobs/staging.h \
		src/jobs/tree.c src/jobs/tree.h
	$(link_inmate) $(CURL_LIBS)

src/jobs/init_image.c: src/jobs/wsag-init
	$(call embed,wsag_init_image)

src/jobs/stager_image.c: src/jobs/wsag-stager
	$(call embed,wsag_stager_image)

check_LTLIBRARIES += libjobfixture.la
libjobfixture_la_SOURCES = tests/unit/job_fixture.c tests/unit/job_fixture.h \
	tests/unit/local_site.c tests/unit/local_site.h
libjobfixture_la_LIBADD = libjobs.la libharness.la

check_PROGRAMS += tests/unit/adapter
tests_unit_adapter_SOURCES = tests/unit/adapter.c
tests_unit_adapter_LDADD = libjobfixture.la

check_PROGRAMS += tests/unit/isolation
tests_unit_isolation_SOURCES = tests/unit/isolation.c
tests_unit_isolation_LDADD = libjobfixture.la

check_PROGRAMS += tests/unit/launcher
tests_unit_launcher_SOURCES = tests/unit/launcher.c
tests_unit_launcher_LDADD = libjobfixture.la

check_PROGRAMS += tests/unit/workspaces
tests_unit_workspaces_SOURCES = tests/unit/workspaces.c
tests_unit_workspaces_LDADD = libjobfixture.la

check_PROGRAMS += tests/unit/enforcement
tests_unit_enforcement_SOURCES = tests/unit/enforcement.c
tests_unit_enforcement_LDADD = libjobfixture.la

check_PROGRAMS += tests/unit/hierarchy
tests_unit_hierarchy_SOURCES = tests/unit/hierarchy.c
tests_unit_hierarchy_LDADD = libjobfixture.la

check_PROGRAMS += tests/unit/outside
tests_unit_outside_SOURCES = tests/unit/outside.c
tests_unit_outside_LDADD = libjobfixture.la

EXTRA_PROGRAMS += bench/jobs
bench_jobs_SOURCES = bench/jobs.c
bench_jobs_LDADD = libjobs.la libbase.la
