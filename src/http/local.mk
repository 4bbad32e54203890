noinst_LTLIBRARIES += libhttp.la
libhttp_la_SOURCES = \
	src/http/client.c src/http/client.h \
	src/http/handshakes.c src/http/handshakes.h \
	src/http/server.c src/http/server.h \
	src/http/throttle.c src/http/throttle.h \
	src/http/tls.c src/http/tls.h \
	src/http/visitors.c src/http/visitors.h
libhttp_la_LIBADD = $(CURL_LIBS)

check_PROGRAMS += tests/unit/throttle
tests_unit_throttle_SOURCES = tests/unit/throttle.c
tests_unit_throttle_LDADD = libhttp.la libharness.la
