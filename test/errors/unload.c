/* Uses the error slot after dlclose, from a thread's destructor, and from atexit. */
#include <dlfcn.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static int (*set_error)(int, const char*);
static const char* (*get_error)(void);
static pthread_barrier_t barrier;
static pthread_key_t key;

static void expect(int holds, const char* what) {
  if (holds) return;
  fprintf(stderr, "failed: %s\n", what);
  _exit(1);
}

static void use_slot(void* text) {
  set_error(1001, text);
  expect(strcmp(get_error(), text) == 0, text);
}

static void use_slot_at_exit(void) { use_slot("from atexit"); }

static void* outlive_library(void* unused) {
  use_slot("before dlclose");
  /* Made after the library's own key, so this destructor runs after the slot was emptied. */
  pthread_key_create(&key, use_slot);
  pthread_setspecific(key, "from a thread's destructor");
  pthread_barrier_wait(&barrier);
  pthread_barrier_wait(&barrier);
  return unused;
}

int main(int argc, char** argv) {
  atexit(use_slot_at_exit); /* first, so that it runs after the library's destructors */
  void* library = argc == 2 ? dlopen(argv[1], RTLD_NOW) : NULL;
  expect(library != NULL, "loading the library named on the command line");
  *(void**)&set_error = dlsym(library, "cccl_set_error");
  *(void**)&get_error = dlsym(library, "cccl_get_error");

  pthread_t thread;
  pthread_barrier_init(&barrier, NULL, 2);
  pthread_create(&thread, NULL, outlive_library, NULL);
  pthread_barrier_wait(&barrier);
  expect(dlclose(library) == 0, "dlclose");
  pthread_barrier_wait(&barrier);
  pthread_join(thread, NULL);
  return 0;
}
