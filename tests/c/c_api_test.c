// The C API, as a C99 program sees it.
#define _POSIX_C_SOURCE 200809L  // NOLINT(readability-identifier-naming)

#include <entable/entable_c.h>
#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>

static int failures = 0;

static void Check(bool holds, const char* text, int line) {
  if (holds) return;
  ++failures;
  fprintf(stderr, "%s:%d: not so: %s\n  last error: %s\n", __FILE__, line, text,
          entable_last_error()->description);
}
#define CHECK(condition) Check(condition, #condition, __LINE__)
#define OK(call) CHECK((call) == ENTABLE_OK)
#define MISUSE(call) CHECK((call) == ENTABLE_MISUSE)

static const char kEndless[] = "SELECT sum(i % 7) FROM range(1000000000000000)";

static entable_world* Open(const char* sql) {
  entable_world* world = NULL;
  OK(entable_open(0, &world));
  OK(entable_query(world, sql, NULL, 0, NULL));
  return world;
}

static entable_value Cell(const entable_result* result, size_t row, size_t column) {
  entable_value value = {.type = -1};
  OK(entable_result_value(result, row, column, &value));
  return value;
}

static int64_t Bigint(entable_world* world, const char* sql) {
  entable_result* result = NULL;
  OK(entable_query(world, sql, NULL, 0, &result));
  const entable_value value = Cell(result, 0, 0);
  CHECK(value.type == ENTABLE_BIGINT);
  entable_result_free(result);
  return value.as.int64;
}

static void ValuesOfEveryTypeComeBackAndOutliveTheWorld(void) {
  static const char kText[] = "more than twelve\0bytes";
  const entable_value given[] = {
      {.type = ENTABLE_NULL},
      {ENTABLE_BOOL, {.boolean = true}},
      {ENTABLE_INT, {.int32 = INT32_MIN}},
      {ENTABLE_BIGINT, {.int64 = INT64_MAX}},
      {ENTABLE_FLOAT, {.float32 = 0.1F}},
      {ENTABLE_DOUBLE, {.float64 = 0.1}},
      {ENTABLE_TEXT, {.text = {kText, sizeof kText}}},
      {ENTABLE_ENTITY, {.entity = UINT64_C(12) << 32 | 3}},
  };
  entable_world* world = Open("");
  entable_result* result = NULL;
  OK(entable_query(world, "SELECT $1 AS a, $2, $3, $4, $5, $6, $7, $8, $8::TEXT", given, 8,
                   &result));
  entable_close(world);

  size_t rows = 0;
  size_t columns = 0;
  OK(entable_result_size(result, &rows, &columns));
  CHECK(rows == 1 && columns == 9);
  for (size_t i = 0; i < 8; ++i) {
    entable_type type = -1;
    OK(entable_result_column(result, i, NULL, &type));
    CHECK(type == given[i].type && Cell(result, 0, i).type == type);
  }
  const char* name = "";
  OK(entable_result_column(result, 0, &name, NULL));
  CHECK(strcmp(name, "a") == 0);
  CHECK(Cell(result, 0, 1).as.boolean);
  CHECK(Cell(result, 0, 2).as.int32 == INT32_MIN);
  CHECK(Cell(result, 0, 3).as.int64 == INT64_MAX);
  CHECK(Cell(result, 0, 4).as.float32 == 0.1F);
  CHECK(Cell(result, 0, 5).as.float64 == 0.1);
  const entable_text text = Cell(result, 0, 6).as.text;
  CHECK(text.size == sizeof kText && memcmp(text.data, kText, text.size) == 0);
  CHECK(Cell(result, 0, 7).as.entity == given[7].as.entity);
  CHECK(memcmp(Cell(result, 0, 8).as.text.data, "#12v3", 5) == 0);
  entable_result_free(result);
}

