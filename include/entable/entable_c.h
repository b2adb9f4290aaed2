// The C API, for C99 and for bindings to other languages.
//
// Errors. A call that can fail returns a status, and entable_last_error() has the details. It then
// sets the handle that it was to give to NULL. No exception leaves a call.
//
// Ownership. The caller frees each handle that it is given, in any order. A handle is checked on
// every use: one that is NULL, freed or of another kind gives ENTABLE_MISUSE, and freeing it does
// nothing. Text is UTF-8, and the library keeps no pointer that it was passed, but for the data of
// a callback.
//
// Threads. A world and its statements serve one call at a time, from any thread; a call that
// overlaps another gives ENTABLE_MISUSE. Cancelling, closing, freeing and reading results are
// allowed from any thread at any time. No call is safe in a signal handler.
#ifndef ENTABLE_ENTABLE_C_H_
#define ENTABLE_ENTABLE_C_H_

// NOLINTBEGIN(modernize-*, readability-identifier-naming)
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "entable/arrow_abi.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef struct entable_world entable_world;
typedef struct entable_statement entable_statement;
typedef struct entable_result entable_result;
typedef struct entable_subscription entable_subscription;

// The library's version, such as "0.1.0".
const char* entable_version(void);

// ---- Errors ----

// The numbers are stable. Later versions may add more.
typedef enum entable_status {
  ENTABLE_OK = 0,
  ENTABLE_SYNTAX = 1,
  ENTABLE_UNSUPPORTED = 2,
  ENTABLE_UNKNOWN_NAME = 3,
  ENTABLE_AMBIGUOUS_NAME = 4,
  ENTABLE_DUPLICATE_NAME = 5,
  ENTABLE_TYPE_MISMATCH = 6,
  ENTABLE_INVALID_STATEMENT = 7,
  ENTABLE_INVALID_ARGUMENT = 8,
  ENTABLE_INVALID_CAST = 9,
  ENTABLE_OUT_OF_RANGE = 10,
  ENTABLE_CONSTRAINT = 11,
  ENTABLE_CARDINALITY = 12,
  ENTABLE_DEAD_ENTITY = 13,
  ENTABLE_DEPENDENCY = 14,
  ENTABLE_TRANSACTION = 15,
  ENTABLE_NOT_ALLOWED = 16,
  ENTABLE_IO = 17,
  ENTABLE_BAD_FILE = 18,
  ENTABLE_LIMIT = 19,
  ENTABLE_OUT_OF_MEMORY = 20,
  ENTABLE_CANCELLED = 21,
  ENTABLE_TIMEOUT = 22,
  ENTABLE_MISUSE = 23,
  ENTABLE_INTERNAL = 24,
  ENTABLE_HOST = 25,
  ENTABLE_MISSING_COMPONENT = 26
} entable_status;

// No text in it is NULL.
typedef struct entable_error {
  entable_status status;
  const char* code;  // the status as a stable name, such as "unknown_name"
  const char* message;
  const char* hint;
  const char* description;  // for people: the message, the SQL at fault above a caret, the hint
  // The place in the SQL, counted from 1 and in characters. Both are 0 if there is none.
  size_t line;
  size_t column;
} entable_error;

// The last failure on this thread, valid until the next. Before the first, its status is OK.
const entable_error* entable_last_error(void);

// ---- Values ----

enum {
  ENTABLE_NULL = 0,
  ENTABLE_BOOL = 1,
  ENTABLE_INT = 2,
  ENTABLE_BIGINT = 3,
  ENTABLE_FLOAT = 4,
  ENTABLE_DOUBLE = 5,
  ENTABLE_TEXT = 6,
  ENTABLE_ENTITY = 7,
  // Only C++ makes or reads one. Here it may be a column's type, and its cells have no content.
  ENTABLE_OBJECT = 8,
  ENTABLE_BLOB = 9
};
typedef int32_t entable_type;

// Not ended by a zero byte, and may hold some.
typedef struct entable_text {
  const char* data;
  size_t size;
} entable_text;

typedef struct entable_value {
  entable_type type;
  union {
    bool boolean;
    int32_t int32;
    int64_t int64;
    float float32;
    double float64;
    entable_text text;
    entable_text blob;
    uint64_t entity;  // the slot in the upper 32 bits, the generation in the lower
  } as;
} entable_value;

// ---- Worlds ----

enum {
  // Lets SQL read and write files.
  ENTABLE_ALLOW_FILES = 1,
  // Every change gives ENTABLE_NOT_ALLOWED, except by entable_load and entable_apply.
  ENTABLE_READ_ONLY = 2
};

// Makes an empty world. `flags` is 0, or any of the above joined by `|`.
entable_status entable_open(uint32_t flags, entable_world** world);

