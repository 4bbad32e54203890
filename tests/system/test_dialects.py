"""Each dialect, on documents of our own."""

import codecs
import itertools
import random
import re

import pytest
from documents import SAVINGS, convert, fixture, line_of, meaning, replay, require_valid
from soap import ADMINISTRATION, refused, template
from standards import SOURCE

FIXTURES = ["atos", "isa", "specs", "wsag4j", "cloud4soa", "draft"]
ATOS, ISA = fixture("atos"), fixture("isa")
FAST = '{"constraint": "latency LT 300"}'


def isa_offer(**values):
    values = {"Pages": 200, "Colour": "False", "Paper": "news", "Fee": 200} | values
    text = re.sub(r"<wsag:CreationConstraints>.*</wsag:CreationConstraints>", "", ISA, flags=re.S)
    text = re.sub(r'(name="(\w+)"[^>]*>)', lambda m: m[1] + str(values[m[2]]), text)
    return re.sub(r"wsag:Template\b", "wsag:AgreementOffer", text.replace(' wsag:TemplateId="2.0"', ""))


def with_penalties(*amounts, interval="monthly"):
    interval = f"<wsag:AssessmentInterval><wsag:TimeInterval>{interval}</wsag:TimeInterval></wsag:AssessmentInterval>"
    penalties = "".join(f"<wsag:Penalty>{interval}<wsag:ValueExpr>{each}</wsag:ValueExpr></wsag:Penalty>" for each in amounts)
    values = f"<wsag:BusinessValueList>{penalties}</wsag:BusinessValueList>"
    return isa_offer().replace("</wsag:GuaranteeTerm>", values + "</wsag:GuaranteeTerm>", 1)


@pytest.mark.costly
@pytest.mark.parametrize("name", FIXTURES)
def test_the_result_is_valid_and_final_however_the_file_was_saved(person, name):
    options = ["--reward-cap", "9"] if name == "cloud4soa" else []
    first = convert(person, fixture(name), *options)
    require_valid(first.stdout)
    assert "would refuse" not in first.err and all(re.match(r"-:\d+: ", line) for line in first.err.splitlines())
    again = convert(person, first.stdout)
    assert again.stdout == first.stdout and "repaired" not in again.err
    for saving, save in SAVINGS.items():
        assert meaning(convert(person, save(fixture(name)), *options).stdout) == meaning(first.stdout), saving


@pytest.mark.costly
@pytest.mark.parametrize("path", sorted((SOURCE / "templates").glob("*.xml")), ids=lambda path: path.stem)
def test_a_standard_document_passes_through(person, path):
    done = person("convert", path)
    assert (done.stdout, done.err) == (path.read_bytes(), "")


def test_each_repair_has_its_line(person):
    remarks = person.json("convert", "-", typing=ATOS.encode())["remarks"]
    for written, kind, words in [
        ("+0200", "repaired", "2090-06-30T12:00:00+02:00"),
        ("Importante", "repaired", "wsag:Importance"),
        ("<wsag:Variables>", "repaired", "wsag:VariableSet"),
        ("<wsag:Reward/>", "repaired", "empty Reward"),
        ("Two front ends", "repaired", "wt:Kept"),
        ('unit="%"', "repaired", "--percent-of"),
        ("hasMaxValue", "not monitored", '"qos"'),
        ("on working days", "not monitored", "polite"),
    ]:
        line = line_of(ATOS, written)
        assert any((each["line"], each["kind"]) == (line, kind) and words in each["text"] for each in remarks), written


def test_lines_are_right_in_a_long_file(person):
    long = ATOS.replace("<wsag:Terms>", "\n" * 70000 + "<wsag:Terms>")
    assert f"-:{line_of(long, 'Importante')}: repaired: read Importante" in convert(person, long).err


@pytest.mark.parametrize("name, text", [("TemplateId", "other"), ("ServiceProvider", "agreementresponder")])
def test_markup_is_not_lost_in_the_repair_of_a_value(person, name, text):
    odd = re.sub(r"wsag:Agreement\b", "wsag:Template", ATOS).replace("<wsag:Template ", '<wsag:Template wsag:TemplateId="t" ')
    odd = re.sub(rf"(<wsag:{name}>)[^<]*", rf'\1{text}<x:Note xmlns:x="urn:x"/>', odd)
    assert f"{name} holds <Note>, where only text has a meaning" in convert(person, odd, code=2).err


