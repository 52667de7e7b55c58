"""Settings that cannot hold. A user who has changed one is told so, once."""

import logging
from collections.abc import Mapping

from scrapy.settings import BaseSettings, default_settings

from serrano_scrapy.project.settings import default_context, mapping

logger = logging.getLogger(__name__)

AS_A_BROWSER = "redirects are followed as a browser does, up to REDIRECT_MAX_TIMES"
REFRESHES = "a refresh is followed if it is due within BODED_TIMER_HORIZON"
JOB_DECIDES = "the job decides what runs, and when"

IN_A_JOB = {  # a spider's own requests obey these
    "REDIRECT_ENABLED": AS_A_BROWSER,
    "REDIRECT_HTTP_CODES": AS_A_BROWSER,
    "METAREFRESH_ENABLED": REFRESHES,
    "METAREFRESH_MAXDELAY": REFRESHES,
    "URLLENGTH_LIMIT": "URLs are as long as the site makes them",
    "SCHEDULER": JOB_DECIDES,
    "DUPEFILTER_CLASS": 'an EVENT with once="true" leaves out repeated pages',
    "DEPTH_PRIORITY": JOB_DECIDES,
}
IN_A_TAB = {
    "PLAYWRIGHT_PROCESS_REQUEST_HEADERS": "a downloader middleware sees every request, and can change its headers",
    "PLAYWRIGHT_DEFAULT_NAVIGATION_TIMEOUT": "BODED_TIMEOUT bounds a page",
    "PLAYWRIGHT_MAX_PAGES_PER_CONTEXT": "each tab has a context of its own, and PLAYWRIGHT_MAX_CONTEXTS bounds them",
}
IN_A_CONTEXT = {
    "client_certificates": "Scrapy makes the connections, so give them to a download handler",
    "offline": "Scrapy makes the connections; HTTPCACHE_IGNORE_MISSING keeps it offline",
    "service_workers": "they are always blocked",
    "accept_downloads": "downloads are saved under FILES_STORE",
}


def warn_of_job_settings(settings: BaseSettings) -> None:
    _warn(settings, IN_A_JOB, "scripts and the serrano spider")


def warn_of_tab_settings(settings: BaseSettings) -> None:
    pages = "the pages that serrano_scrapy renders"
    _warn(settings, IN_A_TAB, pages)
    for option, value in default_context(settings).items():
        if option in IN_A_CONTEXT and value and value != "block":
            _say(f"{option} in PLAYWRIGHT_CONTEXTS", pages, IN_A_CONTEXT[option])
    contexts = mapping(settings, "PLAYWRIGHT_CONTEXTS")
    if contexts and "default" not in contexts:
        _say("PLAYWRIGHT_CONTEXTS", pages, 'they use only an entry named "default"')


def _warn(settings: BaseSettings, reasons: Mapping[str, str], scope: str) -> None:
    for name, reason in reasons.items():
        if _is_changed(settings, name):
            _say(name, scope, reason)


def _is_changed(settings: BaseSettings, name: str) -> bool:
    default = getattr(default_settings, name, None)
    if default is None:
        return name in settings
    # The command line gives text.
    return settings.getbool(name) != default if isinstance(default, bool) else str(settings[name]) != str(default)


def _say(name: str, scope: str, reason: str) -> None:
    logger.warning("%s has no effect on %s: %s", name, scope, reason)
