from .converters import Autograder as Autograder
from .converters import FeedbackWriter as FeedbackWriter
from .export import GradeExporter as GradeExporter