def test_two_restrictions_in_an_item_are_left_for_the_site_to_refuse(person):
    first = convert(person, re.sub(r"<xs:restriction .*</xs:restriction>", r"\g<0>\g<0>", ISA))
    assert "restriction cannot stand here" in first.err and "cannot hold an xs:restriction" not in first.err
    assert convert(person, first.stdout).stdout == first.stdout


def test_nothing_is_dropped(person):
    odd = ATOS.replace("<wsag:Terms>", '<wsag:Signed by="ana--b"/><wsag:Terms colour="red">')
    odd = odd.replace("<wsag:ServiceLevelObjective>", "<wsag:Escalation>phone</wsag:Escalation><wsag:ServiceLevelObjective>", 1)
    done = convert(person, odd)
    require_valid(done.stdout)
    for words in "Signed", 'colour="red"', "phone", "Two front ends", "checkout", "hasMaxValue", "answers within a day":
        assert words in done.out


@pytest.mark.parametrize(
    "objective, samples, violated",
    [
        ('"x LE 2"', "1 2 3", [2]),
        ('"x gt -1.5"', "-1.5 -1", [0]),
        ('"x NE 2"', "2.0 3", [0]),
        ('"x BETWEEN (1,2)"', "0.9 1 2 2.1", [0, 3]),
        ('"x IN (1, 3)"', "1 2 3", [1]),
        ('"x EXISTS"', "0 1", []),
        ('"x NOT_EXISTS"', "0 down", [0, 1]),
        ('"x LT 1", "windows": [{"count": 2, "interval": 150}]', "1 0 0 1 1 0 0", [4, 5]),
        ('"x LT 1", "windows": [{"count": 2, "interval": 61}, {"count": 3, "interval": 600}]', "1 0 1 0 1", [4]),
        ('"x LT 1", "policy": "(2 breach, 1 hours)"', "1 0 0 1", [3]),
        ('"x LT 1", "windows": null, "policies": [], "policy": "(2 breach, 1 hours)"', "1 0 0 1", [3]),
    ],
)
def test_atos_objectives(person, objective, samples, violated):
    text = ATOS.replace(FAST, '{"constraint": %s}' % objective)
    assert replay(person, text, [{"x": x} for x in samples.split()])[1].get("fast", []) == violated


@pytest.mark.parametrize(
    "name, old, new",
    [
        ("atos", "interval: 150", 'interval: 150, unit: "ZZZ"'),
        ("atos", '"contraint"', '"policy": "ZZZ", "contraint"'),
        ("atos", '{"policies"', '{"windows": [{"count": 1}], "policy": 0, "constraints": "ZZZ", "policies"'),
        ("atos", FAST, FAST + "<ZZZ/>"),
        ("atos", 'count="3"', 'ZZZ="3"'),
        ("atos", 'unit="euro"', 'unit="euro" ZZZ="20"'),
        ("atos", 'unit="euro"', 'unit="euro" value="ZZZ"'),
        ("atos", 'unit="euro"/>', 'unit="euro">ZZZ</sla:Penalty>'),
        ("isa", "<Content>", '<Content when="ZZZ">'),
        ("specs", "<specs:operand1>", '<specs:operand1 unit="ZZZ">'),
        ("specs", "</specs:SLOexpression>", "<specs:oneOpExpression>ZZZ</specs:oneOpExpression></specs:SLOexpression>"),
        ("specs", "</specs:operand2>", "</specs:operand2><specs:operand>ZZZ</specs:operand>"),
        ("specs", "</specs:MetricREF>", "</specs:MetricREF><specs:MetricREF>ZZZ</specs:MetricREF>"),
    ],
)
def test_a_part_that_no_dialect_has_is_kept_and_reported(person, name, old, new):
    before, done = convert(person, fixture(name)), convert(person, fixture(name).replace(old, new, 1))
    require_valid(done.stdout)
    assert "ZZZ" in done.out and convert(person, done.stdout).stdout == done.stdout
    remarks = [set(re.findall("not monitored: .*", each.err)) for each in (before, done)]
    assert remarks[1] - remarks[0]


def test_a_specs_guarantee_that_stays_whole_keeps_its_weights(person):
    values = "<wsag:BusinessValueList><wsag:CustomBusinessValue><specs:gift/></wsag:CustomBusinessValue></wsag:BusinessValueList>"
    text = fixture("specs").replace("resembles", "eq").replace("</wsag:GuaranteeTerm>", values + "</wsag:GuaranteeTerm>")
    done = convert(person, text)
    require_valid(done.stdout)
    assert "copies in (1, 5) and encryption eq true" in done.out and ">HIGH<" in done.out


