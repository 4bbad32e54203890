"""wsag template lint."""

import itertools
import json
import random
import re
import subprocess

import pytest
from manual import page
from soap import template
from standards import SOURCE

OPTIONAL = (
    '<ConstraintAnnotation xmlns="http://schemas.scai.fraunhofer.de/2008/11/wsag4j/engine">'
    "<Multiplicity>0_TO_1</Multiplicity></ConstraintAnnotation>"
)
VARIABLES = {
    "size": ("decimal", "//h:Size"),
    "rate": ("decimal", "//h:Rate"),
    "plan": ("string", "//h:Plan"),
    "load": ("decimal", "load"),
    "errors": ("nonNegativeInteger", "errors"),
    "latency": ("duration", "latency"),
    "lost": ("decimal", "//h:Lost"),
}
CAP = "<CustomBusinessValue><wt:Assessment><wt:Cap>100</wt:Cap></wt:Assessment></CustomBusinessValue>"


def item(path, more="", **facets):
    values = [(name, value) for name, given in facets.items() for value in str(given).split("|")]
    inner = "".join(f'<xs:{name} value="{value}"/>' for name, value in values)
    return f'<Item w:Name="i"><Location>{path}</Location><ItemConstraint>{inner}</ItemConstraint>{more}</Item>'


def rule(text):
    return f'<Constraint><wt:Rule Name="r">{text}</wt:Rule></Constraint>'


def promise(objective, when=None, penalty=None, more="", name="g", obligated="ServiceProvider"):
    condition = f"<QualifyingCondition>{when}</QualifyingCondition>" if when else ""
    interval = "<AssessmentInterval><Count>1</Count></AssessmentInterval>"
    owed = f"<Penalty>{interval}<ValueExpression>{penalty}</ValueExpression></Penalty>" if penalty else ""
    return (
        f'<GuaranteeTerm w:Name="{name}" w:Obligated="{obligated}">{condition}<ServiceLevelObjective>'
        f"<CustomServiceLevel>{objective}</CustomServiceLevel></ServiceLevelObjective>"
        f"<BusinessValueList>{owed}{more}</BusinessValueList></GuaranteeTerm>"
    )


def term(name, content):
    return f'<ServiceDescriptionTerm w:Name="{name}" w:ServiceName="s">{content}</ServiceDescriptionTerm>'


def price(amount):
    return term("price", f"<wt:Price><wt:Currency>EUR</wt:Currency><wt:Amount>{amount}</wt:Amount></wt:Price>")


def document(*parts):
    """Values are on line 2, variables on 3, terms on 4 and constraints on 5."""
    constraints = [part for part in parts if part.startswith(("<Item", "<Constraint"))]
    variables = "".join(
        f'<Variable w:Name="{name}" w:Metric="{metric}"><Location>{place}</Location></Variable>'
        for name, (metric, place) in VARIABLES.items()
    )
    wsag = "http://schemas.ggf.org/graap/2007/03/ws-agreement"
    possible = '<wt:Measurement Name="load"><wt:Possible>load in [0, 100]</wt:Possible></wt:Measurement>'
    return f"""<Template xmlns="{wsag}" xmlns:w="{wsag}" xmlns:h="urn:h" xmlns:wt="urn:wsag:terms:1" \
xmlns:xs="http://www.w3.org/2001/XMLSchema" xmlns:jsdl="http://schemas.ggf.org/jsdl/2005/11/jsdl"><Name>t</Name>\
<Context><ServiceProvider>AgreementResponder</ServiceProvider></Context><Terms><All>
{term("d", "<h:Host><h:Size>4</h:Size><h:Rate>2</h:Rate><h:Plan>basic</h:Plan></h:Host>")}
<ServiceProperties w:Name="v" w:ServiceName="s"><VariableSet>{variables}</VariableSet></ServiceProperties>\
{term("m", f"<wt:Monitoring>{possible}</wt:Monitoring>")}
{"".join(part for part in parts if part not in constraints)}</All></Terms>
<CreationConstraints>{"".join(constraints)}</CreationConstraints></Template>"""


