libdoctor_a_SOURCES += \
	src/worker/child.c src/worker/child.h \
	src/worker/enumerate.c \
	src/worker/job.h \
	src/worker/jobs.c src/worker/jobs.h \
	src/worker/journal.c src/worker/journal.h \
	src/worker/keeper.c src/worker/keeper.h \
	src/worker/listing.c src/worker/listing.h \
	src/worker/merge.c src/worker/merge.h \
	src/worker/probing.c src/worker/probing.h \
	src/worker/sandbox.c src/worker/sandbox.h \
	src/worker/session.c src/worker/session.h \
	src/worker/task.c src/worker/task.h \
	src/worker/trial.c src/worker/trial.h \
	src/worker/worker.c src/worker/worker.h

UNIT_TESTS += tests/unit/worker.check
tests_unit_worker_check_SOURCES = tests/unit/worker.c
tests_unit_worker_check_LDADD = $(UNIT_LDADD)
E2E_TESTS += tests/e2e/supervision.sh
