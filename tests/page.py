"""The report's page, as a reader uses it."""

from urllib.parse import parse_qs, urlencode, urlparse


class Page:
    """Each action returns once the page has been drawn again."""

    def __init__(self, chromium, browser):
        self.chromium, self.browser = chromium, browser

    def load(self, path, **screen):
        self.chromium.load(self.browser, path, **screen)
        # A full history drops steps. Chromium refuses to clear it until the new page is drawn.
        self.wait()
        self.browser.execute_cdp_cmd("Page.resetNavigationHistory", {})

    def show(self, history, **screen):
        text = history.show("--format", "html")
        self.load(history.project.write("page.html", text.encode()), **screen)

    def wait(self):
        self.browser.execute_async_script("requestAnimationFrame(() => setTimeout(arguments[0]))")

    def go(self, **keys):
        """As when a link is pasted into an open tab."""
        self.browser.get(f"{self.browser.current_url.split('#')[0]}#{urlencode(keys)}")
        self.wait()

    def back(self):
        self.browser.back()
        self.wait()

    def click(self, target):
        (self.one(target) if isinstance(target, str) else target).click()
        self.wait()

    def follow(self, text):
        self.click(self.browser.find_element("partial link text", text))

    def type(self, *keys):
        for key in keys:
            self.focus.send_keys(key)
            self.wait()

    @property
    def focus(self):
        return self.browser.switch_to.active_element

    @property
    def address(self):
        keys = parse_qs(urlparse(self.browser.current_url).fragment)
        return {key: value for key, (value,) in keys.items()}

    def all(self, selector):
        return self.browser.find_elements("css selector", selector)

    def one(self, selector):
        return self.browser.find_element("css selector", selector)

    def run(self, expression):
        return self.browser.execute_script(f"return {expression}")

    def texts(self, selector):
        return self.run(f"[...document.querySelectorAll('{selector}')].map((e) => e.textContent)")

    def rows(self, table):
        rows = f"[...document.querySelectorAll('#{table} tbody tr')]"
        return self.run(f"{rows}.map((row) => [...row.cells].map((entry) => entry.textContent))")

    def square(self, cell, run):
        return self.one(f'.grid a[title^="{cell}, run {run},"]')

    def choose(self, menu, value):
        self.one(f"#{menu}").send_keys("")
        self.click(f'#{menu} option[value="{value}"]')

    def pasted(self):
        self.one("#search").send_keys("\ue009v")
        return self.one("#search").get_attribute("value")
