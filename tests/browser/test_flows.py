import re
from datetime import UTC, datetime

import pytest
from playwright.sync_api import expect

from classifier.parsing import parse
from spamweb.demo.letters import Writer
from tests.support import letters
from tests.support.browser import audit, fill, follow, go, press, shows
from tests.support.servers import eventually

pytestmark = pytest.mark.browser


def rows(page):
    return page.get_by_role("form", name="Messages").get_by_role("listitem").locator(".subject")


def previewed(page):
    return page.get_by_role("article").get_by_role("heading", level=2)


def test_the_quarantine_by_keyboard(demo, page):
    demo.hold("Keys one", "Keys two", "Keys three")
    go(page, "Quarantine")
    page.keyboard.press("/")
    page.keyboard.type("keys\n")
    expect(rows(page)).to_have_count(3)
    page.wait_for_load_state()
    first, second, third = rows(page).all_inner_texts()
    page.keyboard.type("jj")
    expect(previewed(page)).to_have_text(third)
    page.keyboard.type("kr")  # quicker than the preview can come
    shows(page, "Released")
    demo.comes_to("INBOX", second)
    expect(previewed(page)).to_have_text(third)
    audit(page)
    page.keyboard.press("s")
    shows(page, "Reported")
    demo.comes_to("Junk", third)
    page.keyboard.press("z")
    shows(page, "Undone")
    expect(rows(page)).to_have_text([first, third])
    demo.comes_to("Quarantine", third)

    page.keyboard.press("?")
    page.get_by_label("Use these keys").uncheck()
    page.keyboard.type("x")
    expect(page.get_by_label(f"Select {third}")).not_to_be_checked()


def test_bulk_actions_and_always_blocking(demo, page):
    demo.hold(*(letters.spam(seed, f"Bulk {seed}", f"pest{seed}@deals.example") for seed in (1, 2)))
    page.goto("/quarantine/?q=bulk")
    page.get_by_label("Select all").check()
    shows(page, "2 selected")
    press(page, "Always block these senders")
    shows(page, "Reported 2 messages as spam. Added 2 rules.")
    demo.comes_to("Junk", "Bulk 2")
    go(page, "Activity")
    page.get_by_role("listitem").filter(has_text="Added 2 rules").get_by_role("button", name="Undo").click()
    demo.comes_to("Quarantine", "Bulk 2")


def test_on_a_phone_a_message_is_found_opened_and_corrected(demo, phone):
    demo.hold("Pocket")
    phone.goto("/")
    go(phone, "History")
    phone.get_by_label("Verdict").select_option("Held")
    fill(phone, "Search", {"Sender or subject": "pocket"})
    expect(previewed(phone)).to_be_hidden()
    rows(phone).click()
    shows(phone, "You hold mail with the header “x-hold”.")
    audit(phone)
    press(phone, "Release to inbox")
    demo.comes_to("INBOX", "Pocket")


def test_dragging_a_threshold_shows_its_effect_and_applying_it_can_be_undone(demo, page):
    go(page, "Thresholds")
    counts, handle = page.locator(".tiles").inner_text(), page.get_by_role("slider", name="Quarantine cut-off")
    box = page.locator("#histogram").bounding_box()
    y = box["y"] + box["height"] / 4
    page.mouse.move(box["x"] + box["width"] * float(handle.input_value()) / 100, y)
    page.mouse.down()
    page.mouse.move(box["x"] + box["width"] - 20, y, steps=3)
    page.mouse.up()
    shows(page, "would get another verdict")
    assert page.locator(".tiles").inner_text() != counts
    dragged = page.get_by_label("Hold above").input_value()
    expect(page.get_by_label("Junk above")).to_have_value(dragged)  # it was pushed along
    handle.press("ArrowLeft")
    assert 99 < float(page.get_by_label("Hold above").input_value()) < float(dragged)
    audit(page)

    press(page, "Save")
    held = len(demo.mail("Quarantine"))
    follow(page, "See what would move")
    audit(page)
    press(page, "Move them")
    eventually(lambda: len(demo.mail("Quarantine")) < held)
    press(page, "Undo")
    eventually(lambda: len(demo.mail("Quarantine")) == held)
    press(page, "Balanced")
    expect(page.get_by_role("button", name="Balanced")).to_have_attribute("aria-pressed", "true")


