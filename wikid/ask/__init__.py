"""Answer a question from sources and a person's notes, file the answer in the wiki, and keep it current."""

from wikid.ask.answering import Answer, Citation, Format, ask
from wikid.ask.library import Library
from wikid.ask.notes import answer_notes
from wikid.ask.standing import keep_current, review_answers

__all__ = ["Answer", "Citation", "Format", "Library", "answer_notes", "ask", "keep_current", "review_answers"]
