import numpy as np
import pytest
import satl
from numpy.testing import assert_allclose, assert_array_equal

LABELS = 10 * (np.arange(200) % 4)


def simulate_rows(width):
    random = np.random.default_rng(width)
    states = np.eye(4)[LABELS // 10] + 0.02 * random.normal(size=(len(LABELS), 4))
    return states @ random.normal(size=(4, width))


@pytest.mark.parametrize("two_step", [False, True])
def test_fit_labels_the_unlabelled_rows(two_step):
    source, target = simulate_rows(20), np.asfortranarray(simulate_rows(30), np.float32)
    target_labels = np.where(np.arange(200) < 40, LABELS, -1)
    model = satl.Cdspp(axes=3, two_step=two_step).fit(source, LABELS, target, target_labels)
    assert_array_equal(model.predict(target), LABELS)
    assert_array_equal(model.classes_, [0, 10, 20, 30])
    points = model.transform_source(source), model.transform_target(target)
    assert [rows.shape for rows in points] == [(200, 3)] * 2
    assert_allclose(np.linalg.norm(points, axis=2), 1)
    assert_array_equal(LABELS[(points[1] @ points[0].T).argmax(axis=1)], LABELS)


def test_invalid_input_is_named():
    rows = simulate_rows(5)
    with pytest.raises(satl.Error, match="not fitted"):
        satl.Cdspp().predict(rows)
    with pytest.raises(ValueError, match="alpha"):
        satl.Cdspp(alpha=-1).fit(rows, LABELS, rows, LABELS)
    with pytest.raises(ValueError, match="target_labels must be a vector of integers"):
        satl.Cdspp().fit(rows, LABELS, rows, LABELS / 3)
    with pytest.raises(ValueError, match="source must have 2 dimensions"):
        satl.Cdspp().fit(rows[0], LABELS, rows, LABELS)
    with pytest.raises(ValueError, match="target"):
        satl.Cdspp().fit(rows, LABELS, rows, LABELS).predict(rows[:, :4])