def test_a_unit_is_money_only_as_far_as_it_is_known(person):
    crowns = ATOS.replace('"euro"', '"SEK"').replace('"EUR"', '"SEK"')
    assert replay(person, crowns, [{"latency": 999}], "--currency", "SEK")[0]["penalty"] == "2.50"
    cents = with_penalties("5").replace("<wsag:ValueExpr>", "<wsag:ValueUnit>cents</wsag:ValueUnit><wsag:ValueExpr>")
    assert "note: 'cents' is no currency code" in convert(person, cents).err


@pytest.mark.parametrize("name, formula", [("atos", FAST), ("wsag4j", "GIVEN ge WANTED")])
def test_no_break_spaces_in_a_formula_are_spaces(person, name, formula):
    pasted = convert(person, fixture(name).replace(formula, formula.replace(" ", "\u00a0")))
    assert meaning(pasted.stdout) == meaning(convert(person, fixture(name)).stdout)


@pytest.mark.parametrize("formula, sign", [("GIVEN≥WANTED", "≥"), ("GIVEN ge –5", "–"), ("HOST eq “a”", "“")])
def test_a_typeset_sign_is_no_part_of_a_name(person, formula, sign):
    done = convert(person, fixture("wsag4j").replace("GIVEN ge WANTED", formula))
    assert re.search(f"not monitored: .*unexpected '{sign}'", done.err)


def test_a_name_may_be_in_any_script(person):
    for name in "größe_µs", "延迟", "データ":
        done = convert(person, fixture("wsag4j").replace("GIVEN ge", name + " ge"))
        assert f"declared '{name}' as a measurement" in done.err


def test_at_end_is_a_schedule(person):
    schedule = '<wsag:QualifyingCondition>{"samplingperiodfactor": "AT_END"}</wsag:QualifyingCondition>'
    text = ATOS.replace("checkout</wsag:ServiceScope>", "checkout</wsag:ServiceScope>" + schedule)
    assert replay(person, text, [{"latency": x} for x in (400, 500, 1, 1)])[1] == {"fast": [3]}


def test_a_blank_is_monitored_once_it_is_filled(person):
    text = ATOS.replace("LT 300", "LT qos:latency")
    assert "'qos:latency' is a blank" in convert(person, text).err
    assert replay(person, text, [{"latency": 6}, {"latency": 7}], "--fill", "qos:latency=7")[1] == {"fast": [1]}
    assert "no objective has the blank qos:other" in convert(person, text, "--set", "qos:other=1", code=2).err


def test_custom_penalties_add_up_and_a_percentage_is_paid_only_of_a_stated_amount(person):
    rows = [{"latency": 999}] * 4
    assert replay(person, ATOS, rows)[0]["penalty"] == "90.00"  # 4 of 2.50, and 40 for the third and the fourth
    assert replay(person, ATOS, rows, gap=300)[0]["penalty"] == "10.00"
    assert replay(person, ATOS, rows, "--percent-of", "30")[0]["penalty"] == "102.00"


def test_specs_objectives(person):
    rows = [
        {"copies": 1, "encryption": "yes", "isolation": "machine"},
        {"copies": 4, "encryption": "no", "isolation": "container"},
        {"copies": 5, "encryption": "yes", "isolation": "none"},
    ]
    assert replay(person, fixture("specs"), rows)[1] == {"copied": [0, 2], "encrypted": [1], "isolated": [2]}
    assert "not monitored: guarantee 'audited'" in convert(person, fixture("specs")).err


def test_jexl_and_live_variables(person):
    rows = [{"GIVEN": 3, "HOST": "eu.a"}, {"GIVEN": 4, "HOST": "eu-b"}, {"GIVEN": 0, "STATE": "NotReady"}]
    assert replay(person, fixture("wsag4j"), rows, "--fill", "CORES=4")[1] == {"cores": [0], "placed": [1]}


def test_a_reward_needs_a_stated_limit(person):
    text, rows = fixture("cloud4soa"), [{"REQ_MEMORY": 4, "ACT_MEMORY": 3}, {"ACT_MEMORY": 2}]
    said = convert(person, text).err
    assert "P2M is 2 months" in said and "--reward-cap" in said and "a site would refuse it" in said
    assert replay(person, text, rows, "--reward-cap", "5")[0]["penalty"] == "7.00"


