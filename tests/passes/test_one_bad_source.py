"""A text that upsets the server fails by name. An outage counts against no source."""

import pytest
from desk import ADA, ADA_PAGE, BABBAGE, ENGINE
from scripted_model import Reply

BAD = "Grace Hopper wrote a manual on SQL injection. Grace Hopper warned of it in 1999."
BREAKDOWNS = {
    "HTTP 500": Reply("boom", status=500),
    "HTTP 403": Reply(status=403, body="<html><h1>Sorry, you have been blocked</h1></html>"),
    "breaks off": Reply('{"claims": [{"text": "Grace', finish_reason=None),
}


def sent(desk):
    return sum("SQL injection" in request.prompt for request in desk.calls())


def failing_on_the_text(reply):
    return lambda request: reply if "SQL injection" in request.prompt else None


@pytest.mark.parametrize("symptom", BREAKDOWNS)
def test_the_others_compile_and_it_fails_by_name(online, symptom):
    online.model.intercept = failing_on_the_text(BREAKDOWNS[symptom])
    online.clip("A bad one", BAD).clip("Ada", ADA).clip("Engine", ENGINE).run()
    assert online.states() == {"raw/A bad one.md": "failed", "raw/Ada.md": "compiled", "raw/Engine.md": "compiled"}
    assert symptom in online.detail("raw/A bad one.md")
    assert not online.do("status").paused
    assert "indeed" in online.read(ADA_PAGE)
    assert any(notice.problem and "raw/A bad one.md" in notice.body for notice in online.notices)
    online.run()
    assert sent(online) == 3

    assert online.do("retry")[0].state == "failed"
    assert sent(online) == 4
    online.model.intercept = None
    assert online.do("retry")[0].state == "compiled"


def test_an_outage_pauses_and_resumes(online):
    online.model.intercept = lambda request: BREAKDOWNS["HTTP 500"]
    online.clip("A bad one", BAD).clip("Ada", ADA)
    for _ in range(8):
        online.run()
    assert set(online.states().values()) == {"queued"}
    assert online.do("status").paused
    assert sum(notice.problem for notice in online.notices) == 1
    online.model.intercept = None
    assert set(online.run().states().values()) == {"compiled"}


def test_a_text_that_takes_the_server_down_with_it_is_found_out(online):
    crashed = []

    def crash(request):
        crashed.extend([request] * ("SQL injection" in request.prompt))
        return Reply("no upstream", status=502) if crashed else None

    online.configure(concurrency=1)
    online.model.intercept = crash
    online.clip("A bad one", BAD).clip("Babbage", BABBAGE)
    for _ in range(8):
        online.run()
        crashed.clear()
    assert online.states() == {"raw/A bad one.md": "failed", "raw/Babbage.md": "compiled"}


def test_a_text_that_fails_only_with_the_writer_is_reported_and_pauses_nothing(online):
    online.model.intercept = lambda request: Reply(status=500) if "# Pages to write" in request.prompt else None
    online.clip("Ada", ADA).clip("Engine", ENGINE).run()
    assert not online.do("status").paused
    assert "keeps failing on this text" in online.read("wiki/status.md")
