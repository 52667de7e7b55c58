"""The editor, the picture and the table."""

from tests.support.server import Answer

LIST = "<h1>Fruit</h1><ul><li>Fig<li>Kiwi</ul><button onclick=\"fetch('/order', {method: 'POST'})\">Order</button>"


def script(url, steps):
    return f"<BODED><INIT url='{url}' service='Main'/>\n<SERVICE name='Main'>\n{steps}\n</SERVICE></BODED>"


def test_typing_shows_items_faults_and_matches_and_sends_nothing(site, play):
    shop = site({"/": LIST, "/order": "ok"})
    user = play(shop.url)
    steps = "<VAR name='fruit' xpath='//li'/><!-- mine --><BODEDLET code='rows'/>"
    user.write(script(shop.url, steps))
    assert user.items == [{"fruit": "Fig"}, {"fruit": "Kiwi"}]
    assert user.page.locator(".mark").count() == 2

    user.write(script(shop.url, steps.replace("VAR", "VARR")))
    assert user.sees("#problems").startswith("Line 3 unknown element 'VARR'")
    assert "VARR" in user.sees(".line.faulty")
    assert "does not load" in user.save("fruit")
    user.click("h1")
    assert "First put line 3 right" in user.sees("#card")
    user.write(script(shop.url, f"{steps}\n<DO css='#none'/>"))
    assert user.sees("#problems").startswith("Line 4 DO found nothing")

    user.write(script(shop.url, f"<DO css='button'/>{steps}"))
    assert shop.hits("/order") == 0
    user.press("Run them")
    user.click("h1")
    user.rename("thead", "title", "kind")
    assert user.items == [{"fruit": "Fig", "kind": "Fruit"}, {"fruit": "Kiwi", "kind": "Fruit"}]
    user.page.get_by_title("Remove fruit").click()
    user.wait()
    assert user.items == [{"kind": "Fruit"}]
    assert "<!-- mine -->" in user.text
    assert (shop.hits("/"), shop.hits("/order")) == (1, 1)

    user.press("Serrano unit")
    user.write('{"each": "li",\n"result": {"a": [">!trim"], // mine\n"b": ["!nope"]}}')
    assert user.sees("#problems").startswith("Line 3 unknown command")
    user.write('{"each": "li",\n"result": {"a": [">!trim"], // mine\n}}')
    user.click("h1")
    user.page.reload()
    user.wait()
    assert user.items == [{"a": "Fig", "title": "Fruit"}, {"a": "Kiwi", "title": "Fruit"}]
    assert "// mine" in user.text


def test_the_picture_has_the_pages_looks_and_none_of_its_code(site, play):
    hostile = "<img src=x onerror=window.ran=1><script>window.ran=1</script>"
    page = f"""<link rel=stylesheet href=/style.css><img src=/logo.svg>
    <p class="text {hostile.replace(" ", "/")}">{hostile.replace("<", "&lt;")}</p>
    <div id=pane><div class=tall></div><b>In the pane</b></div><my-box></my-box><div class=tall></div><i>Far down</i>
    <script>document.querySelector('my-box').attachShadow({{mode: 'open'}}).innerHTML = '<u>Shadow</u>'</script>"""
    style = "body { background: #00f } #pane { height: 90px; overflow: auto } .tall { height: 2000px }"
    logo = (
        "<svg xmlns='http://www.w3.org/2000/svg' width='60' height='60'><rect width='60' height='60' fill='red'/></svg>"
    )
    shop = site(
        {"/": page, "/style.css": Answer(style, type="text/css"), "/logo.svg": Answer(logo, type="image/svg+xml")}
    )
    user = play(shop.url)
    logo_colour, background = user.page.evaluate("""() => {
        const image = document.getElementById('picture'), canvas = new OffscreenCanvas(100, 100).getContext('2d');
        canvas.drawImage(image, 0, 0);
        return [30, 90].map(x => [...canvas.getImageData(x, 30, 1, 1).data].map(value => value > 127));
    }""")
    assert (logo_colour[:3], background[:3]) == ([True, False, False], [False, False, True])
    user.click("p.text." + hostile.replace(" ", "/"))
    user.click("u")
    user.click("i")
    user.point("div")
    with user.page.expect_response("**/images/*"):
        user.page.mouse.wheel(0, 5000)
    user.wait()
    user.click("b")
    assert list(user.items[0].values()) == [hostile, "Shadow", "Far down", "In the pane"]
    assert user.page.evaluate("window.ran") is None
    assert len(user.page.frames) == 1


def test_a_preview_is_bounded_and_reaches_no_pipeline(site, project, play):
    shop = site(lambda asked: f"<h1>{len(asked.path)}</h1><a href={asked.path}x>Next</a>")
    project.write("own/pipeline.py", "class Loud:\n    def process_item(self, item): open('piped', 'w')")
    user = play(shop.url, "-s", 'ITEM_PIPELINES={"own.pipeline.Loud": 5}')
    user.click("h1")
    user.press("Act")
    user.click("a")
    assert len(user.preview()) >= 100
    assert user.sees("#tally").startswith("Cut short at 100 pages")
    assert not (project.root / "piped").exists()
    user.press("This page")
    assert user.items == [{"title": "2"}]

    user.write(script(shop.url, "<VAR name='a' css='h1'/><BODEDLET code='rows'/>\n<DO css='#none'/>"))
    user.preview()
    assert user.sees("#tally").startswith("Ended with 1 failure")
    assert user.sees("#problems").startswith("Line 4 Failed: ")


def test_a_tuned_script_can_be_used_and_undone(site, play):
    def page(asked):
        links = "".join(f"<a href=/{n}>Fruit {n}</a>" for n in range(3))
        return f"<h1>{asked.path}</h1>{links}<script>document.title = 'Fruit'</script>"

    shop = site(page)
    user = play(shop.url)
    user.act("a")
    user.pick("h1")
    written = user.text
    user.press("Tune")
    user.press("Use it")
    assert "render=" in user.text
    assert len(user.preview()) == 3
    user.press("Undo")
    assert user.text == written


def test_pages_that_cannot_be_shown(site, play):
    shop = site({"/map": Answer("<urlset><loc>/a</loc></urlset>", type="application/xml")})
    user = play(shop.url + "/gone")
    assert "HTTP 404" in user.sees("#problems")
    user.write(script(shop.url + "/map", "<VAR name='link' css='loc'/><BODEDLET code='rows'/>"))
    user.press("Run them")
    assert user.items == [{"link": "/a"}]
    assert "<loc>/a</loc>" in user.sees("#source")
