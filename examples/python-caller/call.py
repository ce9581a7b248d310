"""Calls matmul.mlir from Python.

mlirc -shared matmul.mlir && python3 call.py ./matmul.so
"""

import ctypes
import sys

import numpy as np

FloatPointer = ctypes.POINTER(ctypes.c_float)
libc = ctypes.CDLL(None)


class Matrix(ctypes.Structure):
    """The descriptor of a tensor<?x?xf32>. Strides count elements, not bytes."""

    _fields_ = (
        ("allocated", FloatPointer),
        ("aligned", FloatPointer),
        ("offset", ctypes.c_int64),
        ("sizes", ctypes.c_int64 * 2),
        ("strides", ctypes.c_int64 * 2),
    )


def describe(array: np.ndarray) -> Matrix:
    data = array.ctypes.data_as(FloatPointer)
    return Matrix(data, data, 0, array.shape, (array.shape[1], 1))


def matmul(library: ctypes.CDLL, a: np.ndarray, b: np.ndarray) -> np.ndarray:
    a, b = (np.ascontiguousarray(x, np.float32) for x in (a, b))
    result = Matrix()
    library._mlir_ciface_matmul(*(ctypes.byref(m) for m in (result, describe(a), describe(b))))
    product = np.ctypeslib.as_array(result.aligned, tuple(result.sizes)).copy()
    libc.free(result.allocated)
    return product


if __name__ == "__main__":
    a = np.arange(6).reshape(2, 3)
    print(matmul(ctypes.CDLL(sys.argv[1]), a, a.T))
