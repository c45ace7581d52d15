/* A file that may hold device code, and where its images lie. */
#pragma once

#include "image/program.h"

enum image_target {
    IMAGE_AOT,     /* spir64_gen */
    IMAGE_JIT,     /* spir64 */
    IMAGE_FOREIGN, /* for a CPU, another vendor's GPU or OpenMP */
    IMAGE_UNSTATED,
};

/* Strings and spans point into the file. */
struct image {
    struct span bytes;
    enum image_target target;
    /* The rest comes from the descriptor that the SYCL compiler registers, if there is one. */
    bool described;
    const char *compile_options, *link_options;
    const char **kernels;
    size_t kernel_count;
    bool states_aspects, needs_fp64;
    bool one_architecture; /* SYCL offers it only to the GPU that it was compiled for */
    bool esimd;
};

/* Start from {0}. */
struct library {
    struct span file;
    bool mapped;
    bool recognised; /* an ELF file or bare device code, with or without images */
    struct image *images;
    size_t image_count;
};

bool library_open(const char *path, struct library *library, struct error *error);
/* The same for bytes that outlive the library. */
bool library_read(struct span file, struct library *library, struct error *error);
void library_release(struct library *library);
#define autolibrary cleanup(library_release) struct library

/* Lets go of an image's pages, so that reading a huge file does not keep it resident. */
void library_evict(const struct library *library, const struct image *image);
/* The names of an image's kernels, as an array. */
NEVER_NULL cJSON *library_kernels(const struct library *library, const struct image *image);

/* For library_read: the images that the SYCL offload wrapper put into a program or library. */
bool host_find_images(struct library *library, struct error *error);
