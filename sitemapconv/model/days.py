"""How a `datetime` stands for a day without a time."""

from datetime import datetime, time, timedelta, timezone

# A date without a time is midnight in this zone. The zone is recognised by its name,
# because its identity does not survive pickling.
DATE_ONLY = timezone(timedelta(0), "date")


def is_date_only(value: datetime) -> bool:
    """Whether the document gave a day without a time."""
    return not value.hour and value.tzname() == "date" and value.time() == time.min
