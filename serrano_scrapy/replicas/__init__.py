"""A branch's page: on plain HTTP while nothing can run, and in a kept Chromium tab when something can."""
