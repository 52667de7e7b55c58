"""Pages that show what a browser makes of HTTP. Each ends with a text in #out, after a click on #go if it has one.

One server answers as 127.0.0.1 and, for another site, as localhost. Over HTTPS it has every name.
"""

import gzip
import json
import time
from base64 import b64encode
from compression import zstd
from urllib.parse import quote

import brotli

from tests.support.server import Answer, as_script

WAITING = "waiting"
SCRIPT = "<script>window.ran = true</script>"
OTHER = "//localhost:PORT"
FETCH_METADATA = "Sec-Fetch-Site,Sec-Fetch-Mode,Sec-Fetch-Dest"
FOR_ANY_ORIGIN = {"Access-Control-Allow-Origin": "*"}
LOGIN = {"username": "ann", "password": "pass"}


def shows(expression, head="", **more):
    script = f"(async () => {expression})().catch(error => error.name).then(text => out.textContent = text)"
    return Answer(f"<!doctype html>{head}<p id=out>{WAITING}</p><script>{script}</script>", **more)


def text(url, options=""):
    return f"fetch('{url}', {{{options}}}).then(reply => reply.text())"


def via(url, **headers):
    return f"/redirect?to={quote(url, ':')}&headers={quote(json.dumps(headers))}"


def links(name, url, attributes="", head="", **more):
    """A link that is followed without a browser, and by a real click."""
    for way, extra in ("plain", ">x</a>"), ("clicked", " onclick=1>x</a>"):
        yield f"{name}, {way}", Answer(f"<!doctype html>{head}<a id=go href='{url}' {attributes}{extra}", **more)


def documents(name, body, media_type, codec="utf-8", **more):
    yield f"{name}, plain", Answer(body.replace("SCRIPT", "").encode(codec), type=media_type, **more)
    yield f"{name}, rendered", Answer(body.replace("SCRIPT", SCRIPT).encode(codec), type=media_type, **more)


def framed(url):
    return shows(f"""new Promise(done => document.body.append(Object.assign(document.createElement('iframe'),
      {{src: '{url}', onload: ({{target}}) => done(target.contentDocument.contentType + ' ' +
        target.contentDocument.documentElement.textContent)}})))""")


def first_chunk(url, options=""):
    return shows(f"""fetch('{url}', {{{options}}}).then(async reply => [reply.url.endsWith('{url}'), reply.type,
      reply.headers.get('Content-Type'), new TextDecoder().decode((await reply.body.getReader().read()).value),
      document.cookie])""")


def headers(names):
    return f"/headers?names={names}"


def echo(asked):
    shown = " | ".join(str(asked.headers[name]) for name in asked.query["names"].split(","))
    if "script" in asked.query:
        return as_script(f"self.seen = {json.dumps(shown)}; self.document || postMessage(seen)", headers=FOR_ANY_ORIGIN)
    return Answer(f"<p id=out>{shown}</p>", headers=FOR_ANY_ORIGIN)


def stream(asked):
    def chunks():
        yield b"first"
        time.sleep(60)

    more = json.loads(asked.query.get("headers", "{}"))
    return Answer(chunks(), type=asked.query["type"], headers=more)


def guarded(asked):
    if asked.headers["Authorization"] == "Basic " + b64encode(b"ann:pass").decode():
        return "<p id=out>let in"
    return Answer("<p id=out>refused", 401, {"WWW-Authenticate": 'Basic realm="x"'})


HELPERS = {
    "/headers": echo,
    "/stream": stream,
    "/guarded": guarded,
    "/redirect": lambda asked: Answer("", 302, {"Location": asked.query["to"], **json.loads(asked.query["headers"])}),
    "/typed": lambda asked: Answer(asked.query["body"], type=asked.query.get("type")),
    "/made": lambda _: Answer("12345", 201, {"Link": '</made?page=2>; rel="next"', "Refresh": "5"}),
    "/has-b": lambda _: shows(f"{text(COOKIE)}.then(sent => sent.includes('b=1'))"),
    "/lib.js": lambda _: as_script("window.seen = 'ran'"),
}
REFERER, COOKIE = headers("Referer"), headers("Cookie")
XHTML = """<?xml version="1.0" encoding="iso-8859-2"?>
<!DOCTYPE html PUBLIC "-//W3C//DTD XHTML 1.0 Strict//EN" "http://www.w3.org/TR/xhtml1/DTD/xhtml1-strict.dtd">
<html xmlns="http://www.w3.org/1999/xhtml"><head><title/></head>
<body><p id="out">ž&eacute;<![CDATA[<b>]]></p><div/>SCRIPT</body></html>"""
STRICT_POLICY = "<meta http-equiv=Content-Security-Policy content=\"connect-src 'none'; upgrade-insecure-requests\">"
PACKERS = {"gzip": gzip.compress, "br": brotli.compress, "zstd": zstd.compress}

