// Stands in for the driver, NVRTC and nvJitLink, and hands every call to the test program.
#include "cuda/driver.hpp"
#include "faults/intercept.hpp"

using cccl_test::Word;

// No function here has more than eight parameters, and each is an integer or a pointer.
#define FORWARD_AS(id, symbol)                                                   \
  extern "C" int id(Word, Word, Word, Word, Word, Word, Word, Word) asm(symbol); \
  int id(Word a, Word b, Word c, Word d, Word e, Word f, Word g, Word h) {       \
    return cccl_test_intercept(symbol, {a, b, c, d, e, f, g, h});                \
  }
#define SPELL(name) #name
#define FORWARD(name) FORWARD_AS(forward_##name, SPELL(name))
#define FORWARD_OUTPUT(name) FORWARD(name) FORWARD(name##Size)
#define FORWARD_LINKER(name) FORWARD_AS(forward_##name, "__nvJitLink" #name "_13_0")
#define FORWARD_LINKER_OUTPUT(name) FORWARD_LINKER(name) FORWARD_LINKER(name##Size)

// clang-format off
CCCL_C_DRIVER_FUNCTIONS(FORWARD)

FORWARD(nvrtcVersion) FORWARD(nvrtcGetNumSupportedArchs) FORWARD(nvrtcGetSupportedArchs)
FORWARD(nvrtcCreateProgram) FORWARD(nvrtcCompileProgram) FORWARD(nvrtcDestroyProgram)
FORWARD_OUTPUT(nvrtcGetProgramLog) FORWARD_OUTPUT(nvrtcGetPTX) FORWARD_OUTPUT(nvrtcGetCUBIN)
FORWARD_OUTPUT(nvrtcGetLTOIR)

FORWARD(nvJitLinkVersion) FORWARD_LINKER(Create) FORWARD_LINKER(AddData) FORWARD_LINKER(Complete)
FORWARD_LINKER(Destroy) FORWARD_LINKER_OUTPUT(GetErrorLog) FORWARD_LINKER_OUTPUT(GetInfoLog)
FORWARD_LINKER_OUTPUT(GetLinkedCubin) FORWARD_LINKER_OUTPUT(GetLinkedPtx)

extern "C" const char* nvrtcGetErrorString(int code) { return cccl_test_nvrtc_error_string(code); }
// clang-format on