static void ErrorsSayWhatAndWhere(void) {
  entable_world* world = Open("CREATE COMPONENT Health (hp INT CHECK (hp >= 0))");
  entable_result* result = (entable_result*)&world;
  CHECK(entable_query(world, "SELECT 1\nFROM Helth", NULL, 0, &result) == ENTABLE_UNKNOWN_NAME);
  const entable_error* error = entable_last_error();
  CHECK(result == NULL && error->status == ENTABLE_UNKNOWN_NAME);
  CHECK(strcmp(error->code, "unknown_name") == 0 && error->line == 2 && error->column == 6);
  CHECK(strstr(error->message, "Helth") && strstr(error->hint, "Health"));
  CHECK(strchr(error->description, '^') != NULL);

  CHECK(entable_query(world, "INSERT INTO Health VALUES (-1)", NULL, 0, NULL) ==
        ENTABLE_CONSTRAINT);
  CHECK(entable_query(world, "SELECT * FROM 'a.csv'", NULL, 0, NULL) == ENTABLE_NOT_ALLOWED);
  CHECK(entable_query(world, "SELECT ?", NULL, 0, NULL) == ENTABLE_INVALID_ARGUMENT);
  const entable_value unknown = {.type = 99};
  CHECK(entable_query(world, "SELECT ?", &unknown, 1, NULL) == ENTABLE_INVALID_ARGUMENT);
  const entable_value dead = {ENTABLE_ENTITY, {.entity = UINT64_MAX}};
  CHECK(entable_query(world, "INSERT INTO Health (entity) VALUES (?)", &dead, 1, NULL) ==
        ENTABLE_DEAD_ENTITY);
  entable_close(world);
  CHECK(entable_open(4, &world) == ENTABLE_INVALID_ARGUMENT && world == NULL);
}

static void StatementsReportChangesWarningsAndTransactions(void) {
  entable_world* world = Open("CREATE COMPONENT A (a INT); CREATE COMPONENT B (b INT); BEGIN");
  entable_statement* insert = NULL;
  OK(entable_prepare(world, "INSERT INTO A SELECT i FROM range(?)", &insert));
  const entable_value values[] = {{ENTABLE_INT, {.int32 = 3}}, {ENTABLE_INT, {.int32 = 1}}};
  entable_result* result = NULL;
  uint64_t changed = 0;
  OK(entable_run(insert, values, 1, &result));
  OK(entable_result_changed(result, &changed));
  CHECK(changed == 3);
  entable_result_free(result);

  const char* names[] = {"high", "low"};
  OK(entable_query_named(world, "DELETE FROM A WHERE a >= :low AND a < :high", names, values, 2,
                         NULL));
  CHECK(Bigint(world, "SELECT count(*) FROM A") == 1);

  const char* warning = NULL;
  OK(entable_query(world, "SELECT * FROM A, B", NULL, 0, &result));
  OK(entable_result_warning(result, 0, &warning));
  CHECK(warning != NULL && strstr(warning, "{A, B}"));
  OK(entable_result_warning(result, 1, &warning));
  CHECK(warning == NULL);
  entable_result_free(result);

  bool open = false;
  CHECK(entable_in_transaction(world, &open) == ENTABLE_OK && open);
  OK(entable_query(world, "ROLLBACK", NULL, 0, NULL));
  CHECK(entable_in_transaction(world, &open) == ENTABLE_OK && !open);

  entable_close(world);
  MISUSE(entable_run(insert, values, 1, NULL));
  entable_statement_free(insert);
}