@pytest.mark.parametrize(
    "values, reason",
    [
        ({}, None),
        ({"Colour": "True", "Paper": "gloss", "Fee": 600}, None),
        ({"Colour": "True", "Paper": "gloss"}, 'Rule "ColourFee"'),
        ({"Colour": "True", "Fee": 600}, 'Rule "Stock"'),
        ({"Paper": ""}, "Paper needs a string"),
        ({"Pages": 501}, 'Item "Pages"'),
    ],
)
def test_isa_constraints(person, tmp_path, values, reason):
    (tmp_path / "t.xml").write_text(ISA)
    done = person("check", "t.xml", "-", typing=isa_offer(**values).encode(), code=1 if reason else 0)
    assert (reason or "compliant") in done.out


def test_an_isa_offer_may_keep_one_alternative(person, tmp_path):
    (tmp_path / "t.xml").write_text(ISA)
    offer = re.sub(r'<wsag:GuaranteeTerm wsag:Name="plain".*?</wsag:GuaranteeTerm>', "", isa_offer(Paper="gloss"), flags=re.S)
    person("check", "t.xml", "-", typing=offer.encode())
    assert replay(person, offer, [{"Lead-Time": 5}, {"Lead-Time": 6}])[1] == {"glossy": [1]}


def formula(chance, depth):
    """An ISA formula with no more brackets than its grammar needs, how tightly it binds, and its meaning."""
    if not depth:
        name, bound = chance.choice(["Lead-Time", "Misprints"]), chance.randrange(3)
        sign, test = chance.choice([("&lt;=", int.__le__), (">", int.__gt__), ("=", int.__eq__), ("!=", int.__ne__)])
        return f"{name} - 1 {sign} {bound} - 1", 9, lambda row: test(row[name], bound)
    joins = {
        "EXCLUDES": lambda a, b: not (a and b),
        "IFF": lambda a, b: a == b,
        "REQUIRES": lambda a, b: b or not a,
        "OR": lambda a, b: a or b,
        "AND": lambda a, b: a and b,
        "NOT": lambda _, b: not b,
    }
    binds, (word, join) = chance.choice(list(enumerate(joins.items())))
    (left, left_binds, first), (right, right_binds, second) = (formula(chance, chance.randrange(depth)) for _ in "ab")
    left = "" if word == "NOT" else left if left_binds >= binds else f"({left})"
    return f"{left} {word} {right if right_binds > binds else f'({right})'}", binds, lambda row: join(first(row), second(row))


@pytest.mark.costly
def test_isa_formulas_against_a_model(person):
    chance = random.Random(1)
    formulas = {f"g{i}": formula(chance, 4) for i in range(150)}
    terms = "".join(
        f'<wsag:GuaranteeTerm wsag:Name="{name}"><wsag:ServiceLevelObjective>{text}</wsag:ServiceLevelObjective></wsag:GuaranteeTerm>'
        for name, (text, _, _) in formulas.items()
    )
    rows = [{"Lead-Time": a, "Misprints": b} for a, b in itertools.product(range(3), repeat=2)]
    violated = replay(person, isa_offer().replace("<wsag:ExactlyOne>", terms + "<wsag:ExactlyOne>"), rows)[1]
    for name, (text, _, holds) in formulas.items():
        assert violated.get(name, []) == [i for i, row in enumerate(rows) if not holds(row)], text


def test_tiers_of_credit(person):
    text = with_penalties("Credit = 10 if Lead-Time > 2", "Credit = 30 if Lead-Time > 4")
    rows = [{"Lead-Time": late, "Misprints": 0} for late in (3, 5, 3)]
    assert "not monitored: a Penalty" in convert(person, with_penalties("apology")).err
    assert "may be money or a percentage" in convert(person, text, code=2).err
    assert replay(person, text, rows, "--currency", "EUR")[0]["penalty"] == "30.00"
    assert replay(person, text, rows, "--percent-of", "50")[0]["penalty"] == "15.00"


