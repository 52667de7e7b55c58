"""Uses the playground with the mouse and the keyboard."""

from playwright.sync_api import expect


class User:
    def __init__(self, page, process, address):
        self.page, self.process, self.address = page, process, address
        self._layout = None
        page.on("response", self._note)
        page.goto(address)
        self.wait()

    def _note(self, response):
        if response.url.endswith("/picture"):
            self._layout = response

    def wait(self):
        self.page.wait_for_selector("body[aria-busy=false]")

    def point(self, label, nth=0):
        """Moves the pointer to the element that the playground labels so, such as `td.title`."""
        layout = self._layout.json()
        boxes = [box for box in layout["boxes"] if box["label"] == label]
        assert boxes, {box["label"] for box in layout["boxes"]}
        left, top, width, height = boxes[nth]["rects"][0]
        picture = self.page.locator("#picture")
        scale = picture.bounding_box()["width"] / layout["width"]
        picture.hover(position={"x": (left + width / 2) * scale, "y": (top + height / 2) * scale})

    def click(self, label, nth=0):
        self.point(label, nth)
        self.page.mouse.down()
        self.page.mouse.up()
        self.wait()

    def pick(self, *targets):
        self._click_all("Pick values", targets)

    def act(self, *targets):
        self._click_all("Act", targets)

    def _click_all(self, mode, targets):
        """A target is a label, or a label and a number. None of the clicks may be refused."""
        if self.page.get_by_role("button", name=mode, exact=True).get_attribute("aria-pressed") != "true":
            self.press(mode)
        for target in targets:
            self.click(*target) if isinstance(target, tuple) else self.click(target)
            assert not self.page.locator(".refusal").count(), f"{target}: {self.sees('#card')}\n{self.text}"

    def start_afresh(self, text):
        self.page.locator("#crumbs button").first.click()
        self.wait()
        self.write(text)
        if self.page.locator("#run").is_visible():
            self.press("Run them")

    def press(self, name):
        self.page.get_by_role("button", name=name, exact=True).click()
        self.wait()

    def enter(self, label, value, nth=0, button="Type"):
        self.click(label, nth)
        field = self.page.get_by_label("Value", exact=True)
        field.select_option(label=value) if button == "Choose" else field.fill(value)
        self.press(button)

    def rename(self, place, old, new):
        field = self.page.locator(place).get_by_label(f"Name of the field {old}", exact=True)
        field.fill(new)
        field.press("Enter")
        self.wait()

    def write(self, text):
        self.page.get_by_label("Editor").fill(text)
        self.wait()

    def preview(self):
        self.press("Preview the crawl")
        expect(self.page.locator("#stop")).to_be_hidden(timeout=60_000)
        return self.items

    def save(self, name):
        """Gives what the playground says to that."""
        self.page.get_by_label("File name").fill(name)
        self.press("Save")
        said = self.sees("dialog")
        self.page.keyboard.press("Escape")
        return said

    def sees(self, selector):
        return self.page.locator(selector).inner_text()

    @property
    def text(self):
        return self.page.get_by_label("Editor").input_value()

    @property
    def items(self):
        names = self.page.locator("th input").evaluate_all("inputs => inputs.map(input => input.value)")
        rows = self.page.locator("tbody tr").evaluate_all(
            "rows => rows.map(row => [...row.cells].map(cell => cell.className ? null : cell.textContent))"
        )
        return [dict(zip(names, row, strict=True)) for row in rows]
