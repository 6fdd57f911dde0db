// Runs the caller's code on the CPU, and turns whatever ends it into a report.
#pragma once

#include <unwind.h>

#include "cpu/threads.hpp"
#include "device/report.cuh"

namespace cccl_c::cpu {

// False if `task` failed, with `report` filled in. Cancellation passes through.
//
// An exception unwinds as usual. One that C++ would answer with std::terminate abandons the task
// by a jump instead, so the task itself must own nothing.
bool try_task(Callback<> task, cccl_rt::Report& report);

// For a task through which cancellation has passed.
[[gnu::noinline]] void report_ended_thread(cccl_rt::Report& report);

// Fails the task that this thread is running.
[[noreturn]] void fail_task(const cccl_rt::Report& report);

// The two kinds of rt::Fail.
[[noreturn]] void fail_by_throw(cccl_rt::u32 what, const char* file, cccl_rt::u32 line,
                                const char* message, cccl_rt::u64 first, cccl_rt::u64 second);
[[noreturn]] void fail_by_jump(cccl_rt::u32 what, const char* file, cccl_rt::u32 line,
                               const char* message, cccl_rt::u64 first, cccl_rt::u64 second);

// These do nothing on a thread that runs no task.

// An exception has come to a frame of the caller's code, which may be noexcept.
void note_unwinding(_Unwind_Exception* exception);
// In place of std::terminate.
void abandon_task();
// In place of another way to end the process.
void abandon_task(cccl_rt::Fault fault, const char* message, const char* file = nullptr,
                  cccl_rt::u32 line = 0);
// No destructor will release the locks of an abandoned task, so it keeps a list.
void note_lock(void* lock, void (*release)(void*));
void forget_lock(void* lock);

}  // namespace cccl_c::cpu
