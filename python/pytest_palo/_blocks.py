"""Blocks of tests that stay together, and sorting that keeps them so. A test is known by its place in pytest's order."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple


class Block(NamedTuple):
    start: int
    end: int
    # Whether its parts also keep their order.
    is_ordered: bool


def nested(wanted: Iterable[tuple[int, int]]) -> list[Block]:
    """Blocks that nest, outer ones first, and keep together the tests of each span that is wanted."""
    blocks: list[Block] = []
    for spans in overlapping(sorted({it for it in wanted if it[1] - it[0] > 1}, key=lambda it: (it[0], -it[1]))):
        edges = sorted({edge for span in spans for edge in span})
        if spans[0] == (edges[0], edges[-1]):
            blocks += [Block(*spans[0], False), *nested(spans[1:])]
        else:
            # No span holds the rest, so tests move only between one edge and the next.
            blocks.append(Block(edges[0], edges[-1], True))
            blocks += [Block(edge, edges[number + 1], False) for number, edge in enumerate(edges[:-1])]
    return blocks


def overlapping(spans: list[tuple[int, int]]) -> list[list[tuple[int, int]]]:
    groups: list[list[tuple[int, int]]] = []
    end = 0
    for span in spans:
        if span[0] >= end:
            groups.append([])
        groups[-1].append(span)
        end = max(end, span[1])
    return groups


def arranged(ranks: Sequence[float], blocks: Sequence[Block], chains: Sequence[Sequence[int]]) -> list[int]:
    """The tests by rank, with each block where its first test would be. A test brings those before it in a chain."""
    waiting = list(reversed(blocks))
    links: dict[int, list[int]] = {}
    for number, chain in enumerate(chains):
        for test in chain:
            links.setdefault(test, []).append(number)

    def parts(block: Block) -> Iterator[list[int]]:
        place = block.start
        while place < block.end:
            part = arrange(waiting.pop()) if waiting and waiting[-1].start == place else [place]
            place += len(part)
            yield part

    def arrange(block: Block) -> list[int]:
        ranked: list[tuple[float, list[int]]] = []
        due: dict[int, float] = {}
        for part in reversed(list(parts(block))):
            linked = {chain for test in part for chain in links.get(test, ())}
            rank = min([*(ranks[test] for test in part), *(due[chain] for chain in linked if chain in due)])
            due.update(dict.fromkeys(linked, rank))
            ranked.append((0 if block.is_ordered else rank, part))
        return [test for _, part in sorted(ranked) for test in part]

    return arrange(Block(0, len(ranks), False))