def lint(person, texts, *options, code=1):
    """The findings on each text."""
    for number, text in enumerate(texts):
        (person.home / f"{number}.xml").write_text(text)
    files = [f"{number}.xml" for number in range(len(texts))]
    findings = person.json("template", "lint", *options, *files, code=code)["findings"]
    return [[each for each in findings if each["file"] == file] for file in files]


SIZE = item("//h:Size", minInclusive=1, maxInclusive=16)
WHOLE_SIZE = item("//h:Size", minInclusive=1, maxInclusive=16, fractionDigits=0)
PLANS = item("//h:Plan", enumeration="basic|gold")
LOW, HIGH = promise("load lt 5", name="low"), promise("load gt 9", name="high")
THREE_PARTS = '<xs:sequence><xs:any minOccurs="3" maxOccurs="3"/></xs:sequence>'
BATCH = template("batch")

# A document, and for each finding "LINE KIND WORDS".
CASES = [
    (document(SIZE, PLANS, promise("load lt size", "plan == 'gold'", "load")), []),
    (document(item("//h:Sise")), ["5 selects-nothing refuses an offer"]),
    (document(item("//Size", OPTIONAL)), ["5 selects-nothing no prefix"]),
    (document(item("//jsdl:TotalCPUs", OPTIONAL)), ["5 selects-nothing its schema has no TotalCPUs"]),
    (document(item("//h:Host/h:Extra", OPTIONAL)), []),
    (document(promise("load lt lost")), ['3 selects-nothing Variable "lost"']),
    (document(item("//h:Size", minInclusive=8)), ['2 bad-default is "4"']),
    (document(item("//h:Size", minInclusive=9, maxInclusive=2)), ["5 contradiction no value"]),
    (document(SIZE, item("//h:Size", minExclusive=16)), ["2 bad-default ", "5 contradiction together with"]),
    (document(PLANS, rule("plan != 'basic' and plan != 'gold'")), ["5 contradiction (line 5)"]),
    (document(WHOLE_SIZE, rule("size * 2 == 7")), ["5 contradiction "]),
    (document(SIZE, rule("size * 2 == 7")), []),
    (document(rule("rate gt 2")), ['5 contradiction Rate is fixed at "2" (line 2)']),
    (document(SIZE, promise("load lt 5", "size gt 16")), ["4 never-applies at most 16 (line 5)"]),
    (document(SIZE, promise("load lt 5", "size ge 16")), []),
    (document(PLANS, promise("load lt 5", "plan == 'glod'")), ["4 never-applies "]),
    (document(item("//h:Plan", pattern="[a-z]+"), promise("load lt 5", "plan == 'Gold'")), ["4 never-applies "]),
    (document(PLANS, promise("load lt 5", "plan =~ 's.*'")), ["4 never-applies "]),
    (document(promise("job.delay == 0s")), ["4 never-applies no job"]),
    (document(promise("load gt 100")), ["4 never-met is Possible"]),
    (document(promise("errors gt 1 and errors lt 2")), ["4 never-met nonNegativeInteger"]),
    (document(promise("load lt 5", "load gt 7")), ["4 never-met while load gt 7"]),
    (document(promise("ratio(load lt 5 over 1h) ge 99.9")), ["4 never-met "]),
    (document(promise("ratio(load lt 5 over 1h) ge 99.9%")), []),
    (document(promise("p95(load over 1h) gt 100")), ["4 never-met "]),
    (document(promise("load / (rate - 2) lt 1")), ["4 never-met "]),
    (document(promise("load le 100")), ["4 always-met "]),
    (document(LOW, HIGH), ['4 conflict GuaranteeTerm "low"']),
    (document(f"<ExactlyOne>{LOW}{HIGH}</ExactlyOne>"), []),
    (document(LOW, promise("load lt 20", "load gt 9")), []),
    (document(PLANS, LOW, promise("load gt 9", "plan == 'gold'")), ["4 conflict "]),
    (document(SIZE, price("3 * size"), promise("load lt 5", "price gt 49")), ["4 never-applies sum of"]),
    (document(promise("latency lt 1s", penalty="latency / 1s")), ["4 unbounded-penalty no limit"]),
    (document(promise("latency lt 1s", penalty="latency / 1s", more=CAP)), []),
    (document(promise("latency lt 1s", penalty="min(latency / 1s, 2 * price)")), []),
    (document(promise("latency gt 9s", penalty="latency / 1s")), []),
    (document(PLANS, promise("errors == 0", penalty="plan == 'gold' ? errors : 1")), ["4 unbounded-penalty 'gold'"]),
    (document(promise("errors == 0", penalty="5", obligated="ServiceConsumer")), ["4 unbounded-penalty again"]),
    (document(promise("errors == 0", penalty="5"), item("//w:ValueExpression")), ["4 open-money rewrite"]),
    (document(promise("errors == 0", penalty="5"), item("//w:ValueExpression", maxInclusive=9)), []),
    (document(promise("errors == 0", penalty="5"), item("//w:CustomServiceLevel")), ["4 open-money rewrite"]),
    (document(promise("errors == 0", penalty="rate"), item("//h:Rate", minInclusive=1)), ["2 open-money raise"]),
    (document(promise("load lt size", penalty="5"), item("//h:Size")), ["2 open-money any value"]),
    (document(price("5"), item("//wt:Amount", maxInclusive=9)), ["4 open-money Amount = 0"]),
    (document(price("rate"), item("//h:Rate", maxInclusive=9)), ["2 open-money lower"]),
    (document(price("rate"), item("//h:Rate", minInclusive=0)), ["2 open-money rate = 0"]),
    (document(price("rate"), item("//h:Rate", minInclusive=1)), []),
    (document(term("e", "<h:SetupFee>9</h:SetupFee>")), ["4 open-money SetupFee"]),
    (document(item("/w:AgreementOffer").replace("<ItemConstraint>", "<ItemConstraint>" + THREE_PARTS)), []),
    (document(promise("load lt")), ["4 broken expected a value"]),
    (BATCH.replace("min(job.delay / 1s * 0.01, 2 * price)", "job.delay / 1s"), ["unbounded-penalty job.delay = "]),
    (BATCH.replace("job.delay == 0s", "job.delay == 0s and booking.cpus gt 4096"), ["never-met 4096"]),
    (BATCH.replace("job.delay == 0s", "job.delay == 0s and booking.length gt 30d"), ["never-met 2592000"]),
]


