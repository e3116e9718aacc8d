"""A lesson's text and code as they suit a reader who cannot run them."""

import ast
import re

from markdown_it import MarkdownIt

SENTENCE_END = re.compile(r"(?<=[.?!])\s+|(?<=\.\*\*)\s+")
RUN = re.compile(r"\b[Rr]un\b")
CELL = re.compile(r"\bcells?\b")
NOTEBOOK_ONLY = ("Shift+Enter", "solution()")
BLANK = re.compile(r"^[^#\n]*(= |: |return )\.\.\.(?![.\w])", re.MULTILINE)


def without_running_instructions(source: str) -> str:
    """Markdown without the sentences that say to run a cell. Only paragraphs are changed.

    >>> without_running_instructions("What is 2 + 2? Fill it in, and run the cell.")
    'What is 2 + 2?'
    """
    lines = source.split("\n")
    for token in reversed(MarkdownIt("js-default").parse(source)):
        if token.type != "paragraph_open" or token.level > 0 or not token.map:
            continue
        start, end = token.map
        sentences = SENTENCE_END.split("\n".join(lines[start:end]))
        kept = [sentence for sentence in sentences if not _needs_a_kernel(sentence)]
        if kept != sentences:
            lines[start:end] = [" ".join(kept)]
    return "\n".join(lines)


def _needs_a_kernel(sentence: str) -> bool:
    if any(words in sentence for words in NOTEBOOK_ONLY):
        return True
    return bool(RUN.search(sentence) and CELL.search(sentence))


def without_imports(code: str) -> str:
    """Code without the imports at its top level."""
    try:
        statements = ast.parse(code).body
    except SyntaxError:  # it has an IPython magic
        return code
    imports: set[int] = set()
    others: set[int] = set()
    for statement in statements:
        span = range(statement.lineno, (statement.end_lineno or statement.lineno) + 1)
        if isinstance(statement, ast.Import | ast.ImportFrom):
            imports.update(span)
        else:
            others.update(span)
    if not others:
        return ""
    dropped = imports - others
    lines = enumerate(code.split("\n"), start=1)
    return "\n".join(line for number, line in lines if number not in dropped).strip()


def is_answer_box(code: str) -> bool:
    """Whether a cell is only a place to type an answer. A function to finish is more than that."""
    return bool(BLANK.search(code)) and "def " not in code


def solution_markdown(solution: str) -> str:
    """What ``solution()`` printed, with a worked function set as code."""
    if not solution.startswith("def "):
        return solution
    code, _, why = solution.rpartition("\n\n")
    return f"```python\n{code}\n```\n\n{why}"
