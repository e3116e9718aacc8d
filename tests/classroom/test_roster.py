import pandas as pd
import pytest

from course_utils import InputError
from course_utils.classroom.lms.roster import read_roster
from course_utils.grading.records.student import Student

CLEAN = "id,first name,last name,email\n007,Tést,One,s1@example.org\nNA,Test,Two,s2@example.org\n"
STUDENTS = [
    Student("007", "Tést", "One", "s1@example.org"),
    Student("NA", "Test", "Two", "s2@example.org"),
]


def read(tmp_path, text):
    (tmp_path / "class.csv").write_text(text, encoding="utf-8")
    return read_roster(tmp_path / "class.csv")


@pytest.mark.parametrize(
    "text",
    [
        CLEAN,
        "\ufeffSpring term\n\n" + CLEAN.replace(",", ";").replace("\n", "\n;;;\n"),
        CLEAN.replace("id,first name,last name,email", "Student ID,Given_Name,SURNAME,E-mail"),
        CLEAN + CLEAN,
        'Name,Username,Email\n"One, Tést",007,s1@example.org\nTest Two,NA,s2@example.org\n',
    ],
)
def test_the_same_class_however_it_is_saved(tmp_path, text):
    assert read(tmp_path, text) == STUDENTS


def test_a_workbook_keeps_numeric_ids_whole(tmp_path):
    pd.DataFrame({"Student number": [20270001, 20270002]}).to_excel(
        tmp_path / "c.xlsx", index=False
    )
    assert [s.id for s in read_roster(tmp_path / "c.xlsx")] == ["20270001", "20270002"]


def test_canvas_gradebook_export(tmp_path):
    text = (
        "Student,ID,SIS User ID,SIS Login ID,Section,Quiz (1)\n,,,,,Manual Posting\n"
        '    Points Possible,,,,,10\n"One, Test",4101,900,s1,A,7\n"Student, Test",4999,,f00d,A,\n'
    )
    assert read(tmp_path, text) == [Student("s1", "Test", "One", lms_id="4101")]


def test_moodle_grading_worksheet(tmp_path):
    text = "Identifier,Full name,Email address,Status\nParticipant 55,Test One,s1@example.org,\n"
    assert read(tmp_path, text) == [Student("s1", "Test", "One", "s1@example.org", "55")]


def test_canvas_export_with_separate_names(tmp_path):
    text = (
        "LastName,FirstName,ID,SIS Login ID,Section\n    Points Possible,,,,\n"
        "One,Test,4101,s1,A\nStudent,Test,4999,f00d,A\n"
    )
    assert read(tmp_path, text) == [Student("s1", "Test", "One", lms_id="4101")]


def test_moodle_in_german(tmp_path):
    text = (
        "ID,Vollständiger Name,E-Mail-Adresse,Zuletzt geändert (Abgabe)\n"
        "Teilnehmer/in55,Test One,s1@example.org,-\n"
    )
    assert read(tmp_path, text) == [Student("s1", "Test", "One", "s1@example.org", "55")]


@pytest.mark.parametrize(
    "header",
    ["First name,Last name,ID number,Email address", "Vorname,Nachname,ID-Nummer,E-Mail-Adresse"],
)
def test_a_teacher_without_an_id_number_is_named_and_left_out(tmp_path, header):
    with pytest.warns(UserWarning, match="row 2, 'The Teacher'"):
        found = read(tmp_path, f"{header}\nThe,Teacher,,t@example.org\nTést,One,007,s1@example.org")
    assert found == STUDENTS[:1]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("first,last\nTest,One\n", "no column of ids"),
        ("id,name\ns1,A\n,B\n", "row 3, column 'id': the id is empty"),
        ("id,name\n../s1,A\n", "cannot be an id"),
        ("id,name\ns1,A\nS1,B\n", "rows 2 and 3"),
        ("id,name\n1.23457E+11,A\n", "cannot be an id"),
    ],
)
def test_a_bad_roster_names_the_cause(tmp_path, text, message):
    with pytest.raises(InputError, match=message):
        read(tmp_path, text)
