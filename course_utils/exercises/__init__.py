"""What the labs' test cells are made of. No answer to a graded item is in here."""

from .answers import FormError, as_choice, as_choices, as_matching, as_number, as_order, entry
from .comparing import expect_array, expect_number, in_other_units, is_close, same_partition
from .earlier import swapped, try_with_earlier
from .form import (
    check_choice,
    check_choices,
    check_matching,
    check_number,
    check_order,
    check_parts,
    form_check,
    need,
)
from .functions import FunctionTest
from .inputs import WrittenAs, trading_days
from .library_use import own_work
from .marking import Marking, expect
from .personal import cases_seen, expect_personal, personal_numbers, use_seed
from .versions import saw_earlier_version

__all__ = [
    "FormError",
    "FunctionTest",
    "Marking",
    "WrittenAs",
    "as_choice",
    "as_choices",
    "as_matching",
    "as_number",
    "as_order",
    "cases_seen",
    "check_choice",
    "check_choices",
    "check_matching",
    "check_number",
    "check_order",
    "check_parts",
    "entry",
    "expect",
    "expect_array",
    "expect_number",
    "expect_personal",
    "form_check",
    "in_other_units",
    "is_close",
    "need",
    "own_work",
    "personal_numbers",
    "same_partition",
    "saw_earlier_version",
    "swapped",
    "trading_days",
    "try_with_earlier",
    "use_seed",
]
