// <assert.h>, for the compilers whose `assert` is there already.
#ifdef NDEBUG
#undef assert
#define assert(...) void()
#endif