OVER_HTTP = {
    "a reply's status and headers": shows("""fetch('/made').then(reply =>
      [reply.statusText, ...['Link', 'Content-Length', 'Refresh'].map(name => reply.headers.get(name))])"""),
    "a HEAD's length": shows("fetch('/made', {method: 'HEAD'}).then(reply => reply.headers.get('Content-Length'))"),
    "a fetch's metadata": shows(text(headers(FETCH_METADATA))),
    "a fetch's metadata, abroad": shows(text(OTHER + headers(FETCH_METADATA))),
    "a fetch's metadata, no referrer": shows(text(headers(FETCH_METADATA), "referrerPolicy: 'no-referrer'")),
    "a fetch's metadata, redirected": shows(text(via(OTHER + headers(FETCH_METADATA + ",Referer")))),
    "a script's metadata": shows("seen", f"<script src='{OTHER}{headers(FETCH_METADATA)}&script=1'></script>"),
    "a module's metadata": shows(f"import('{headers(FETCH_METADATA)}&script=1').then(() => seen)"),
    "a worker's metadata": shows(
        f"new Promise(done => new Worker('{headers(FETCH_METADATA)}&script=1').onmessage = event => done(event.data))"
    ),
    "a frame's metadata": framed(headers(FETCH_METADATA + ",Sec-Fetch-User")),
    **dict(links("a link's metadata", headers(FETCH_METADATA + ",Sec-Fetch-User,Upgrade-Insecure-Requests"))),
    **dict(links("metadata there and back", via(OTHER + via("//127.0.0.1:PORT" + headers(FETCH_METADATA))))),
    **dict(links("the language", headers("Accept-Language"))),
    **dict(links("a referrer, redirected abroad", via(OTHER + REFERER))),
    **dict(links("a redirect's policy", via(REFERER, **{"Referrer-Policy": "origin"}))),
    **dict(links("noreferrer", headers("Referer,Sec-Fetch-Site"), "rel='nofollow noreferrer'")),
    **dict(
        links("a link's policy", OTHER + REFERER, "referrerpolicy=unsafe-url", "<meta name=referrer content=never>")
    ),
    **dict(links("a meta policy", REFERER, head="<meta name=Referrer content=origin>")),
    **dict(links("a header's policy", OTHER + REFERER, headers={"Referrer-Policy": "origin, same-origin, new"})),
    "a rendered page's policy": Answer(f"<a id=go href={REFERER}>x</a>{SCRIPT}", headers={"Referrer-Policy": "origin"}),
    **dict(links("bad cookies", COOKIE, headers={"Set-Cookie": ["a=1; Path=/", "__Host-b=1; Path=/", "c=\t1\t2"]})),
    "a cookie that is no UTF-8": Answer(
        "", 302, {"Set-Cookie": ["a=\xe9; Path=/", "b=1; Path=/"], "Location": "/has-b"}
    ),
    **dict(links("a strict cookie", OTHER + via(COOKIE, **{"Set-Cookie": ["s=1; SameSite=Strict", "l=1"]}))),
    **dict(links("a login that is not asked for", OTHER + headers("Authorization"))),
    **dict(links("a login that is asked for", "/guarded")),
    **dict(
        documents("an old Japanese label", "<p id=out>日本</p>SCRIPT", "text/html;charset=csISO2022JP", "iso2022_jp")
    ),
    **dict(documents("a Mac's label", "<meta charset=x-mac-roman><p id=out>é†</p>SCRIPT", "text/html", "mac_roman")),
    **dict(documents("UTF-16", "<p id=out>ž</p>SCRIPT", 'text/html; charset="utf-16be"', "utf-16-be")),
    **dict(documents("no label", "<p id=out>Only £12 a month</p>SCRIPT", "text/html", "cp1252")),
    **dict(documents("two types", "<p id=out>ž</p>SCRIPT", "text/plain, text/html;charset=latin2", "latin2")),
    **dict(documents("no type", "\n<P id=out>sniffed</p>SCRIPT", None)),
    **dict(documents("any type", "<html><p id=out>sniffed</p>SCRIPT", "*/*")),
    **dict(documents("XHTML", XHTML, "application/xhtml+xml", "latin2")),
    **dict(documents("XHTML as XML", XHTML, "application/xml", "latin2")),
    "text without a type": framed("/typed?body=plain+<b>words"),
    "text of an odd type": framed("/typed?body=<b>words&type=text/x-log"),
    **{
        f"packed as {coding}": Answer(pack(b"<p id=out>unpacked"), headers={"Content-Encoding": coding})
        for coding, pack in PACKERS.items()
    },
    "gzip without its checksum": Answer(gzip.compress(b"<p id=out>all")[:-8], headers={"Content-Encoding": "gzip"}),
    "an open event stream": first_chunk("/stream?type=text/event-stream"),
    "an open stream of lines": first_chunk("/stream?type=application/x-ndjson"),
    "an open POST": first_chunk(
        "/stream?type=text/x-progress&headers=" + quote('{"Set-Cookie": "a=1"}'), "method: 'POST', body: 'once'"
    ),
    "an open stream abroad": first_chunk(
        f"{OTHER}/stream?type=text/event-stream&headers={quote(json.dumps(FOR_ANY_ORIGIN))}"
    ),
    "an open stream that CORS denies": first_chunk(f"{OTHER}/stream?type=text/event-stream"),
    "an open XMLHttpRequest": shows("""new Promise(done => { const request = new XMLHttpRequest;
      request.open('PUT', '/stream?type=application/json'); request.onprogress = () => done(request.responseText);
      request.send() })"""),
}
UPGRADES = {"Content-Security-Policy": "upgrade-insecure-requests"}
OVER_HTTPS = {
    "an upgraded script": shows("seen", "<script src=http://cdn.test/lib.js></script>", headers=UPGRADES),
    "an upgraded fetch": shows(text("http://shop.test" + headers("Sec-Fetch-Site")), headers=UPGRADES),
    "an upgraded module": shows("import('http://shop.test/lib.js').then(() => seen)", STRICT_POLICY),
    "mixed content": shows(text("http://shop.test/made")),
    **dict(links("an upgraded link", "http://shop.test" + headers("Sec-Fetch-Site"), headers=UPGRADES)),
    **dict(links("a link within the site", "https://www.shop.test" + headers("Sec-Fetch-Site,Referer"))),
    "an open stream over HTTPS": first_chunk("/stream?type=text/event-stream"),
}
