"""Fits scikit-learn's SVC(C=10) to all of MNIST, on pixels / 255.

usage: mnist_svm.py FOLDER
Prints JSON: the test error and the seconds to fit.
"""
import gzip
import json
import sys
import time

import numpy as np
from sklearn import svm


def read(part):
    def cells(name, header):
        with gzip.open(f"{sys.argv[1]}/{part}-{name}-ubyte.gz") as file:
            return np.frombuffer(file.read(), np.uint8, offset=header)

    return cells("images-idx3", 16).reshape(-1, 784) / 255, cells("labels-idx1", 8)


(x, y), (test_x, test_y) = read("train"), read("t10k")
start = time.perf_counter()
model = svm.SVC(C=10).fit(x, y)
seconds = time.perf_counter() - start
print(json.dumps({"error": np.mean(model.predict(test_x) != test_y), "seconds": round(seconds, 2)}))
