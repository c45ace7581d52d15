libdoctor_a_SOURCES += src/compute/compute.c src/compute/compute.h
