import json
import threading

import numpy as np
import pytest

from cookbook.engine import trace as T


def test_nothing_is_kept_outside_a_recording():
    T.begin_run()
    T.locate(3, agent="rat")
    T.emit("bayes", prior=1)
    assert not T.tracing()
    with T.recording() as trace:
        assert T.tracing()
        T.emit("vfe")
    T.emit("bayes")
    assert trace.events == [T.Event("vfe", "", 0, 0, "", "agent", 0, {})]


def test_events_say_where_they_fell():
    with T.recording("run") as trace:
        T.begin_run()
        T.locate(4, agent="rat", bundle_id="abc")
        T.emit("bayes")
        T.locate(np.int64(5))
        T.emit("vfe")
        T.begin_run()
        T.emit("efe")
    assert [event[:7] for event in trace.events] == [
        ("bayes", "run", 0, 1, "abc", "rat", 4),
        ("vfe", "run", 1, 1, "abc", "rat", 5),
        ("efe", "run", 2, 2, "abc", "rat", 0),
    ]
    json.dumps(trace.events)


def test_values_are_plain_copies():
    belief = np.array([0.5, 0.5])
    with T.recording() as trace:
        T.emit("vfe", belief=belief, factors=(belief, [belief]), F=np.float64(2))
    belief[:] = 0
    expected = {"belief": [0.5, 0.5], "factors": [[0.5, 0.5], [[0.5, 0.5]]], "F": 2.0}
    assert json.loads(json.dumps(trace.events[0].values)) == expected


def test_a_large_array_is_kept_as_its_shape_and_range():
    with T.recording() as trace:
        T.emit("efe", G=np.arange(2000.0).reshape(2, 1000))
    assert trace.events[0].values["G"] == {"shape": [2, 1000], "min": 0, "max": 1999}


def test_events_past_the_limit_are_counted(monkeypatch):
    monkeypatch.setattr(T, "MAX_EVENTS", 2)
    with T.recording() as trace:
        for _ in range(5):
            T.emit("bayes")
    assert (len(trace.events), trace.dropped) == (2, 3)


def test_blocks_nest_and_unwind_after_an_error():
    with T.recording() as outer:
        with pytest.raises(KeyError), T.untraced():
            T.emit("hidden")
            raise KeyError
        with T.recording() as inner:
            T.emit("inner")
        T.emit("outer")
    assert [[e.equation_id for e in t.events] for t in (outer, inner)] == [["outer"], ["inner"]]


def test_another_threads_recording_is_its_own():
    def work():
        with T.recording():
            T.emit("bayes")

    with T.recording() as trace:
        thread = threading.Thread(target=work)
        thread.start()
        thread.join()
    assert trace.events == []