def test_each_kind_of_finding_and_what_only_looks_like_it(person):
    wrong = []
    for number, findings in enumerate(lint(person, [text for text, _ in CASES])):
        found = ["{line} {kind} {reason} {witness}".format(**each) for each in findings]
        wanted = [re.match(r"(\d* ?\S+) (.*)", each).groups() for each in CASES[number][1]]
        if len(found) != len(wanted) or not all(a in b and c in b for (a, c), b in zip(wanted, found)):
            wrong.append(f"{number}: {found}, not {wanted}")
    assert not wrong, "\n".join(wrong)


def test_the_stock_templates_are_clean_as_files_and_in_a_site(admin):
    stock = sorted((SOURCE / "templates").glob("*.xml"))
    assert admin("template", "lint", *stock, "batch", "service@1").out == ""
    assert "service:" in admin("template", "lint", "--strict", "service", code=1).out
    assert "no file 'nothing'" in admin("template", "lint", "nothing", code=2).err


def test_the_manuals_example(person):
    (person.home / "late.xml").write_text(BATCH.replace("min(job.delay / 1s * 0.01, 2 * price)", "job.delay / 1s * 0.01"))
    finding, witness = person("template", "lint", "late.xml", code=1).out.splitlines()
    assert re.sub(r":\d+:", "", finding) in re.sub(r":\d+:", "", page("authoring").text)
    assert re.fullmatch(r"    for example: job.delay = \S+ gives \d{7,}", witness)


def test_what_the_solver_leaves_open_is_unknown(person):
    whole = [item(f"//h:{name}", minInclusive=1, fractionDigits=0) for name in ("Size", "Rate")]
    cubes = promise("load lt 5", "size * size * size + rate * rate * rate == errors * errors * errors")
    for text, limit in (document(*whole, cubes), "300ms"), (BATCH, "0s"):
        (findings,) = lint(person, [text], "--limit", limit, code=3)
        assert {each["kind"] for each in findings} == {"unknown"}