@pytest.mark.parametrize(
    "written, options, read",
    [
        ("2090-06-30T12:00:00CET", [], "2090-06-30T12:00:00+01:00"),
        ("2090-06-30 12:00 GMT", [], "2090-06-30T12:00:00Z"),
        ("2090-06-30T12:00:00:250", [], "2090-06-30T12:00:00.250Z"),
        ("2090-06-30T12:00:00", ["--zone", "Europe/Madrid"], "2090-06-30T10:00:00Z"),
        ("soon", ["--expires", "2090-01-01T00:00Z"], "2090-01-01T00:00:00Z"),
    ],
)
def test_times(person, written, options, read):
    assert f">{read}<" in convert(person, ATOS.replace("2090-06-30T12:00:00+0200", written), *options).out


@pytest.mark.parametrize(
    "text, written, words",
    [
        *(
            (ATOS.replace("2090-06-30T12:00:00+0200", time), time, "--expires")
            for time in ("2090-06-30", "2090-06-30-1200", "2090-06-30T12:00:00CST", "2090-02-30T12:00", "${end}")
        ),
        (with_penalties("10%"), "10%", "--percent-of"),
        *(
            (with_penalties("10").replace("<wsag:ValueExpr>", f"<wsag:ValueUnit>{unit}</wsag:ValueUnit><wsag:ValueExpr>"), unit, "--percent-of")
            for unit in ("pct", "per cent", "% of the fee")
        ),
        (ATOS.replace("+0200", "+0200<zone of='Lima'/>"), "Lima", "only text"),
        (ISA.replace(">/Pages<", ">/Pages<each/><"), "<each/>", "only text"),
        (with_penalties("5", interval="often"), "often", "--interval"),
        (with_penalties("5").replace("<wsag:ValueExpr>", "<wsag:Twice/><wsag:ValueExpr>"), "Twice", "what is owed"),
        (ISA.replace('"ServiceProvider"', '"both"', 1), '"both"', "who pays"),
        (ATOS.replace("<wsag:Reward/>", "<wsag:Reward/>" * 300), "<wsag:BusinessValueList>", "256 parts"),
        (ISA.replace("<wsag:ExactlyOne>", "#if($rush)<wsag:ExactlyOne>"), "#if", "Velocity"),
    ],
    ids=lambda value: value[:24] if len(value) < 40 else "",
)
def test_a_guess_is_refused(person, text, written, words):
    done = convert(person, text, code=2)
    assert f"-:{line_of(text, written)}: " in done.err and words in done.err and not done.out


def test_a_printed_page_is_mended(person):
    printed = fixture("draft").replace("</wsag:TemplateID>", "</wsag:Template\nID>").replace("<!--", "<! -").replace("-->", "->")
    assert meaning(convert(person, printed).stdout) == meaning(convert(person, fixture("draft")).stdout)


def test_a_slip_in_one_of_our_own_templates_is_still_an_error(admin):
    text = template("availability").replace("ratio(up over month) ge", "ratio(upp over month) ge")
    assert "unknown variable 'upp'" in admin("template", "add", "-", typing=text.encode(), code=1).err


def test_a_template_and_an_offer_at_a_site_keep_their_own_lines(admin, alice):
    admin("template", "add", "-", typing=ISA.encode())
    dear = isa_offer(Colour="True", Paper="gloss")
    assert f'-:{line_of(dear, "True<")}: Rule "ColourFee"' in alice("offer", "-", typing=dear.encode(), code=1).err
    agreement = alice.make("offer", "-", typing=isa_offer().encode())
    admin("measure", agreement, "Lead-Time=3", "Misprints=0")
    assert [each["term"] for each in alice.show(agreement)["violations"]] == ["plain"]
    broken = ISA.replace('value="500"', 'value="many"')
    assert f"-:{line_of(broken, 'many')}: " in admin("template", "add", "-", typing=broken.encode(), code=1).err.splitlines()[-1]


def test_an_imported_agreement_is_monitored_and_paid_across_a_restart(owner):
    owner("user", "add", "tienda")
    bring = "agreement", "import", "-", "--owner", "Tienda"
    agreement = owner.make(*bring, typing=ATOS.encode())
    shown = owner.show(agreement)
    terms = {each["name"]: each for each in shown["guarantees"]}
    assert (shown["state"], shown["owner"], shown["events"][0]["by"]) == ("Observed", "tienda", "admin")
    assert terms["quiet"]["state"] == "Fulfilled" and "not monitored" in terms["quiet"]["detail"]
    assert re.search(r"polite +NotDetermined +not monitored: ", owner("show", agreement).out)
    owner("measure", agreement, "latency=300")
    owner("measure", agreement, "latency=301")
    owner.site.kill()
    owner.site.start()
    owner("measure", agreement, "latency=302", "outage=1")
    assert owner.make(*bring, typing=SAVINGS["utf-16"](ATOS)) == agreement
    shown = owner.show(agreement)
    assert shown["penalty"] == "47.50" and [each["term"] for each in shown["violations"]].count("quiet") == 1
    assert "different offer" in owner(*bring, typing=ATOS.replace("LT 300", "LT 9").encode(), code=1).err
    assert "(imported)" not in owner("template", "list").out
    assert "(imported)" not in [each["name"] for each in owner.json("template", "export", "saved")["templates"]]
    assert owner.json("template", "import", "saved") == {"versions": 0, "schemas": 0}


