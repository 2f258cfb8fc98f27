import json
import os
import pty
import subprocess

import pytest

from tests.support import letters, servers
from tests.support.site import PASSWORD


@pytest.fixture
def mail(tmp_path):
    letters.write(tmp_path / "mail/ham", map(letters.ham, range(30)))
    letters.write(tmp_path / "mail/Junk", map(letters.spam, range(30)))
    letters.write(tmp_path / "new", [letters.ham(99), letters.spam(99)])
    return tmp_path


def table(text):
    return [line.split("\t") for line in text.splitlines()]


def test_import_train_and_check_give_the_scores_that_evaluate_does(site, mail):
    site.add_user("ann")
    assert "no model yet" in site.run("check", "ann", "new", status=1).stderr
    assert site.run("import", "ann", "mail/ham", "--as", "ham").stdout == "30 added, 0 known, 0 skipped\n"
    assert "20 more spam messages" in site.run("train", "ann", status=1).stderr
    assert site.run("import", "ann", "mail").stdout == "30 added, 30 known, 0 skipped\n"
    assert "version 1" in site.run("train", "ann").stdout
    checked = table(site.run("check", "ann", "new").stdout)
    assert [(verdict, path) for verdict, _, path in checked] == [("inbox", "new/0000.eml"), ("junk", "new/0001.eml")]
    status = site.status("ann")
    assert (status["ready"], status["pending_jobs"], status["messages"]) == (True, 0, 60)

    rows = [f"train\t{'ham' if 'ham' in path.parts else 'spam'}\t{path}" for path in sorted(mail.glob("mail/*/*"))]
    rows += ["test\tham\tnew/0000.eml", "", "Test\tSPAM\tnew/0001.eml"]
    (mail / "job.tsv").write_text("\ufeff" + "\r\n".join(rows))
    assert json.loads(site.run("evaluate", "job.tsv", "--scores", "out.tsv").stdout)["accuracy"] == 1
    for (verdict, score, path), row in zip(checked, table((mail / "out.tsv").read_text()), strict=True):
        assert (float(row[1]), row[2], row[3]) == (pytest.approx(float(score), abs=1e-3), path, verdict)


def test_a_label_is_never_guessed(site, mail):
    site.add_user("ann")
    letters.write(mail / "maybe spam", [letters.ham()])
    refused = site.run("import", "ann", "new", "maybe spam", status=1)
    assert (refused.stdout, refused.stderr.count("--as ham or --as spam")) == ("0 added, 0 known, 3 skipped\n", 2)


def test_on_a_terminal_it_is_asked_for(site, mail):
    site.add_user("ann")
    keyboard, terminal = pty.openpty()
    os.write(keyboard, b"what?\nSpam\n")
    command = [*site.command, "import", "ann", "mail/ham", "new"]
    done = subprocess.run(
        command, stdin=terminal, stderr=terminal, stdout=subprocess.PIPE, env=site.environment, cwd=mail
    )
    assert done.stdout == b"32 added, 0 known, 0 skipped\n"
    assert os.read(keyboard, 2**16).count(b"new: 2 ") == 2


def test_an_export_restores_and_overwrites_nothing(site, mail):
    site.add_user("ann")
    site.add_user("bob")
    site.run("import", "ann", "mail")
    assert site.run("export", "ann", "ann.zip").stdout == "60 exported\n"
    assert "File exists" in site.run("export", "bob", "ann.zip", status=1).stderr
    assert site.run("import", "bob", "ann.zip").stdout == "60 added, 0 known, 0 skipped\n"


def test_inspect_gives_a_line_for_each_file_and_needs_no_data_folder(site, tmp_path):
    folder = letters.write(tmp_path / "mail", [letters.letter("Blåbær", "Hej \x1b[2J"), b"", b"\x89PNG\r\n"])
    read, empty, picture = map(json.loads, site.run("inspect", folder, "--json").stdout.splitlines())
    expected = {"path": str(folder / "0000.eml"), "index": 0, "from": "ann@friends.example", "subject": "Blåbær"}
    assert read == expected | {"text": "Hej \x1b[2J"}
    assert ("empty" in empty["error"], "not a mail message" in picture["error"]) == (True, True)
    assert "\x1b" not in site.run("inspect", folder).stdout
    assert not site.data.exists()


def test_mistakes_are_named(site, mailbox, tmp_path):
    assert "no user named 'ann'" in site.run("status", "ann", status=1).stderr
    assert "too short" in site.run("user", "add", "ann", "--password-stdin", stdin="abc", status=1).stderr
    site.add_user("ann")
    assert "taken" in site.run("user", "add", "ANN", "--password-stdin", stdin=PASSWORD, status=1).stderr
    assert "no file or folder" in site.run("import", "ann", "nowhere", status=2).stderr
    assert "password was refused" in site.add_account("ann", mailbox.details, "wrong", status=1).stderr
    assert "Junk" in site.add_account("ann", mailbox.details, servers.PASSWORD + "\r\n").stdout
    (tmp_path / "job.tsv").write_text("train,ham,a.eml\n")
    assert "line 1" in site.run("evaluate", "job.tsv", status=1).stderr


def test_many_files_are_checked_in_order_and_a_closed_pipe_leaves_no_process(site, mail):
    site.add_user("ann")
    site.run("import", "ann", "mail")
    site.run("train", "ann")
    letters.write(mail / "many", [letters.ham(99), letters.spam(99), b"no mail"] * 900)
    done = site.run("check", "ann", "many")
    expected = [(("inbox", "junk")[number % 3], f"many/{number:04}.eml") for number in range(2700) if number % 3 < 2]
    assert [(verdict, path) for verdict, _, path in table(done.stdout)] == expected
    assert done.stderr.count("skipped") == 900

    command = [*site.command, "check", "ann", "many"]
    with subprocess.Popen(command, env=site.environment, cwd=mail, stdout=-1, stderr=-1) as process:
        process.stdout.close()
        assert b"Traceback" not in process.communicate(timeout=60)[1]  # a worker left behind would hold it open
