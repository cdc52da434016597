# What gridci tests, and where. `gridci plan` shows the cells, and `gridci run` tries them here.
#if MATRIX
matrix: @MATRIX@
#else
matrix:
  device: [cpu] # add cuda, hip, xpu, opencl, tpu or metal, and any other axes
name: ${{ matrix.device }}
runs-on: ${{ matrix.device == 'cpu' && 'ubuntu-latest' || fromJSON('["self-hosted", "gpu"]') }}
#end
#if NAME
name: @NAME@
#end
#if RUNNER
runs-on: ${{ matrix.@RUNNER@ }}
#end
#if IMAGE
container: # an empty image means none
  image: ${{ matrix.@IMAGE@ }}
#end
#if OPTIONS
  options: ${{ matrix.@OPTIONS@ }}
#end

# A cell fails as the machine's fault, and is tried elsewhere, if its device is missing or broken.
#if NO_MATRIX
device: ${{ matrix.device }}
#else
device: @DEVICE@ # or cpu, cuda, hip, xpu, opencl, tpu, metal; auto needs some accelerator
#end
timeout: 10m # for one attempt of one test
reruns: 1 # in a new process; a test that then passes is reported as flaky

# Each entry whose `if` holds overrides the settings above.
#if PLATFORMS
platforms:
  @PLATFORMS@
#else
# platforms:
#   - {if: matrix.device == 'cuda', timeout: 2m, paths: [src/cuda/**]}
#end

# A pull request that changes only these files needs no cell.
paths-ignore: [LICENSE, README.md]

#if CTEST
setup:
  - run: cmake -S . -B @CTEST@
  - run: cmake --build @CTEST@ --parallel "$(getconf _NPROCESSORS_ONLN)"

#end
suites:
#if PYTEST
  - {name: python, pytest: @PYTEST@}
#end
#if CTEST
  - {name: cmake, ctest: @CTEST@}
#end
#if KERNELS
  - {name: kernels, kernels: @KERNELS@}
#end
#if MAKE
  - {name: make, run: @MAKE@}
#end
#if NO_TESTS
  # In place of `run`, a suite may have pytest, ctest, gtest, catch2, programs or kernels.
  - name: tests
    run: echo "Name the tests under suites in the project file." && false
#end
