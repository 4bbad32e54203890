noinst_LTLIBRARIES += libsoap.la
libsoap_la_SOURCES = \
	src/soap/acceptance.c src/soap/acceptance.h \
	src/soap/agreement.c \
	src/soap/bes.c src/soap/bes.h src/soap/bes_states.c \
	src/soap/alliance.c src/soap/catalogue.c \
	src/soap/calendar.c \
	src/soap/prices.c \
	src/soap/call.c src/soap/call.h \
	src/soap/contracts.c \
	src/soap/envelope.c src/soap/envelope.h \
	src/soap/evaluator.c \
	src/soap/factory.c \
	src/soap/fault.c src/soap/fault.h \
	src/soap/front.c src/soap/front.h \
	src/soap/glue.c src/soap/markup.c src/soap/markup.h \
	src/soap/outline.c src/soap/outline.h src/soap/usage.c \
	src/soap/group_reports.c \
	src/soap/groups.c \
	src/soap/bidder.c src/soap/clearing.c src/soap/holds.c src/soap/holds.h src/soap/sites.c \
	src/soap/identity.c \
	src/soap/ledger.c \
	src/soap/matching.c \
	src/soap/negotiation.c src/soap/negotiation.h \
	src/soap/notification.c src/soap/notification.h \
	src/soap/monitoring.c \
	src/soap/operations.c src/soap/operations.h \
	src/soap/partner.c src/soap/partner.h \
	src/soap/properties.c \
	src/soap/records.c src/soap/records.h \
	src/soap/registry.c src/soap/finding.c src/soap/needs.c src/soap/needs.h \
	src/soap/reports.c src/soap/reports.h \
	src/soap/tailor.c \
	src/soap/templates.c \
	src/soap/users.c \
	src/soap/watch.c \
	src/soap/wire.c src/soap/wire.h \
	src/soap/auctions.c src/soap/auction_reports.c src/soap/auction_reports.h \
	src/soap/verifiable.c \
	src/soap/workflows.c \
	src/soap/wsdl.c src/soap/wsdl.h
nodist_libsoap_la_SOURCES = gen/served_wsdl.c
libsoap_la_LIBADD = libskeletons.la libwire.la libhttp.la

CLEANFILES += gen/served_wsdl.c
gen/served_wsdl.c: gen/clients.wsdl gen/BESFactory.wsdl
	$(call embed,wsag_wsdl_files)
