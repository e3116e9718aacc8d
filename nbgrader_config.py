"""nbgrader's settings for this course. docs/grading.md explains them."""

from pathlib import Path

from course_utils.grading import safeguards

c = get_config()

c.CourseDirectory.course_id = "clustering"
c.CourseDirectory.root = str(Path(__file__).resolve().parent)
c.ClearSolutions.code_stub = {"python": "# Replace each ... above with your answer."}

# Refuse a master with a misspelt marker, and read time zones rightly.
safeguards.install(c)

# Autograding, feedback and export: the same code as `course grade`.
c.Autograde.exporter_class = "course_utils.grading.plugins.Autograder"
c.GenerateFeedback.exporter_class = "course_utils.grading.plugins.FeedbackWriter"
c.ExportApp.plugin_class = "course_utils.grading.plugins.GradeExporter"

# `nbgrader zip_collect` reads the file names of Canvas and Moodle, as `course import` does.
c.ZipCollectApp.collector_plugin = "course_utils.classroom.hand_in.Collector"
