"""Where a job's notes and warnings go."""

import logging
import warnings

note = logging.getLogger("marey").info


def warn(text: str) -> None:
    warnings.warn(text, RuntimeWarning, stacklevel=4)
