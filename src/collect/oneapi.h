#pragma once

/* The soname of the libsycl under a compiler's or an environment's directory, or NULL. */
char *oneapi_sycl_soname(const char *prefix);
