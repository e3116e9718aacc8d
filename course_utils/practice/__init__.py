"""Ungraded practice questions, coding exercises and quizzes, a module a topic."""
