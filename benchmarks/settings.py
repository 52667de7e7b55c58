"""The Scrapy settings that the product and its peers share."""

import shutil

TABS = 8

CONCURRENT_REQUESTS_PER_DOMAIN = PLAYWRIGHT_MAX_CONTEXTS = PLAYWRIGHT_MAX_PAGES_PER_CONTEXT = TABS
PLAYWRIGHT_LAUNCH_OPTIONS = {"executable_path": shutil.which("chromium-headless-shell"), "chromium_sandbox": False}
LOG_LEVEL = "WARNING"
TELNETCONSOLE_ENABLED = REMOTE_CONTROL_ENABLED = False
