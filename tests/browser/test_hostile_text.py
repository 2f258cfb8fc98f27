"""The page fixture fails on any alert, console error or request to another host, which this markup would cause."""

from email.message import EmailMessage

import pytest
from playwright.sync_api import expect

from tests.support.browser import audit, fill, follow, go, press, shows

pytestmark = pytest.mark.browser

ATTACK = "'\"></textarea><img src=//evil.invalid/x onerror=alert(1)><script>alert(2)</script>"
HTML = f"""<h1>Dear friend</h1>{ATTACK}<link rel=stylesheet href=//evil.invalid/a><video poster=//evil.invalid></video>
<meta http-equiv=refresh content="0;url=//evil.invalid"><p style="background:url(//evil.invalid/c)">{"w" * 400}</p>
<a href="javascript:alert(3)">Press</a><a href="//evil.invalid/&quot;><script>alert(4)</script>">Bank</a>"""


def hostile_mail():
    message = EmailMessage()
    quoted = ATTACK.replace('"', '\\"')
    for name in ("From", "To", "Reply-To"):
        message[name] = f'"{quoted}" <"<img src=x onerror=alert(5)>{name}"@evil.invalid>'
    message["Subject"] = message["Authentication-Results"] = f"{ATTACK} \u202ehostile"
    message.set_content(HTML, subtype="html")
    message.add_attachment(b"x", "application", "octet-stream", filename=ATTACK)
    return message.as_bytes()


def stays_text(page):
    shows(page, ATTACK[:40])
    assert page.locator("main :is(img, script)").count() == 0


def test_markup_in_mail_stays_text(demo, page, phone):
    demo.hold(hostile_mail())
    page.goto("/quarantine/?q=hostile")
    expect(page.get_by_role("definition").filter(has_text=ATTACK[:40])).to_have_count(3)  # name, To, file name
    stays_text(page)
    page.keyboard.press("v")
    frame = page.frame_locator("iframe[sandbox='']")
    expect(frame.get_by_role("heading")).to_have_text("Dear friend")
    expect(frame.get_by_text("Bank")).to_have_attribute("title", "evil.invalid")
    audit(page)
    press(page, "Report as spam")
    stays_text(page)
    for url in ("/activity/", "/moves/", "/history/?q=hostile", "/corpus/?q=hostile"):
        page.goto(url)
        stays_text(page)
    phone.goto("/")
    phone.goto(page.locator("#list li a").get_attribute("href"))
    audit(phone)


def test_markup_in_rules_searches_and_file_names_stays_text(page):
    go(page, "Rules")
    fill(page, "Add rule", {"What to match": f"ok@x.example\n{ATTACK}"})
    expect(page.get_by_label("What to match")).to_have_value(f"ok@x.example\n{ATTACK}")
    audit(page)
    page.get_by_label("Match by").select_option("Subject")
    fill(page, "Add rule", {"What to match": ATTACK})
    stays_text(page)
    follow(page, ATTACK)
    stays_text(page)
    go(page, "History")
    fill(page, "Search", {"Sender or subject": ATTACK})
    expect(page.get_by_label("Sender or subject")).to_have_value(ATTACK)
    go(page, "Files")
    name = "<img src=x onerror=alert(6)>.eml"
    page.get_by_label("Choose files").set_input_files({"name": name, "mimeType": "text/plain", "buffer": b"\0"})
    press(page, "Import")
    expect(page.get_by_role("heading", name=name)).to_be_visible()
