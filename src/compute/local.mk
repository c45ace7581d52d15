libdoctor_a_SOURCES += src/compute/compute.c src/compute/compute.h
libdoctor_a_SOURCES += src/compute/opencl.c src/compute/opencl.h src/compute/opencl_api.c \
	src/compute/opencl_list.c src/compute/opencl_memory.c