def test_importing_needs_an_administrator_an_owner_and_time_left(admin, alice, user):
    def bring(who, text, *options, **more):
        return who("agreement", "import", "-", *options, typing=text.encode(), **more)

    nameless, past = ATOS.replace(' AgreementId="tienda-7"', ""), ATOS.replace("2090", "2015")
    assert "administrator" in bring(alice, ATOS, "--owner", alice.name, code=1).err
    assert "no user 'nobody'" in bring(admin, ATOS, "--owner", "nobody", code=1).err
    assert "--owner" in bring(admin, ATOS, code=2).err
    assert "AgreementOffer" in bring(admin, ISA, "--owner", alice.name, code=1).err
    assert f"-:{line_of(past, '2015')}: the ExpirationTime" in bring(admin, past, "--owner", alice.name, code=1).err.splitlines()[-1]
    ids = {bring(admin, nameless, "--owner", alice.name).out for _ in range(2)}
    ids.add(bring(admin, past, "--owner", alice.name, "--expires", "never").out)
    assert len(ids) == len(alice.json("ls")) == 2
    with refused("Forbidden"):
        user.call(ADMINISTRATION, "<site:ImportAgreement><site:Owner>x</site:Owner><site:File><site:Name/><site:Content/></site:File></site:ImportAgreement>")


def test_an_imported_reservation_takes_capacity(owner):
    offer = re.sub(r"<wsag:CreationConstraints.*</wsag:CreationConstraints>", "", template("reservation"), flags=re.S)
    offer = re.sub(r"wsag:Template\b", "wsag:Agreement", offer).replace(">reservation<", ">unknown<")
    offer = re.sub(r"(<jsdl:TotalCPUCount>\s*<jsdl:Exact>)\d+", r"\g<1>CPUS", offer)
    bring = "agreement", "import", "-", "--owner", "admin"
    agreement = owner.make(*bring, typing=offer.replace("CPUS", "16").encode())
    assert {"resource": "cpus", "amount": 16} in owner.show(agreement)["bookings"]
    owner(*bring, typing=offer.replace("CPUS", "17").encode(), code=1)


TEXT_SAVINGS = {
    "plain": str.encode,
    "bom": lambda text: codecs.BOM_UTF8 + text.encode(),
    "crlf": lambda text: text.replace("\n", "\r\n").encode(),
    "utf-16": lambda text: text.encode("utf-16"),
    "utf-16-be": lambda text: codecs.BOM_UTF16_BE + text.encode("utf-16-be"),
    "latin-1": lambda text: text.encode("latin-1"),
    "padding": lambda text: ("\n" + re.sub(r"([,=])", r" \1\t", text).replace("\n", "  \n  ")).encode(),
}


@pytest.mark.parametrize("saving", TEXT_SAVINGS)
def test_samples_and_configuration_however_they_were_saved(new_site, person, tmp_path, saving):
    (tmp_path / "t.xml").write_text(fixture("wsag4j").replace("eu.", "zürich"))
    (tmp_path / "s.csv").write_bytes(TEXT_SAVINGS[saving]("time,HOST\n2026-01-01 09:00,zürich1\n2026-01-01 09:01,zurich\n"))
    findings = person.json("replay", "t.xml", "s.csv", "--fill", "CORES=1")["findings"]
    assert [each["at"] for each in findings if each["kind"] == "violation"] == ["2026-01-01T09:01:00Z"]
    site = new_site(resources={"lasers": 3})
    config = site.path / "wsagd.conf"
    config.write_bytes(TEXT_SAVINGS[saving]("# Zürich\n" + config.read_text()))
    assert "lasers" in site.start().wsag("calendar", "--json").stdout
