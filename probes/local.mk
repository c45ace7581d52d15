libdoctor_a_SOURCES += probes/probe.h probes/run.h
