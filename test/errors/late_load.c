/* Loads the library when static TLS is used up, then fails on new threads with no memory left.
 * Usage: late_load LIBRARY FILLER, where FILLER is a library with a little static TLS. */
#include <cccl/c/cccl.h>
#include <dlfcn.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

/* NOLINTBEGIN(bugprone-reserved-identifier): glibc's names for its own allocator */
void* __libc_malloc(size_t);
void* __libc_calloc(size_t, size_t);
void* __libc_realloc(void*, size_t);
/* NOLINTEND(bugprone-reserved-identifier) */

static __thread int has_no_memory;
void* malloc(size_t size) { return has_no_memory ? NULL : __libc_malloc(size); }
void* calloc(size_t count, size_t size) {
  return has_no_memory ? NULL : __libc_calloc(count, size);
}
void* realloc(void* old, size_t size) { return has_no_memory ? NULL : __libc_realloc(old, size); }

static __typeof__(cccl_set_error)* set_error;
static __typeof__(cccl_get_error)* get_error;
static __typeof__(cccl_get_device_count)* get_device_count;

static int has_own_runtime;

static void expect(int holds, const char* what) {
  if (holds) return;
  fprintf(stderr, "failed: %s\n", what);
  _exit(1);
}

static void use_up_static_tls(const char* filler) {
  static char image[1 << 20];
  FILE* file = fopen(filler, "rb");
  expect(file != NULL, "opening the filler");
  const size_t size = fread(image, 1, sizeof image, file);
  fclose(file);
  for (;;) {
    /* It stays open, so that each copy has a path of its own. */
    const int copy = memfd_create("filler", 0);
    expect(write(copy, image, size) == (ssize_t)size, "copying the filler");
    char path[32];
    snprintf(path, sizeof path, "/proc/self/fd/%d", copy);
    if (dlopen(path, RTLD_NOW) == NULL) break;
  }
  expect(strstr(dlerror(), "static TLS") != NULL, "using up static TLS");
}

static void* run_thread(void* unused) {
  has_no_memory = 1;
  expect(get_error()[0] == 0, "an empty slot on a new thread");
  expect(set_error(CCCL_ERROR_LINK, "lost") == CCCL_ERROR_LINK, "the status of cccl_set_error");
  expect(strstr(get_error(), "no memory was left") != NULL, "a text with no memory");
  /* The system's C++ runtime needs memory for a thread's first exception. */
  expect(get_device_count(NULL) ==
             (has_own_runtime ? CCCL_ERROR_INVALID_ARGUMENT : CCCL_ERROR_OUT_OF_HOST_MEMORY),
         "the status of a first call");
  has_no_memory = 0;
  expect(get_error()[0] != 0, "the slot, once there is memory again");
  expect(get_device_count(NULL) == CCCL_ERROR_INVALID_ARGUMENT, "a later refusal");
  expect(strstr(get_error(), "count") != NULL, "its message");
  has_no_memory = 1;
  expect(get_device_count(NULL) == CCCL_ERROR_INVALID_ARGUMENT, "its status with no memory");
  has_no_memory = 0;
  return unused;
}

int main(int argc, char** argv) {
  expect(argc == 3, "the arguments");
  use_up_static_tls(argv[2]);
  /* Past the first 32, setting a key takes memory too. */
  for (pthread_key_t key = 0; key < 40;) expect(pthread_key_create(&key, NULL) == 0, "a key");
  void* library = dlopen(argv[1], RTLD_NOW);
  expect(library != NULL, library ? "" : dlerror());
  *(void**)&set_error = dlsym(library, "cccl_set_error");
  *(void**)&get_error = dlsym(library, "cccl_get_error");
  *(void**)&get_device_count = dlsym(library, "cccl_get_device_count");

  has_own_runtime = dlopen("libstdc++.so.6", RTLD_NOW | RTLD_NOLOAD) == NULL;
  /* More threads than the library has a reserve for. */
  for (int i = 0; i < 1500; ++i) {
    pthread_t thread;
    expect(pthread_create(&thread, NULL, run_thread, NULL) == 0, "a thread");
    pthread_join(thread, NULL);
  }
  puts(has_own_runtime ? "with its own C++ runtime" : "with the system's C++ runtime");
  return 0;
}
