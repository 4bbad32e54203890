noinst_LTLIBRARIES += libnegotiation.la
libnegotiation_la_SOURCES = \
	src/negotiation/alternatives.c src/negotiation/alternatives.h \
	src/negotiation/answer.c src/negotiation/answer.h \
	src/negotiation/appraisal.c src/negotiation/appraisal.h \
	src/negotiation/constraints.c src/negotiation/constraints.h \
	src/negotiation/negotiation.c src/negotiation/negotiation.h \
	src/negotiation/round.c \
	src/negotiation/catalogue.c src/negotiation/catalogue.h \
	src/negotiation/matchmaking.c src/negotiation/matchmaking.h src/negotiation/suboffer.c \
	src/negotiation/patterns.c src/negotiation/patterns.h \
	src/negotiation/reshaping.c src/negotiation/reshaping.h
