"""Values of a predictor as a slider shows them."""

import numpy as np

from polyteach.core.variables import Predictor


def place_names(predictor: Predictor, numbers: np.ndarray) -> list[str]:
    """Evenly spaced fitted numbers in the user's units, with the digits that tell them apart.

    >>> place_names(Predictor("x"), np.array([-0.2512, 0.0, 0.2512]))
    ['−0.25', '0.00', '0.25']
    """
    values, step = predictor.decode(numbers), float(numbers[1] - numbers[0])
    if predictor.origin is not None:
        daily = predictor.unit == "days" and step >= 1
        return [str(v.astype("M8[D]" if daily else "M8[s]")).replace("T", " ") for v in values]
    places = max(1 - int(np.floor(np.log10(step))), 0) if step < 10 else 0
    return [f"{value:z.{places}f}".replace("-", "−") for value in values]
