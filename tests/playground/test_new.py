"""`scrapy wrappers new`."""


def stock(asked):
    page = int(asked.query.get("page", 1))
    rows = "".join(f"<tr><td>Bolt {n}<td>${n}.50<td>2024-03-0{n}" for n in range(3 * page - 2, 3 * page + 1))
    return f"<table><tr><th>Part<th>Cost<th>Due{rows}</table>" + "<a href=?page=2>Next</a>" * (page == 1)


def test_a_listing_becomes_a_script(site, project):
    shop = site({"/": stock})
    made = project.scrapy("wrappers", "new", shop.url, "--output", "stock")
    assert made.says("Tried on 2 pages", "Bolt 1  1.5   2024-03-01", "scrapy crawl stock").status == 0
    project.crawl("stock").expect([{"part": f"Bolt {n}", "cost": n + 0.5, "due": f"2024-03-0{n}"} for n in range(1, 7)])
    assert project.scrapy("wrappers", "new", shop.url, "--output", "stock").says("exists already").status == 1


def test_a_page_without_a_list_is_refused(site, project):
    shop = site({"/": "<h1>Closed</h1><p>Back in May."})
    assert project.scrapy("wrappers", "new", shop.url, "--output", "closed").says("has no list").status == 1
    assert not list((project.root / "wrappers").iterdir())
