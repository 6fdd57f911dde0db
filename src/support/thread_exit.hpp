// What a thread_local's destructor is registered with.
#pragma once

// glibc's, which keeps the library at the last address loaded until the call. The C++ runtime's
// __cxa_thread_atexit only passes on to it, except in a libstdc++ that was built for an older
// glibc. NOLINTNEXTLINE(bugprone-reserved-identifier)
extern "C" int __cxa_thread_atexit_impl(void (*destroy)(void*), void* object, void* library);
