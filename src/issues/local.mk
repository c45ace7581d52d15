libdoctor_a_SOURCES += \
	src/issues/checker.h \
	src/issues/database.c src/issues/database.h \
	src/issues/derive.c src/issues/derive.h \
	src/issues/template.c src/issues/template.h \
	src/issues/validate.c src/issues/validate.h \
	src/issues/validate_condition.c \
	src/issues/version.c src/issues/version.h \
	src/issues/vocabulary.c src/issues/vocabulary.h
