"""Reasoning, reply limits, allowances and windows, against imitations of the providers."""

import imitations
import pytest
from imitations import limit_of, refusal
from scripted_model import Reply
from small_question import EXPECTED, GOOD, LONG_PROMPT, always, context_tokens, model_of, spent

from wikid.config import VaultConfig
from wikid.errors import OutageError, ReplyError, TooLongError
from wikid.llm.trial import try_model

WORDY = {"facts": [{"text": " ".join(f"Fact {n}." for n in range(200))}]}


def reply_tokens(vault):
    with model_of(vault) as model:
        return model.reply_tokens


def test_hidden_reasoning_has_room_at_the_first_try_and_is_counted(ask, server, vault):
    imitations.openai(server)
    assert ask() == EXPECTED
    assert spent(vault).calls == 1 and spent(vault).completion_tokens > 9000


def test_hidden_reasoning_does_not_come_out_of_the_context_setting(ask, server, vault):
    imitations.openai(server, lambda request: 24_000)
    assert ask(LONG_PROMPT, context_tokens=32768) == EXPECTED
    assert ask(LONG_PROMPT + "Again.", context_tokens=32768) == EXPECTED
    assert spent(vault).calls == 3


def test_thinking_that_shows_only_in_the_total_is_counted(ask, server, vault):
    imitations.gemini(server, thinking=3000)
    ask()
    assert 3000 < spent(vault).completion_tokens < 3100


def test_a_model_that_always_reasons_is_asked_for_the_least(ask, server, vault):
    imitations.openai(server, lambda request: 500 if request.body.get("reasoning_effort") == "low" else 99_000)
    assert ask("one", context_tokens=128_000) == ask("two", context_tokens=128_000) == EXPECTED
    assert spent(vault).calls == 3


def test_the_remedy_for_endless_reasoning_works(ask, server, vault):
    imitations.openai(server, lambda request: 40_000)
    chosen = {"reasoning_effort": "high", "context_tokens": 128_000}
    with pytest.raises(ReplyError, match="Raise `reasoning_tokens`"):
        ask(**chosen)
    assert spent(vault).calls == 1
    assert ask(**chosen, reasoning_tokens=50_000) == EXPECTED
    assert server.requests[-1].body["reasoning_effort"] == "high"


def test_reasoning_that_cannot_be_curbed_is_paid_for_once(ask, server, vault):
    imitations.openai(server, lambda request: 99_000, efforts=("medium",))
    with pytest.raises(ReplyError, match="whole reply on reasoning"):
        ask(context_tokens=128_000)
    assert spent(vault).calls == 1


def test_doctor_tells_of_an_effort_that_is_refused(ask, server, vault):
    imitations.openai(server)
    ask(reasoning_effort="minimal")
    server.handlers["*"] = lambda prompt: {"word": "lantern"}
    assert 'refuses reasoning_effort = "minimal"' in try_model(VaultConfig.load(vault))


def test_room_for_reasoning_is_kept_only_while_it_may_be_needed(ask, server):
    always(server, WORDY)
    ask("one"), ask("two")
    assert limit_of(server.requests[0]) > 25_000 and limit_of(server.requests[1]) == 8192
    imitations.gemini(server, thinking=9000)
    assert ask("three") == EXPECTED
    assert "reasoning_effort" not in server.requests[-1].body


def test_the_remedy_for_a_cut_off_reply_works(ask, server):
    server.intercept = lambda request: Reply(WORDY, finish_reason="length") if limit_of(request) < 3000 else None
    with pytest.raises(TooLongError, match="Raise `reply_tokens`"):
        ask("Water? " * 300, reply_tokens=1000, reasoning_tokens=0)
    assert ask("Water? " * 300, reply_tokens=4000, reasoning_tokens=0) == EXPECTED


