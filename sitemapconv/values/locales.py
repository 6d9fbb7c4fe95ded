"""The language and region codes that hreflang may use."""

import re
from functools import lru_cache

# ISO 639-1, with the withdrawn codes for Hebrew and Indonesian that Google still uses.
LANGUAGES = frozenset(
    """aa ab ae af ak am an ar as av ay az ba be bg bh bi bm bn bo br bs ca ce ch co cr cs cu cv cy
    da de dv dz ee el en eo es et eu fa ff fi fj fo fr fy ga gd gl gn gu gv ha he hi ho hr ht hu hy
    hz ia id ie ig ii ik io is it iu ja jv ka kg ki kj kk kl km kn ko kr ks ku kv kw ky la lb lg li
    ln lo lt lu lv mg mh mi mk ml mn mr ms mt my na nb nd ne ng nl nn no nr nv ny oc oj om or os pa
    pi pl ps pt qu rm rn ro ru rw sa sc sd se sg si sk sl sm sn so sq sr ss st su sv sw ta te tg th
    ti tk tl tn to tr ts tt tw ty ug uk ur uz ve vi vo wa wo xh yi yo za zh zu iw in""".split()
)
# ISO 3166-1 alpha-2.
REGIONS = frozenset(
    """ad ae af ag ai al am ao aq ar as at au aw ax az ba bb bd be bf bg bh bi bj bl bm bn bo bq br
    bs bt bv bw by bz ca cc cd cf cg ch ci ck cl cm cn co cr cu cv cw cx cy cz de dj dk dm do dz ec
    ee eg eh er es et fi fj fk fm fo fr ga gb gd ge gf gg gh gi gl gm gn gp gq gr gs gt gu gw gy hk
    hm hn hr ht hu id ie il im in io iq ir is it je jm jo jp ke kg kh ki km kn kp kr kw ky kz la lb
    lc li lk lr ls lt lu lv ly ma mc md me mf mg mh mk ml mm mn mo mp mq mr ms mt mu mv mw mx my mz
    na nc ne nf ng ni nl no np nr nu nz om pa pe pf pg ph pk pl pm pn pr ps pt pw py qa re ro rs ru
    rw sa sb sc sd se sg sh si sj sk sl sm sn so sr ss st sv sx sy sz tc td tf tg th tj tk tl tm tn
    to tr tt tv tw tz ua ug um us uy uz va vc ve vg vi vn vu wf ws ye yt za zm zw""".split()
)
# The scripts of languages that are written in more than one.
_SCRIPTS = frozenset("arab cyrl deva guru hans hant latn mong".split())
# Sites offer these languages for any country.
_INTERNATIONAL = frozenset("ar de en es fr it nl pt ru zh".split())
# The other languages with their countries, unless the two have the same code, as in pl-pl.
_NATIONAL = frozenset(
    """af-za am-et be-by bn-bd bn-in bs-ba ca-ad ca-es cs-cz cy-gb da-dk el-cy el-gr et-ee eu-es
    fa-af fa-ir ga-ie gl-es gu-in he-il hi-in hr-ba hy-am in-id iw-il ja-jp ka-ge kk-kz km-kh kn-in
    ko-kr ky-kg lb-lu lo-la ml-in mr-in ms-bn ms-my ms-sg my-mm nb-no ne-np nn-no pa-in ro-md si-lk
    sl-si sq-al sr-ba sr-me sr-rs sv-fi sv-se sw-ke sw-tz ta-in ta-lk te-in tl-ph uk-ua ur-in ur-pk
    vi-vn zu-za""".split()
)
_CODE = re.compile(r"([a-z]{2})(?:-[a-z]{4})?(?:-([a-z]{2}))?")


@lru_cache(maxsize=1024)
def is_language(code: str) -> bool:
    """Whether this is a language, then perhaps a script, then perhaps a region, in any case."""
    match = _CODE.fullmatch(code.lower())
    return match is not None and match[1] in LANGUAGES and (not match[2] or match[2] in REGIONS)


@lru_cache(maxsize=1024)
def is_locale(folder: str) -> bool:
    """Whether a folder's name is a usual locale, such as de, pt_BR or zh-Hant, but not no-cook.

    This is stricter than `is_language`, which would accept hi-fi as the Hindi of Finland.
    """
    code = folder.lower().replace("_", "-")
    if not is_language(code):
        return False
    language, *variants = code.split("-")
    return all(_is_usual(language, variant) for variant in variants)


def _is_usual(language: str, variant: str) -> bool:
    if len(variant) == 4:
        return variant in _SCRIPTS
    return variant == language or language in _INTERNATIONAL or f"{language}-{variant}" in _NATIONAL