static void ExpectAllRefused(entable_world* world, entable_statement* statement,
                             entable_result* result) {
  entable_statement* prepared = NULL;
  entable_value value;
  struct ArrowArrayStream stream;
  bool answer = false;
  uint64_t changed = 0;
  const char* text = NULL;
  MISUSE(entable_query(world, "SELECT 1", NULL, 0, NULL));
  MISUSE(entable_query_named(world, "SELECT 1", NULL, NULL, 0, NULL));
  MISUSE(entable_prepare(world, "SELECT 1", &prepared));
  MISUSE(entable_in_transaction(world, &answer));
  MISUSE(entable_cancel(world));
  MISUSE(entable_run(statement, NULL, 0, NULL));
  MISUSE(entable_result_size(result, NULL, NULL));
  MISUSE(entable_result_column(result, 0, NULL, NULL));
  MISUSE(entable_result_value(result, 0, 0, &value));
  MISUSE(entable_result_changed(result, &changed));
  MISUSE(entable_result_warning(result, 0, &text));
  MISUSE(entable_to_arrow(result, &stream));
  entable_close(world);
  entable_statement_free(statement);
  entable_result_free(result);
}

static void BadHandlesAndArgumentsAreErrors(void) {
  entable_world* world = Open("");
  entable_statement* statement = NULL;
  entable_result* result = NULL;
  entable_value value = {ENTABLE_TEXT, {.text = {NULL, 1}}};
  OK(entable_prepare(world, "SELECT 1", &statement));
  OK(entable_run(statement, NULL, 0, &result));

  ExpectAllRefused(NULL, NULL, NULL);
  ExpectAllRefused((entable_world*)result, (entable_statement*)world, (entable_result*)statement);
  MISUSE(entable_open(0, NULL));
  MISUSE(entable_query(world, NULL, NULL, 0, NULL));
  MISUSE(entable_query(world, "SELECT ?", NULL, 1, NULL));
  MISUSE(entable_query(world, "SELECT ?", &value, 1, NULL));
  MISUSE(entable_prepare(world, "SELECT 1", NULL));
  MISUSE(entable_result_value(result, 1, 0, &value));
  MISUSE(entable_result_value(result, 0, 1, &value));
  MISUSE(entable_result_value(result, 0, 0, NULL));
  MISUSE(entable_result_column(result, SIZE_MAX, NULL, NULL));
  MISUSE(entable_to_arrow(result, NULL));
  MISUSE(entable_create_from_arrow(world, "A", NULL, NULL));
  CHECK(Cell(result, 0, 0).as.int32 == 1);

  entable_close(world);
  entable_statement_free(statement);
  entable_result_free(result);
  entable_world* later = Open("");
  ExpectAllRefused(world, statement, result);
  CHECK(Bigint(later, "SELECT 7::BIGINT") == 7);
  entable_close(later);
}

static struct ArrowArrayStream Stream(const char* sql) {
  entable_world* world = Open("");
  entable_result* result = NULL;
  struct ArrowArrayStream stream;
  OK(entable_query(world, sql, NULL, 0, &result));
  OK(entable_to_arrow(result, &stream));
  entable_result_free(result);
  entable_close(world);
  return stream;
}

static void AnArrowColumnOutlivesAllThatItCameFrom(void) {
  struct ArrowArrayStream stream = Stream("SELECT nullif(i, 1) AS n FROM range(3)");
  struct ArrowSchema schema;
  struct ArrowArray batch;
  struct ArrowArray end;
  CHECK(stream.get_schema(&stream, &schema) == 0);
  CHECK(stream.get_next(&stream, &batch) == 0 && stream.get_next(&stream, &end) == 0);
  stream.release(&stream);
  CHECK(end.release == NULL && stream.release == NULL);
  CHECK(strcmp(schema.children[0]->format, "l") == 0 && strcmp(schema.children[0]->name, "n") == 0);
  schema.release(&schema);

  struct ArrowArray column = *batch.children[0];
  batch.children[0]->release = NULL;
  batch.release(&batch);
  CHECK(column.length == 3 && column.null_count == 1);
  CHECK((*(const uint8_t*)column.buffers[0] & 7) == 5);
  CHECK(((const int64_t*)column.buffers[1])[2] == 2);
  column.release(&column);
}

