"""Whose each version is. It is worked out from the roster as it stands, whenever it is needed."""

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace

from ...base.words import normalise
from .entries import Version
from .people import People
from .student import ANONYMOUS

FITS_NOBODY = "it fits nobody on the roster"
NEEDS_A_ROSTER = "names from an LMS need a roster: run `course roster FILE`"

GroupMembers = dict[str, list[str]]


@dataclass(frozen=True)
class Match:
    """Whose a version is.

    ``students`` are one student, or a group's members, or nobody. ``problem`` says why it is
    nobody's, or why it may not be theirs. ``candidates`` are then those whose it could be.
    """

    students: tuple[str, ...] = ()
    group: str = ""
    problem: str = ""
    candidates: tuple[str, ...] = ()


def match_versions(
    versions: Sequence[Version],
    people: People,
    groups: GroupMembers,
    given: Mapping[str, str] | None = None,
) -> dict[str, Match]:
    """The owners of a lab's versions, by id. Each version can be evidence about the others.

    ``given`` has the student to whom the instructor gave a version, by its id.
    """
    given = given or {}
    confirmed = _confirmed_numbers(versions, given, people)
    corrected = {
        version.id: _given_to(given[version.id], version, people, groups)
        for version in versions
        if version.id in given
    }
    matches = {}
    for version in versions:
        if (version.lms, version.number) in confirmed:
            matches[version.id] = Match((confirmed[version.lms, version.number],))
        elif version.id not in given:
            matches[version.id] = match(version, people, groups)
    versions = [version for version in versions if version.id in matches]
    matches |= _namesakes(versions, matches, people, confirmed)
    named_by_hand = {
        version.notebooks or version.files: matches[version.id]
        for version in versions
        if not version.lms and not matches[version.id].problem
    }
    for version in versions:
        found = matches[version.id]
        if not found.problem and not version.alias:
            matches[version.id] = _in_doubt_if_moved(version, found, people)
            continue
        # The instructor has renamed a file that could not be placed, and imported it again.
        renamed = named_by_hand.get(version.notebooks or version.files)
        matches[version.id] = renamed or _or_first_owner(version, found, people)
    return matches | corrected


def follow_aliases(sightings: Sequence[Version], matches: Mapping[str, Match]) -> dict[str, Match]:
    """New matches for anonymous versions, once another of the same alias is known to be someone's.

    ``sightings`` are the versions as they were entered, since only those keep their alias.
    """
    anonymous = defaultdict(list)
    named = defaultdict(set)
    for version in sightings:
        found = matches.get(version.id)
        if not (version.alias and found):
            continue
        if found.students == (ANONYMOUS + version.alias,):
            anonymous[version.alias].append(version.id)
        elif not found.problem:
            named[version.alias].add(found)
    followed: dict[str, Match] = {}
    for alias, owners in named.items():
        if len(owners) == 1:
            followed |= dict.fromkeys(anonymous[alias], owners.pop())
    return followed


def with_logins(
    versions: Collection[Version], people: People, groups: GroupMembers
) -> list[Version]:
    """The versions, with the assignment's title cut from the front of Blackboard's logins.

    An underscore joins the two, and either may hold more. The names share their title, so it is
    the one that leaves the most of them on the roster, and of equals the shortest.
    """
    names = {version.login for version in versions if version.lms == "blackboard"}
    fitting: Counter[str] = Counter()
    for name in names:
        for title, login in _titles_and_logins(name):
            if people.find(login) or people.with_email(login) or normalise(login) in groups:
                fitting[title] += 1
    read = []
    for version in versions:
        if version.lms == "blackboard":
            _, login = max(_titles_and_logins(version.login), key=lambda pair: fitting[pair[0]])
            version = replace(version, login=login, sender=login)
        read.append(version)
    return read


def _titles_and_logins(name: str) -> list[tuple[str, str]]:
    return [(name[: found.start()], name[found.end() :]) for found in re.finditer("_", name)]


def match(version: Version, people: People, groups: GroupMembers) -> Match:
    """Whom a version's own name fits."""
    if version.alias:
        return Match((ANONYMOUS + version.alias,))
    if not version.lms:
        return _match_plain_name(version, people, groups)
    if version.lms == "canvas":
        return _match_canvas(version, people, groups)
    by_login = people.find(version.login)
    if by_login:
        return Match((by_login.id,))
    if people.with_email(version.login):
        return only(people.with_email(version.login))
    for group in (normalise(version.login), normalise(version.sender)):
        if group in groups:
            return _members(group, people, groups)
    if version.login and people.has_details:
        namesakes = tuple(sorted(people.named(version.sender)))
        return Match(problem="its login is not on the roster", candidates=namesakes)
    return _match_full_name(version, people, groups)


def only(students: Collection[str]) -> Match:
    """The student, if there is exactly one."""
    ids = tuple(sorted(students))
    if len(ids) == 1:
        return Match(ids)
    if ids:
        return Match(problem=f"it fits {' and '.join(ids)}", candidates=ids)
    return Match(problem=FITS_NOBODY)


def _given_to(student: str, version: Version, people: People, groups: GroupMembers) -> Match:
    """A group's work that is given to one of its members is the whole group's."""
    by_name = match(version, people, groups)
    return by_name if student in by_name.students else Match((student,))


