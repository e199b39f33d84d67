"""Bytes to text."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from pytest_codegenie._util.files import decode, decode_unicode
from pytest_codegenie.errors import UnreadableError

pytestmark = pytest.mark.req("REQ-TEXT-01")

BOTH_DECODERS = pytest.mark.parametrize("decoder", [decode, decode_unicode])
UNICODE_ENCODINGS = [
    "utf-8",
    "utf-8-sig",
    "utf-16",
    "utf-16-le",
    "utf-16-be",
    "utf-32",
    "utf-32-le",
    "utf-32-be",
]
LONG_ASCII_SPEC = "- **REQ-0** The door shall lock when it is told to.\n" * 6000


def spec(sentence):
    return f"- **REQ-1** {sentence}\n"


@BOTH_DECODERS
@pytest.mark.parametrize("encoding", UNICODE_ENCODINGS)
@pytest.mark.parametrize(
    "sentence", ["The door shall lock.", "Die Tür.", "ドアを施錠する。", "It shall show 🔒."]
)
def test_unicode(decoder, encoding, sentence):
    assert decoder(spec(sentence).encode(encoding)) == spec(sentence)


@BOTH_DECODERS
@pytest.mark.parametrize(
    ("encoding", "sentence"),
    [
        ("cp1252", "The café’s “menu” shall cost €5 – always."),
        ("cp1252", "The oven shall stay below 250 °C."),
        ("cp1252", "The reply shall take 50 µs."),
        ("cp1252", "The fee shall be £5."),
        ("cp1252", "The user’s name shall be shown."),
        ("cp1252", "Die Größe muss geändert werden können."),
        ("cp1252", "La porte doit être fermée à clé."),
        ("cp1252", "El sistema deberá mostrar la contraseña."),
        ("cp1250", "System musi wyświetlić nazwę użytkownika."),
        ("cp1250", "Dveře se musí zamknout."),
        ("cp1251", "Система должна показывать имя пользователя."),
        ("koi8-r", "Система должна показывать имя пользователя."),
        ("cp1253", "Το σύστημα πρέπει να εμφανίζει το όνομα."),
        ("cp1254", "Sistem kullanıcı adını göstermelidir."),
        ("shift_jis", "システムはユーザー名を C:\\ に保存すること。"),
        ("euc_jp", "システムはユーザー名を表示すること。"),
        ("gbk", "系统应显示用户名。"),
        ("big5", "系統應顯示使用者名稱。"),
        ("euc_kr", "시스템은 사용자 이름을 표시해야 한다."),
    ],
)
def test_code_pages(decoder, encoding, sentence):
    assert decoder(spec(sentence).encode(encoding)) == spec(sentence)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "cp1252"])
@pytest.mark.parametrize("ending", ["Die Tür.\n", "The café"])
def test_one_accent_far_into_a_file(encoding, ending):
    text = LONG_ASCII_SPEC + ending
    assert decode(text.encode(encoding)) == text


@pytest.mark.parametrize("accent", ["", "é"], ids=["ascii", "utf-8"])
@pytest.mark.parametrize(
    "text",
    [
        "",
        "It shall compute a+b-c, +AGEAYgBj- and C++.",
        "+/v8 is the signature of UTF-7.",
        "It shall expand ~{<:Ky2;S{#,NpJ)l6HK!#~} in a template.",
        "It shall print \x1b[31mred\x1b[0m.",
        "It shall strip \x1b$B$3$s\x1b(B.",
        "Page one\x0c\nPage two, in C:\\ or ~\x0c\n",
        "The end of a DOS file\x1a",
        "ID3,Text\nREQ-1,It shall tag.",
        "%PDF-1.7 shall be the format.",
        '<meta charset="windows-1251"> shall be honoured.',
        '<meta charset="shift_jis"> shall keep C:\\ and ~.',
        '<meta charset="utf-16"> shall be ignored.',
        '<meta charset="utf-16le"> shall be ignored',
        '<?xml version="1.0" encoding="UTF-16"?>\n',
        '<?xml version="1.0" encoding="UTF-16BE"?>\n',
        '<?xml version="1.0" encoding="cp500"?>\n',
        '<?xml version="1.0" encoding="ISO-8859-1"?>\n',
        "# coding: latin-1\n",
        "# coding: utf-16-le\n",
        "# coding: utf-7\na+b-c",
    ],
)
def test_ascii_and_utf_8_that_look_like_something_else(text, accent):
    assert decode((text + accent).encode()) == text + accent


@given(st.text(st.characters(codec="utf-8", exclude_characters="\0\r\ufeff")))
def test_any_utf_8(text):
    assert decode(text.encode()) == text


def test_a_declared_encoding_settles_what_would_be_a_guess():
    text = '<?xml version="1.0" encoding="ISO-8859-1"?>\n<a>La porta è chiusa.</a>'
    assert decode(text.encode("latin-1")) == text


@BOTH_DECODERS
def test_no_bom_and_one_kind_of_line_end(decoder):
    assert decoder("\ufeff\ufeffa\r\nb\rc\n".encode()) == "a\nb\nc\n"


@BOTH_DECODERS
@pytest.mark.parametrize(
    ("data", "says", "line"),
    [
        (b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR", "binary data", 1),
        (b"PK\3\4\0\0", "binary data", 1),
        (b"# Title\n\0\1\2\xff\xfe", "binary data", 2),
        (spec("The door shall lock.").encode() * 3 + b"\0", "binary data", 4),
        (spec("The door shall lock.").encode("utf-16") + b"x", "not whole utf-16", 2),
    ],
)
def test_what_is_not_text_is_refused(decoder, data, says, line):
    with pytest.raises(UnreadableError, match=says) as refusal:
        decoder(data)
    assert refusal.value.line == line
