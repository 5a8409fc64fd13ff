import json

import pytest

from wikid.claims import ASSISTANT, USER
from wikid.pages import places

QUESTION, ANSWER = "When is high tide?", "It is at six."


@pytest.mark.parametrize(
    ("name", "form"),
    [
        ("a.md", "**You said**\n\n{}\n\n---\n\n**ChatGPT said**\n\n## Tides\n\n{}"),
        ("a.md", "**You**\n\n{}\n\n---\n\n**Claude**\n\n{}"),
        ("a.md", "##### You said:\n\n{}\n\n###### Gemini said:\n\n{}"),
        ("a.md", "# Tides\n\n## Prompt:\n{}\n\n## Response:\n{}"),
        ("a.md", "**你说：**\n\n{}\n\n**ChatGPT 说：**\n\n{}"),
        ("a.txt", "User: {}\nGPT-4o: {}"),
        ("a.html", '<div data-message-author-role="user">{}</div><div data-message-author-role="assistant">{}</div>'),
    ],
)
def test_a_chat_with_a_chatbot(heard, name, form):
    assert heard(form.format(QUESTION, ANSWER), name) == [f"User| {QUESTION}", f"Assistant| {ANSWER}"]


def test_a_selection_from_a_chatbots_page_is_the_chatbots(heard):
    assert heard(f"---\nsource: https://claude.ai/chat/1\n---\n{ANSWER}") == [f"Assistant| {ANSWER}"]
    assert heard(f"---\nsource: https://claude.ai/pricing\n---\n{ANSWER}") == [ANSWER]


def test_replies_nest_and_their_bylines_are_no_text(heard):
    thread = (
        "The post.\n\n---\n\n## Comments\n\n"
        "> **old_salt** · [2026-01-15](https://example.org/1) · 42 points\n> \n> It is deep.\n> \n"
        "> > **Bo Lind @bo@example.org** · 2026-01-16\n> > \n> > It is not.\n> \n> I measured it.\n\n"
        "> **gull** · 2026-01-17\n> \n> Both are right.\n\nThe thread is closed."
    )
    assert heard(thread) == [
        "The post.",
        *("old_salt| It is deep.", "Bo Lind| It is not.", "old_salt| I measured it.", "gull| Both are right."),
        "The thread is closed.",
    ]


@pytest.mark.parametrize(
    ("name", "byline"),
    [
        ("a.md", "**{}** commented on Jan 5, 2026\n\n"),
        ("a.md", "**{}** @handle [2026-01-05](https://example.org/1)\n\n"),
        ("a.md", "[{}](https://example.org/u) 3 hours ago | parent | next\n\n"),
        ("a.txt", "{} — Today at 3:14 PM\n"),
        ("a.txt", "[05/01/2026, 10:32:11] {}: "),
        ("a.txt", "1/5/26, 10:32 - {}: "),
        ("a.txt", "[10:32] <{}> "),
        ("a.txt", "{}: "),
        ("a.md", "**{}:** "),
        ("a.md", "> **{}** • 12 points\n>\n> "),
        ("a.md", "**{}**\n\n"),
        ("a.html", "<table><tr><td></td><td><a href='u'>{}</a> 3 hours ago<p>"),
        ("a.html", "<p><b>{} (pilot):</b> "),
    ],
)
def test_turns(heard, name, byline):
    turns = [("Ada", QUESTION), ("Bo", ANSWER), ("Ada", "Then we sail.")]
    text = "\n\n".join(byline.format(who) + words for who, words in turns)
    assert heard(text, name) == [f"{who}| {words}" for who, words in turns]


def test_handles_and_a_chatbot_among_people(heard):
    assert heard("@ada: is it in?\nbo_77: I think so\n@ada: good") == [
        "@ada| is it in?",
        "bo_77| I think so",
        "@ada| good",
    ]
    assert heard(f"> **Grok @grok** · 2026-01-05\n>\n> {ANSWER}") == [f"Assistant| {ANSWER}"]


@pytest.mark.parametrize(
    ("content", "one", "other"),
    [
        ([{"role": "user", "content": QUESTION}, {"role": "assistant", "content": ANSWER}], "User", "Assistant"),
        ({"messages": [{"from": "Ada", "text": QUESTION}, {"from": "Bo", "text": [{"text": ANSWER}]}]}, "Ada", "Bo"),
        (
            {"segments": [{"start": 2.5, "text": QUESTION}, {"start": 65, "text": ANSWER, "speaker": "Bo"}]},
            "@t=00:00:02",
            "Bo @t=00:01:05",
        ),
    ],
)
def test_messages_and_speech_as_json(heard, content, one, other):
    assert heard(json.dumps(content), "a.json") == [f"{one}| {QUESTION}", f"{other}| {ANSWER}"]


