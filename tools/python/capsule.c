// Capsules that own an Arrow stream. This cannot be done through ctypes, since a capsule may be
// destroyed while an exception is pending, when no Python code may run.
#include <stdlib.h>

#include "entable/arrow_abi.h"

// From Python's stable ABI. Declaring them here lets one build serve every version, without
// headers. NOLINTBEGIN(readability-identifier-naming)
void* PyCapsule_New(void* pointer, const char* name, void (*destructor)(void*));
void* PyCapsule_GetPointer(void* capsule, const char* name);
void* PyErr_NoMemory(void);
// NOLINTEND(readability-identifier-naming)

static const char kName[] = "arrow_array_stream";

static void DestroyCapsule(void* capsule) {
  struct ArrowArrayStream* stream = PyCapsule_GetPointer(capsule, kName);
  if (stream->release != NULL) stream->release(stream);
  free(stream);
}

// Its stream is still to be filled. The caller holds the GIL.
void* entable_python_new_capsule(void) {
  struct ArrowArrayStream* stream = calloc(1, sizeof *stream);
  if (stream == NULL) return PyErr_NoMemory();
  void* capsule = PyCapsule_New(stream, kName, DestroyCapsule);
  if (capsule == NULL) free(stream);
  return capsule;
}
