noinst_LTLIBRARIES += libslurmjobs.la
libslurmjobs_la_SOURCES = \
	src/jobs/slurm/booking.c src/jobs/slurm/booking.h \
	src/jobs/slurm/cluster.c src/jobs/slurm/cluster.h \
	src/jobs/slurm/command.c src/jobs/slurm/command.h \
	src/jobs/slurm/follower.c src/jobs/slurm/follower.h \
	src/jobs/slurm/helper.c src/jobs/slurm/helper.h \
	src/jobs/slurm/hindrance.c src/jobs/slurm/hindrance.h \
	src/jobs/slurm/load.c src/jobs/slurm/load.h \
	src/jobs/slurm/neighbours.c src/jobs/slurm/neighbours.h \
	src/jobs/slurm/nodes.c \
	src/jobs/slurm/parcel.c src/jobs/slurm/parcel.h \
	src/jobs/slurm/queue.c src/jobs/slurm/queue.h \
	src/jobs/slurm/site.c src/jobs/slurm/site.h \
	src/jobs/slurm/slurm.c src/jobs/slurm/slurm.h \
	src/jobs/slurm/ticket.c src/jobs/slurm/ticket.h \
	src/jobs/slurm/verdict.c src/jobs/slurm/verdict.h

# It runs on the cluster's nodes, so it needs as few libraries as can be.
bin_PROGRAMS += wsag-batch
wsag_batch_SOURCES = src/jobs/slurm/batch.c
wsag_batch_LDADD = libslurmjobs.la libjobs.la libbase.la
wsag_batch_LDFLAGS = -Wl,--as-needed

check_PROGRAMS += tests/unit/adapter_on_slurm
tests_unit_adapter_on_slurm_SOURCES = tests/unit/adapter.c tests/unit/slurm_site.c tests/unit/slurm_site.h
tests_unit_adapter_on_slurm_LDADD = libslurmjobs.la libjobfixture.la
EXTRA_tests_unit_adapter_on_slurm_DEPENDENCIES = wsag-batch

check_PROGRAMS += tests/unit/slurm
tests_unit_slurm_SOURCES = tests/unit/slurm.c tests/unit/slurm_site.c tests/unit/slurm_site.h
tests_unit_slurm_LDADD = libslurmjobs.la libjobfixture.la
EXTRA_tests_unit_slurm_DEPENDENCIES = wsag-batch

check_PROGRAMS += tests/unit/slurm_rules
tests_unit_slurm_rules_SOURCES = tests/unit/slurm_rules.c
tests_unit_slurm_rules_LDADD = libslurmjobs.la libjobs.la libharness.la
