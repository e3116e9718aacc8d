"""Everything that follows from a lab's record and the roster. Nothing here reads a file."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import cached_property

from .counting import Counted, merged, version_that_counts
from .entries import (
    Chosen,
    Groups,
    Reassigned,
    Reported,
    Settled,
    SolutionsReturned,
    Timed,
    Version,
    Withdrawn,
)
from .hand_in_times import HandInTime, hand_in_time
from .hand_ins import HandIns
from .owners import GroupMembers, Match, follow_aliases, match, match_versions, with_logins
from .people import People

AFTER_SOLUTIONS = "it came after the worked solutions went out"


class Standings:
    """Whose each version is, and which counts for each student, as the record stands now.

    Attributes
    ----------
    versions
        Every version by id, in the order in which they were first entered.
    withdrawn
        The ids of those that count for nobody.
    matches
        The owners of each of the others, by id.
    counted
        By student, the version that counts.
    """

    def __init__(self, record: HandIns, people: People) -> None:
        self.record = record
        self.people = people
        self.versions = _versions(record.of_kind(Version))
        self.withdrawn = self._withdrawn()
        self.matches = self._matches(self.withdrawn)
        self.counted = self._counted()

    @property
    def groups(self) -> GroupMembers:
        sheets = self.record.of_kind(Groups)
        return sheets[-1].members if sheets else {}

    @property
    def unplaced(self) -> list[Version]:
        """The versions that are nobody's, and have not been withdrawn."""
        return [self.versions[key] for key, found in self.matches.items() if not found.students]

    def owners(self, version_id: str) -> tuple[str, ...]:
        return self.matches.get(version_id, Match()).students

    def owners_if_not_withdrawn(self, version_id: str) -> tuple[str, ...]:
        return self._matches(self.withdrawn - {version_id})[version_id].students

    def entered_under(self, student: str) -> list[Version]:
        """The versions that were this student's when they were entered, whoever's they are now."""
        return self._by_first_owner.get(student.casefold(), [])

    def upload(self, student: str) -> Version | None:
        """A student's own latest upload to an LMS, whose name their feedback has to take."""
        versions = self.counted[student].versions if student in self.counted else ()
        for version in reversed(versions):
            if version.lms and not self._is_anothers_upload(student, version):
                return version
        return None

    def time(self, student: str, version: Version, zone: str) -> HandInTime:
        """When one of a student's versions was handed in. The instructor's word comes first."""
        if version.id in self._given_times:
            return HandInTime(self._given_times[version.id].time)
        reports = self._reports.get(student.casefold(), [])
        return hand_in_time(version, self.counted[student].versions, reports, zone)

    def doubts(self, student: str) -> list[str]:
        """Why the record asks for a look at this student, apart from lateness."""
        doubts = list(self._doubts_of_ownership.get(student, ()))
        counted = self.counted.get(student)
        if counted:
            doubts += counted.doubts
            if self._came_after_solutions(counted.version):
                doubts.append(AFTER_SOLUTIONS)
        return doubts

    def unsettled(self, student: str, doubts: Iterable[str]) -> list[str]:
        """Those of the doubts that the instructor has not settled for the version that counts."""
        settled: set[str] = set()
        if student in self.counted:
            version_id = self.counted[student].version.id
            for entry in self._settled.get(version_id, ()):
                if self._is(entry.student, student):
                    settled.update(entry.reasons)
        return [doubt for doubt in doubts if doubt not in settled]

    def _is(self, stored_id: str, student: str) -> bool:
        return self.people.current_id(stored_id).casefold() == student.casefold()

    def _withdrawn(self) -> set[str]:
        withdrawn = set()
        for entry in self.record.entries:
            if isinstance(entry, Withdrawn):
                withdrawn.add(entry.version)
            elif isinstance(entry, Chosen | Reassigned):
                withdrawn.discard(entry.version)
        return withdrawn

    def _matches(self, withdrawn: set[str]) -> dict[str, Match]:
        given = {}
        for entry in self.record.of_kind(Reassigned):
            student = self.people.find(entry.student)
            if student:
                given[entry.version] = student.id
        versions = [each for each in self._with_logins.values() if each.id not in withdrawn]
        matches = match_versions(versions, self.people, self.groups, given)
        return matches | follow_aliases(self.record.of_kind(Version), matches)

    def _is_anothers_upload(self, student: str, version: Version) -> bool:
        """Whether the LMS holds it under the name of a classmate, who would get its feedback."""
        by_name = match(self._with_logins[version.id], self.people, self.groups)
        fitting = by_name.students + by_name.candidates
        return bool(fitting) and student not in fitting and not version.alias

    def _counted(self) -> dict[str, Counted]:
        by_student: dict[str, list[Version]] = defaultdict(list)
        for version in self.versions.values():
            for student in self.owners(version.id):
                by_student[student].append(replace(version, group=self.matches[version.id].group))
        choices = {}
        for choice in self.record.of_kind(Chosen):
            for student in self.owners(choice.version):
                if self._is(choice.student, student):
                    choices[student] = choice
        return {
            student: version_that_counts(versions, choices.get(student))
            for student, versions in sorted(by_student.items())
        }

    def _came_after_solutions(self, version: Version) -> bool:
        """Only the exchange's own time shows that work which was entered later came earlier."""
        arrived = version.entered
        if version.is_from_exchange and version.time:
            arrived = version.time
        return any(entry.entered < arrived for entry in self._solutions)

    @cached_property
    def _with_logins(self) -> dict[str, Version]:
        versions = with_logins(self.versions.values(), self.people, self.groups)
        return {version.id: version for version in versions}

    @cached_property
    def _by_first_owner(self) -> dict[str, list[Version]]:
        versions = defaultdict(list)
        for version in self.versions.values():
            versions[self.people.current_id(version.student).casefold()].append(version)
        return versions

    @cached_property
    def _solutions(self) -> list[SolutionsReturned]:
        return self.record.of_kind(SolutionsReturned)

    @cached_property
    def _doubts_of_ownership(self) -> dict[str, list[str]]:
        doubts = defaultdict(list)
        for version_id, found in self.matches.items():
            for student in found.candidates:
                whose = "may be someone else's" if student in found.students else "may be theirs"
                doubts[student].append(
                    f"version {version_id} {whose}, as {found.problem}: see `course hand-ins`"
                )
        return doubts

    @cached_property
    def _given_times(self) -> dict[str, Timed]:
        return {entry.version: entry for entry in self.record.of_kind(Timed)}

    @cached_property
    def _reports(self) -> dict[str, list[Reported]]:
        reports = defaultdict(list)
        for report in self.record.of_kind(Reported):
            reports[self.people.current_id(report.student).casefold()].append(report)
        return reports

    @cached_property
    def _settled(self) -> dict[str, list[Settled]]:
        settled = defaultdict(list)
        for entry in self.record.of_kind(Settled):
            settled[entry.version].append(entry)
        return settled


def _versions(entries: Sequence[Version]) -> dict[str, Version]:
    sightings = defaultdict(list)
    for entry in entries:
        sightings[entry.id].append(entry)
    return {version_id: merged(each) for version_id, each in sightings.items()}
