"""Uses the playground with the mouse and the keyboard."""

from playwright.sync_api import expect

# Takes a point as shares of the picture, and gives it in the window.
SCROLL_TO = """([x, y]) => {
    const picture = document.getElementById('picture'), viewport = document.getElementById('viewport');
    viewport.scrollTop = y * picture.offsetHeight - viewport.clientHeight / 2;
    const box = picture.getBoundingClientRect();
    return [box.left + x * box.width, box.top + y * box.height];
}"""
IS_IDLE = """() => new Promise(resolve => {
    const look = () => document.body.ariaBusy === 'false' && resolve();
    new MutationObserver(look).observe(document.body, {attributes: true});
    look();
})"""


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
        self.page.evaluate(IS_IDLE)

    def point(self, label, nth=0):
        """Moves the pointer to the element that the playground labels so, such as `td.title`."""
        self.page.mouse.move(*self._in_view(label, nth))

    def click(self, label, nth=0):
        self.page.mouse.click(*self._in_view(label, nth))
        self.wait()

    def _in_view(self, label, nth):
        layout = self._layout.json()
        boxes = [box for box in layout["boxes"] if box["label"] == label]
        assert boxes, {box["label"] for box in layout["boxes"]}
        left, top, width, height = boxes[nth]["rects"][0]
        return self.page.evaluate(
            SCROLL_TO, [(left + width / 2) / layout["width"], (top + height / 2) / layout["height"]]
        )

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
        self.page.get_by_label("Editor").fill(text)
        self.page.keyboard.press("Control+Enter")
        self.wait()

    def press(self, name):
        self.page.get_by_role("button", name=name, exact=True).press("Enter")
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