def test_a_broadcast_names_each_speaker_in_full(heard):
    text = (
        "A talk about tides.\n\nADA MCLEOD, HOST:\n\nWho are you?\n\n(SOUNDBITE OF GULLS)\n\nBO LIND: I am a pilot.\n\n"
        "I steer ships.\n\nMCLEOD: Since when?\n\nLIND: Since May."
    )
    assert heard(text) == [
        "A talk about tides.",
        *("Ada McLeod| Who are you?", "Bo Lind| I am a pilot.", "Bo Lind| I steer ships."),
        *("Ada McLeod| Since when?", "Bo Lind| Since May."),
    ]


def test_an_article_goes_on_after_what_it_quotes(heard):
    exchange = "Ada: Is it in?\n\nBo: It is.\n\nAda: Good.\n\nThey sailed."
    assert heard(f"They spoke.\n\n{exchange}")[-2:] == ["Ada| Good.", "They sailed."]
    post = "> It is in.\n> \n> — Bo Lind (@bo) [May 4, 2026](https://example.org/1)\n\nThey sailed."
    assert heard(post) == ["Bo Lind| It is in.", "They sailed."]
    letter = "It is.\n\nOn 4 May 2026, at 10:32, Ada Brenn <ada@example.org> wrote:\n> Is it in?"
    assert heard(letter, "a.txt") == ["It is.", "Ada Brenn| Is it in?"]


@pytest.mark.parametrize(
    "text",
    [
        "Pros: It is deep.\n\nCons: You must pay.\n\nPros: It is near.\n\nCons: You must wait.",
        "## Cork\n\nDepth: It is deep.\n\nFee: It is low.\n\n## Brest\n\nDepth: It is not.\n\nFee: It is high.",
        "Port: Cork\n\nDepth: 9 m\n\nPort: Brest\n\nDepth: 12 m",
        "Cork Harbour: a port in Ireland.\n\nBrest Roads: a bay in France.",
        "**Launch** · 2026-01-15\n\nIt floats.\n\n**Refit** · 2026-03-01\n\nIt is painted.",
        "Updated May 4, 2026, 10:32 AM\n\nIt floats.\n\nUpdated May 5, 2026, 9:00 AM\n\nIt sank.",
        "> **Draft** · 2026-01-15\n> It is not checked.",
        "9:00 The harbour opens.\n\n10:30 The ferry leaves.",
        "3:16 For it was so.\n\n3:17 And so it stayed.",
        "0:00 Welcome\n\n2:31 The quay\n\n7:05 The tides",
        "```\nUser: Hello?\nAssistant: Hello.\n```",
    ],
)
def test_labels_and_times_that_are_nobodys(heard, text):
    lines = heard(text)
    assert lines and not any("| " in line for line in lines)


@pytest.mark.parametrize(
    ("name", "form"),
    [
        ("a.md", "**0:00** · {}\n**1:05** · {}"),
        ("a.md", "### Ebb\n\n**0:00** · {}\n\n### Flood\n\n**1:05** · {}"),
        ("a.md", "- [0:00](https://example.org/v?t=0) {}\n- [1:05](https://example.org/v?t=65) {}"),
        ("a.md", "\\[00:00:00\\] {} \\[00:01:05\\] {}\n\n\\[00:02:00\\] [Music]"),
        ("a.txt", "0:00\n{}\n1:05\n1 minute, 5 seconds\n{}"),
        ("a.txt", "[00:00.000 --> 01:05.000]  {}\n[01:05.000 --> 01:09.000]  {}"),
        ("a.html", "<p>[00:00] {}</p><p>[01:05] {}</p>"),
    ],
)
def test_a_transcript_has_whole_sentences_at_their_times(heard, name, form):
    assert heard(form.format("The tide is out. It comes in", "at six. Ships wait."), name) == [
        "@t=00:00:00| The tide is out.",
        "@t=00:00:00| It comes in at six.",
        "@t=00:01:05| Ships wait.",
    ]


