"""Django's admin with 130 members, ten to a page. Takes a folder for its database, and a port."""

import sys

import django
from django.conf import settings
from django.core.management import call_command

APPS = ("admin", "auth", "contenttypes", "sessions", "messages", "staticfiles")
PROCESSORS = [
    "django.template.context_processors.request",
    "django.contrib.auth.context_processors.auth",
    "django.contrib.messages.context_processors.messages",
]
settings.configure(
    DEBUG=True,
    SECRET_KEY="only for this test",
    ROOT_URLCONF=__name__,
    STATIC_URL="/static/",
    INSTALLED_APPS=[f"django.contrib.{name}" for name in APPS],
    DATABASES={"default": {"ENGINE": "django.db.backends.sqlite3", "NAME": f"{sys.argv[1]}/members.db"}},
    MIDDLEWARE=[
        "django.contrib.sessions.middleware.SessionMiddleware",
        "django.contrib.auth.middleware.AuthenticationMiddleware",
        "django.contrib.messages.middleware.MessageMiddleware",
    ],
    TEMPLATES=[
        {
            "BACKEND": "django.template.backends.django.DjangoTemplates",
            "APP_DIRS": True,
            "OPTIONS": {"context_processors": PROCESSORS},
        }
    ],
)
django.setup()


def patterns():
    """These modules can be imported only once Django is set up."""
    from django.contrib import admin
    from django.contrib.auth.models import User
    from django.urls import path

    call_command("migrate", verbosity=0)
    User.objects.create_superuser("member000", "member000@shop.example", "parsnip soup")
    User.objects.bulk_create(User(username=f"member{n:03}", email=f"member{n:03}@shop.example") for n in range(1, 130))
    admin.site.get_model_admin(User).list_per_page = 10
    return [path("", admin.site.urls)]


urlpatterns = []
urlpatterns += patterns()
call_command("runserver", f"127.0.0.1:{sys.argv[2]}", use_reloader=False)
