"""Climbs a prompt for a small language model, and proves it on examples that the proposer never saw.

The task is to say which of Python's modules a line of documentation comes from. It needs `transformers` and `torch`,
and downloads google/flan-t5-small.
"""

import inspect
import math
import os
import re
from collections.abc import Callable

from transformers import AutoModelForSeq2SeqLM, AutoTokenizer

import palo

MODEL = "google/flan-t5-small"
tokenizer, model = AutoTokenizer.from_pretrained(MODEL), AutoModelForSeq2SeqLM.from_pretrained(MODEL)


def first_lines(module: object) -> list[str]:
    texts = [inspect.getdoc(it) for name, it in inspect.getmembers(module, inspect.isroutine) if name[0] != "_"]
    return sorted({text.splitlines()[0] for text in texts if text and len(text.splitlines()[0].split()) > 4})


examples = [(line, "math") for line in first_lines(math)] + [(line, "system") for line in first_lines(os)]


def is_right(prompt: str, example: tuple[str, str]) -> bool:
    line, topic = example
    answer = model.generate(**tokenizer(prompt.format(line=line), return_tensors="pt"), max_new_tokens=4)[0]
    return bool(re.search(topic, tokenizer.decode(answer), re.IGNORECASE))


# A language model could write these edits, from the mistakes in the history.
EDITS: list[Callable[[str], str]] = [
    lambda prompt: "You are an expert programmer. " + prompt,
    lambda prompt: prompt + "\nOPTIONS:\n- math\n- operating system",
    lambda prompt: prompt + "\nThink carefully.",
    lambda prompt: prompt.replace("What is this about?", "Which topic is this function about?"),
    lambda prompt: prompt.replace("{line}", 'Function: "{line}"'),
    lambda prompt: prompt.replace("- operating system", "- files, processes and the operating system"),
]


def edit(prompt: str, history: list[palo.Version[str]]) -> str:
    return EDITS[len(history) - 1](prompt)


start = "{line}\nWhat is this about? Is it math or system?"
verdict = palo.climb(start, is_right, examples, propose=edit, tries=len(EDITS), range=(0, 1), budget=800, hold_back=0.5)
print(verdict)
