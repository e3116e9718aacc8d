"""The error raised for anything a user can put right."""


class InputError(ValueError):
    """Bad input. The message names the cause and what to do about it.

    It is a ``ValueError``, so code that catches those catches this too.

    Examples
    --------
    >>> from course_utils import kmeans
    >>> try:
    ...     kmeans([1, 2, 3], 0)
    ... except InputError as error:
    ...     print(error)
    k must be a whole number of at least 1, not 0.
    """
