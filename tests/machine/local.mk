# What tests/lib/machine.sh loads into the program. It comes before the sanitizers' runtime, and
# into programs built without them, so it is never sanitized itself.
check_PROGRAMS += tests/machine/overlay.so
tests_machine_overlay_so_SOURCES = tests/machine/overlay.c
tests_machine_overlay_so_CFLAGS = $(AM_CFLAGS) -fPIC -fno-sanitize=all
tests_machine_overlay_so_LDFLAGS = -shared
tests_machine_overlay_so_LDADD = -ldl

E2E_TESTS += tests/e2e/machines_broken.sh tests/e2e/machines_faulty.sh tests/e2e/machines_healthy.sh
EXTRA_DIST += tests/lib/machine.sh
