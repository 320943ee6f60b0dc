"""Two ways to order vertices. Plain Python, which `compiled` hands to numba for large graphs."""

import heapq

import numpy as np

from exact.base.numbers import Integers


def greedy(
    n: int, edges: Integers, by_fill: bool, max_width: int, max_work: float
) -> tuple[Integers, Integers]:
    """Eliminate the vertex of least degree, or that adds the fewest edges, until a limit stops it.

    Eliminating a vertex joins its neighbours to each other. Ties go to the lowest vertex. Returns
    the vertices eliminated, in order, and the edges among the others.
    """
    joined = {-1}
    first, following, target = [-1] * n, [-1], [-1]
    degree, score, gone = [0] * n, [-1] * n, [False] * n
    heap = [0][:0]

    def pair(u: int, v: int) -> int:
        return u * n + v if u < v else v * n + u

    def join(u: int, v: int) -> None:
        joined.add(pair(u, v))
        for here, there in ((u, v), (v, u)):
            following.append(first[here])
            first[here] = len(target)
            target.append(there)
            degree[here] += 1

    def list_neighbours(v: int, found: list[int]) -> None:
        found.clear()
        link, previous = first[v], -1
        while link >= 0:
            if not gone[target[link]]:
                found.append(target[link])
                previous = link
            elif previous < 0:
                first[v] = following[link]
            else:
                following[previous] = following[link]
            link = following[link]

    for e in range(len(edges)):
        join(int(edges[e, 0]), int(edges[e, 1]))
    order, around, changed = heap.copy(), heap.copy(), list(range(n))
    work = 0.0
    while True:
        for u in changed:
            before, score[u] = score[u], -1
            if degree[u] <= max_width:
                score[u] = degree[u]
                if by_fill:
                    list_neighbours(u, around)
                    score[u] = 0
                    for i in range(len(around)):
                        for j in range(i):
                            score[u] += pair(around[i], around[j]) not in joined
                if score[u] != before:
                    heapq.heappush(heap, score[u] * n + u)
        while heap and score[heap[0] % n] != heap[0] // n:
            heapq.heappop(heap)
        if not heap or work + 2.0 ** degree[heap[0] % n] > max_work:
            break
        v = heapq.heappop(heap) % n
        work += 2.0 ** degree[v]
        order.append(v)
        gone[v], score[v] = True, -1
        list_neighbours(v, changed)
        for i, u in enumerate(changed):
            degree[u] -= 1
            for j in range(i):
                if pair(u, changed[j]) in joined:
                    continue
                if by_fill and degree[u] <= max_width:
                    list_neighbours(u, around)
                    for common in around:
                        if score[common] > 0 and pair(common, changed[j]) in joined:
                            score[common] -= 1
                            heapq.heappush(heap, score[common] * n + common)
                join(u, changed[j])

    left = heap[:0]
    for link in range(1, len(target), 2):
        if not (gone[target[link]] or gone[target[link + 1]]):
            left.append(target[link])
            left.append(target[link + 1])
    return np.array(order, np.int64), np.array(left, np.int64).reshape(-1, 2)


def sweep(start: Integers, neighbours: Integers, seed: int, from_side: bool) -> Integers:
    """Breadth-first order of each component, from the vertex or the side farthest from a seed."""
    n = len(start) - 1
    order, level = np.empty(n, np.int64), np.full(n, -1)

    def spread(head: int, tail: int) -> int:
        while head < tail:
            v = order[head]
            head += 1
            for link in range(start[v], start[v + 1]):
                if level[neighbours[link]] < 0:
                    level[neighbours[link]] = level[v] + 1
                    order[tail] = neighbours[link]
                    tail += 1
        return tail

    done = 0
    for offset in range(n):
        root = (seed + offset) % n
        if level[root] >= 0:
            continue
        order[done], level[root] = root, 0
        end = spread(done, done + 1)
        far = end - 1
        while from_side and far > done and level[order[far - 1]] == level[order[far]]:
            far -= 1
        for i in range(done, end):
            level[order[i]] = -1
        for i in range(end - far):
            order[done + i] = order[far + i]
            level[order[done + i]] = 0
        done = spread(done, done + end - far)
    return order