def test_rules_are_previewed_imported_ordered_and_exported(page):
    go(page, "Rules")
    page.get_by_label("What to match").fill("Maya <MAYA@okafor.example>")
    shows(page, re.compile(r"It matches [1-9]\d* of your newest"))
    audit(page)
    page.get_by_text("Import a file").click()
    page.get_by_label("A list or address book").set_input_files(
        {"name": "book.csv", "mimeType": "text/csv", "buffer": b"Name,Email\nZed,zed@far.example\n"}
    )
    press(page, "Add rule")
    shows(page, "Added 2 rules")
    press(page, "Move zed@far.example up")
    expect(page.get_by_role("button", name="Move zed@far.example up")).to_be_focused()
    with page.expect_download() as download:
        page.get_by_role("link", name="Export").click()
    assert "allow,address,zed@far.example\nallow,address,maya@okafor.example" in download.value.path().read_text()


def test_a_label_is_mended_a_message_forgotten_and_a_model_trained(demo, page):
    demo.hold("Forget me")
    page.goto("/corpus/mislabelled/")
    doubted = rows(page).count()
    press(page, "This is spam")
    expect(rows(page)).to_have_count(doubted - 1)
    page.goto("/quarantine/?q=forget+me")
    press(page, "Release to inbox")
    demo.comes_to("INBOX", "Forget me")
    page.goto("/corpus/?q=forget+me")
    eventually(lambda: page.reload() and "on its way" not in page.content())
    press(page, "Forget")
    shows(page, "Nothing matches")
    go(page, "Models")
    versions = page.get_by_role("link", name="Version")
    before = versions.count()
    press(page, "Train now")
    expect(versions.nth(before)).to_be_attached()
    versions.first.click()
    shows(page, "Confusion matrix")


def test_a_digest_arrives_and_its_link_releases_without_signing_in(demo, page, phone):
    demo.hold("Digested")
    go(page, "Digest")
    press(page, "Switch the digest on")
    press(page, "Send one now")
    [raw] = eventually(lambda: [raw for raw in demo.mail("INBOX") if b"X-Spamweb-Stamp" in raw])
    digest = parse(raw)
    phone.goto(digest.links[digest.text.split("Digested")[0].count("Review")])
    audit(phone)
    press(phone, "Release to inbox")
    shows(phone, "Done")
    demo.comes_to("INBOX", "Digested")


def test_a_user_is_invited_pauses_is_disabled_and_leaves(page, phone):
    go(page, "Admin")
    follow(page, "Invite someone")
    fill(page, "Make the link", {"Username": "sam"})
    phone.goto(page.get_by_label("Invitation link").input_value())
    audit(phone)
    fill(phone, "Create my account", {"Password": "a long pass phrase", "Password again": "a long pass phrase"})
    shows(phone, "Welcome to spamweb")
    for name in ("Quarantine", "History", "Activity", "Rules", "Thresholds", "Corpus", "Models", "Digest"):
        go(phone, name)
        expect(phone.locator(".empty")).to_be_visible()
    go(phone, "Settings")
    press(phone, "Pause")
    go(page, "Admin")
    follow(page, "sam")
    shows(page, "Paused")
    press(page, "Disable")
    assert "/login/" in phone.request.get("/settings/").url
    press(page, "Enable")
    phone.reload()
    with phone.expect_download():
        press(phone, "Export everything")
    phone.get_by_text("Delete my account").click()
    fill(phone, "Delete for good", {"Type “sam” to confirm": "sam"})
    shows(phone, "Your account is closed")
    eventually(lambda: go(page, "Admin") or not page.get_by_role("link", name="sam").count())


def test_an_admin_compares_and_rolls_back_with_the_mail(demo, page):
    junk = Writer().usual(datetime.now(UTC), is_spam=True)
    demo.client.append("INBOX", junk)
    eventually(lambda: any(parse(raw).digest == parse(junk).digest for raw in demo.mail("Junk")))
    page.goto("/admin/users/1/")
    press(page, "Compare the two ticked")
    shows(page, "On the same mail")
    page.goto("/admin/versions/1/roll-back/")
    page.get_by_label("Put back").check()
    page.get_by_label("Set aside").check()
    press(page, "Roll back")
    shows(page, re.compile(r"[1-9]\d* messages? put back, [1-9]\d* labels set aside"))
    press(page, "Lift the rollback")
    go(page, "Corpus")
    press(page, "Learn from them again")
    shows(page, "more labels")
