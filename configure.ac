AC_PREREQ([2.69])
AC_INIT([xpu-doctor], [0.1.0])
AC_CONFIG_SRCDIR([src/util/mem.h])
AC_CONFIG_AUX_DIR([build-aux])
AC_CONFIG_HEADERS([config.h])
AC_REQUIRE_AUX_FILE([tap-driver.sh])
AM_INIT_AUTOMAKE([1.15 foreign subdir-objects tar-ustar -Wall -Wno-portability])
AM_SILENT_RULES([yes])

AC_PROG_CC
AC_PROG_RANLIB
AC_PROG_AWK
AC_CHECK_FUNC([closefrom], [], [AC_MSG_ERROR([glibc 2.34 or later is needed])])
LIBS="$LIBS -lm"

PKG_CHECK_MODULES([DEPS], [libcjson libdrm libpci libelf libzstd libpcre2-8])
# Opened with dlopen when needed, so only their headers take part in the build.
PKG_CHECK_MODULES([CURL], [libcurl])
AC_CHECK_HEADER([level_zero/ze_api.h], [],
  [AC_MSG_ERROR([the Level Zero headers are missing (Debian: libze-dev)])])
AC_CHECK_HEADER([CL/cl.h], [],
  [AC_MSG_ERROR([the OpenCL headers are missing (Debian: opencl-c-headers)])],
  [#define CL_TARGET_OPENCL_VERSION 300])
# Only "make check" needs it.
PKG_CHECK_MODULES([CHECK], [check], [], [:])

# llvm-spirv reads the bitcode of its own LLVM release only, so the two are chosen as a pair.
AC_ARG_VAR([CLANG], [clang, to compile the kernels])
AC_ARG_VAR([LLVM_SPIRV], [llvm-spirv of the same LLVM release as CLANG])
AC_ARG_VAR([OCLOC], [Intel's offline compiler, for the native binary of the aot probe; "no" for none])
AC_MSG_CHECKING([for a clang and llvm-spirv pair])
KERNEL_CLANG_FLAGS=
spirv_pair=no
echo 'kernel void k(global int *p) { p@<:@get_global_id(0)@:>@ = 1; }' >conftest.cl
for suffix in "" -14 -15 -16 -17 -18 -19 -20 -21 -22 -23 -13 -12 -11; do
  # Typed pointers, where clang still has them, give SPIR-V that older drivers also accept.
  for flags in "-Xclang -no-opaque-pointers" ""; do
    AS_IF([${CLANG:-clang$suffix} -c -target spir64 -cl-std=CL1.2 -emit-llvm \
             -Xclang -finclude-default-header $flags conftest.cl -o conftest.bc 2>&AS_MESSAGE_LOG_FD &&
           ${LLVM_SPIRV:-llvm-spirv$suffix} conftest.bc -o conftest.spv 2>&AS_MESSAGE_LOG_FD],
      [CLANG=${CLANG:-clang$suffix} LLVM_SPIRV=${LLVM_SPIRV:-llvm-spirv$suffix}
       KERNEL_CLANG_FLAGS=$flags spirv_pair="$CLANG, $LLVM_SPIRV"
       break 2])
  done
done
rm -f conftest.cl conftest.bc conftest.spv
AC_MSG_RESULT([$spirv_pair])
AC_SUBST([KERNEL_CLANG_FLAGS])
AS_IF([test "$spirv_pair" = no && test ! -d "$srcdir/kernels/prebuilt"],
  [AC_MSG_ERROR([a checkout needs clang and llvm-spirv of one LLVM release (Debian 12: clang-15
llvm-spirv-15); a release tarball needs neither])])
AM_CONDITIONAL([HAVE_SPIRV_TOOLS], [test "$spirv_pair" != no])
AC_CHECK_PROGS([OCLOC], [ocloc], [no])
AM_CONDITIONAL([HAVE_OCLOC], [test "$OCLOC" != no])

AC_ARG_WITH([database-url],
  [AS_HELP_STRING([--with-database-url=URL], [where "db update" looks when given no --url])],
  [AS_CASE([$withval], [no], [], [yes], [AC_MSG_ERROR([--with-database-url needs a URL])],
     [AC_DEFINE_UNQUOTED([DATABASE_URL], ["$withval"], [Default source of the database])])])

AC_ARG_ENABLE([sanitizers], [AS_HELP_STRING([--enable-sanitizers], [build with ASan and UBSan])])
AS_IF([test "$enable_sanitizers" = yes],
  [SANITIZER_FLAGS="-fsanitize=address,undefined,float-cast-overflow -fno-sanitize-recover=all -fno-omit-frame-pointer"])
AC_SUBST([SANITIZER_FLAGS])

AC_CONFIG_FILES([Makefile])
AC_OUTPUT
