"""Holds each distinct value once, and packs them for static/unpacking.js to unpack."""

import base64
import json
import zlib
from collections.abc import Hashable
from typing import Any
from weakref import WeakKeyDictionary

import numpy as np
from numpy.typing import NDArray

from polyteach.widgets.engine.live import Live

THIN = 24  # A matrix with no more rows or columns than this keeps all its digits.


class Packer:
    """Three numbered lists: integer arrays, float arrays, and values that JSON can hold."""

    def __init__(self) -> None:
        self._integers: dict[bytes, int] = {}
        self._floats: dict[bytes, int] = {}
        self._values: dict[Hashable, int] = {}
        self._formulas: WeakKeyDictionary[Live, int] = WeakKeyDictionary()
        self.size = 0  # Of the arrays, in bytes

    def integers(self, array: Any) -> int:
        return self._number(self._integers, np.asarray(array, dtype="<i4").tobytes())

    def floats(self, array: Any) -> int:
        return self._number(self._floats, np.asarray(array, dtype="<f8").tobytes())

    def value(self, value: Hashable) -> int:
        return self._values.setdefault(value, len(self._values))

    def formula(self, number: Live | NDArray[np.float64]) -> int:
        """The value (operation, operand, …), each operand being the number of another formula."""
        if not isinstance(number, Live):
            return self.value(("constant", self.floats(number)))
        if number not in self._formulas:  # A recurrence meets the same operands again and again.
            self._formulas[number] = self._write(number)
        return self._formulas[number]

    def _write(self, number: Live) -> int:
        operands = number.operands
        if number.operation == "matmul" and operands[0].ndim == 2 and min(operands[0].shape) > THIN:
            # Rounded, a matrix packs to half the size. It then multiplies only the drag itself.
            matrix, vector = operands
            rounded = (np.ascontiguousarray(matrix).view(np.int64) >> 32 << 32).view(float)
            change = self.value(("matmul", *map(self.formula, (rounded, vector - vector.value))))
            return self.value(("add", self.formula(number.value), change))
        return self.value((number.operation, *map(self.formula, operands)))

    def pack(self, **header: Any) -> str:
        """Everything, as attributes for an HTML element."""
        header |= {
            "integers": [len(array) // 4 for array in self._integers],
            "floats": [len(array) // 8 for array in self._floats],
            "values": list(self._values),
        }
        # The third differences of a smooth curve are tiny. Folding the sign into the lowest
        # bit leaves their upper bytes zero, and those pack to almost nothing.
        integers = np.frombuffer(b"".join(self._integers), "<i4")
        bends = np.diff(integers, 3, prepend=np.zeros(3, "<i4"))
        parts = {
            "header": zlib.compress(json.dumps(header, separators=(",", ":")).encode()),
            "integers": _deflate((bends << 1) ^ (bends >> 31)),
            "floats": _deflate(np.frombuffer(b"".join(self._floats), "<f8")),
        }
        return " ".join(f'data-{k}="{base64.b64encode(v).decode()}"' for k, v in parts.items())

    def _number(self, known: dict[bytes, int], array: bytes) -> int:
        count = len(known)
        number = known.setdefault(array, count)
        self.size += len(array) * (number == count)
        return number


def _deflate(array: NDArray[Any]) -> bytes:
    """Compress all the numbers' first bytes, then all their second bytes, and so on."""
    planes = array.view(np.uint8).reshape(-1, array.itemsize).T.tobytes()
    packer = zlib.compressobj(strategy=zlib.Z_RLE)
    return packer.compress(planes) + packer.flush()