@pytest.mark.parametrize(
    ("name", "form"),
    [
        ("a.md", "**Ada Brenn** (00:02): {}\n\n**Bo Lind** (01:05): {}"),
        ("a.md", "[00:00:02] **Ada Brenn:** {}\n\n[00:01:05] **Bo Lind:** {}"),
        ("a.txt", "Ada Brenn  0:02\n{}\n\nBo Lind  1:05\n{}"),
        ("a.vtt", "WEBVTT\n\n00:02.000 --> 00:04.000\nAda Brenn: {}\n\n01:05.000 --> 01:06.000\nBo Lind: {}"),
        (
            "a.srt",
            "1\n00:00:02,000 --> 00:00:04,000\n>> ADA BRENN: {}\n\n2\n00:01:05,000 --> 00:01:06,000\n[Bo Lind] {}",
        ),
    ],
)
def test_a_transcript_with_speakers(heard, name, form):
    seen = heard(form.format(QUESTION, ANSWER), name)
    assert seen == [f"Ada Brenn @t=00:00:02| {QUESTION}", f"Bo Lind @t=00:01:05| {ANSWER}"]


def test_two_voices_in_one_caption(heard):
    captions = "WEBVTT\n\n00:01.000 --> 00:02.000\n<v Ada>Is it 10<sup>3</sup> m?</v> <v Bo>It is <s>not</s>.</v>"
    assert heard(captions, "a.vtt") == ["Ada @t=00:00:01| Is it 10³ m?", "Bo @t=00:00:01| It is."]


@pytest.mark.parametrize(
    ("url", "opens"),
    [
        ("https://www.youtube.com/watch?v=a&t=9s", "https://www.youtube.com/watch?v=a&t=3665"),
        ("https://youtu.be/a", "https://youtu.be/a?t=3665"),
        ("https://vimeo.com/1", "https://vimeo.com/1#t=3665s"),
        ("https://example.org/talk.mp3", "https://example.org/talk.mp3#t=3665"),
    ],
)
def test_an_address_at_a_time(url, opens):
    assert places.address(url, "t=01:01:05") == opens


def test_a_claim_opens_the_video_where_it_was_said(either):
    body = "**0:00** · Ada Lovelace was a poet. Ada Lovelace wrote\n\n**1:05** · notes. Ada Lovelace died in 1852."
    either.clip("Talk", body, source="https://example.org/watch?v=a*(b)").run()
    line = either.claim_line("wiki/sources/Talk (source).md", "died")
    assert "*([01:05](https://example.org/watch?v=a%2A%28b%29&t=65))*" in line


def test_a_clipped_chatbot_confirms_nothing(either):
    facts = "Ada Lovelace was an English mathematician. Ada Lovelace wrote notes in 1843. Ada Lovelace died in 1852."
    either.clip("Life", facts).clip("Chat", f"**You said**\n\nWho?\n\n**ChatGPT said**\n\n{facts} Ask me more.").run()
    assert "confidence: low" in either.read("wiki/entities/Ada Lovelace.md")
    assert "(Assistant)" in either.claim_line("wiki/sources/Chat (source).md", "died")


@pytest.mark.parametrize(
    "labels",
    [
        ("[!question] User", "[!note]- **Assistant**"),
        ("[!a] **User** - 2026-01-15 at 10:32", "[!b] Claude - 2026-01-15 at 10:33"),
        ("[!user]", "[!assistant]"),
    ],
)
def test_a_chat_in_callouts(heard, labels):
    chat = "> {}\n> When was it built?\n\n> {}\n> It was built in 1790.\n\nI saw it.".format(*labels)
    assert heard(chat) == ["User| When was it built?", "Assistant| It was built in 1790.", "I saw it."]


@pytest.mark.parametrize("tag", ["think", "thinking"])
def test_a_chatbots_reasoning_is_not_its_answer(heard, tag):
    asked, reply = "When was it built?", f"<{tag}>\nPerhaps 1848.\n\nNo, wait.\n</{tag}>\n\nIt was built in 1884."
    messages = [{"sender": "human", "text": asked}, {"sender": "assistant", "text": reply}]
    expected = [f"{USER}| {asked}", f"{ASSISTANT}| It was built in 1884."]
    assert heard(json.dumps({"chat_messages": messages}), "chat.json") == expected
    assert heard(f"## User\n\n{asked}\n\n## Assistant\n\n{reply}") == expected
    assert heard(f"It reasons in `<{tag}>`.\n\nIt ends with `</{tag}>`.")[1] == f"It ends with `</{tag}>`."
