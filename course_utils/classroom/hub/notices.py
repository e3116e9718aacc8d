"""nbgrader's commands that list, fetch and submit, which also tell a student the due date."""

from pathlib import Path

from nbgrader.exchange.default import ExchangeFetchAssignment, ExchangeList, ExchangeSubmit

from ...base.errors import InputError
from ...grading.times import parse_utc
from ..student.due_dates import due_notice, find_due_date


class ListWithDates(ExchangeList):
    """For ``ExchangeFactory.list``."""

    def format_outbound_assignment(self, info: dict[str, str]) -> str:
        line = super().format_outbound_assignment(info)
        notice = due_notice(Path(info["assignment_id"]))
        return f"{line}\n    {notice}".rstrip()


class FetchWithDate(ExchangeFetchAssignment):
    """For ``ExchangeFactory.fetch_assignment``."""

    def copy_files(self) -> None:
        super().copy_files()
        notice = due_notice(Path(self.dest_path))
        if notice:
            self.log.info("%s", notice)


class SubmitWithReceipt(ExchangeSubmit):
    """For ``ExchangeFactory.submit``."""

    def copy_files(self) -> None:
        super().copy_files()
        try:
            due_date = find_due_date(Path(self.src_path))
        except InputError as error:  # the work is in, all the same
            self.log.warning("%s", error)
            return
        time = parse_utc(self.timestamp, self.timezone)
        if due_date is None or time is None:
            return
        if due_date.lateness(time):
            self.log.warning("%s", due_date.receipt(time))
        else:
            self.log.info("%s", due_date.receipt(time))
