# make          builds build/gridci and build/gridci-runner, and installs nothing
# make run      runs the example matrix
# make test     runs the tests, most of them under AddressSanitizer and UBSan
# make lint     checks format, warnings, the order of includes, and Python
# make docs     writes the pages of docs/reference that come from the tables of options and settings
# make bench    measures gridci beside its peers
# make install  puts the programs, the manual and the examples under $(DESTDIR)$(PREFIX)
# make dist     packs the same as a tarball and a .deb
#
# run, test, lint, bench and dist first install the packages that they lack.

PREFIX ?= /usr/local
BUILD ?= build
CFLAGS ?= -O2 -g1

WARNINGS := -Wall -Wextra -Wshadow -Wformat=2 -Wno-format-nonliteral -Wstrict-prototypes \
    -Wno-missing-field-initializers
# See base/os.h.
SYSTEM ?= $(shell uname -s | tr A-Z a-z)
# macOS hides ucontext without the first, and all but POSIX without the second; it deprecates vfork.
LANGUAGE_darwin := -D_XOPEN_SOURCE=700 -D_DARWIN_C_SOURCE -Wno-deprecated-declarations
LANGUAGE := -std=gnu11 -D_GNU_SOURCE $(LANGUAGE_$(SYSTEM)) -I. -I$(BUILD)/embedded
COMPILE = $(CC) $(LANGUAGE) $(WARNINGS) -fvisibility=hidden $(CPPFLAGS) $(CFLAGS)
# Compiled kernel tests call the functions of gridci.h, which the programs themselves export.
LINK = $(CC) $(CFLAGS) $(LDFLAGS) -rdynamic

# In the order that they may include one another.
FOLDERS := base results $(addprefix matrix/,expr project choice workflow) device guards healthcheck \
    $(addprefix runners/,output memory engine suites cell compare) \
    $(addprefix orchestrator/,lazy git github history report dispatch local bisect agent init) cli
LAYERS := $(sort $(foreach folder,$(FOLDERS),$(firstword $(subst /, ,$(folder)))))
objects_of = $(patsubst %.c,$(BUILD)/objects/%.o,$1)

SOURCES := $(filter-out guards/% base/os_linux.c base/os_darwin.c,\
    $(sort $(wildcard $(FOLDERS:=/*.c) $(FOLDERS:=/*/*.c) $(FOLDERS:=/*/*/*.c)))) base/os_$(SYSTEM).c
LIBRARY := $(call objects_of,$(filter-out cli/%,$(SOURCES)))
RUNNER := $(call objects_of,$(filter-out orchestrator/% cli/plan/% cli/full/% cli/gridci.c,$(SOURCES)))
FULL := $(call objects_of,$(filter-out cli/gridci_runner.c,$(SOURCES)))

BASE_LIBS := -lyaml -ljansson -lexpat -lmd
SYSTEM_LIBS_darwin := -liconv
SYSTEM_LIBS := -lm -ldl -pthread $(SYSTEM_LIBS_$(SYSTEM))
RUNNER_LIBS_linux := -Wl,-Bstatic $(BASE_LIBS) -Wl,-Bdynamic -Wl,--exclude-libs,ALL
RUNNER_LIBS_darwin := $(BASE_LIBS)
LIBS := -lsqlite3 -lz -lresolv $(BASE_LIBS) $(SYSTEM_LIBS)
LAZY_LIBS := -lgit2 -lcurl -lzip

# See base/embedded.h.
EMBEDDED := $(addprefix $(BUILD)/embedded/, \
    $(sort $(shell sed -n 's/^.include "\(.*\.bytes\)"/\1/p' $(SOURCES) guards/*.c)))

JOBS := $(if $(findstring -j,$(MAKEFLAGS)),,-j$(shell getconf _NPROCESSORS_ONLN))
SUBMAKE = $(MAKE) --no-print-directory $(JOBS)
QUIET := $(findstring s,$(firstword -$(MAKEFLAGS)))
SAY = $(if $(V)$(QUIET),,@echo "  $1 $2";)

.PHONY: all run docs clean
.DELETE_ON_ERROR:
.SECONDARY:

all: $(BUILD)/gridci $(BUILD)/gridci-runner

$(BUILD)/gridci: $(FULL)
	$(call SAY,link,$@) $(LINK) -o $@ $^ $(LIBS)

# One file to drop into any container. A fully static program could not load vendors' libraries.
$(BUILD)/gridci-runner: $(RUNNER)
	$(call SAY,link,$@) $(LINK) -o $@ $^ $(RUNNER_LIBS_$(SYSTEM)) $(SYSTEM_LIBS)

$(BUILD)/objects/%.o: %.c | $(EMBEDDED)
	@mkdir -p $(@D)
	$(call SAY,cc,$<) $(COMPILE) -MMD -MP -c -o $@ $<

# Where the workflows that `gridci init` writes get gridci from, unless it is told: URL@REF.
ORIGIN ?= $(shell git remote get-url origin 2>/dev/null)@$(shell git rev-parse HEAD 2>/dev/null)
$(BUILD)/objects/cli/full/init.o: CPPFLAGS += -DGRIDCI_ORIGIN='"$(ORIGIN)"'

# See orchestrator/lazy/lazy.h. This empty library names them as a program that linked them would.
%/lazy-libraries.so:
	@mkdir -p $(@D)
	@$(CC) $(LDFLAGS) -shared -xc /dev/null -Wl,--no-as-needed $(LAZY_LIBS) -o $@

$(BUILD)/embedded/sonames.h: $(BUILD)/embedded/lazy-libraries.so
	@objdump -p $< | sed -n 's/^ *NEEDED *\(\([a-z0-9]*\).*\)/#define SONAME_\2 "\1"/p' >$@

$(BUILD)/objects/orchestrator/lazy/lazy.o $(BUILD)/lint/orchestrator/lazy/lazy.ok: \
    $(BUILD)/embedded/sonames.h

EMBED = mkdir -p $(@D) && { od -An -v -td1 $< | sed 's/[0-9]\{1,\}/&,/g'; echo 0; } >$@

$(BUILD)/embedded/%.bytes: %
	@$(EMBED)

$(BUILD)/embedded/libguards.so.bytes: $(if $(filter linux,$(SYSTEM)),$(BUILD)/libguards.so,/dev/null)
	@$(EMBED)

# It goes into users' processes, so it takes none of our CFLAGS. See guards/protocol.h.
$(BUILD)/libguards.so: $(wildcard guards/*.[ch]) $(BUILD)/embedded/guards/check.ptx.bytes
	@$(CC) -shared -xc /dev/null -Wl,-soname,libgridci-driver.so -o $@.driver
	$(call SAY,link,$@) $(CC) $(LANGUAGE) $(WARNINGS) -O2 -fPIC -fvisibility=hidden -shared -s \
	    -Wl,-soname,libcuda.so.1,-rpath,'$$ORIGIN',-Bsymbolic,-z,nodelete -o $@ $(filter %.c,$^) \
	    -Wl,--no-as-needed $@.driver -Wl,--as-needed -ldl -pthread

run:
	@scripts/need run
	@$(SUBMAKE) -q all || echo "Building gridci"
	@$(SUBMAKE) -s all
	$(BUILD)/gridci run --config examples/gridci.yml

docs: $(BUILD)/gridci
	for page in commands settings; do $< help $$page >docs/reference/$$page.md || exit; done

clean:
	rm -rf $(BUILD)

# Each folder's own targets.
-include packaging/*.mk tests/*.mk bench/*.mk
-include $(patsubst %.o,%.d,$(call objects_of,$(SOURCES)))
