import numpy as np

from tracer.document.figures import Regions


def test_the_runs_cover_every_cell_once():
    regions = Regions(np.arange(4), np.arange(3), np.array([[0, 1, 0], [2, 2, 1]]))
    assert list(regions.runs()) == [(0, (0, 1), 0), (1, (1, 2), 0), (0, (2, 3), 0), (2, (0, 2), 1), (1, (2, 3), 1)]
