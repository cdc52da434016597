"""gridci's side of a pytest process. session.h describes the roles that one can have."""
