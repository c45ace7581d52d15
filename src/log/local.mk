libdoctor_a_SOURCES += \
	src/log/codes.c src/log/codes.h \
	src/log/input.c src/log/input.h \
	src/log/lines.c src/log/lines.h \
	src/log/literals.c src/log/literals.h \
	src/log/messages.c src/log/messages.h \
	src/log/prefix.c src/log/prefix.h \
	src/log/reader.c src/log/log.h \
	src/log/wrap.c src/log/wrap.h
