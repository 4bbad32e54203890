bin_PROGRAMS += wsagd
wsagd_SOURCES = \
	src/daemon/adapters.c src/daemon/adapters.h \
	src/daemon/backup.c src/daemon/backup.h \
	src/daemon/charter.c src/daemon/charter.h \
	src/daemon/doubts.c src/daemon/doubts.h \
	src/daemon/init.c src/daemon/init.h \
	src/daemon/main.c \
	src/daemon/migrate.c src/daemon/migrate.h \
	src/daemon/privilege.c src/daemon/privilege.h \
	src/daemon/reader.c src/daemon/reader.h \
	src/daemon/reload.c src/daemon/reload.h \
	src/daemon/slurm.c src/daemon/slurm.h \
	src/daemon/serve.c src/daemon/serve.h \
	src/daemon/signals.c src/daemon/signals.h
nodist_wsagd_SOURCES = gen/stock_templates.c
wsagd_LDADD = libweb.la libnotify.la libsoap.la libmarket.la libstatements.la libauction.la libworkflow.la libbroker.la libdrive.la libregistry.la libtrade.la libevaluator.la libremote.la libmatching.la libjobfiles.la libnegotiation.la libdraft.la libagreement.la libslurmjobs.la libjobs.la

stock_templates = $(wildcard $(srcdir)/templates/*.xml)
EXTRA_DIST += templates
CLEANFILES += gen/stock_templates.c
gen/stock_templates.c: $(stock_templates)
	$(call embed,wsag_stock_templates)
