libdoctor_a_SOURCES += \
	probes/expect.c \
	probes/host_memory.c probes/host_memory.h \
	probes/probe.h probes/table.c \
	probes/run.c probes/run.h

libdoctor_a_SOURCES += probes/init.c
libdoctor_a_SOURCES += probes/memory.c
libdoctor_a_SOURCES += probes/jit.c
libdoctor_a_SOURCES += probes/fp64.c
libdoctor_a_SOURCES += probes/fp16.c
libdoctor_a_SOURCES += probes/bf16.c
libdoctor_a_SOURCES += probes/subgroups.c
libdoctor_a_SOURCES += probes/atomics.c
libdoctor_a_SOURCES += probes/foreach.c
libdoctor_a_SOURCES += probes/large_alloc.c
libdoctor_a_SOURCES += probes/stress.c
libdoctor_a_SOURCES += probes/sycl.c
libdoctor_a_SOURCES += probes/aot.c

UNIT_TESTS += tests/unit/probes.check
tests_unit_probes_check_SOURCES = tests/unit/probes.c
tests_unit_probes_check_LDADD = $(UNIT_LDADD)
E2E_TESTS += tests/e2e/probes.sh
