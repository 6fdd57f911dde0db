/* Operators and iterators from functions that are compiled already, for the CPU. */
#ifndef CCCL_C_HOST_FUNCTION_H
#define CCCL_C_HOST_FUNCTION_H

#include <cccl/c/types.h>

CCCL_C_BEGIN

/* A build of only such functions and built-in kinds needs no compiler. It cannot be serialized, and
 * the functions must stay loaded until it is cleaned up. Several threads call them at once, and
 * share an operator's state, which they must not change. */

/* Stands for any function that returns nothing and takes the pointers that source would. */
typedef void (*cccl_host_function_t)(void); /* NOLINT(modernize-redundant-void-arg) */

/* A stateless operator, or one of an iterator's two functions. `name` is a C identifier, for
 * messages. A result is never at the address of an operand. */
CCCL_C_API cccl_op_t cccl_make_host_op(const char* name, cccl_host_function_t function);

/* Does the work of `count` calls of such a function, in order, and returns how many it finished.
 * `state` is NULL if there is none, and the other pointers of call i are
 *   (char*)arguments[k] + i * strides[k]
 * A result may be at the address of an operand of that call or the next. A truth value is one byte,
 * 0 or 1. A dereference reads or writes `count` elements, starting at its state's position. */
typedef size_t (*cccl_host_loop_t)(void* state, void* const* arguments, const ptrdiff_t* strides,
                                   size_t count);

/* As cccl_make_host_op. A loop saves a call for each element, and can use vectors. */
CCCL_C_API cccl_op_t cccl_make_host_loop_op(const char* name, cccl_host_loop_t loop);

/* The next two are for such a function, on the thread that it was called on. */

/* Makes the run give CCCL_ERROR_OPERATOR_FAILED, with printf's text and the element, once the
 * function has returned. It need not write a result. `file` may be NULL. */
CCCL_C_API void cccl_fail_operator(const char* file, int line, const char* format, ...)
    CCCL_C_PRINTF(3, 4);

/* Nonzero if the run was cancelled, or has failed on another thread. The function should then
 * return, and need not write a result. Only a function that takes milliseconds has to ask. */
CCCL_C_API int cccl_operator_should_stop(void);

CCCL_C_END

#endif