static void ArrowStreamsGoInWhollyOrNotAtAll(void) {
  static const char kRows[] =
      "SELECT i, nullif(i % 3 = 0, i % 5 = 0) AS b, 'quite a long text ' || nullif(i, 7) AS t, "
      "i::FLOAT AS f, #4v2 AS e, NULL AS n FROM range(10001)";
  entable_world* world = Open("CREATE COMPONENT Small (i INT CHECK (i < 10000))");
  struct ArrowArrayStream stream = Stream(kRows);
  OK(entable_create_from_arrow(world, "Copied", &stream, NULL));
  CHECK(stream.release == NULL);
  char same[400];
  snprintf(same, sizeof same, "SELECT count(*) FROM (%s INTERSECT SELECT * FROM Copied) s", kRows);
  CHECK(Bigint(world, same) == 10001);

  stream = Stream("SELECT i FROM range(10001)");
  CHECK(entable_insert_from_arrow(world, "Small", &stream, NULL) == ENTABLE_CONSTRAINT);
  CHECK(stream.release == NULL && Bigint(world, "SELECT count(*) FROM Small") == 0);
  stream = Stream("SELECT 5 AS i, #1 AS entity");
  OK(entable_insert_from_arrow(world, "{Small}", &stream, NULL));
  CHECK(Bigint(world, "SELECT sum(Small.i) FROM {Small, Copied}") == 5);

  entable_close(world);
  stream = Stream("SELECT 1 AS i");
  MISUSE(entable_insert_from_arrow(world, "Small", &stream, NULL));
  CHECK(stream.release == NULL);
}

struct Endless {
  entable_world* world;
  entable_status status;
};

static void* RunEndlessly(void* argument) {
  struct Endless* run = argument;
  do {
    run->status = entable_query(run->world, kEndless, NULL, 0, NULL);
  } while (run->status == ENTABLE_MISUSE);
  return NULL;
}

static bool IsBusy(entable_world* world) {
  bool open = false;
  sched_yield();
  return entable_in_transaction(world, &open) == ENTABLE_MISUSE;
}

static volatile sig_atomic_t own_handler_ran = 0;
static void OwnHandler(int number) { own_handler_ran = number; }

static void AnotherThreadIsRefusedButMayCancel(bool by_signal) {
  struct sigaction action = {.sa_handler = OwnHandler};
  sigaction(SIGINT, &action, NULL);
  struct Endless run = {Open(""), ENTABLE_OK};
  if (by_signal) OK(entable_cancel_on_sigint(run.world));
  pthread_t thread;
  CHECK(pthread_create(&thread, NULL, RunEndlessly, &run) == 0);
  while (!IsBusy(run.world)) continue;
  do {
    CHECK((by_signal ? raise(SIGINT) : (int)entable_cancel(run.world)) == 0);
  } while (IsBusy(run.world));
  pthread_join(thread, NULL);
  CHECK(run.status == ENTABLE_CANCELLED && (own_handler_ran == SIGINT) == by_signal);

  OK(entable_cancel_on_sigint(NULL));
  sigaction(SIGINT, NULL, &action);
  CHECK(action.sa_handler == OwnHandler);
  CHECK(Bigint(run.world, "SELECT 7::BIGINT") == 7);
  entable_close(run.world);
}

static void AWorldIsSavedToMemoryAndLoadedReadOnly(void) {
  entable_world* world = Open("CREATE COMPONENT C AS SELECT i FROM range(5); SNAPSHOT s");
  entable_result* saved = NULL;
  OK(entable_save(world, &saved));
  MISUSE(entable_save(world, NULL));
  entable_close(world);
  const char* warning = NULL;
  OK(entable_result_warning(saved, 0, &warning));
  CHECK(warning != NULL && strstr(warning, "snapshots"));
  const void* bytes = NULL;
  size_t size = 0;
  OK(entable_result_bytes(saved, &bytes, &size));

  OK(entable_open(ENTABLE_READ_ONLY, &world));
  CHECK(entable_load(world, bytes, size - 1, NULL) == ENTABLE_BAD_FILE);
  CHECK(entable_load(world, NULL, 0, NULL) == ENTABLE_BAD_FILE);
  MISUSE(entable_load(world, NULL, size, NULL));
  OK(entable_load(world, bytes, size, NULL));
  entable_result_free(saved);
  CHECK(entable_query(world, "DELETE FROM C", NULL, 0, NULL) == ENTABLE_NOT_ALLOWED);
  CHECK(Bigint(world, "SELECT sum(i) FROM C") == 10);
  entable_close(world);
}

