/* Holds the headers and the library against baseline.inc, which lists what programs built earlier
 * rely on. A removed name fails to compile; an added one is not looked at. */
#include <cccl/c/cccl.h>
#include <dlfcn.h>
#include <stdio.h>

static int facts;
static int changes;

static void check(bool holds, const char* name, const char* what) {
  ++facts;
  if (holds) return;
  printf("%s no longer %s\n", name, what);
  ++changes;
}

#define HAS_TYPE(expression, ...) __builtin_types_compatible_p(__typeof__(expression), __VA_ARGS__)

#define CONSTANT(name, value) check((name) == (value), #name, "equals " #value);
#define ALIAS(name, ...) check(HAS_TYPE(name, __VA_ARGS__), #name, "is " #__VA_ARGS__);
#define LAYOUT(name, size, alignment)                                      \
  check(sizeof(name) == (size) && __alignof__(name) == (alignment), #name, \
        "has size " #size " and alignment " #alignment);
#define FIELD(owner, name, offset, type)                                                          \
  check(offsetof(owner, name) == (offset) && HAS_TYPE(((owner*)0)->name, type), #owner "." #name, \
        "has type " #type " and offset " #offset);
/* A program links the function through a pointer of its type, and a binding looks it up. */
#define FUNCTION(name, ...)                                              \
  ALIAS(name, __VA_ARGS__) {                                             \
    __typeof__(__VA_ARGS__)* const linked = name;                        \
    check(dlsym(library, #name) == (void*)linked, #name, "is exported"); \
  }

int main(void) {
  void* library = dlopen(NULL, RTLD_NOW);
  check(cccl_version() / 10000 == 1, "the major version", "is the baseline's");
#include "baseline.inc"
  printf("%d of %d facts changed\n", changes, facts);
  return changes != 0;
}
