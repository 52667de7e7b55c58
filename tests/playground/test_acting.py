"""Act mode."""

from tests.playground.shop import PASSWORD, PRODUCTS, SHOP


def log_in(user):
    user.press("Act")
    user.enter("input", "ann")
    user.enter("input", PASSWORD, 1)
    user.enter("select", "South", button="Choose")
    user.click("button")


def test_a_login_then_pages_of_records_and_their_details(site, project, play):
    shop = site(SHOP)
    user = play(shop.url)
    log_in(user)
    user.press("Pick values")
    user.click("a")
    user.click("a", 1)
    user.press("Act")
    user.click("a.page")
    assert user.items == [{"title": name} for name in PRODUCTS[3:]]
    user.click("a")
    user.press("Pick values")
    user.click("dd")
    user.click("dd", 1)
    user.press("Next")  # back to the list
    user.click("b.mt-2.price")
    assert user.items == [{"title": "Teapot D", "price": "6"}, {"title": "Teapot E", "price": "7"}]
    assert "passed on to 2 pages" in user.sees("#tally")
    assert shop.hits("/login") == 1

    assert "-a password=..." in user.save("shop")
    script = (project.root / "wrappers/shop.xml").read_text()
    assert "{{password}}" in script
    assert "rhubarb" not in script + user.page.content() + user.page.evaluate("JSON.stringify(sessionStorage)")
    project.crawl("shop", password=PASSWORD).expect(
        [
            {"title": name, "price": str(n + 3), "colour": "blue", "cups_held": str(n + 2)}
            for n, name in enumerate(PRODUCTS)
        ]
    )
    user.write(script.replace("{{password}}", PASSWORD))
    assert "holds a password" in user.save("careless")
    assert not (project.root / "wrappers/careless.xml").exists()


def test_a_unit_logs_in(site, project, play):
    shop = site(SHOP)
    user = play(shop.url)
    user.press("Serrano unit")
    log_in(user)
    user.press("Pick values")
    user.click("a")
    user.press("All 3")
    user.press("Both")
    shown = user.items
    assert shown == [{"title": PRODUCTS[n], "url": f"{shop.url}/product?n={n}"} for n in range(3)]
    assert "rhubarb" not in user.text
    user.save("shop")
    project.crawl("serrano", wrapper="shop", url=shop.url, password=PASSWORD).expect(shown)


def test_a_guess_can_be_changed_and_undone(site, play):
    more = """<ul><li>1</ul><button onclick="list.append(list.firstChild.cloneNode(true));
    this.hidden = list.children.length > 3">Load more</button><script>list = document.querySelector('ul')</script>"""
    endless = """<h1 style=height:2000px>1</h1>
    <script>onscroll = () => document.body.append(document.body.firstChild.cloneNode(true))</script>"""
    links = "<p><a href=/a>Apples</a><p><a href=/b>Beans</a><form action=/b><input name=q></form>"
    shop = site({"/": links, "/a": more, "/b": endless})
    user = play(shop.url)
    first = user.text
    user.press("Act")
    user.click("a")
    assert "<FOREACH" in user.text
    user.press("Just this link")
    assert "<FOREACH" not in user.text and """<EVENT service="Page" css="a:contains('Apples')" />""" in user.text
    assert shop.hits("/a") == 1
    user.click("button")
    assert 'repeat="true"' in user.text
    user.press("Pick values")
    user.click("li")
    user.click("li", 3)
    assert len(user.items) == 4
    for _ in range(4):
        user.press("Undo")
    assert user.text == first and user.sees("#crumbs") == "Start"
    user.press("Act")
    user.enter("input", "runner", button="Type and submit")
    assert user.sees("#url") == f"{shop.url}/b?q=runner"
    user.press("Scroll to the end")
    user.pick("h1")
    user.press("All 9")
    assert user.sees("#tally") == "9 items from this page; a crawl repeats further"
