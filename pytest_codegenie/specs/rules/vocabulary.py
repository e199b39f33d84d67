"""Words that hint at what a heading or column holds.

They are only hints. Structure decides first, so a spec in a language not listed here still reads.
"""

from __future__ import annotations

import re

#: The word "requirement" in many languages, for use inside a larger pattern.
REQUIREMENT_NOUNS = (
    r"requirements?|anforderung(?:en)?|requisit[oi]s?|requerimientos?|exigences?|vereisten?|krav|wymagani[ae]"
    r"|изискван(?:е|ия)|požadav(?:ek|ky)|kebutuhan|\brequis\b|\beisen\b|vaatimu(?:s|kset)|zaht(?:j?ev[ia]?)"
    r"|követelmény(?:ek)?|cerin[țţt][aăe]|απαιτήσεις|דרישות|דרישה|متطلبات"
    r"|gereksinim(?:ler)?|yêu cầu|требовани[ея]|вимог[аи]|要件|要求|需求|요구\s?사항"
)
_CRITERIA = (
    r"acceptance criteri(?:a|on)|(?:akzeptanz|abnahme)kriterien|crit[eé]rios de aceit\w+"
    r"|criterios de aceptaci[oó]n|critères d['’]acceptation|criteri di accettazione|acceptatiecriteria"
    r"|критерии при[её]мки|受け?入れ?(?:基準|条件)|验收标准|驗收標準|(?:수용|인수|승인)\s?(?:기준|조건)"
)

#: A word that says that a heading or column holds requirements.
REQUIREMENT_WORD = re.compile(rf"(?i){REQUIREMENT_NOUNS}|\bcriteri(?:a|on)\b|\breqs?\b|{_CRITERIA}")
#: The name or title of a file that says that it holds requirements.
SPEC_NAME = re.compile(
    rf"(?i){REQUIREMENT_NOUNS}|(?<![a-z])(?:reqs?|srs|frs|urs|ers)(?![a-z])|(?:lasten|pflichten)heft"
)
#: A heading or label over acceptance criteria.
CRITERIA = re.compile(rf"(?i){_CRITERIA}|^acs?$")
#: "Shall", "must" and the like.
OBLIGATION = re.compile(
    r"(?i)\b(?:shall|must|should|muss|müssen|soll|doit|doivent|debe|deben|deberá|deve|devem|должн[аоы]|должен"
    r"|трябва|moet|moeten|musí|musi|harus|deberán|deverá|devono"
    r"|phải|powinien|ska|skall|skal|täytyy|trebuie|повинна|devra|deverão)\b"
    r"|なければならない|必须|应当|해야"
)
#: "As a member, I want …"
USER_STORY = re.compile(
    r"(?i)\b(?:as (?:an?|the)|como|als|en tant qu\w?)\b.{1,80}?\b(?:I|quiero|quero|möchte|wil|je)\b"
)
#: Sections and columns of numbered things that are not requirements.
OTHER_THINGS = re.compile(
    r"(?:(?:open|known|key|resolved|design|technical|locked|implementation|review|outstanding|project|top) )?"
    r"(?:hazards?|risks?|threats?|questions?|decisions?|issues?|findings?|bugs?|defects?|assumptions?"
    r"|(?:sub)?tasks?|action items?|actions?|milestones?|todos?|gaps?|alternatives?|options?|terms?"
    r"|glossary|definitions|abbreviations|acronyms"
    r"|tbds?|open (?:items?|points?)|to be determined|personas?|stakeholders?|errors?|non-goals"
    r"|error (?:codes?|messages?)|(?:questões|perguntas|preguntas|cuestiones)(?: em aberto| abiertas)?"
    r"|risiken|riesgos|risques|riscos|aufgaben|tareas|tâches|tarefas|offene fragen|リスク|タスク|风险|任务)"
    r"(?: (?:log|list|register|assessment|analysis|breakdown|considered)| ?(?:/|&|and) ?\w+(?: \w+)?)?"
)
#: Sections that point at requirements defined somewhere else.
MENTIONS = re.compile(
    r"(?:related|see also|references?|dependenc(?:y|ies)|depends on|blocks|blocked by|prerequisites|links"
    r"|parents?|children|implements|traces to|derived from|supersedes"
    r"|(?:table of )?contents|index|changes|change ?log"
    r"|(?:revision|change|version|document) history|release notes|clarifications|qa results|dev notes"
    r"|dev agent record|senior developer review|(?:applicable|referenced?|related|external) documents"
    r"|related (?:requirements?|specs?|work|stories)|(?:parent|upstream|downstream|child) requirements?"
    r"|requirements? (?:addressed|covered|implemented|satisfied)|referenzen|referencias|références|参照|参考)"
    r"(?: \(.*\))?"
)
#: Sections that map requirements to their tests.
MATRIX = re.compile(
    r"(?:(?:requirements?|test|fr|ac) )?(?:traceability|coverage (?:map|matrix))(?: (?:matrix|table|map))?"
    r"|(?:requirements?|fr|ac) (?:coverage|mapping)|rtm"
)
#: Sections that describe planned tests.
TEST_CASES = re.compile(r"(?:\w+ )?test (?:cases?|plan|scenarios)|(?:unit |integration )?tests")
#: The section in which a test spec says what it leaves out.
NON_COVERAGE = re.compile(r"(?:explicit )?non[- ]?coverage|not covered")
#: The section in which a spec describes itself.
DOCUMENT_CONTROL = re.compile(r"document (?:control|information|info|metadata)")

#: File names of plans and logs that may also be the name of a feature.
PLAN_OR_FEATURE = re.compile(r"(?i)tasks?|todo|changes|history")
