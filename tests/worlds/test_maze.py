import numpy as np
import pytest

from cookbook.worlds import MAZES, Maze, Scenario
from tests.engine.discrete.brute_force import close


def test_the_mazes_run_from_small_to_large():
    shapes = [Maze(text).shape for text in MAZES.values()]
    assert len(shapes) >= 6 and (min(shapes), max(shapes)) == ((3, 3), (11, 11))


@pytest.mark.parametrize("name", MAZES)
def test_an_agent_with_the_goal_prior_takes_a_shortest_route(name):
    maze = Maze(MAZES[name])
    run = Scenario(maze.model(pull=1), maze.world(), steps=60).run()
    assert run.stopped[0] and run.duration[0] == maze.distance[maze.start]


def test_geometry():
    maze = Maze(
        """
        S.#.
        #.G#
    """.replace("\n", "\r\n")
    )
    assert maze.cells == [(0, 0), (0, 1), (0, 3), (1, 1), (1, 2)]
    assert maze.distance.tolist() == [3, 2, np.inf, 1, 0]
    assert maze.paint(np.arange(5), wall=-1).tolist() == [[0, 1, -1, 2], [-1, 3, 4, -1]]
    assert maze.world().layout["marks"] == ["start", "", "", "", "goal"]
    model = maze.model(pull=1)
    felt = [model.outcomes.labels[0][o] for o in model.A[0].argmax(axis=0)]
    assert felt[:3] == ["up+down+left", "up+right", "up+down+left+right"]
    assert np.isfinite(model.state_log_C[0]).all()


def test_noise_flips_each_side_and_slips_go_another_way():
    model = Maze("S.G").model(noise=0.1, slip=0.2)
    close(np.sort(model.A[0][:, 0])[-5:], np.array([0.9**3 * 0.1] * 4 + [0.9**4]))
    close(model.B[0][:, 1, 3], np.array([0.05, 0.15, 0.8]))
    assert model.B[0][2, 2].tolist() == [1] * 5
    close(Maze("S.G").model(noise=0.1, senses="place").A[0][:, 0], np.array([0.9, 0.05, 0.05]))


def test_a_lost_agent_cannot_tell_apart_places_that_feel_the_same():
    maze = Maze("#####\n.S..G")
    belief = Scenario(maze.model(lost=True), maze.world()).start().step().belief
    close(belief["place"], np.array([0, 1, 1, 1, 0]) / 3)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("..G", "no start"),
        ("S..", "no goal"),
        ("S#G", "no route"),
        ("S#\n#G", "no route"),
        ("SSG", "2 starts"),
        (" \n", "empty"),
        ("S.G\n..", "row 2 .* 2 tiles"),
        ("S.G\n.x.", "row 2, column 2 .* 'x'"),
        ("S" + "." * 2000 + "G", "limit"),
    ],
)
def test_a_bad_drawing(text, message):
    with pytest.raises(ValueError, match=message):
        Maze(text)
