libdoctor_a_SOURCES += \
	src/worker/job.h \
	src/worker/journal.c src/worker/journal.h \
	src/worker/session.h \
	src/worker/worker.h