// What SQL can tighten with SET, but not loosen. With 0 it may set them as it likes.
typedef struct entable_limits {
  size_t memory_limit;  // bytes
  uint32_t timeout_ms;
  uint32_t threads;  // that a statement may use, counting the one that runs it
  bool forbid_jit;   // no expression is compiled to machine code
} entable_limits;
entable_status entable_open_limited(uint32_t flags, const entable_limits* limits,
                                    entable_world** world);

// An independent world that starts as this one is now, with its functions and systems. The two
// share memory until one of them writes, so it costs microseconds whatever the size.
entable_status entable_fork(entable_world* world, entable_world** copy);
// The same, but read-only. Another thread may query it while this world goes on.
entable_status entable_snapshot(entable_world* world, entable_world** copy);

// Its results stay valid, and its statements give ENTABLE_MISUSE. A running call finishes first.
void entable_close(entable_world* world);

// Runs the statements in `sql` until one fails, and gives the last one's result unless `result` is
// NULL. One value a parameter: `$n` takes the nth, and `?` and `:name` count by first appearance.
entable_status entable_query(entable_world* world, const char* sql, const entable_value* values,
                             size_t count, entable_result** result);
// The same, where values[i] is for the parameter names[i], given without its colon.
entable_status entable_query_named(entable_world* world, const char* sql, const char* const* names,
                                   const entable_value* values, size_t count,
                                   entable_result** result);

// Whether BEGIN has run and neither COMMIT nor ROLLBACK has since.
entable_status entable_in_transaction(entable_world* world, bool* answer);

// Makes the running statement, if there is one, fail with ENTABLE_CANCELLED.
entable_status entable_cancel(entable_world* world);
// Makes Ctrl-C cancel this world, and no other, until this is called again. The program's own
// SIGINT handler, if it has one, still runs. NULL puts the signal's handling back as it was.
entable_status entable_cancel_on_sigint(entable_world* world);

// ---- Prepared statements ----

// Checks and plans one statement, to be run many times. It sees later changes of data and schema.
entable_status entable_prepare(entable_world* world, const char* sql,
                               entable_statement** statement);
// Values and result are as for entable_query.
entable_status entable_run(entable_statement* statement, const entable_value* values, size_t count,
                           entable_result** result);
void entable_statement_free(entable_statement* statement);

// ---- Results ----
//
// A result never changes. Text that it gives is valid until it is freed. Indexes count from 0, and
// one past the end gives ENTABLE_MISUSE. Where a call has two outputs, either may be NULL.

entable_status entable_result_size(const entable_result* result, size_t* rows, size_t* columns);
entable_status entable_result_column(const entable_result* result, size_t column, const char** name,
                                     entable_type* type);
// The value has its column's type, or ENTABLE_NULL.
entable_status entable_result_value(const entable_result* result, size_t row, size_t column,
                                    entable_value* value);
// How many entities or links the statement created, updated or destroyed.
entable_status entable_result_changed(const entable_result* result, uint64_t* changed);
// Gives NULL, and no error, for an index past the last warning.
entable_status entable_result_warning(const entable_result* result, size_t index,
                                      const char** warning);
// A further handle on the same rows, which are not copied. It keeps one that a callback was lent.
entable_status entable_result_keep(const entable_result* result, entable_result** kept);
void entable_result_free(entable_result* result);

// ---- Saving ----
//
// SAVE and LOAD in memory, which need no ENTABLE_ALLOW_FILES. Both results may have warnings.

entable_status entable_save(entable_world* world, entable_result** result);
// What entable_save or entable_diff made, valid until that is freed. Other results have none.
entable_status entable_result_bytes(const entable_result* result, const void** bytes, size_t* size);
// Replaces the whole world or changes nothing. `result` may be NULL.
entable_status entable_load(entable_world* world, const void* bytes, size_t size,
                            entable_result** result);

// IMPORT WORLD from memory. `result` may be NULL.
entable_status entable_merge(entable_world* world, const void* bytes, size_t size,
                             entable_result** result);

// ---- Patches ----

// The patch that turns `earlier` into `world`. entable_result_bytes gives it.
entable_status entable_diff(entable_world* world, entable_world* earlier, entable_result** result);
// Applies all of it or changes nothing. `result` may be NULL.
entable_status entable_apply(entable_world* world, const void* patch, size_t size,
                             entable_result** result);
entable_status entable_checksum(entable_world* world, int64_t* checksum);

// ---- Callbacks ----
//
// A callback is handed its `data`, and returns ENTABLE_OK or fails: with the status of a call that
// has just failed, or that of entable_fail. It must not jump out. `release`, unless it is NULL, is
// called once with `data` when nothing can call back any more, which is at once if registering
// fails.

