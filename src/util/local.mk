libdoctor_a_SOURCES += \
	src/util/buffer.c src/util/buffer.h \
	src/util/clock.c src/util/clock.h \
	src/util/embedded.c src/util/embedded.h \
	src/util/error.c src/util/error.h \
	src/util/file.c src/util/file.h \
	src/util/json.c src/util/json.h \
	src/util/json_position.c src/util/json_position.h \
	src/util/mem.c src/util/mem.h \
	src/util/regex.c src/util/regex.h \
	src/util/text.c src/util/text.h

UNIT_TESTS += tests/unit/util.check
tests_unit_util_check_SOURCES = tests/unit/util.c
tests_unit_util_check_LDADD = $(UNIT_LDADD)
