AC_INIT([lanner], m4_esyscmd_s([cat VERSION]))
AC_CONFIG_SRCDIR([src/engine/main.cc])
AC_CONFIG_AUX_DIR([build-aux])
AC_CONFIG_MACRO_DIR([m4])
AM_INIT_AUTOMAKE([foreign subdir-objects no-define tar-ustar -Wall])
AM_SILENT_RULES([yes])
AC_SUBST([CONFIGURE_DEPENDENCIES], ['$(top_srcdir)/VERSION'])
AC_LANG([C++])

AC_ARG_WITH([sst-core],
  [AS_HELP_STRING([--with-sst-core=PREFIX],
    [where SST is installed; by default, where sst-config on the PATH says])])
AC_ARG_WITH([sst-elements],
  [AS_HELP_STRING([--with-sst-elements=PREFIX],
    [where Merlin is installed; by default, where it registered itself])])
AC_ARG_ENABLE([register],
  [AS_HELP_STRING([--disable-register], [do not call sst-register on install])])

AS_CASE([$with_sst_core],
  [no], [SST_CONFIG=],
  [yes|""], [AC_PATH_PROG([SST_CONFIG], [sst-config])],
  [AC_PATH_PROG([SST_CONFIG], [sst-config], [], [$with_sst_core/bin])])
AS_IF([test -z "$SST_CONFIG" && test "${with_sst_core:-no}" != no],
  [AC_MSG_ERROR([sst-config was not found; give --with-sst-core the prefix of SST])])

AS_IF([test -n "$SST_CONFIG"], [
  sst_prefix=`"$SST_CONFIG" --prefix`
  AC_MSG_CHECKING([the version of SST])
  dnl sst-config does not know it, and sst itself may need MPI to start.
  sst_version=`sed -n 's/^.define PACKAGE_VERSION "\([[0-9]][[0-9.]]*\).*/\1/p' \
    "$sst_prefix/include/sst/core/sst_config.h"`
  dnl A build of SST's repository has no number, so the compiler has to judge it.
  AC_MSG_RESULT([${sst_version:-not a release}])
  AS_CASE([$sst_version], [[[0-9]].*|1[[0-4]].*|15.0|15.0.*],
    [AC_MSG_ERROR([SST $sst_version is too old; Lanner needs 15.1 or later, or --without-sst-core])])
  : ${CXX=`"$SST_CONFIG" --CXX`}
  SST_REGISTER=$sst_prefix/bin/sst-register
  SST_REGISTRY=$sst_prefix/etc/sst/sstsimulator.conf
  dnl As system headers, so that warnings are about Lanner alone.
  SST_CPPFLAGS=`"$SST_CONFIG" --ELEMENT_CXXFLAGS | sed 's/-I/-isystem /g; s/-std=[[^ ]]*//g'`

  merlin_libdir=`"$SST_CONFIG" SST_ELEMENT_LIBRARY SST_ELEMENT_LIBRARY_LIBDIR 2>/dev/null`
  merlin_include=
  AS_CASE([$with_sst_elements], [yes|no|""], [with_sst_elements=])
  dnl A prefix that is given replaces both guesses.
  for root in "${with_sst_elements:-$merlin_libdir/../..}" "${with_sst_elements:-$sst_prefix}"; do
    AS_IF([test -z "$merlin_include" && test -f "$root/include/sst/elements/merlin/router.h"],
      [merlin_include=`cd "$root/include" && pwd`])
  done
  AS_IF([test -z "$merlin_include"],
    [AC_MSG_ERROR([Merlin was not found; give --with-sst-elements=PREFIX, or --without-sst-core])])
  AS_IF([test "$merlin_include" != /usr/include],
    [SST_CPPFLAGS="$SST_CPPFLAGS -isystem $merlin_include"])
])
AC_SUBST([SST_CPPFLAGS])
AC_SUBST([SST_REGISTER])
AC_SUBST([SST_REGISTRY])

: ${CXXFLAGS=-O3}
AC_PROG_CXX
AM_PROG_AR
LT_INIT([disable-static])
AC_SEARCH_LIBS([dlopen], [dl])
AC_CHECK_HEADER([gtest/gtest.h], [have_gtest=yes])

AM_CONDITIONAL([WITH_SST], [test -n "$SST_CONFIG"])
AM_CONDITIONAL([REGISTER], [test -n "$SST_CONFIG" && test "$enable_register" != no])
AM_CONDITIONAL([WITH_GTEST], [test "$have_gtest" = yes])
AC_CONFIG_FILES([Makefile])
AC_OUTPUT

AS_IF([test -z "$SST_CONFIG"], [AC_MSG_NOTICE([without SST, so only lanner-engine will be built])])
