"""Keeps secrets out of the log."""

import logging

from serrano_scrapy.state.secrets import Secrets


def hide_in_logs(secrets: Secrets) -> None:
    def hide(record: logging.LogRecord) -> bool:
        if secrets:
            record.msg, record.args = secrets.hide(record.getMessage()), ()
            if record.exc_info:
                record.exc_text = secrets.hide(logging.Formatter().formatException(record.exc_info))
        return True

    for handler in logging.root.handlers:
        handler.addFilter(hide)