// Makes this the last error, and gives ENTABLE_HOST.
entable_status entable_fail(const char* message);

// It is called for each row, with a value for each parameter, and must not use the world. `result`
// starts as NULL. Bytes in `arguments` are good during the call; those in `result` are copied when
// it returns, so they must outlive it.
typedef entable_status (*entable_function_callback)(void* data, const entable_value* arguments,
                                                    entable_value* result);
// The same for `count` rows at once, at least one. Cells are of their type's member of
// entable_value, without gaps. Every cell of `result` starts as NULL.
typedef struct entable_cells {
  void* cells;
  bool* nulls;
} entable_cells;
typedef entable_status (*entable_batch_callback)(void* data, size_t count,
                                                 const entable_cells* arguments,
                                                 const entable_cells* result);
typedef struct entable_function {
  const char* name;
  const entable_type* parameters;
  size_t parameter_count;
  entable_type result;
  // A promise that the result follows from the arguments alone, and that several threads may call
  // it at once.
  bool pure;
  // Otherwise the result is NULL, without a call, where an argument is.
  bool takes_nulls;
  const char* help;  // may be NULL
  entable_function_callback call;
  void* data;
  void (*release)(void* data);
  entable_batch_callback call_batch;  // used if `call` is NULL
} entable_function;
// It replaces the function of this name and these parameters, and hides a built-in one of this
// name.
entable_status entable_create_function(entable_world* world, const entable_function* function);

// `world` is the one that the system runs in, which may be a fork, and is good until it returns. It
// may run queries, INSERT, UPDATE and DELETE there. A failure fails the tick.
typedef entable_status (*entable_system_callback)(void* data, entable_world* world);
typedef struct entable_system {
  const char* name;
  // As in CREATE SYSTEM; each may be NULL, or 0.
  const char* before;
  const char* after;
  int64_t every;
  entable_system_callback run;
  void* data;
  void (*release)(void* data);
} entable_system;
entable_status entable_add_system(entable_world* world, const entable_system* system);

// The rows that entered and left a query's result; both are good until it returns. It may query the
// world, but not change it.
typedef entable_status (*entable_change_callback)(void* data, const entable_result* entered,
                                                  const entable_result* left);
// Calls back at once with the rows that the query has, and then after each tick or committed change
// that makes a difference to them, until the subscription is freed.
entable_status entable_subscribe(entable_world* world, const char* sql, const entable_value* values,
                                 size_t count, entable_change_callback on_change, void* data,
                                 void (*release)(void* data), entable_subscription** subscription);
// The same for the entities that gain and lose a component from now on, each with its fields.
entable_status entable_observe(entable_world* world, const char* component,
                               entable_change_callback on_change, void* data,
                               void (*release)(void* data), entable_subscription** subscription);
// Whether it costs what changed, or else runs its query again.
entable_status entable_subscription_is_incremental(const entable_subscription* subscription,
                                                   bool* answer);
// Fails as the query or the callback did, the last time that the query ran.
entable_status entable_subscription_status(const entable_subscription* subscription);
void entable_subscription_free(entable_subscription* subscription);

// Tells how far a long statement has come, at most ten times a second, until this is called again.
// The callback, which may be NULL, may cancel the world and must not otherwise use it.
typedef entable_status (*entable_progress_callback)(void* data, entable_text activity,
                                                    uint64_t done, uint64_t total);
entable_status entable_on_progress(entable_world* world, entable_progress_callback on_progress,
                                   void* data, void (*release)(void* data));

// ---- Arrow ----

// Fills `stream`, which the caller must release, and which may outlive the result.
entable_status entable_to_arrow(const entable_result* result, struct ArrowArrayStream* stream);

// These three copy all of `stream` into the world or change nothing, and release it either way.
// `result` may be NULL.

// Makes a component with a field for each column, and an entity for each row.
entable_status entable_create_from_arrow(entable_world* world, const char* component,
                                         struct ArrowArrayStream* stream, entable_result** result);
// Inserts into a pattern such as "{Position, Velocity}", matching columns to fields by name.
entable_status entable_insert_from_arrow(entable_world* world, const char* pattern,
                                         struct ArrowArrayStream* stream, entable_result** result);
// Sets those fields of the entities in the column `entity` that match the pattern.
entable_status entable_update_from_arrow(entable_world* world, const char* pattern,
                                         struct ArrowArrayStream* stream, entable_result** result);

#ifdef __cplusplus
}
#endif
// NOLINTEND(modernize-*, readability-identifier-naming)

#endif  // ENTABLE_ENTABLE_C_H_
