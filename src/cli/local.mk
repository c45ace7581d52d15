libdoctor_a_SOURCES += \
	src/cli/bench.c \
	src/cli/check.c \
	src/cli/commands.c src/cli/commands.h \
	src/cli/db.c \
	src/cli/diff.c \
	src/cli/explain.c \
	src/cli/gate.c \
	src/cli/inspect.c \
	src/cli/list.c \
	src/cli/options.c src/cli/options.h \
	src/cli/output.c src/cli/output.h \
	src/cli/probe.c \
	src/cli/probe_ids.h \
	src/cli/run.c src/cli/run.h \
	src/cli/select.c src/cli/select.h \
	src/cli/show.c \
	src/cli/training.c src/cli/training.h

E2E_TESTS += tests/e2e/cli.sh tests/e2e/gate.sh
