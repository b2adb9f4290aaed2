"""The agent models of examples/ in Mesa, as a contender that report.py can call."""

import json
import sys
import time
from collections.abc import Callable

import numpy as np
from mesa import Agent, Model
from mesa.experimental.continuous_space import ContinuousSpace, ContinuousSpaceAgent
from mesa.space import MultiGrid, SingleGrid

SEEDS = 3


class Bird(ContinuousSpaceAgent):  # type: ignore[misc]
    def __init__(self, space: ContinuousSpace, model: Model) -> None:
        super().__init__(space, model)
        self.position = model.rng.uniform(0, 150, 2)
        self.velocity = model.rng.uniform(-1, 1, 2)

    def step(self) -> None:
        others, distances = self.get_neighbors_in_radius(15)
        if others:
            gaps = self.space.calculate_difference_vector(self.position, agents=others)
            turn = 0.03 * gaps.sum(axis=0) - 0.015 * gaps[distances < 1].sum(axis=0)
            turn += 0.05 * sum(other.velocity for other in others)
            self.velocity = self.velocity + turn / len(others)
        self.velocity /= np.linalg.norm(self.velocity)
        self.position = self.position + self.velocity


def flocking(model: Model) -> float:
    space = ContinuousSpace([[0, 150], [0, 150]], torus=True, random=model.random, n_agents=400)
    birds = [Bird(space, model) for _ in range(400)]
    for _ in range(100):
        model.agents.shuffle_do("step")
    return sum(len(bird.get_neighbors_in_radius(15)[0]) for bird in birds) / 400


class Resident(Agent):  # type: ignore[misc]
    def __init__(self, model: Model, team: int) -> None:
        super().__init__(model)
        self.team = team

    def friends(self) -> int:
        around = self.model.grid.iter_neighbors(self.pos, moore=True, radius=2)
        return sum(other.team == self.team for other in around)

    def step(self) -> None:
        if self.friends() < 8:
            self.model.grid.move_to_empty(self)


def schelling(model: Model) -> float:
    model.grid = SingleGrid(100, 100, torus=False)
    for i, cell in enumerate(model.random.sample(range(10_000), 8_000)):
        model.grid.place_agent(Resident(model, i % 2), divmod(cell, 100))
    for _ in range(20):
        model.agents.shuffle_do("step")
    return float(sum(agent.friends() for agent in model.agents) / 8_000)


class Animal(Agent):  # type: ignore[misc]
    meal: int
    least: int
    fertility: float

    def __init__(self, model: Model, cell: tuple[int, int], energy: float) -> None:
        super().__init__(model)
        self.energy = energy
        model.grid.place_agent(self, cell)

    def eat(self) -> bool:
        raise NotImplementedError

    def die(self) -> None:
        self.model.grid.remove_agent(self)
        self.remove()

    def step(self) -> None:
        grid = self.model.grid
        grid.move_agent(self, self.random.choice(grid.get_neighborhood(self.pos, moore=True)))
        self.energy += (self.meal if self.eat() else 0) - 1
        if self.energy < self.least:
            self.die()
        elif self.random.random() < self.fertility:
            self.energy /= 2
            type(self)(self.model, self.pos, self.energy)


class Sheep(Animal):
    meal, least, fertility = 5, 1, 0.4

    def eat(self) -> bool:
        if self.model.ripe_at[self.pos] > self.model.tick:
            return False
        self.model.ripe_at[self.pos] = self.model.tick + 10
        return True


class Wolf(Animal):
    meal, least, fertility = 13, 0, 0.2

    def eat(self) -> bool:
        sheep = [each for each in self.model.grid[self.pos] if isinstance(each, Sheep)]
        if sheep:
            self.random.choice(sheep).die()
        return bool(sheep)


def wolves(model: Model) -> float:
    random = model.random
    model.grid = MultiGrid(100, 100, torus=True)
    model.ripe_at = {
        divmod(cell, 100): 0 if random.random() < 0.5 else random.randint(1, 10)
        for cell in range(10_000)
    }
    for kind, count in ((Sheep, 1_000), (Wolf, 500)):
        for _ in range(count):
            kind(model, divmod(random.randrange(10_000), 100), random.randint(1, 2 * kind.meal))
    for tick in range(100):
        model.tick = tick
        model.agents_by_type[Sheep].shuffle_do("step")
        model.agents_by_type[Wolf].shuffle_do("step")
    return int(sum(tick <= 100 for tick in model.ripe_at.values()))


MODELS: dict[str, Callable[[Model], float]] = {
    "flocking": flocking,
    "schelling": schelling,
    "wolves": wolves,
}


def main() -> None:
    """Answers the two questions that report.py asks of a Google Benchmark program."""
    if "--benchmark_list_tests" in sys.argv:
        print("\n".join(MODELS))
        return
    name = next(name for name in MODELS if f"--benchmark_filter=^{name}/" in sys.argv)
    start = time.perf_counter()
    answer = sum(MODELS[name](Model(seed=seed)) for seed in range(SEEDS)) / SEEDS
    cost = (time.perf_counter() - start) * 1000 / SEEDS
    print(json.dumps({"benchmarks": [{"run_type": "iteration", "cost": cost, "answer": answer}]}))


if __name__ == "__main__":
    main()
