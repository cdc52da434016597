# What gridci tests, and where. `gridci plan` shows the cells, and `gridci run` tries them here.
#if MATRIX
matrix: @MATRIX@
#if NAME
name: @NAME@
#end
#if RUNNER
runs-on: ${{ matrix.@RUNNER@ }}
#else
runs-on: ubuntu-latest # or your runners' labels, which may come from the matrix
#end
#if WHOLE_CONTAINER
container: ${{ matrix.container }}
#end
#if IMAGE
container: # an empty image means none
  image: ${{ matrix.@IMAGE@ }}
#if OPTIONS
  options: ${{ matrix.@OPTIONS@ }}
#else
  # options: --gpus all
#end
#end
#else
matrix: # as in a workflow, or the name of a file that holds one
  include:
    - {device: cpu, runner: ubuntu-latest}
    # - {device: cuda, runner: [self-hosted, gpu], image: "nvidia/cuda:13.0.0-devel-ubuntu24.04"}
name: ${{ matrix.device }}
runs-on: ${{ matrix.runner }}
# container: {image: "${{ matrix.image }}", options: --gpus all} # an empty image means none
#end

# A cell whose device is missing or broken fails as the machine's fault, and is tried elsewhere.
# The devices are cpu, cuda, hip, xpu, opencl, tpu and metal. auto picks an accelerator; with
# none, it uses the CPU on your machine and fails on GitHub.
device: @DEVICE@
timeout: 10m # for one attempt of one test
cell-timeout: 2h # for all of a cell's tests; its job gets an hour more
reruns: 1 # in a new process; a test that then passes is reported as flaky
# To catch out-of-bounds and unwritten GPU memory in the nightly run, at little cost:
# guards: ${{ github.event_name == 'schedule' || '' }}

# Each entry whose `if` holds overrides the settings before it, such as device, devices (how many),
# timeout, workers, shards and env.
#if PLATFORMS
platforms:
  @PLATFORMS@
#else
# platforms:
#   - {if: matrix.device == 'cuda', timeout: 2m, shards: 2}
#end

# A pull request that changes only these files needs no cell.
paths-ignore: [LICENSE, README.md]

#if CMAKE
setup:
#if CMAKE_SWITCH
  - {name: configure, run: cmake -S . -B build -D@CMAKE_SWITCH@=ON}
#else
  - {name: configure, run: cmake -S . -B build}
#end
  - {name: build, run: cmake --build build --parallel $(getconf _NPROCESSORS_ONLN)}

#end
suites: # each may have an `if`, and settings of its own
#if PYTEST
  - {name: python, pytest: @PYTEST@} # pytest's arguments
#end
#if UNITTEST
  - {name: unittest, run: python3 -m unittest @UNITTEST@} # pytest ignores load_tests
#end
#if CTEST
  - {name: cmake, ctest: @CTEST@} # the build folder, then ctest's arguments
#else
#if CMAKE
  - {name: cmake, gtest: build/**/*test*} # the test programs; or ctest: build
#end
#end
#if KERNELS
  - {name: kernels, kernels: @KERNELS@}
#end
#if MAKE
  - {name: make, run: make @MAKE@}
#end
#if NO_TESTS
  # In place of `run`, a suite may have pytest, ctest, gtest, catch2, programs or kernels.
  - name: tests
    run: echo "Name the tests under suites in the project file." && false
#end
