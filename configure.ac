AC_INIT([ranktop], [0.1.0])
AC_CONFIG_SRCDIR([plugins/ranktop/plugin.h])
AC_CONFIG_HEADERS([config.h])

AC_ARG_WITH([libraries],
  [AS_HELP_STRING([--with-libraries=DIR],
     [take libraries from DIR/include and DIR/lib, such as a conda environment, also at run time])],
  [AS_CASE([$withval], [/*], [], [AC_MSG_ERROR([--with-libraries takes an absolute path])])
   AS_IF([test -d "$withval/lib"], [], [AC_MSG_ERROR([$withval has no lib directory])])
   export PKG_CONFIG_PATH="$withval/lib/pkgconfig:$withval/share/pkgconfig${PKG_CONFIG_PATH:+:$PKG_CONFIG_PATH}"
   CPPFLAGS="$CPPFLAGS -isystem $withval/include"
   LDFLAGS="$LDFLAGS -L$withval/lib -Wl,-rpath,$withval/lib"])

AC_PROG_CC
AC_CHECK_TOOL([AR], [ar])
PKG_PROG_PKG_CONFIG
AS_IF([test -z "$PKG_CONFIG"],
      [AC_MSG_ERROR([pkg-config is missing: install pkg-config (Debian) or pkgconf-pkg-config (RHEL)])])

dnl RANKTOP_NEED(VARIABLE, MODULE, OLDEST, DEBIAN PACKAGE, RHEL PACKAGE)
AC_DEFUN([RANKTOP_NEED],
  [PKG_CHECK_MODULES([$1], [$2 >= $3], [],
     [missing="$missing
  $2 $3 or newer: install $4 (Debian) or $5 (RHEL)"])])

missing=
RANKTOP_NEED([NCURSES], [ncursesw], [6.1], [libncurses-dev], [ncurses-devel])
RANKTOP_NEED([HWLOC], [hwloc], [2.2], [libhwloc-dev], [hwloc-devel])
RANKTOP_NEED([LIBSSH], [libssh], [0.9.0], [libssh-dev], [libssh-devel])
RANKTOP_NEED([JANSSON], [jansson], [2.11], [libjansson-dev], [jansson-devel])
RANKTOP_NEED([ZLIB], [zlib], [1.2.11], [zlib1g-dev], [zlib-devel])
AS_IF([test -n "$missing"], [AC_MSG_ERROR([libraries are missing:$missing
Without root, see docs/installing.md.])])
AC_SEARCH_LIBS([dlopen], [dl])
AC_CHECK_FUNC([memfd_create], [],
  [AC_MSG_ERROR([the C library is too old: ranktop needs glibc 2.27 or newer here, though not on the nodes])])

AC_ARG_ENABLE([binary-check],
  [AS_HELP_STRING([--disable-binary-check],
     [leave out 'arch --binary' (default: build it when libelf and Zydis 4 are there)])])
BINARY_CHECK=no
AS_IF([test "x$enable_binary_check" != xno], [
  BINARY_CHECK=yes
  PKG_CHECK_MODULES([LIBELF], [libelf >= 0.176], [], [BINARY_CHECK=no])
  AC_CHECK_LIB([Zydis], [ZydisDecoderDecodeInstruction], [:], [BINARY_CHECK=no])
  AC_CHECK_HEADER([Zydis/Zydis.h], [], [BINARY_CHECK=no])
  need="'arch --binary' needs libelf and Zydis 4: install libelf-dev and libzydis-dev (Debian) or elfutils-libelf-devel and zydis-devel (RHEL)"
  AS_IF([test $BINARY_CHECK = yes],
        [BINARY_LIBS="$LIBELF_LIBS -lZydis"
         AC_DEFINE([HAVE_BINARY_CHECK], [1], [Whether 'arch --binary' is built.])],
        [test "x$enable_binary_check" = xyes], [AC_MSG_ERROR([$need])],
        [AC_MSG_WARN([$need])])])
AC_SUBST([BINARY_CHECK])
AC_SUBST([BINARY_LIBS])

AC_ARG_ENABLE([stacks],
  [AS_HELP_STRING([--disable-stacks], [leave out 'where' (default: build it when libdw is there)])])
AS_IF([test "x$enable_stacks" != xno], [
  need="'where' needs libdw: install libdw-dev (Debian) or elfutils-devel (RHEL)"
  PKG_CHECK_MODULES([LIBDW], [libdw >= 0.176 libelf],
    [AC_DEFINE([HAVE_LIBDW], [1], [Whether stacks can be unwound.])],
    [AS_IF([test "x$enable_stacks" = xyes], [AC_MSG_ERROR([$need])], [AC_MSG_WARN([$need])])])])

dnl The probe runs on nodes that may be older than this machine, so it never sees CFLAGS.
AC_ARG_VAR([PROBE_CC], [C compiler for the probe (default: musl-gcc if there is one, else CC)])
AS_IF([test -z "$PROBE_CC" && test "$cross_compiling" = no], [AC_CHECK_PROG([PROBE_CC], [musl-gcc], [musl-gcc])])
AS_IF([test -z "$PROBE_CC"], [PROBE_CC=$CC])
saved_CC=$CC saved_CFLAGS=$CFLAGS saved_CPPFLAGS=$CPPFLAGS saved_LDFLAGS=$LDFLAGS saved_LIBS=$LIBS
CC=$PROBE_CC CFLAGS= CPPFLAGS= LDFLAGS=-static LIBS=
AC_MSG_CHECKING([whether the probe links statically])
AC_LINK_IFELSE([AC_LANG_PROGRAM()], [PROBE_LDFLAGS=-static; AC_MSG_RESULT([yes])],
  [AC_MSG_RESULT([no: nodes with an older libc will get the shell probe])])
AC_CHECK_DECL([__x86_64__], [PROBE_CFLAGS=-march=x86-64], [], [ ])
AC_CHECK_DECL([__aarch64__], [PROBE_CFLAGS=-march=armv8-a], [], [ ])

dnl RANKTOP_CROSS_PROBE(MACHINE AS UNAME SPELLS IT, VARIABLE, USUAL COMPILER)
AC_DEFUN([RANKTOP_CROSS_PROBE],
  [AC_ARG_VAR([$2], [C compiler for the probe of $1 nodes, or "no" (default: $3 if there is one)])
   AC_CHECK_PROG([$2], [$3], [$3], [no])
   AS_IF([test "$$2" != no],
     [CC=$$2
      AC_MSG_CHECKING([whether a probe for $1 can be built])
      AC_LINK_IFELSE([AC_LANG_PROGRAM([[#include <stdio.h>]])],
        [CROSS_MACHINES="$CROSS_MACHINES $1"; AC_MSG_RESULT([yes])], [AC_MSG_RESULT([no])])])])
RANKTOP_CROSS_PROBE([aarch64], [PROBE_CC_AARCH64], [aarch64-linux-gnu-gcc])
RANKTOP_CROSS_PROBE([ppc64le], [PROBE_CC_PPC64LE], [powerpc64le-linux-gnu-gcc])
AC_SUBST([CROSS_MACHINES])
CC=$saved_CC CFLAGS=$saved_CFLAGS CPPFLAGS=$saved_CPPFLAGS LDFLAGS=$saved_LDFLAGS LIBS=$saved_LIBS
AC_SUBST([PROBE_CFLAGS])
AC_SUBST([PROBE_LDFLAGS])

AC_ARG_ENABLE([relocatable],
  [AS_HELP_STRING([--enable-relocatable],
     [find plugins and terminal descriptions from the program's own place, as the bundle does])])
AS_IF([test "x$enable_relocatable" = xyes],
      [AC_DEFINE([RELOCATABLE], [1], [Whether files are found from the program's own place.])])

AC_ARG_ENABLE([sanitizers], [AS_HELP_STRING([--enable-sanitizers], [build with ASan and UBSan])])
AS_IF([test "x$enable_sanitizers" = xyes],
      [SANITIZE="-fsanitize=address,undefined -fno-sanitize-recover=all -fno-omit-frame-pointer"])
AC_SUBST([SANITIZE])

PKG_CHECK_MODULES([CMOCKA], [cmocka], [],
  [AC_MSG_NOTICE(['make check' needs libcmocka-dev (Debian) or libcmocka-devel (RHEL)])])
AC_CHECK_PROGS([PYTEST], [pytest-3 pytest], [pytest])
AC_MSG_CHECKING([whether pytest can run tests in parallel])
AS_IF([$PYTEST -VV 2>&1 | grep xdist >/dev/null],
      [PYTEST_PARALLEL="-n 4"; AC_MSG_RESULT([yes])], [AC_MSG_RESULT([no])])
AC_SUBST([PYTEST_PARALLEL])

AC_CONFIG_FILES([Makefile])
AC_OUTPUT
