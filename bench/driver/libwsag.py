"""libwsag, called as its installed headers declare it."""

import functools
import re
import subprocess
from collections.abc import Callable
from typing import Any

import cffi
from sites import PREFIX
from soap import Caller

from .figures import Broken

FUNCTION = "wsag_client_"


@functools.cache
def declarations() -> str:
    headers = sorted((PREFIX / "include").glob("wsag*.h"))
    text = re.sub(r"#include.*", "", "".join(header.read_text() for header in headers))
    return subprocess.run(["cpp", "-P"], input=text, capture_output=True, text=True, check=True).stdout


def calls() -> set[str]:
    """Those that work on an open client and can fail."""
    return set(re.findall(rf"wsag_error_t \*{FUNCTION}(\w+)\([^;]*wsag_client_t \*client", declarations()))


@functools.cache
def loaded() -> tuple[Any, Any]:
    ffi = cffi.FFI()
    ffi.cdef(declarations())
    return ffi, ffi.dlopen(str(PREFIX / "lib/libwsag.so"))


def to_c(value: Any, kind: Any, kept: list[Any]) -> Any:
    """A dict is a struct, and a list is an array that ends with zeros. `kept` holds their memory."""
    ffi, _ = loaded()
    if value is None:
        return ffi.NULL
    if callable(value) and not isinstance(value, ffi.CData):
        kept.append(ffi.callback(kind, value))
    elif isinstance(value, str):
        kept.append(ffi.new("char[]", value.encode()))
    elif kind.kind == "struct":
        return {name: to_c(each, dict(kind.fields)[name].type, kept) for name, each in value.items()}
    elif isinstance(value, (dict, list)):
        items = [to_c(each, kind.item, kept) for each in (value if isinstance(value, list) else [value])]
        kept.append(ffi.new(ffi.getctype(kind.item, f"[{len(items) + 1}]"), items))
    else:
        return value
    return kept[-1]


def require(error: Any) -> None:
    ffi, library = loaded()
    if error:
        message = ffi.string(error.message).decode()
        library.wsag_error_clear(error)
        raise Broken(message)


class Client:
    def __init__(self, caller: Caller) -> None:
        ffi, library = loaded()
        login = {
            "address": caller.site.address,
            "ca_file": str(caller.site.path / "ca.pem"),
            "user": caller.name,
            "token": caller.token,
        }
        opened, kept = ffi.new("wsag_client_t **"), []
        require(library.wsag_client_open(opened, to_c(login, ffi.typeof("wsag_client_options_t *"), kept)))
        self.handle = ffi.gc(opened[0], library.wsag_client_close)

    def ready(self, name: str, *values: Any) -> Callable[[], Any]:
        """The call with these arguments after the client. It gives its record, if it has one."""
        ffi, library = loaded()
        function, kept = getattr(library, FUNCTION + name), []
        kinds = ffi.typeof(function).args
        place = kinds.index(ffi.typeof("wsag_client_t *"))
        results = [ffi.new(kind) for kind in kinds[:place]]
        arguments = [to_c(value, kind, kept) for value, kind in zip(values, kinds[place + 1 :], strict=True)]

        def call(_: list[Any] = kept) -> Any:
            require(function(*results, self.handle, *arguments))
            return (
                ffi.gc(results[0][0], library.wsag_record_free) if kinds[0] == ffi.typeof("wsag_record_t **") else None
            )

        return call


def item(record: Any, name: str) -> Any:
    """The first of that list, which keeps the record alive."""
    ffi, library = loaded()
    return ffi.gc(library.wsag_record_item(record, name.encode(), 0), lambda _: record)


def text(record: Any, field: str | None) -> str:
    ffi, library = loaded()
    return ffi.string(library.wsag_record_text(record, field.encode() if field else ffi.NULL)).decode()
