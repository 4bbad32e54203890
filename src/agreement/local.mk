noinst_LTLIBRARIES += libagreement.la
libagreement_la_SOURCES = \
	src/agreement/access.c src/agreement/access.h \
	src/agreement/allowance.c src/agreement/allowance.h \
	src/agreement/announce.c \
	src/agreement/audit.c \
	src/agreement/cap.c src/agreement/cap.h \
	src/agreement/capacity.c src/agreement/capacity.h \
	src/agreement/case.c src/agreement/case.h \
	src/agreement/chores.c src/agreement/chores.h \
	src/agreement/commands.c \
	src/agreement/concession.c src/agreement/concession.h \
	src/agreement/confirm.c \
	src/agreement/contest.c src/agreement/contest.h \
	src/agreement/core.c src/agreement/core.h \
	src/agreement/damages.c src/agreement/damages.h \
	src/agreement/deal.c src/agreement/deal.h \
	src/agreement/deal_case.c src/agreement/deal_case.h \
	src/agreement/duty.c src/agreement/duty.h \
	src/agreement/effect.c \
	src/agreement/files.c \
	src/agreement/funds.c src/agreement/funds.h \
	src/agreement/groups.c src/agreement/groups.h \
	src/agreement/hold.c \
	src/agreement/janitor.c src/agreement/janitor.h \
	src/agreement/job.c \
	src/agreement/judge.c src/agreement/judge.h \
	src/agreement/lifecycle.c src/agreement/lifecycle.h \
	src/agreement/links.c src/agreement/links.h \
	src/agreement/maintenance.c \
	src/agreement/measure.c \
	src/agreement/messenger.c src/agreement/messenger.h \
	src/agreement/monitors.c src/agreement/monitors.h \
	src/agreement/news.c src/agreement/news.h \
	src/agreement/notary.c src/agreement/notary.h \
	src/agreement/outbox.c src/agreement/outbox.h \
	src/agreement/pools.c src/agreement/pools.h \
	src/agreement/pricing.c src/agreement/pricing.h \
	src/agreement/queries.c \
	src/agreement/quota.c src/agreement/quota.h \
	src/agreement/quote.c src/agreement/quote.h \
	src/agreement/refit.c src/agreement/refit.h \
	src/agreement/relations.c src/agreement/relations.h \
	src/agreement/repository.c src/agreement/repository.h \
	src/agreement/rerun.c src/agreement/rerun.h \
	src/agreement/revoke.c src/agreement/revoke.h \
	src/agreement/scheduler.c src/agreement/scheduler.h \
	src/agreement/scrape.c src/agreement/scrape.h \
	src/agreement/settle.c src/agreement/settle.h \
	src/agreement/share.c \
	src/agreement/slots.c \
	src/agreement/spec.c src/agreement/spec.h \
	src/agreement/step.c src/agreement/step.h \
	src/agreement/stock.c src/agreement/stock.h \
	src/agreement/subscriptions.c src/agreement/subscriptions.h \
	src/agreement/succession.c src/agreement/succession.h \
	src/agreement/successor_dependents.c src/agreement/successor_dependents.h \
	src/agreement/successor_money.c src/agreement/successor_money.h \
	src/agreement/successor_permit.c src/agreement/successor_permit.h \
	src/agreement/successor_run.c src/agreement/successor_run.h \
	src/agreement/successor_slot.c src/agreement/successor_slot.h \
	src/agreement/supply.h \
	src/agreement/survey.c src/agreement/survey.h \
	src/agreement/tailor.c src/agreement/tailor.h \
	src/agreement/trial.c src/agreement/trial.h \
	src/agreement/undo.c src/agreement/undo.h \
	src/agreement/watch.c src/agreement/watch.h \
	src/agreement/worth.c src/agreement/worth.h
libagreement_la_LIBADD = libmonitor.la libgroups.la libledger.la libsigning.la libauth.la libstore.la \
	libfulfilment.la libpricing.la libbargain.la libcalendar.la libterms.la libworkers.la libbase.la $(SERVER_LIBS)

check_LTLIBRARIES += libworld.la
libworld_la_SOURCES = tests/unit/pretender.c tests/unit/pretender.h \
	tests/unit/wishes.c tests/unit/wishes.h \
	tests/unit/world.c tests/unit/world.h
libworld_la_LIBADD = libagreement.la libharness.la

check_PROGRAMS += tests/unit/core_jobs
tests_unit_core_jobs_SOURCES = tests/unit/core_jobs.c
tests_unit_core_jobs_LDADD = libworld.la

check_PROGRAMS += tests/unit/core_reservations
tests_unit_core_reservations_SOURCES = tests/unit/core_reservations.c
tests_unit_core_reservations_LDADD = libworld.la

check_PROGRAMS += tests/unit/core_fulfilment
tests_unit_core_fulfilment_SOURCES = tests/unit/core_fulfilment.c
tests_unit_core_fulfilment_LDADD = libworld.la

check_PROGRAMS += tests/unit/core_succession
tests_unit_core_succession_SOURCES = tests/unit/core_succession.c
tests_unit_core_succession_LDADD = libworld.la

check_PROGRAMS += tests/unit/core_cluster
tests_unit_core_cluster_SOURCES = tests/unit/core_cluster.c
tests_unit_core_cluster_LDADD = libworld.la

check_PROGRAMS += tests/unit/core_deals
tests_unit_core_deals_SOURCES = tests/unit/core_deals.c
tests_unit_core_deals_LDADD = libworld.la

check_PROGRAMS += tests/unit/core_model
tests_unit_core_model_SOURCES = tests/unit/core_model.c
tests_unit_core_model_LDADD = libworld.la

check_PROGRAMS += tests/unit/core_news
tests_unit_core_news_SOURCES = tests/unit/core_news.c
tests_unit_core_news_LDADD = libworld.la

check_PROGRAMS += tests/unit/core_undo
tests_unit_core_undo_SOURCES = tests/unit/core_undo.c
tests_unit_core_undo_LDADD = libworld.la
