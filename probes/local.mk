libdoctor_a_SOURCES += \
	probes/expect.c \
	probes/probe.h probes/table.c \
	probes/run.c probes/run.h

libdoctor_a_SOURCES += probes/init.c
libdoctor_a_SOURCES += probes/memory.c
libdoctor_a_SOURCES += probes/jit.c
libdoctor_a_SOURCES += probes/sycl.c
libdoctor_a_SOURCES += probes/aot.c
