"""The pages, in real Chromium."""

import shutil
from contextlib import contextmanager

from playwright.sync_api import expect, sync_playwright

expect.set_options(timeout=60_000)


@contextmanager
def chromium():
    with sync_playwright() as playwright, playwright.chromium.launch(executable_path=shutil.which("chromium")) as made:
        yield made


@contextmanager
def signed_in(browser, stack, key):
    """Gives a page of the stack. A script error or a request to another address fails the test."""
    address, faults = stack.env["EDGEPROOF_API_URL"], []
    with browser.new_context(base_url=address) as context:
        context.set_default_timeout(60_000)
        page = context.new_page()
        page.on("pageerror", lambda error: faults.append(error))
        page.on("request", lambda sent: sent.url.removeprefix("blob:").startswith(address) or faults.append(sent.url))
        page.goto("/")
        page.get_by_label("API key").fill(key)
        page.keyboard.press("Enter")
        expect(page.get_by_role("heading", name="Overview")).to_be_visible()
        yield page
    assert faults == []


def visit(page, name):
    page.get_by_role("navigation").get_by_role("link", name=name).click()
    expect(page.get_by_role("heading", name=name, exact=True)).to_be_visible()


def press(scope, name):
    scope.get_by_role("button", name=name, exact=True).click()


def send(page, label, name, text, button):
    page.get_by_label(label).set_input_files({"name": name, "mimeType": "text/plain", "buffer": text.encode()})
    press(page, button)


def card(page, title):
    return page.locator("section.card").filter(has=page.get_by_role("heading", name=title, exact=True))


def job_state(page):
    return page.locator("[role=status] .badge")


def downloaded(page, button):
    with page.expect_download() as download:
        press(page, button)
    return download.value.path()


def select(page, words):
    """Select these words in a document's text, as with the mouse."""
    text = page.locator(".text")
    text.evaluate(
        """(text, words) => {
          const nodes = document.createTreeWalker(text, NodeFilter.SHOW_TEXT);
          while (!nodes.nextNode().data.includes(words));
          const at = nodes.currentNode.data.indexOf(words);
          getSelection().setBaseAndExtent(nodes.currentNode, at, nodes.currentNode, at + words.length);
        }""",
        words,
    )
    text.dispatch_event("mouseup")
