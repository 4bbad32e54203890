"""Credentials, and who may do what."""

import ssl
import subprocess

import pytest
from soap import ADMINISTRATION, FACTORY, Caller, envelope, fields, job_offer, refused, service_offer

WSS = "http://docs.oasis-open.org/wss/2004/01/oasis-200401-wss-"


def username_token(name, token, kind="PasswordText"):
    return (
        f'<Security xmlns="{WSS}wssecurity-secext-1.0.xsd" s:mustUnderstand="1"><UsernameToken>'
        f'<Username>{name}</Username><Password Type="{WSS}username-token-profile-1.0#{kind}">{token}</Password>'
        "</UsernameToken></Security>"
    )


def who(caller, headers=""):
    return caller.call(ADMINISTRATION, "<site:WhoAmI/>", headers=headers).findtext("*/{*}Name")


def certified(site, folder, name, expired=False):
    """A caller with a new certificate and no token, and that certificate."""
    key, certificate = folder / f"{name}.key", folder / f"{name}.pem"
    new_key = ["-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:P-256", "-nodes", "-keyout", key]
    request = subprocess.run(["openssl", "req", "-new", *new_key, "-subj", "/CN=same"], capture_output=True, check=True)
    sign = ["openssl", "x509", "-req", "-signkey", key, "-days", "-1" if expired else "1", "-out", certificate]
    subprocess.run(sign, input=request.stdout, capture_output=True, check=True)
    tls = ssl.create_default_context(cafile=site.path / "ca.pem")
    tls.load_cert_chain(certificate, key)
    return Caller(site, tls=tls), certificate.read_text()


def test_a_token_works_by_basic_and_in_a_header(site, user):
    assert who(user) == who(Caller(site, user.name.upper(), user.token + "\n")) == user.name
    assert who(Caller(site), username_token(user.name, user.token)) == user.name
    with refused("Unauthenticated", "PasswordText"):
        who(Caller(site), username_token(user.name, user.token, "PasswordDigest"))


def test_wrong_credentials_change_nothing(site, user):
    before = site.admin.list()
    for name, token in [(user.name, "x"), (user.name, ""), ("admin", user.token), ("", user.token), ("'--", "'")]:
        with refused("Unauthenticated"):
            Caller(site, name, token).create(service_offer())
        with refused("Unauthenticated", "wrong user name or token"):
            Caller(site).create(service_offer(), headers=username_token(name, token))
    for header in ["Basic", "Basic !!!", "Basic YWRtaW4=", "Bearer " + site.admin.token]:
        response = Caller(site).http("POST", FACTORY, envelope("<site:ListAgreements/>"), {"Authorization": header})
        assert (response.status, response.headers["WWW-Authenticate"]) == (401, 'Basic realm="wsag"')
    assert site.admin.list() == before


def test_a_connection_does_not_remember_its_user(user):
    who(user)
    user.name = None
    with refused("Unauthenticated", "no credentials"):
        who(user)


def test_client_certificates(site, tmp_path):
    carol, certificate = certified(site, tmp_path, "carol")
    with refused("Unauthenticated", "certificate"):
        who(carol)
    site.admin.site_call(ADMINISTRATION, "AddUser", Name="carol", Certificate=certificate)
    assert carol.describe(carol.create(service_offer()))["Owner"] == "carol"
    with refused("Unauthenticated"):
        who(certified(site, tmp_path, "namesake")[0])
    with refused("Unauthenticated"):
        who(carol, username_token("carol", "wrong"))
    with refused("Conflict", "certificate"):
        site.admin.site_call(ADMINISTRATION, "AddUser", Name="dave", Certificate=certificate)
    with refused("Invalid", "PEM"):
        site.admin.site_call(ADMINISTRATION, "AddUser", Name="dave", Certificate="rubbish")

    dave, certificate = certified(site, tmp_path, "dave", expired=True)
    site.admin.site_call(ADMINISTRATION, "AddUser", Name="dave", Certificate=certificate)
    with refused("Unauthenticated", "expired"):
        who(dave)


def test_the_history_names_an_administrator_who_ends_a_users_agreement(site, user):
    address = user.create(job_offer(start="PT30M"))
    site.admin.terminate(address)
    assert user.describe(address)["Event"][-1]["By"] == "admin"


def test_an_administrator_can_make_another(site, user):
    added = site.admin.site_call(ADMINISTRATION, "AddUser", Name="deputy", Administrator=" 1 ")
    deputy = Caller(site, "deputy", added.findtext("{*}Token"))
    users = {each["Name"]: each["Administrator"] for each in map(fields, deputy.site_call(ADMINISTRATION, "ListUsers"))}
    assert (users["deputy"], users[user.name]) == ("true", "false")


@pytest.mark.parametrize("name", ["", "a:b", "-a", "a b", "../a", "é", "a" * 65])
def test_a_name_that_could_be_misread_is_refused(site, name):
    with refused("Invalid", "cannot name a user"):
        site.admin.site_call(ADMINISTRATION, "AddUser", Name=name)


def test_a_name_is_taken_in_any_letter_case(site):
    with refused("Conflict", "name"):
        site.user("ADMIN")


@pytest.mark.parametrize("by_admin", [False, True])
def test_a_new_token_ends_the_old_one(site, user, by_admin):
    reset = (site.admin if by_admin else user).site_call(ADMINISTRATION, "ResetToken", Name=user.name)
    with refused("Unauthenticated"):
        who(user)
    user.token = reset.findtext("{*}Token")
    assert who(user) == user.name
    assert user.token.encode() not in site.log.read_bytes() + site.store.contents()