def test_verdicts_are_those_of_trying_every_value(person):
    chance = random.Random(1)

    def formula(depth):
        if depth:
            return f"({formula(depth - 1)} {chance.choice(['and', 'and', 'or'])} {formula(depth - 1)})"
        side = chance.choice(["size", "rate", "size + rate", "size - 2 * rate"])
        return f"{side} {chance.choice(['<', '>', '==', '!='])} {chance.randrange(-2, 9)}"

    items = [item(f"//h:{name}", minInclusive=1, maxInclusive=5, fractionDigits=0) for name in ("Size", "Rate")]
    trials = [[formula(chance.randrange(2)) for _ in range(2)] for _ in range(30)]
    texts = [document(*items, promise(*(each.replace("<", "&lt;") for each in trial))) for trial in trials]
    seen = set()
    for (objective, when), findings in zip(trials, lint(person, texts)):
        values = [{"size": size, "rate": rate} for size, rate in itertools.product(range(1, 6), repeat=2)]
        outcomes = {eval(objective, each) for each in values if eval(when, each)}
        expected = {(): ["never-applies"], (False,): ["never-met"], (True,): ["always-met"]}.get(tuple(outcomes), [])
        assert [each["kind"] for each in findings] == expected, (objective, when)
        seen.add(tuple(expected))
    assert len(seen) == 4


def test_only_lint_loads_the_solver(prefix):
    def loads_z3(program):
        return "libz3" in subprocess.check_output(["ldd", prefix / "bin" / program], text=True)

    assert [loads_z3(each) for each in ("wsag", "wsagd", "wsag-lint")] == [False, False, True]


# The ISA group's documents, whose names give their authors' results

INCONSISTENT = {"broken", "contradiction", "never-met", "conflict"}


@pytest.fixture
def isa(shared):
    return shared / "corpus/isa-ada"


def test_consistency_is_as_the_names_say(person, isa):
    files = sorted(isa.glob("*_RES-*"))
    findings = person.json("template", "lint", *files, code=1)["findings"]
    assert len(files) == 9
    for file in files:
        own = [each for each in findings if each["file"] == str(file)]
        assert not {"unknown", "not-monitored"} & {each["kind"] for each in own}
        errors = [each for each in own if each["kind"] in INCONSISTENT]
        assert bool(errors) != ("RES-TRUE" in file.name), json.dumps(own, indent=1)
        assert any(each["kind"] == "broken" for each in errors) == ("EXCContext" in file.name), errors
        lines = file.read_text(errors="replace").splitlines()
        assert all(re.search("CustomServiceLevel|Content|Context|Item", lines[each["line"] - 1]) for each in errors)


def test_the_dead_term_is_found_once_its_domain_is_stated(person, isa):
    """Its condition is SourceLang == "True". The languages are in a file that the corpus lacks."""
    text = (isa / "01_DT_domain_RES-NOT_NULL.xml").read_text(errors="replace")
    languages = (
        '<wsag:Item wsag:Name="languages"><wsag:Location>/SourceLang</wsag:Location><wsag:ItemConstraint>'
        '<xs:enumeration value="ES"/><xs:enumeration value="FR"/></wsag:ItemConstraint></wsag:Item>'
    )
    without, stated = lint(person, [text, text.replace("</wsag:Item>", "</wsag:Item>" + languages)])
    for findings, dead in (without, []), (stated, ["GTInputErrors"]):
        named = {kind: [each["reason"].split('"')[1] for each in findings if each["kind"] == kind]
                 for kind in ("never-met", "never-applies")}
        assert named == {"never-met": ["GTTranslationTimeInc"], "never-applies": dead}


@pytest.mark.parametrize(
    "model, offer, cause",
    [
        ("T_", "O_", "compliant"),
        ("pair01-T", "pair01-O", 'Rule "ImageCost"'),
        ("pair01-T", "pair02-O", 'Rule "MinSize"'),
        ("pair03-T", "pair03-O", "GTNotInputErrors"),
        ("pair05-T", "pair05-O", "GTNotTranslationTime1"),
        ("pair06-phdT", "pair06-phdO", 'Rule "BasicCost"'),
        ("pair07-T", "pair07-non", 'Rule "BasicCost"'),
    ],
)
def test_pairs_comply_as_the_names_say(person, isa, model, offer, cause):
    files = [next(isa.glob(start + "*")) for start in (model, offer)]
    assert cause in person("check", *files, code=int(cause != "compliant")).out
