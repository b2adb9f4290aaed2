"""The simulations in examples/ do what they say."""

import json

from command_case import ROOT, CommandCase


class ExamplesTest(CommandCase):
    def after(self, example: str, sql: str) -> list[float]:
        """The first row of `sql`, once the example has run."""
        script = (ROOT / "examples" / f"{example}.sql").read_text()
        request = json.dumps({"sql": f"{script}\n{sql}"})
        reply = json.loads(self.entable("--pipe", stdin=request + "\n").stdout)
        self.assertNotIn("error", reply)
        return list(reply["rows"][0])

    def test_the_game_is_played_and_its_last_second_replays(self) -> None:
        kills, xp, differences = self.after(
            "survivors",
            """SNAPSHOT first_time; RESTORE TICK 3550; TICK 50;
               SELECT Game.kills, xp, (SELECT count(*) FROM (
                   SELECT entity, * FROM {Position, Health}
                   EXCEPT SELECT entity, * FROM {Position, Health} AS OF SNAPSHOT first_time) d)
               FROM Hero""",
        )
        self.assertGreater(kills, 100)
        self.assertGreater(xp, 0)
        self.assertEqual(differences, 0)

    def test_boids_come_to_fly_alike(self) -> None:
        self.assertGreater(
            self.after(
                "boids",
                """SELECT avg((a.dx * b.dx + a.dy * b.dy) / 9) FROM Bird a JOIN Bird b
                   ON a.entity < b.entity AND distance(a.Position, b.Position) < Sky.sight""",
            )[0],
            0.7,
        )

    def test_the_agent_models_end_as_they_are_known_to(self) -> None:
        (neighbours,) = self.after(
            "flocking",
            """SELECT count(*) / 400.0 FROM Bird a JOIN Bird b
               ON a.entity <> b.entity AND distance(a.Position, b.Position, 150) <= 15""",
        )
        self.assertGreater(neighbours, 25)
        friends, cells = self.after(
            "schelling",
            """SELECT (SELECT avg(friends(Cell, team)) FROM {Cell, Agent}),
                      (SELECT count(*) FROM (SELECT DISTINCT x, y FROM Cell))""",
        )
        self.assertEqual((round(friends), cells), (16, 10_000))
        sheep, wolves = self.after(
            "wolves", "SELECT count(*), (SELECT count(*) FROM Wolf) FROM Sheep"
        )
        self.assertTrue(800 < sheep < 1900 and 1700 < wolves < 3300, (sheep, wolves))

    def test_the_epidemic_rises_and_falls_and_loses_nobody(self) -> None:
        days, whole, peak, last = self.after(
            "epidemic",
            """SELECT count(*), bool_and(susceptible + infected + recovered = 2000),
                      max(infected), arg_max(infected, day) FROM Curve""",
        )
        self.assertEqual((days, whole), (80, True))
        self.assertGreater(peak, 10 * max(last, 5))
