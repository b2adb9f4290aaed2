// Destructors: of a capsule that owns an Arrow stream, and of the data of a callback. They cannot
// be done through ctypes, since they may be called while an exception is pending or Python is
// ending, when no Python code may run.
#include <stdlib.h>

#include "entable/arrow_abi.h"

// From Python's stable ABI. Declaring them here lets one build serve every version, without
// headers. NOLINTBEGIN(readability-identifier-naming)
void* PyCapsule_New(void* pointer, const char* name, void (*destructor)(void*));
void* PyCapsule_GetPointer(void* capsule, const char* name);
void* PyErr_NoMemory(void);
int Py_IsInitialized(void);
int PyGILState_Ensure(void);
void PyGILState_Release(int state);
void Py_DecRef(void* object);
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

// Gives up a reference, from any thread.
void entable_python_release(void* object) {
  if (!Py_IsInitialized()) return;
  const int state = PyGILState_Ensure();
  Py_DecRef(object);
  PyGILState_Release(state);
}