typedef struct {
  int calls;
  int releases;
  size_t entered;
  entable_statement* statement;
} Tally;

static void CountRelease(void* data) { ++((Tally*)data)->releases; }

static entable_status FirstBytes(void* data, const entable_value* arguments,
                                 entable_value* result) {
  ++((Tally*)data)->calls;
  if (arguments[1].as.int32 < 0) return entable_fail("a count is not negative");
  *result = arguments[0];
  if (result->as.blob.size > (size_t)arguments[1].as.int32)
    result->as.blob.size = arguments[1].as.int32;
  return ENTABLE_OK;
}

static void AFunctionTakesBlobsAndMayFail(void) {
  Tally tally = {0};
  const entable_type parameters[] = {ENTABLE_BLOB, ENTABLE_INT};
  entable_function function = {.name = "first_bytes",
                               .parameters = parameters,
                               .parameter_count = 2,
                               .result = ENTABLE_BLOB,
                               .call = FirstBytes,
                               .data = &tally,
                               .release = CountRelease};
  entable_world* world = Open("CREATE COMPONENT Bag (b BLOB); INSERT INTO Bag VALUES (NULL)");
  OK(entable_create_function(world, &function));
  const entable_value bytes = {ENTABLE_BLOB, {.blob = {"\xff\0\xfe", 3}}};
  OK(entable_query(world, "INSERT INTO Bag VALUES (?)", &bytes, 1, NULL));
  entable_result* result = NULL;
  OK(entable_query(world, "SELECT first_bytes(b, 2) FROM Bag", NULL, 0, &result));
  const entable_value first = Cell(result, 1, 0);
  CHECK(Cell(result, 0, 0).type == ENTABLE_NULL && tally.calls == 1);
  CHECK(first.type == ENTABLE_BLOB && first.as.blob.size == 2 &&
        memcmp(first.as.blob.data, "\xff", 2) == 0);
  entable_result_free(result);
  CHECK(entable_query(world, "UPDATE Bag SET b = first_bytes(b, -1)", NULL, 0, NULL) ==
        ENTABLE_HOST);
  CHECK(strstr(entable_last_error()->message, "first_bytes failed: a count is not negative"));

  function.result = ENTABLE_OBJECT;
  CHECK(entable_create_function(world, &function) == ENTABLE_INVALID_ARGUMENT &&
        tally.releases == 1);
  function.result = ENTABLE_TEXT;
  OK(entable_create_function(world, &function));
  CHECK(entable_query(world, "SELECT first_bytes(b, 1) FROM Bag", NULL, 0, NULL) ==
        ENTABLE_TYPE_MISMATCH);
  entable_close(world);
  CHECK(tally.releases == 3);
}

static entable_status Grow(void* data, entable_world* world) {
  Tally* tally = data;
  ++tally->calls;
  if (tally->statement != NULL) return entable_run(tally->statement, NULL, 0, NULL);
  return entable_query(world, "UPDATE C SET n = n + 1", NULL, 0, NULL);
}

static entable_status CountEntered(void* data, const entable_result* entered,
                                   const entable_result* left) {
  size_t rows = 0;
  OK(entable_result_size(left, &rows, NULL));
  OK(entable_result_size(entered, &rows, NULL));
  ((Tally*)data)->entered += rows;
  return ((Tally*)data)->entered > 1 ? entable_fail("enough") : ENTABLE_OK;
}

