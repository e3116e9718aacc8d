"""The regions of a master that students never see: solutions, hidden tests and mark schemes."""

from nbformat import NotebookNode
from nbgrader import utils
from nbgrader.preprocessors import ClearHiddenTests, ClearMarkScheme, ClearSolutions
from traitlets.config import Config


class Regions:
    """The markers that the course's configuration sets. ``ends`` has each closing one."""

    def __init__(self, config: Config) -> None:
        solutions = ClearSolutions(config=config)
        tests = ClearHiddenTests(config=config)
        schemes = ClearMarkScheme(config=config)
        self.begin_solution: str = solutions.begin_solution_delimeter
        self.ends: dict[str, str] = {
            solutions.begin_solution_delimeter: solutions.end_solution_delimeter,
            tests.begin_test_delimeter: tests.end_test_delimeter,
            schemes.begin_mark_scheme_delimeter: schemes.end_mark_scheme_delimeter,
        }

    def public_text(self, cell: NotebookNode) -> str:
        """What students see of a cell. An answer cell with no markers is all solution."""
        if utils.is_solution(cell) and self.begin_solution not in cell.source:
            return ""
        lines = []
        is_inside = False
        for line in cell.source.split("\n"):
            if any(begin in line for begin in self.ends):
                is_inside = True
            elif any(end in line for end in self.ends.values()):
                is_inside = False
            elif not is_inside:
                lines.append(line)
        return "\n".join(lines)

    def are_in(self, content: bytes) -> bool:
        """Whether a file has such a region, as any copy or export of a master has."""
        return any(begin.encode() in content for begin in self.ends)
