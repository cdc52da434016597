# make bench and make bench-gpu. Each script measures gridci beside its peers, and prints a table.

.PHONY: bench bench-gpu

run_each = failed=; for script in $1; do \
        GRIDCI=$(abspath $2) PYTHONPATH=bench python3 -B $$script || failed=1; echo; \
    done; test -z "$$failed"

bench:
	@scripts/need bench
	@$(SUBMAKE) -s all
	@$(call run_each,$(filter-out bench/measure.py,$(wildcard bench/*.py)),$(BUILD)/gridci)

# Needs an NVIDIA GPU, nvcc, GoogleTest, CMake, pytest-xdist, PyTorch and Triton.
bench-gpu: $(BUILD)/gridci-runner
	@$(call run_each,$(wildcard bench/gpu/*.py),$<)
