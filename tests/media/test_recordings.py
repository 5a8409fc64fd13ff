"""A recording is transcribed in parts, once, and its claims open it at their times."""

import io
import re
import shutil
import subprocess
import threading
import wave
from array import array
from itertools import groupby

import pytest
from desk import ADA, QUICK, Desk
from scripted_model import Reply, ScriptedModel

from wikid import Wiki
from wikid.daemon.doctor import examine
from wikid.errors import SourceError
from wikid.sources.media import sound
from wikid.wiki import run_pass

RATE = 200
# The loudness of a tone says which sentence it is. Each takes 8 seconds.
SAID = {
    1000: (5, "Varna Harbour opened in 1906."),
    2000: (296, "Varna Harbour froze in 1929."),  # across the end of five minutes
    3000: (1265, "Varna Harbour has 32 berths."),
}
RAW, PAGE = "raw/Talk.wav", "wiki/sources/Talk (source).md"
TRANSCRIPT = "wiki/readings (wikid)/Talk (transcript).md"


def record(file, said=SAID, seconds=1280):
    samples = array("h", [0]) * (seconds * RATE)
    for loudness, (start, _) in said.items():
        samples[start * RATE : (start + 8) * RATE] = array("h", [loudness]) * (8 * RATE)
    file.parent.mkdir(exist_ok=True)
    with wave.open(str(file), "wb") as written:
        written.setparams((1, 2, RATE, 0, "NONE", ""))
        written.writeframes(samples.tobytes())


def hear(request):
    with wave.open(io.BytesIO(request.body["file"])) as part:
        samples = array("h", part.readframes(part.getnframes()))
    segments, at = [], 0
    for loudness, run in groupby(samples):
        start, at = at, at + len(list(run)) / RATE
        words = (
            SAID[loudness][1] if loudness and round(at - start) == 8 else "Garbled." if loudness else "[BLANK_AUDIO]"
        )
        # As whisper.cpp does, a segment may end within a word.
        segments += [{"start": start, "end": at, "text": piece} for piece in (f" {words[:9]}", words[9:])]
    return Reply(body={"text": "".join(each["text"] for each in segments), "segments": segments})


@pytest.fixture
def no_ffmpeg(monkeypatch):
    which = shutil.which
    monkeypatch.setattr(shutil, "which", lambda name: None if name == "ffmpeg" else which(name))


@pytest.fixture
def server():
    with ScriptedModel(intercept=hear) as server:
        yield server


@pytest.fixture
def desk(vault, server, no_ffmpeg):
    desk = Desk(vault)
    configure(desk, server)
    record(vault / RAW)
    return desk


def configure(desk, server, more=""):
    desk.write("wikid.toml", f'{QUICK}[transcription]\nbase_url = "{server.base_url}"\nname = "ears"\n{more}')


def times(desk):
    return [int(each) for each in re.findall(r"\[\[raw/Talk.wav#t=(\d+)\|", desk.read(PAGE))]


def test_parts_end_in_pauses_silence_is_not_sent_and_times_run_on(desk, server):
    assert desk.run().texts() == [words for _, words in SAID.values()]
    assert times(desk) == [5, 296, 1265]
    assert len(server.requests) == 3
    assert desk.do("status").usage.tokens_today < 1000  # a minute
    assert "`21:05` Varna Harbour has 32 berths." in desk.read(TRANSCRIPT)
    assert desk.broken() == []


def test_a_transcript_in_the_vault_is_enough_and_can_be_corrected(desk, server):
    before = desk.run().snapshot("wiki/status.md", "wikid.toml")
    desk.drop_state()
    desk.configure()
    assert desk.run().snapshot("wiki/status.md", "wikid.toml") == before
    desk.edit(TRANSCRIPT, "32 berths", "**thirty** berths")
    assert desk.run().texts()[-1] == "Varna Harbour has thirty berths."
    assert (times(desk), len(server.requests)) == ([5, 296, 1265], 3)


def test_the_budget_stops_it_and_it_goes_on_from_there_around_a_correction(desk, server):
    configure(desk, server, "[budget]\ndaily_tokens = 100\n")
    status = desk.run().do("status")
    assert "budget" in status.paused
    assert (status.sources[0].state, len(server.requests)) == ("queued", 1)
    desk.edit(TRANSCRIPT, "1906", "1907")
    desk.drop_state()
    configure(desk, server)
    assert desk.run().texts() == ["Varna Harbour opened in 1907.", SAID[2000][1], SAID[3000][1]]
    assert len(server.requests) == 3


def test_other_sources_wait_neither_for_a_slow_server_nor_for_one_that_is_down(desk, server):
    released = threading.Event()
    server.intercept = lambda request: released.wait(60) and Reply("No key", status=401)
    desk.clip("Ada", ADA)
    run_pass(Wiki(desk.root)._config, notify=desk.notices.append)
    assert desk.states() == {"raw/Ada.md": "compiled", RAW: "queued"}
    released.set()
    assert not desk.run().do("status").paused
    assert "wants an API key" in desk.detail(RAW)
    server.intercept = hear
    assert desk.do("retry")[0].state == "compiled"