static void SystemsAndSubscriptionsCallBackInForksToo(void) {
  Tally tally = {0};
  entable_world* world =
      Open("CREATE COMPONENT C (n BIGINT CHECK (n < 9)); INSERT INTO C VALUES (0), (1)");
  const entable_system system = {
      .name = "grow", .run = Grow, .data = &tally, .release = CountRelease};
  OK(entable_add_system(world, &system));
  entable_subscription* subscription = NULL;
  OK(entable_subscribe(world, "SELECT entity FROM C WHERE n > 1", NULL, 0, CountEntered, &tally,
                       CountRelease, &subscription));
  entable_world* fork = NULL;
  entable_world* snapshot = NULL;
  OK(entable_fork(world, &fork));
  OK(entable_snapshot(world, &snapshot));
  OK(entable_query(fork, "TICK 3", NULL, 0, NULL));
  CHECK(entable_query(snapshot, "TICK", NULL, 0, NULL) == ENTABLE_NOT_ALLOWED);
  CHECK(Bigint(fork, "SELECT max(n) FROM C") == 4 && Bigint(world, "SELECT max(n) FROM C") == 1);

  OK(entable_query(world, "TICK", NULL, 0, NULL));
  OK(entable_subscription_status(subscription));
  OK(entable_prepare(world, "UPDATE C SET n = n + 5", &tally.statement));
  OK(entable_query(world, "TICK", NULL, 0, NULL));
  CHECK(tally.entered == 2 && entable_subscription_status(subscription) == ENTABLE_HOST);
  CHECK(entable_query(world, "TICK", NULL, 0, NULL) == ENTABLE_CONSTRAINT);
  entable_statement_free(tally.statement);
  entable_subscription_free(subscription);
  MISUSE(entable_subscription_status(subscription));
  entable_close(world);
  entable_close(snapshot);
  CHECK(tally.releases == 1);
  entable_close(fork);
  CHECK(tally.releases == 2 && tally.calls == 6);
}

static void LimitsHoldAndASavedWorldIsMerged(void) {
  const entable_limits limits = {.memory_limit = 1 << 24, .timeout_ms = 60000};
  entable_world* world = NULL;
  OK(entable_open_limited(0, &limits, &world));
  CHECK(entable_query(world, "SET timeout_ms = 0", NULL, 0, NULL) == ENTABLE_NOT_ALLOWED);
  CHECK(entable_query(world, "CREATE COMPONENT Big AS SELECT i FROM range(10000000)", NULL, 0,
                      NULL) == ENTABLE_OUT_OF_MEMORY);
  OK(entable_query(world, "CREATE COMPONENT C AS SELECT i FROM range(5)", NULL, 0, NULL));
  entable_result* saved = NULL;
  const void* bytes = NULL;
  size_t size = 0;
  OK(entable_save(world, &saved));
  OK(entable_result_bytes(saved, &bytes, &size));
  OK(entable_merge(world, bytes, size, NULL));
  CHECK(Bigint(world, "SELECT sum(i) FROM C") == 20);
  entable_result_free(saved);
  entable_close(world);
}

int main(void) {
  CHECK(entable_last_error()->status == ENTABLE_OK && strchr(entable_version(), '.'));
  ValuesOfEveryTypeComeBackAndOutliveTheWorld();
  ErrorsSayWhatAndWhere();
  StatementsReportChangesWarningsAndTransactions();
  BadHandlesAndArgumentsAreErrors();
  AnArrowColumnOutlivesAllThatItCameFrom();
  ArrowStreamsGoInWhollyOrNotAtAll();
  AWorldIsSavedToMemoryAndLoadedReadOnly();
  AFunctionTakesBlobsAndMayFail();
  SystemsAndSubscriptionsCallBackInForksToo();
  LimitsHoldAndASavedWorldIsMerged();
  AnotherThreadIsRefusedButMayCancel(false);
  AnotherThreadIsRefusedButMayCancel(true);
  return failures == 0 ? 0 : 1;
}
