"""Answer a question from claims and source passages, and file the answer in the wiki."""

from wikid.ask.answering import Answer, Citation, Format, ask
from wikid.ask.gather import Library
from wikid.ask.notes import answer_notes, review_answers

__all__ = ["Answer", "Citation", "Format", "Library", "answer_notes", "ask", "review_answers"]