def test_a_model_that_gives_no_times_gets_parts_of_a_minute(desk, server):
    def untimed(request):
        if request.body["response_format"] != b"json":
            return Reply("response_format 'verbose_json' is not compatible with model 'ears'", status=400)
        words = hear(request).body["text"].replace("[BLANK_AUDIO]", "")
        return Reply(body={"text": words, "usage": {"input_tokens": 50, "output_tokens": 7}})

    server.intercept = untimed
    desk.run()
    assert all(0 <= start - time < 60 for (start, _), time in zip(SAID.values(), times(desk), strict=True))
    assert desk.do("status").usage.tokens_today == 3 * 57
    assert "gives no times" in next(e for e in examine(Wiki(desk.root)._config) if e.name == "transcription").detail


def test_a_recording_is_not_sent_if_it_has_captions_or_was_forgotten(desk, server):
    desk.write("raw/Talk.en.srt", "1\n00:00:01,000 --> 00:00:02,000\nVarna Harbour opened in 1906.\n")
    assert "Its captions are in raw/Talk.en.srt" in desk.run().detail(RAW)
    desk.remove("raw/Talk.en.srt")
    assert desk.do("estimate", RAW).tokens == 1280 * 1000 // 60
    desk.do("forget", RAW)
    assert (desk.run().states(), server.requests) == ({RAW: "held"}, [])


def test_a_voice_memo_that_a_note_embeds_is_a_source_until_it_is_purged(desk, server):
    desk.clip("Memo", f"{ADA}\n\n![[Talk.wav]]").run()
    assert desk.states() == {"raw/Memo.md": "compiled", RAW: "compiled"}
    desk.do("forget", RAW, purge=True)
    files = [*desk.run().root.rglob("*.md"), *Wiki(desk.root)._config.state_dir.glob("*.db*")]
    assert [file.name for file in files if b"berths" in file.read_bytes()] == []
    assert len(server.requests) == 3


@pytest.mark.parametrize("text", [ADA, ""])
def test_a_recording_that_only_a_comment_embeds_is_not_sent(desk, server, text):
    desk.clip("Memo", f"{text}\n\n%% ![[Talk.wav]] %%").run()
    assert list(desk.states()) == ["raw/Memo.md"] and server.requests == []


def test_a_recording_that_was_heard_stays_when_it_is_commented_out(desk):
    desk.clip("Memo", f"{ADA}\n\n<!-- ![[Talk.wav]] -->").clip("Minutes", "We met.\n\n![[Talk.wav]]").run()
    assert desk.clip("Minutes", "We met.").run().states()[RAW] == "compiled"


def test_without_ffmpeg_a_small_file_goes_whole_and_another_says_what_it_takes(desk, server):
    server.intercept = lambda request: Reply(body={"text": "x", "segments": [{"start": 61.5, "text": SAID[1000][1]}]})
    desk.remove(RAW)
    desk.write("raw/Film.mkv", "film")
    desk.write("raw/Memo.mp3", "ID3 sound")
    desk.write("raw/Syncing.mp3", "")
    assert desk.run().states() == {"raw/Film.mkv": "failed", "raw/Memo.mp3": "compiled", "raw/Syncing.mp3": "held"}
    assert [request.body["file"] for request in server.requests] == [b"ID3 sound"]
    assert "takes ffmpeg" in desk.detail("raw/Film.mkv")


@pytest.mark.skipif(not shutil.which("ffmpeg"), reason="ffmpeg is not installed")
def test_ffmpeg_decodes_a_film_and_follows_no_playlist(tmp_path):
    inputs = ["-f", "lavfi", "-i", "color=s=16x16:r=1:d=20", "-f", "lavfi", "-i", "sine=d=20"]
    subprocess.run(
        ["ffmpeg", "-v", "error", *inputs, "-c:v", "mpeg4", "-c:a", "flac", tmp_path / "film.mkv"], check=True
    )
    part = sound.part_of(tmp_path / "film.mkv", 15, 300)
    assert (round(sound.seconds_of(tmp_path / "film.mkv")), round(part.seconds), part.is_last) == (20, 5, True)
    (tmp_path / "list.mp3").write_text("ffconcat version 1.0\nfile film.mkv\n")
    with pytest.raises(SourceError, match="no recording"):
        sound.part_of(tmp_path / "list.mp3", 0, 300)


def test_a_sentence_runs_on_from_one_part_to_the_next(desk, server):
    parts = iter([" Varna Harbour is not", " open to ships. Varna Harbour froze in 1929."])
    server.intercept = lambda request: Reply(body={"text": "", "segments": [{"start": 1, "text": next(parts)}]})
    record(desk.root / RAW, {1000: (5, ""), 2000: (320, "")}, seconds=340)
    desk.run()
    assert "#t=5|" in desk.claim_line(PAGE, "is not open to ships.")
