"""Problems of the Test Set for IVP Solvers (Mazzia and Magherini, 2008), with their published solutions."""

import numpy as np


def robertson(t, y, p):
    a, b, c = p[0] * y[0], 1e4 * y[1] * y[2], 3e7 * y[1] ** 2
    return [b - a, a - b - c, c]


ROBERTSON_END = [2.083340149701255e-8, 8.333360770334713e-14, 0.9999999791665050]

# The rate, the reactants and the products of each reaction. Species count from 1.
_POLLU = [
    (0.35, [1], [2, 3]), (26.6, [2, 4], [1]), (1.23e4, [2, 5], [1, 6]), (8.6e-4, [7], [5, 5, 8]),
    (8.2e-4, [7], [8]), (1.5e4, [6, 7], [5, 8]), (1.3e-4, [9], [5, 8, 10]), (2.4e4, [6, 9], [11]),
    (1.65e4, [2, 11], [1, 10, 12]), (9e3, [1, 11], [13]), (0.022, [13], [1, 11]), (1.2e4, [2, 10], [1, 14]),
    (1.88, [14], [5, 7]), (1.63e4, [1, 6], [15]), (4.8e6, [3], [4]), (3.5e-4, [4], [16]), (0.0175, [4], [3]),
    (1e8, [16], [6, 6]), (4.44e11, [16], [3]), (1.24e3, [6, 17], [5, 18]), (2.1, [19], [2]), (5.78, [19], [1, 3]),
    (0.0474, [1, 4], [19]), (1.78e3, [1, 19], [20]), (3.12, [20], [1, 19]),
]  # fmt: skip
POLLU_RATES = np.array([rate for rate, _, _ in _POLLU])
POLLU_NET = np.array([[made.count(k) - used.count(k) for _, used, made in _POLLU] for k in range(1, 21)], float)
POLLU_FIRST = np.array([used[0] - 1 for _, used, _ in _POLLU])
POLLU_SECOND = np.array([used[1] - 1 if used[1:] else 20 for _, used, _ in _POLLU])
POLLU_START = np.array([0, 0.2, 0, 0.04, 0, 0, 0.1, 0.3, 0.01, 0, 0, 0, 0, 0, 0, 0, 0.007, 0, 0, 0])
POLLU_END = [
    5.646255480022769e-2, 1.342484130422339e-1, 4.139734331099427e-9, 5.523140207484359e-3, 2.018977262302196e-7,
    1.464541863493966e-7, 7.784249118997964e-2, 3.245075353396018e-1, 7.494013383880406e-3, 1.622293157301561e-8,
    1.135863833257075e-8, 2.230505975721359e-3, 2.087162882798630e-4, 1.396921016840158e-5, 8.964884856898295e-3,
    4.352846369330103e-18, 6.899219696263405e-3, 1.007803037365946e-4, 1.772146513969984e-6, 5.682943292316392e-5,
]  # fmt: skip


def pollu(t, y, p, xp=np):
    return POLLU_NET @ (p * y[POLLU_FIRST] * xp.append(y, 1)[POLLU_SECOND])


def akzo_nobel(t, y):
    r1, r2, r3 = 18.7 * y[0] ** 4 * np.sqrt(y[1]), 0.58 * y[2] * y[3], 0.58 / 34.4 * y[0] * y[4]
    r4, r5 = 0.09 * y[0] * y[3] ** 2, 0.42 * y[5] ** 2 * np.sqrt(y[1])
    feed = 3.3 * (0.9 / 737 - y[1])
    slopes = [r2 - 2 * r1 - r3 - r4, feed - 0.5 * r1 - r4 - 0.5 * r5, r1 - r2 + r3, r3 - r2 - 2 * r4, r2 - r3 + r5]
    return np.array([*slopes, 115.83 * y[0] * y[3] - y[5]])


AKZO_NOBEL_START = [0.444, 0.00123, 0, 0.007, 0, 115.83 * 0.444 * 0.007]
AKZO_NOBEL_END = [
    1.150794920661702e-1, 1.203831471567715e-3, 1.611562887407974e-1,
    3.656156421249283e-4, 1.708010885264404e-2, 4.873531310307455e-3,
]  # fmt: skip
