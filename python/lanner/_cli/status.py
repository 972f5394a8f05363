"""The exit statuses of the command."""

from lanner._base import errors

FAILED, BAD_INPUT, STUCK, TARGETS_MISSED, INTERRUPTED = 1, errors.BAD_INPUT, 3, 4, 130
