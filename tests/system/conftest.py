"""Fixtures that run the installed programs. scripts/test builds them and sets WSAG_BUILD."""

import pytest
import standards
from cluster import Cluster
from people import Person
from sites import PREFIX, Site
from stores import SHARED_SERVER, PrivateServer

APART = "test_demo.py", "test_units.py"
WAITING = "test_console.py", "test_slurm.py", "test_workflows.py", "test_transfers.py"
# The unit suites and the simulation run their logic, and test_access.py each of their operations.
COSTLY_FILES = """alliance_groups auctions broker cli_calendar cli_negotiate groups ledger matching monitoring prices
    private_auctions renegotiation reservations workflows""".split()
CONCURRENT_FILES = """auctions broker cluster groups http matching notifications operations registry renegotiation reservations
    stress watch workflows""".split()
CONCURRENT_SUITES = "bundles core_cluster core_news store template workflows".split()


def pytest_configure(config):
    if SHARED_SERVER and not hasattr(config, "workerinput"):
        SHARED_SERVER.make_template(PREFIX / "bin/wsagd")


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """A file's tests share their sites, and so a process. The long ones that share nothing go first."""
    for item in items:
        if item.path.name not in APART:
            item.add_marker(pytest.mark.xdist_group(item.path.stem))
        if item.path.stem.removeprefix("test_") in COSTLY_FILES:
            item.add_marker(pytest.mark.costly)
        suite = item.name.removeprefix("test_suite[tests/unit/").removesuffix("]")
        if item.path.stem.removeprefix("test_") in CONCURRENT_FILES or suite in CONCURRENT_SUITES:
            item.add_marker(pytest.mark.concurrent)
    items.sort(key=lambda item: item.path.name not in APART + WAITING)


@pytest.fixture(scope="session")
def prefix():
    return PREFIX


@pytest.fixture(scope="module")
def site():
    """A running site that the tests of one file share."""
    with Site("--cpus", "64", "--memory", "256G") as shared:
        yield shared.start()


@pytest.fixture
def user(site):
    """A new user of the shared site."""
    return site.user()


@pytest.fixture
def new_site():
    """Makes sites for one test; they are not started yet."""
    made = []

    def make(*options, **more):
        made.append(Site(*options, **more))
        return made[-1]

    yield make
    for each in made:
        each.close()


@pytest.fixture
def shared():
    """The folder of reference material."""
    if not standards.SHARED.is_dir():
        if standards.REQUIRED:
            pytest.fail(f"CI needs the reference material in {standards.SHARED}")
        pytest.skip(f"there is no reference material in {standards.SHARED}")
    return standards.SHARED


@pytest.fixture
def person(prefix, tmp_path):
    return Person(prefix, tmp_path)


@pytest.fixture
def admin(prefix, site, tmp_path):
    return Person(prefix, tmp_path, "--site", site.path)


@pytest.fixture
def alice(person, admin, site):
    person.name = f"alice{len(admin.json('user', 'list'))}"
    token = admin("user", "add", person.name).stdout
    person.log_in(site.address, site.path / "ca.pem", person.name, token)
    return person


@pytest.fixture
def open_site(new_site, prefix, tmp_path):
    """The administrator of a site of their own, with 16 CPUs and 4 GPUs."""

    def make(environment=None, **sections):
        site = new_site("--cpus", "16", "--memory", "8G", resources={"gpus": 4}, **sections)
        owner = Person(prefix, tmp_path, "--site", site.start(environment).path)
        owner.site = site
        return owner

    return make


@pytest.fixture
def owner(open_site):
    return open_site()


@pytest.fixture(scope="module")
def postgres():
    with PrivateServer("fsync = off") as server:
        yield server


@pytest.fixture(scope="module")
def slurm_site():
    """A running site on a Slurm of 8 CPUs."""
    with Cluster(8) as cluster, pytest.MonkeyPatch.context() as patch:
        patch.setenv("SLURM_CONF", cluster.conf)
        with Site("--adapter", "slurm") as made:
            yield made.start()
