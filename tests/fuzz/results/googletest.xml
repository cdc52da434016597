<?xml version="1.0" encoding="UTF-8"?>
<testsuites tests="4" failures="1" disabled="1" errors="0" time="0" timestamp="2026-12-25T08:41:51.124" name="AllTests">
  <testsuite name="Gemm" tests="4" failures="1" disabled="1" skipped="1" errors="0" time="0" timestamp="2026-12-25T08:41:51.124">
    <testcase name="Ok" file="g.cc" line="2" status="run" result="completed" time="0" timestamp="2026-12-25T08:41:51.124" classname="Gemm" />
    <testcase name="Two" file="g.cc" line="2" status="run" result="completed" time="0" timestamp="2026-12-25T08:41:51.124" classname="Gemm">
      <failure message="g.cc:2&#x0A;Expected equality of these values:&#x0A;  1&#x0A;  2" type=""><![CDATA[g.cc:2
Expected equality of these values:
  1
  2]]></failure>
      <failure message="g.cc:2&#x0A;Value of: false&#x0A;  Actual: false&#x0A;Expected: true&#x0A;why" type=""><![CDATA[g.cc:2
Value of: false
  Actual: false
Expected: true
why]]></failure>
    </testcase>
    <testcase name="Skip" file="g.cc" line="2" status="run" result="skipped" time="0" timestamp="2026-12-25T08:41:51.124" classname="Gemm">
      <skipped message="g.cc:2&#x0A;"><![CDATA[g.cc:2
]]></skipped>
    </testcase>
    <testcase name="DISABLED_x" file="g.cc" line="2" status="notrun" result="suppressed" time="0" timestamp="1970-01-01T00:00:00.000" classname="Gemm" />
  </testsuite>
</testsuites>
