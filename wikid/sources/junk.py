"""Clips that caught an error, login or robot check in place of the page."""

import re

from wikid.claims import Document
from wikid.errors import HeldError
from wikid.text.words import count_tokens, shorten

_MAX_TOKENS = 350
_SUBSTANTIAL = 12  # tokens; shorter lines are buttons and labels
_STATUS = (
    r"(page |file )?not found|forbidden|unauthori[sz]ed|access denied|bad (gateway|request)|too many requests"
    r"|service (temporarily )?unavailable|internal server error|gateway time-?out"
)
# Each of these is a whole line, or starts one. An article about errors mentions them in passing.
_NOTICE = re.compile(
    rf"((http )?error:? ?)?([45]\d\d\W*({_STATUS}|error)|{_STATUS})(\W*[45]\d\d)?(\W*$|\W+(?-i:[A-Z]))"
    r"|(http )?error:? [45]\d\d\W*$"
    r"|(oops|sorry|whoops)?\W*(something went wrong|an (unexpected )?error (has )?occurred)(\W*$|\W+(please|try|but) )"
    r"|((oops|sorry|whoops)\W+)?(the|this|that) (requested )?(page|url|content|site|article|video|post)\b"
    r"( you.{0,30}| \S+)? ((could|can) ?n[o'’]t be (found|reached)|(was|is) not (found|available)"
    r"|does ?n[o'’]t exist|is (unavailable|no longer available)|isn['’]t available)"
    r"|(sorry\W+)?we (could|can) ?n?[o'’]t find (the|that|this) page|(sorry, )?you have been blocked"
    r"|you (do not|don['’]t) have permission to (access|view)|just a moment\W*$|attention required\W*$"
    r"|checking (your browser|if the site connection)|(please )?verify(ing)? (that )?you are (a )?human"
    r"|are you a robot|(please )?complete the (security check|captcha)|our systems have detected unusual traffic"
    r"|(please |you need to )?enable (javascript|js|cookies)( and \w+)?( to |\W*$)|javascript is (disabled|required)"
    r"|(please |you (must|need to|have to) )?(be )?(log(ged)? ?in|sign(ed)? ?(in|up)|subscribe)( or [\w ]{3,20})?"
    r" to (continue|(view|read|see|access) (this|the (full|rest|page|content|article))|keep reading|your account)"
    r"|(login|authentication|subscription) required\W*$|your session has expired"
    r"|.{0,12}(页面不存在|页面未找到|找不到(页面|网页)|頁面不存在|请先?登录后|請先?登入後|访问被拒绝|环境异常|完成(安全)?验证后"
    r"|ページが見つかりません|ログインしてください)|pagina non trovata|accedi per continuare|página não encontrada"
    r"|faça login para continuar",
    re.IGNORECASE,
)
# These also head people's own notes, so one alone counts only in a clip from the web.
_LABEL = re.compile(
    r"(log ?in|sign ?in|[45]\d\d|error|captcha|password|forgot (your )?password|登录|ログイン)\W*", re.IGNORECASE
)
_SMALL_TALK = re.compile(
    r"\b(you|your|we|our|us|please|try|cookies?|browser|cloudflare|ray id|reference|copyright|rights reserved"
    r"|(been|was) (re)?moved|server at|the server (is|encountered)|your connection)\b|[请請您]|ください",
    re.IGNORECASE,
)


def suspicion(document: Document) -> HeldError | None:
    """Why to hold it: it is short, shows such a notice, and otherwise only talks to the visitor."""
    if sum(count_tokens(unit.text) for unit in document.units) > _MAX_TOKENS:
        return None
    if any(unit.data or unit.speaker or unit.kind in ("code", "math", "table") for unit in document.units):
        return None
    texts = [unit.text for unit in document.units if unit.kind != "figure"]
    title = re.split(r" [|·–—-] ", document.title) if document.url else []
    lines = list(dict.fromkeys([*title, *(unit.heading for unit in document.units), *texts]))
    notices = [line for line in lines if _NOTICE.match(line)]
    labels = [line for line in lines if _LABEL.fullmatch(line)]
    if not notices and len(labels) < (1 if document.url else 2):
        return None
    rest = (text for text in texts if text not in notices and not _SMALL_TALK.search(text))
    if any(count_tokens(text) >= _SUBSTANTIAL for text in rest):
        return None
    remedy = "Clip the page again, or run `wikid retry` to compile it as it is."
    return HeldError(f"It looks like an error or login page (“{shorten([*notices, *labels][0], 60)}”)", remedy)
