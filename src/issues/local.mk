libdoctor_a_SOURCES += \
	src/issues/advice.c src/issues/advice.h \
	src/issues/allocation.c src/issues/allocation.h \
	src/issues/checker.h \
	src/issues/condition.c src/issues/condition.h \
	src/issues/database.c src/issues/database.h \
	src/issues/derive.c src/issues/derive.h \
	src/issues/download.c src/issues/download.h \
	src/issues/evidence.c src/issues/evidence.h \
	src/issues/examples.c src/issues/examples.h \
	src/issues/findings.c src/issues/findings.h \
	src/issues/lines.c src/issues/lines.h \
	src/issues/match.c src/issues/match.h \
	src/issues/own_findings.c src/issues/own_findings.h \
	src/issues/quoted_findings.c src/issues/quoted_findings.h \
	src/issues/windows.c src/issues/windows.h \
	src/issues/template.c src/issues/template.h \
	src/issues/update.c src/issues/update.h \
	src/issues/validate.c src/issues/validate.h \
	src/issues/validate_condition.c \
	src/issues/verdict.c src/issues/verdict.h \
	src/issues/version.c src/issues/version.h \
	src/issues/vocabulary.c src/issues/vocabulary.h

UNIT_TESTS += tests/unit/version.check
tests_unit_version_check_SOURCES = tests/unit/version.c
tests_unit_version_check_LDADD = $(UNIT_LDADD)

UNIT_TESTS += tests/unit/windows.check
tests_unit_windows_check_SOURCES = tests/unit/windows.c
tests_unit_windows_check_LDADD = $(UNIT_LDADD)

UNIT_TESTS += tests/unit/match.check
tests_unit_match_check_SOURCES = tests/unit/match.c
tests_unit_match_check_LDADD = $(UNIT_LDADD)

EXTRA_PROGRAMS += benchmarks/matching-timer
benchmarks_matching_timer_SOURCES = benchmarks/matching.c

E2E_TESTS += tests/e2e/database.sh tests/e2e/update.sh
EXTRA_DIST += tests/lib/server.py