def _confirmed_numbers(
    versions: Sequence[Version], given: Mapping[str, str], people: People
) -> dict[tuple[str, str], str]:
    """By LMS and number, the student whom the instructor chose among those of the sender's name."""
    confirmed = {}
    for version in versions:
        if version.number and given.get(version.id) in people.named(version.sender):
            confirmed[version.lms, version.number] = given[version.id]
    return confirmed


def _match_plain_name(version: Version, people: People, groups: GroupMembers) -> Match:
    """A file that was named by hand is that student's, unless a namesake has enrolled since."""
    if version.group in groups:
        return _members(version.group, people, groups)
    if not version.student:
        return Match(problem="its name did not tell whose it is")
    if version.sender:
        return only(people.named(version.sender))
    student = people.current_id(version.student)
    if version.is_copied or version.is_from_exchange:
        return Match((student,))
    known = people.find(student)
    return Match((known.id if known else student,))


def _match_canvas(version: Version, people: People, groups: GroupMembers) -> Match:
    """Canvas's number for a person lasts, so it serves unless the name is another student's."""
    if not people.has_details:
        return Match(problem=NEEDS_A_ROSTER)
    numbered = people.numbered(version.number)
    named = people.named(version.sender)
    if numbered and named and not numbered & named:
        return _disagreement(numbered, named)
    group = "" if named else normalise(version.sender)
    if group in groups:
        members = _members(group, people, groups)
        if numbered and numbered.isdisjoint(members.students):
            who = " and ".join(sorted(numbered))
            problem = f"its number fits {who}, who is not in that group"
            return Match(problem=problem, candidates=tuple(sorted({*numbered, *members.students})))
        return members
    unnumbered = {student for student in named if not people.students[student.casefold()].lms_id}
    return replace(only(numbered or unnumbered), group=group)


def _match_full_name(version: Version, people: People, groups: GroupMembers) -> Match:
    """The name must fit. A number tells namesakes apart, but may also be a group's."""
    if not people.has_details:
        return Match(problem=NEEDS_A_ROSTER)
    named = people.named(version.sender)
    group = ""
    if not named:
        group, named = _group_and_member(version.sender, people, groups)
    numbered = people.numbered(version.number)
    if numbered and not numbered & named:
        return _disagreement(numbered, named)
    return replace(only(numbered & named or named), group=group)


def _group_and_member(sender: str, people: People, groups: GroupMembers) -> tuple[str, set[str]]:
    """Older versions of Moodle give each member a copy, named ``Group-Full Name``."""
    for hyphen in re.finditer("-", sender):
        group = normalise(sender[: hyphen.start()])
        if group in groups:
            members = _members(group, people, groups).students
            named = people.named(sender[hyphen.end() :]).intersection(members)
            if named:
                return group, named
    return "", set()


def _members(group: str, people: People, groups: GroupMembers) -> Match:
    found = map(people.find, groups[group])
    return Match(tuple(sorted({student.id for student in found if student})), group)


def _disagreement(numbered: set[str], named: set[str]) -> Match:
    by_number = " and ".join(sorted(numbered))
    by_name = " and ".join(sorted(named)) or "nobody"
    problem = f"its number fits {by_number}, but its name fits {by_name}"
    return Match(problem=problem, candidates=tuple(sorted(numbered | named)))


def _namesakes(
    versions: Sequence[Version],
    matches: Mapping[str, Match],
    people: People,
    confirmed: Collection[tuple[str, str]],
) -> dict[str, Match]:
    """New matches where one name comes with two numbers, and so is that of two people."""
    numbered: dict[tuple[str, str], list[Version]] = defaultdict(list)
    for version in versions:
        found = matches[version.id]
        is_by_name = version.number and not version.login and not found.group
        if is_by_name and found.students:
            numbered[version.lms, found.students[0]].append(version)
    corrected: dict[str, Match] = {}
    for (lms, student), theirs in numbered.items():
        numbers = sorted({version.number for version in theirs})
        if len(numbers) == 1:
            continue
        own = [
            number
            for number in numbers
            if student in people.numbered(number) or (lms, number) in confirmed
        ]
        problem = f"{student}'s name comes with the numbers {' and '.join(numbers)}"
        doubtful = Match(problem=problem, candidates=() if own else (student,))
        corrected |= {version.id: doubtful for version in theirs if version.number not in own}
    return corrected


def _in_doubt_if_moved(version: Version, found: Match, people: People) -> Match:
    """If a name alone now fits another student, the roster was corrected or a name has changed."""
    first_owner = people.find(version.student)
    if first_owner is None or first_owner.id in found.students:
        return found
    is_by_number = not people.numbered(version.number).isdisjoint(found.students)
    if is_by_number or version.login or found.group or not version.sender:
        return found
    problem = f"its name fitted {first_owner.id} when it came, and now fits {found.students[0]}"
    return replace(found, problem=problem, candidates=(first_owner.id, *found.students))


def _or_first_owner(version: Version, found: Match, people: People) -> Match:
    """Leave a version with the student whom it once fitted, while it fits nobody better."""
    first_owner = people.find(version.student)
    if first_owner is None or version.alias:
        return found
    if first_owner.id in found.candidates:
        return replace(found, students=(first_owner.id,))
    has_changed_name = found.problem == FITS_NOBODY and not people.named(version.sender)
    return Match((first_owner.id,)) if has_changed_name else found
