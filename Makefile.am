ACLOCAL_AMFLAGS = -I m4
AM_DISTCHECK_CONFIGURE_FLAGS = --disable-register CXXFLAGS=-O0

# SST's own configuration header defines the macros that DEFS would.
DEFS =
AM_CPPFLAGS = -I$(srcdir)/src -DLANNER_VERSION='"$(PACKAGE_VERSION)"'
# Fused multiply-adds would round differently from one machine to the next.
AM_CXXFLAGS = -std=c++17 -ffp-contract=off -fno-semantic-interposition -Wall -Wextra -Wpedantic
# Loading two fields as one vector stalls the processor if they have just been written singly.
AM_CXXFLAGS += -fno-tree-slp-vectorize

include src/sources.am

# A folder's files are compiled as one unit, since most of the time goes to the headers they share.
model_units = units/core.cc units/kernel.cc units/arbiter.cc units/port.cc units/congestion.cc \
	units/routing.cc units/switch.cc units/switch-omnipath.cc units/switch-tiled.cc \
	units/switch-wormhole.cc units/host.cc units/workload.cc units/workload-mpi.cc \
	units/workload-trace.cc units/workload-video.cc units/engine.cc
sst_units = units/sst.cc units/sst-nic.cc units/sst-region.cc units/sst-router.cc
CLEANFILES = $(model_units) $(sst_units) units/tests.cc

$(model_units) $(sst_units): Makefile
	@$(MKDIR_P) units
	$(AM_V_GEN)folder=src/`basename $@ .cc | tr - /`; \
	for file in $(model_sources) $(sst_sources); do \
	    test "$${file%/*}" != "$$folder" || echo "#include \"$${file#src/}\""; done >$@

units/tests.cc: Makefile
	@$(MKDIR_P) units
	$(AM_V_GEN)printf '#include "../%s"\n' $(test_sources) >$@

noinst_LTLIBRARIES = libmodels.la
nodist_libmodels_la_SOURCES = $(model_units)
# Models register themselves, so the linker would drop them from an archive as unused.
models = $(libmodels_la_OBJECTS)
# Plug-ins call into the program that loads them.
AM_LDFLAGS = -export-dynamic

bin_PROGRAMS = lanner-engine
lanner_engine_SOURCES = src/engine/main.cc
lanner_engine_LDADD = $(models)

# Where `import sst.lanner` finds the Python package, if SST's interpreter has no other.
packagedir = $(pkglibdir)/python

check_PROGRAMS = shuffled-engine
shuffled_engine_SOURCES = tests/cpp/shuffled_engine.cc
shuffled_engine_LDADD = $(models)

if WITH_GTEST
check_PROGRAMS += unit-tests
TESTS = unit-tests
nodist_unit_tests_SOURCES = units/tests.cc
test_sources = \
	tests/cpp/arbiter_test.cc \
	tests/cpp/buffer_test.cc \
	tests/cpp/centre_buffer_test.cc \
	tests/cpp/collectives_test.cc \
	tests/cpp/core_test.cc \
	tests/cpp/dcqcn_test.cc \
	tests/cpp/dumpi_fuzz_test.cc \
	tests/cpp/ecn_test.cc \
	tests/cpp/fecn_test.cc \
	tests/cpp/kernel_test.cc \
	tests/cpp/qcn_test.cc \
	tests/cpp/reassembly_test.cc \
	tests/cpp/two_rate_test.cc \
	tests/cpp/vc_multiplexer_test.cc
unit_tests_CPPFLAGS = $(AM_CPPFLAGS) -DLANNER_TRACES='"$(abs_srcdir)/traces"'
unit_tests_LDADD = $(models) -lgtest_main -lgtest -lpthread
endif

if WITH_SST
pkglib_LTLIBRARIES = liblanner.la
nodist_liblanner_la_SOURCES = $(sst_units)
sst_sources = \
	src/sst/declarations.cc \
	src/sst/region/endpoints.cc \
	src/sst/kernel_component.cc \
	src/sst/merlin_facing.cc \
	src/sst/merlin_port.cc \
	src/sst/router/merlin_switch.cc \
	src/sst/nic/nic.cc \
	src/sst/nic/nic_setup.cc \
	src/sst/router/output_arbiter.cc \
	src/sst/python_module.cc \
	src/sst/region/region_component.cc \
	src/sst/router/router_keys.cc \
	src/sst/router/swap_check.cc \
	src/sst/router/switch_components.cc \
	src/sst/router/switch_settings.cc \
	src/sst/router/switch_setup.cc \
	src/sst/router/traffic_log.cc
liblanner_la_CPPFLAGS = $(AM_CPPFLAGS) $(SST_CPPFLAGS) -DLANNER_PACKAGE_DIR='"$(packagedir)"'
liblanner_la_LIBADD = libmodels.la
liblanner_la_LDFLAGS = -module -avoid-version

# For sst-test-elements.
suitedir = $(pkgdatadir)/tests
dist_suite_DATA = tests/sst/testsuite_default_lanner.py tests/sst/dragonfly.py

check_LTLIBRARIES = liblannertest.la
liblannertest_la_SOURCES = tests/cpp/peer.cc
liblannertest_la_CPPFLAGS = $(AM_CPPFLAGS) $(SST_CPPFLAGS)
# Without a path, libtool would make an archive of it.
liblannertest_la_LDFLAGS = -module -avoid-version -rpath $(abs_builddir)
endif

install-exec-hook:
	cd "$(srcdir)/python" && find lanner -name '*.py' -o -name '*.toml' | while read -r file; do \
	    $(MKDIR_P) "$(DESTDIR)$(packagedir)/`dirname $$file`" && \
	    $(INSTALL_DATA) "$$file" "$(DESTDIR)$(packagedir)/$$file" || exit; done
	for header in $(plugin_headers); do \
	    installed="$(DESTDIR)$(packagedir)/lanner/include/$${header#src/}" && \
	    $(MKDIR_P) "`dirname "$$installed"`" && \
	    $(INSTALL_DATA) "$(srcdir)/$$header" "$$installed" || exit; done
	$(INSTALL_PROGRAM) lanner-engine "$(DESTDIR)$(packagedir)/lanner/"
if REGISTER
	test -n "$(DESTDIR)" || "$(SST_REGISTER)" lanner "lanner_LIBDIR=$(pkglibdir)"
	test -n "$(DESTDIR)" || "$(SST_REGISTER)" SST_ELEMENT_TESTS "lanner=$(suitedir)"
endif

# sst-register cannot remove one key of a section, so sed takes the suite out of both registries.
uninstall-hook:
	rm -rf "$(DESTDIR)$(packagedir)"
if REGISTER
	test -n "$(DESTDIR)" || "$(SST_REGISTER)" -u lanner
	test -n "$(DESTDIR)" || for registry in "$(SST_REGISTRY)" "$$HOME/.sst/sstsimulator.conf"; do \
	    test ! -w "$$registry" || sed -i '\|^lanner=$(suitedir)$$|d' "$$registry" || exit; done
endif

EXTRA_DIST = .clang-format .clang-tidy LICENSE MANIFEST.in README.md VERSION pyproject.toml \
	setup.py benchmarks docs examples python/lanner scripts src tests traces

dist-hook:
	chmod -R u+w "$(distdir)"
	find "$(distdir)" -depth \( -name __pycache__ -o -name lanner-engine -o -name .deps \
	    -o -name .libs -o -name .dirstamp -o -name '*.o' -o -name '*.lo' \) -exec rm -rf {} +

# For scripts/test, which hands these to clang-tidy.
print-flags:
	@echo '$(SST_CPPFLAGS)'

.PHONY: print-flags
