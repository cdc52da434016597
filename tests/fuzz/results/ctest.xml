<?xml version="1.0" encoding="UTF-8"?>
<testsuite name="(empty)"
	tests="5"
	failures="2"
	disabled="0"
	skipped="2"
	hostname=""
	time="0"
	timestamp="2026-12-25T08:41:51"
	>
	<testcase name="ok" classname="ok" time="0.0122183" status="run">
		<system-out></system-out>
	</testcase>
	<testcase name="bad" classname="bad" time="0.0106963" status="fail">
		<failure message=""/>
		<system-out>start
real error
</system-out>
	</testcase>
	<testcase name="gone" classname="gone" time="0" status="notrun">
		<skipped message="Unable to find executable"/>
		<system-out>Unable to find executable: /nonexistent</system-out>
	</testcase>
	<testcase name="slow" classname="slow" time="0.108599" status="fail">
		<failure message=""/>
		<system-out></system-out>
	</testcase>
	<testcase name="sk" classname="sk" time="0.0031713" status="notrun">
		<skipped message="SKIP_RETURN_CODE=77"/>
		<system-out></system-out>
	</testcase>
</testsuite>
