<testsuites>
  <testsuite name="kernels" timestamp="2026-01-02T03:00:00+01:00" hostname="rack-1">
    <properties>
      <property name="commit" value="1a2b3c4d"/>
      <property name="branch" value="main"/>
      <property name="cuda.version">13.0</property>
    </properties>
    <testcase name="barrier" time="0.5">
      <flakyFailure type="timeout" time="1,200.5"><stackTrace>no end</stackTrace></flakyFailure>
    </testcase>
    <testcase name="gemm" time="2">
      <failure message="off by one"/>
      <rerunFailure message="off by two"><system-err>trace</system-err></rerunFailure>
    </testcase>
  </testsuite>
</testsuites>
