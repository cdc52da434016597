"""gridci's pytest plugin. runners/pytest/session.h describes the parts that a process can play."""
