# make lint. Each file is checked again only when it, or a header, has changed.

find_files = $(sort $(shell find $1 -name .gridci -prune -o -type f \( $2 \) -print))
LINT_FOLDERS := $(LAYERS) tests bench
FORMATTED := $(call find_files,$(LINT_FOLDERS) examples,-name '*.[ch]' -o -name '*.cu' \
    -o -name '*.cuh' -o -name '*.hpp' -o -name '*.cc')
OTHER_SYSTEMS := $(filter-out $(SOURCES),$(wildcard base/os_*.c))
# Kernel tests are users' code, which gridci itself compiles with -Wall; bench/gpu needs the toolkit.
TIDIED := $(filter-out examples/% bench/gpu/% $(OTHER_SYSTEMS) \
    $(shell grep -rl '<gridci\.h>' tests bench),$(filter %.c,$(FORMATTED)))
SCRIPTS := $(shell grep -rlE '^\#(!/bin/sh| shellcheck shell)' .ci packaging scripts tests/fake_actions \
    tests/mocks $(LAYERS))
SHIPPED_PYTHON := $(call find_files,$(LAYERS),-name '*.py') scripts/check-includes

FETCH_RUFF := scripts/tool ruff ruff=0.16
FETCH_BIOME := scripts/tool biome biome=2.4
BIOME_OPTIONS := --indent-style=space --line-width=100 tests/fake_actions \
    $(addprefix orchestrator/report/page/,script views style)

.PHONY: lint lint-c lint-python lint-javascript format ruff biome

ruff:
	@$(FETCH_RUFF)

biome:
	@$(FETCH_BIOME)

lint:
	@scripts/need lint
	@$(SUBMAKE) lint-c lint-python lint-javascript
	@echo "lint: clean"

lint-c: $(TIDIED:%.c=$(BUILD)/lint/%.ok)
	clang-format --dry-run --Werror $(FORMATTED)
	shellcheck $(SCRIPTS)
	scripts/check-includes $(FOLDERS)

# The guards are checked by themselves, as two modules are named sitecustomize.
lint-python:
	ruff=$$($(FETCH_RUFF)) && "$$ruff" check --no-cache . && "$$ruff" format --no-cache --check .
	mypy --strict --cache-dir $(BUILD)/mypy $(filter-out guards/%,$(SHIPPED_PYTHON))
	mypy --strict --cache-dir $(BUILD)/mypy $(filter guards/%,$(SHIPPED_PYTHON))

lint-javascript:
	biome=$$($(FETCH_BIOME)) && "$$biome" check --error-on-warnings $(BIOME_OPTIONS)

$(BUILD)/lint/%.ok: %.c .clang-tidy | $(EMBEDDED)
	@mkdir -p $(@D)
	$(call SAY,lint,$<) $(COMPILE) -g0 -Werror -MMD -MP -MT $@ -MF $(@:.ok=.d) -c -o /dev/null $<
	@clang-tidy --quiet $< -- $(LANGUAGE) $(WARNINGS) >$@.log 2>&1 || { cat $@.log; exit 1; }
	@mv $@.log $@

format:
	clang-format -i $(FORMATTED)
	ruff=$$($(FETCH_RUFF)) && "$$ruff" format --no-cache .
	biome=$$($(FETCH_BIOME)) && "$$biome" check --write $(BIOME_OPTIONS)

.SILENT: lint-c
-include $(TIDIED:%.c=$(BUILD)/lint/%.d)
