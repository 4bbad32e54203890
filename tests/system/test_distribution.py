"""What `make dist` packs and `make install` installs. `scripts/package --verify` tries the results."""

import fnmatch
import os
import re
import shlex
import subprocess

import pytest
from manual import page
from sites import BUILD, PREFIX, SANITIZED
from standards import SOURCE

pytestmark = pytest.mark.skipif(SANITIZED, reason="the same files as in the release build")

COMPLETIONS = {
    "wsag rese": {"reserve"},
    "wsag --site run --json templ": {"template"},
    "wsag maintenance ": {"add", "list", "remove"},
    "wsag help maintenance l": {"list"},
    "wsag run -c 2 -e A=b --wait --dead": {"--deadline"},
    "wsag negotiate --dead": {"--deadline"},
    "wsag user add alice --prof": {"--profile"},
    "wsag ls --dead": set(),
    "wsag --site ": set(),
    "wsag run make --dead": set(),
    "wsag run -- --dead": set(),
    "wsagd ini": {"init"},
    "wsagd init site --ada": {"--adapter"},
    "wsagd migrate site --t": {"--to"},
}


def output(*command, **options):
    environment = os.environ | {"PATH": f"{PREFIX}/bin:{os.environ['PATH']}"}
    done = subprocess.run(command, env=environment, capture_output=True, text=True, timeout=60, **options)
    assert (done.returncode, done.stderr) == (0, "")
    return done.stdout


def man_page(name):
    path = PREFIX / f"share/man/man{name[-1]}/{name}"
    return " ".join(output("groff", "-k", "-ww", "-man", "-Tascii", "-P-cbou", "-rHY=0", "-rLL=400n", path).split())


@pytest.mark.skipif(not (SOURCE / ".git").exists(), reason="this is not a clone")
def test_the_archive_has_every_tracked_file(tmp_path):
    packed = tmp_path / "wsag"
    subprocess.run(["make", "--silent", "-C", BUILD, "distdir", f"distdir={packed}"], check=True)
    tracked = subprocess.check_output(["git", "ls-files"], cwd=SOURCE, text=True).splitlines()
    assert [name for name in tracked if not name.startswith((".git", ".ci/")) and not (packed / name).exists()] == []


def test_each_installed_file_is_in_one_package_and_is_uninstalled(tmp_path):
    places = re.findall(r"(\w+dir)=(/\S+)", (SOURCE / "debian/rules").read_text())
    make = ["make", "--silent", "-C", BUILD, f"DESTDIR={tmp_path}", *map("=".join, places)]
    subprocess.run([*make, "install"], check=True, capture_output=True)

    def installed():
        return [str(path).removeprefix(str(tmp_path)) for path in tmp_path.rglob("*") if not path.is_dir()]

    # libtool installs only under the prefix that it linked for.
    names = [name.replace(f"{PREFIX}/lib", "/usr/lib/triplet").replace(str(PREFIX), "/usr") for name in installed()]
    claimed = []
    for listing in [*SOURCE.glob("debian/*.install"), SOURCE / "debian/not-installed"]:
        for pattern in listing.read_text().split():
            found = fnmatch.filter(names, f"/{pattern}") + fnmatch.filter(names, f"/{pattern}/*")
            assert found, f"{listing.name}: nothing is {pattern}"
            claimed += found
    assert sorted(claimed) == sorted(names)
    subprocess.run([*make, "uninstall"], check=True, capture_output=True)
    assert installed() == []


def test_the_packages_have_the_programs_version():
    assert (SOURCE / "debian/changelog").read_text().startswith("wsag (%s)" % output("wsag", "--version").split()[1])


def test_man_pages_render_cleanly_with_every_command_option_and_key():
    for program, name, option in ("wsag", "wsag.1", "--help-all"), ("wsagd", "wsagd.8", "--help"):
        text = man_page(name)
        lines = [" ".join(line.removeprefix("Usage:").split()) for line in output(program, option).splitlines()]
        assert [line for line in lines if line not in text] == []
    commands = re.findall(r"^  ([a-z]\S*(?: \S+)?)  ", output("wsag", "--help"), re.M)
    text = man_page("wsag.1")
    assert len(commands) > 50 and [name for name in commands if f"wsag {name} [OPTION...]" not in text] == []
    text = man_page("wsagd.conf.5")
    quoted = [span for span in page("configuration").quoted if " " not in span]
    assert len(quoted) > 50 and [word for word in quoted if word not in text] == []


def test_bash_completes():
    script = [f"source {PREFIX}/share/bash-completion/completions/wsagd"]
    for line in COMPLETIONS:
        script += [f"COMP_LINE={shlex.quote(line)} COMP_POINT={len(line)} _wsag {line.split()[0]}", 'echo "${COMPREPLY[*]}"']
    answers = output("bash", "-c", "\n".join(script)).splitlines()
    assert dict(zip(COMPLETIONS, (set(answer.split()) for answer in answers))) == COMPLETIONS


def test_zsh_completes_at_a_terminal(tmp_path):
    (tmp_path / "offer-of-mine.xml").touch()
    script = f"""
        zmodload zsh/zpty
        zpty shell zsh -f -i
        zpty -w shell 'fpath+=({PREFIX}/share/zsh/site-functions); autoload compinit; compinit -Du; bindkey -e'
        zpty -w shell $'wsag maint\\tli\\t--js\\t\\C-aecho \\C-e >typed'
        zpty -w shell $'wsag offer offer-\\t\\C-aecho \\C-e >>typed; exit'
        while zpty -r shell line; do :; done
    """
    output("zsh", "-fc", script, cwd=tmp_path)
    assert (tmp_path / "typed").read_text() == "wsag maintenance list --json\nwsag offer offer-of-mine.xml\n"
