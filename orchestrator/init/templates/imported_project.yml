# What gridci tests, and where. `gridci plan` shows the cells, and `gridci run` tries them here.
@CELLS@

# A cell whose device is missing or broken fails as the machine's fault, and is tried elsewhere.
# The devices are cpu, cuda, hip, xpu, opencl, tpu and metal. auto picks an accelerator; with
# none, it uses the CPU on your machine and fails on GitHub.
device: @DEVICE@
#if PLATFORMS
platforms: # each entry whose `if` holds overrides the settings before it
  @PLATFORMS@
#end
#if SETTINGS

@SETTINGS@
#end

# A suite with `run` is one test. With pytest, ctest, gtest or catch2, each test has its own result.
# A step that had no time limit keeps the one that GitHub gives a job, 6h.
suites:
  @SUITES@