@pytest.mark.parametrize(("imitate", "cap"), [(imitations.azure, 16384), (imitations.openrouter, 16000)])
def test_a_cap_on_replies_is_learnt(ask, server, vault, imitate, cap):
    imitate(server)
    assert ask("one") == ask("two") == EXPECTED
    assert [limit_of(request) for request in server.requests[1:]] == [cap, cap]
    assert (reply_tokens(vault), context_tokens(vault)) == (cap, 65536)


def test_requests_fit_a_minutes_allowance_until_the_plan_is_better(ask, server, vault):
    imitations.groq(server, 8000)
    assert ask("one") == ask("two") == EXPECTED
    assert (len(server.requests), context_tokens(vault), reply_tokens(vault)) == (3, 8000, 8000)
    with pytest.raises(TooLongError, match="8,000 tokens a minute") as caught:
        ask(LONG_PROMPT)
    assert "ollama" not in str(caught.value).lower()
    imitations.groq(server, 250_000)
    assert ask("three") == ask(LONG_PROMPT) == EXPECTED


def test_a_request_that_no_wait_would_let_through_is_made_smaller(ask, server, vault):
    imitations.azure(server, allowance=10_000)
    assert (ask(), context_tokens(vault)) == (EXPECTED, 10_000)


def test_a_prompt_that_is_longer_than_it_seemed_still_fits_the_allowance(ask, server):
    imitations.groq(server, 8000)
    assert ask("Вода мокрая. " * 300) == EXPECTED


@pytest.mark.parametrize(
    "limited",
    [
        Reply("Rate limit reached on tokens per minute (TPM): Limit 8000", status=429, headers={"Retry-After": "0"}),
        refusal(429, "Quota exceeded. Please retry in 0.01s.", details=[{"quotaId": "RequestsPerMinutePerProject"}]),
    ],
)
def test_a_spent_minute_is_waited_out_but_not_for_ever(ask, server, limited):
    script = iter([limited, limited])
    server.intercept = lambda request: next(script, None)
    assert ask("one") == EXPECTED
    server.intercept = lambda request: limited
    with pytest.raises(OutageError, match="limiting the rate"):
        ask("two")


def test_ollama_is_sent_no_prompt_that_it_would_cut(ask, server, vault):
    imitations.ollama(server)
    with pytest.raises(TooLongError, match="OLLAMA_CONTEXT_LENGTH"):
        ask(LONG_PROMPT)
    assert (context_tokens(vault), server.requests) == (4096, [])


def test_a_reply_for_which_ollama_forgot_part_of_the_prompt_is_refused(ask, server):
    imitations.ollama(server)
    always(server, GOOD, usage={"prompt_tokens": 3500, "completion_tokens": 900})
    with pytest.raises(TooLongError, match="4,096"):
        ask()


def test_lm_studio_is_asked_again_once_the_model_is_loaded(ask, server, vault):
    imitations.lmstudio(server, 9000)
    ask()
    assert context_tokens(vault) == 9000


def test_a_filtered_text_fails_alone_and_teaches_nothing(ask, server):
    imitations.azure(server)
    with pytest.raises(ReplyError, match="declined"):
        ask("How is gunpowder made?")
    assert {request.body["response_format"]["type"] for request in server.requests} == {"json_schema"}


@pytest.mark.parametrize(
    ("status", "words", "cause"),
    [
        (400, "You have reached your specified API usage limits. You will regain access on 2027-01-01", "spending"),
        (400, "You have reached your specified workspace API usage limits.", "spending limit"),
        (403, "Project `proj_1` does not have access to model `scripted`", "may not use that model"),
        (404, "No endpoints found matching your data policy (Free model training)", "data policy"),
        (403, "Country, region, or territory not supported", "refused access"),
        (404, "The API deployment for this resource does not exist.", "does not have that model"),
    ],
)
def test_a_refusal_of_the_account_pauses_with_its_cause_and_the_servers_words(ask, server, status, words, cause):
    server.intercept = lambda request: refusal(status, words)
    with pytest.raises(OutageError, match=cause) as caught:
        ask()
    assert caught.value.in_full.count(words) == 1
