// Drops three balls for a second, and prints where they are.
#include <entable/entable_c.h>
#include <stdio.h>
#include <stdlib.h>

static void check(entable_status status) {
  if (status == ENTABLE_OK) return;
  fprintf(stderr, "%s\n", entable_last_error()->description);
  exit(EXIT_FAILURE);
}

int main(void) {
  entable_world* world = NULL;
  check(entable_open(0, &world));
  check(entable_query(world,
                      "CREATE COMPONENT Ball (height DOUBLE, speed DOUBLE DEFAULT 0);"
                      "INSERT INTO Ball (height) VALUES (10), (20), (30)",
                      NULL, 0, NULL));

  entable_statement* fall = NULL;
  check(entable_prepare(
      world, "UPDATE Ball SET speed = speed + 9.81 * :dt, height = height - speed * :dt", &fall));
  const entable_value dt = {.type = ENTABLE_DOUBLE, .as.float64 = 0.01};
  for (int step = 0; step < 100; ++step) check(entable_run(fall, &dt, 1, NULL));
  entable_statement_free(fall);

  entable_result* balls = NULL;
  check(entable_query(world, "SELECT height FROM Ball ORDER BY height", NULL, 0, &balls));
  entable_close(world);

  size_t rows = 0;
  check(entable_result_size(balls, &rows, NULL));
  for (size_t row = 0; row < rows; ++row) {
    entable_value height;
    check(entable_result_value(balls, row, 0, &height));
    printf("%.1f m\n", height.as.float64);
  }
  entable_result_free(balls);
  return EXIT_SUCCESS;
}
