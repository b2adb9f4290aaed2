// An editor's inspector. It knows no component beforehand: it asks the world for an entity's
// components and fields, edits any of them by name, clones, and undoes.
#include <entable/entable_c.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { kMostBytes = 1024 };

static entable_world* world;
static int steps;  // that can be undone

static void check(entable_status status) {
  if (status == ENTABLE_OK) return;
  fprintf(stderr, "%s\n", entable_last_error()->description);
  exit(EXIT_FAILURE);
}

static entable_value text(const char* value) {
  return (entable_value){.type = ENTABLE_TEXT, .as.text = {value, strlen(value)}};
}

static entable_value cell(const entable_result* result, size_t row, size_t column) {
  entable_value value;
  check(entable_result_value(result, row, column, &value));
  return value;
}

// Has SQL write a statement, so that names are quoted whatever they hold. In `form`, $1 is the
// entity, and @C, @F and @T are the component, the field and its type.
static entable_status run_on_field(const char* form, entable_value component, entable_value field,
                                   const entable_value* values, size_t count,
                                   entable_result** result) {
  const entable_value names[] = {text(form), component, field};
  entable_result* written = NULL;
  check(
      entable_query(world,
                    "SELECT string_agg(CASE substr(part, 1, 1)"
                    "  WHEN 'C' THEN '\"' || replace(component, '\"', '\"\"') || '\"'"
                    "  WHEN 'F' THEN '\"' || replace(name, '\"', '\"\"') || '\"'"
                    "  WHEN 'T' THEN '\"' || replace(type, '\"', '\"\"') || '\"'"
                    "  ELSE substr(part, 1, 1) END || substr(part, 2), '' ORDER BY i) "
                    "FROM sys.fields, (SELECT i, split_part($1, '@', i) AS part FROM range(1, 9)) "
                    "WHERE component = $2 AND name = $3",
                    names, 3, &written));
  const entable_value sql = cell(written, 0, 0);
  char ended[kMostBytes];
  const bool fits = sql.type == ENTABLE_TEXT && sql.as.text.size < sizeof ended;
  if (fits) snprintf(ended, sizeof ended, "%.*s", (int)sql.as.text.size, sql.as.text.data);
  entable_result_free(written);
  if (!fits) return entable_fail("there is no such field");
  return entable_query(world, ended, values, count, result);
}

static void show(entable_value entity) {
  entable_result* fields = NULL;
  check(entable_query(world,
                      "SELECT c.name, f.name FROM components(?) c"
                      " LEFT JOIN sys.fields f ON f.component = c.name ORDER BY c.name, f.position",
                      &entity, 1, &fields));
  size_t count = 0;
  check(entable_result_size(fields, &count, NULL));
  printf("#%u\n", (unsigned)(entity.as.entity >> 32));
  for (size_t i = 0; i < count; ++i) {
    const entable_value component = cell(fields, i, 0);
    const entable_value field = cell(fields, i, 1);
    printf("  %.*s", (int)component.as.text.size, component.as.text.data);
    if (field.type != ENTABLE_NULL) {
      entable_result* found = NULL;
      check(run_on_field("SELECT coalesce(($1->@C.@F)::TEXT, 'NULL')", component, field, &entity, 1,
                         &found));
      const entable_text value = cell(found, 0, 0).as.text;
      printf(".%.*s = %.*s", (int)field.as.text.size, field.as.text.data, (int)value.size,
             value.data);
      entable_result_free(found);
    }
    printf("\n");
  }
  entable_result_free(fields);
}

static void with_step(const char* verb) {
  char sql[64];
  snprintf(sql, sizeof sql, "%s step%d", verb, steps);
  check(entable_query(world, sql, NULL, 0, NULL));
}

// `typed` is what the user has typed into the field's box.
static void edit(entable_value entity, const char* component, const char* field,
                 const char* typed) {
  const entable_value values[] = {entity, text(typed)};
  with_step("SNAPSHOT");
  if (run_on_field("UPDATE @C SET @F = CAST($2 AS @T) WHERE entity = $1", text(component),
                   text(field), values, 2, NULL) == ENTABLE_OK) {
    ++steps;
    return;
  }
  printf("refused: %s\n", entable_last_error()->message);
  with_step("DROP SNAPSHOT");
}

static entable_value duplicate(entable_value entity) {
  entable_result* made = NULL;
  with_step("SNAPSHOT");
  check(entable_query(world, "CLONE {} WHERE entity = ?", &entity, 1, &made));
  ++steps;
  const entable_value copy = cell(made, 0, 1);
  entable_result_free(made);
  printf("#%u is a copy\n", (unsigned)(copy.as.entity >> 32));
  return copy;
}

static void undo(void) {
  --steps;
  with_step("RESTORE");
  with_step("DROP SNAPSHOT");
  printf("undone\n");
}

int main(void) {
  // The game's side. Nothing above knows any of these names.
  check(entable_open(0, &world));
  check(entable_query(world,
                      "CREATE TYPE Mood AS ENUM ('idle', 'hunt', 'flee');"
                      "CREATE COMPONENT Wolf (pos VEC2, mood Mood DEFAULT 'idle', name TEXT);"
                      "CREATE COMPONENT Leader;"
                      "INSERT INTO {Wolf, Leader} (pos, name) VALUES ((1, 2), 'Grey');"
                      "INSERT INTO Wolf (pos) VALUES ((5, 5))",
                      NULL, 0, NULL));
  const entable_value selected = {.type = ENTABLE_ENTITY, .as.entity = UINT64_C(1) << 32};

  edit(selected, "Wolf", "pos.y", "7.5");
  edit(selected, "Wolf", "mood", "flee");
  show(selected);
  edit(selected, "Wolf", "mood", "sulk");
  show(duplicate(selected));
  undo();
  undo();
  show(selected);
  entable_close(world);
  return EXIT_SUCCESS;
}
