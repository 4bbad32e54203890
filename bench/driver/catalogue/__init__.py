"""Every operation, as a function that sets the scene for one call. It returns who asks, and the same request on
each interface that has it. Only one of those is then sent."""

import inspect
from collections.abc import Callable

from ..interfaces import Requests
from ..scene import Scene
from . import administration, agreements, markets, reports

Operation = Callable[[Scene], Requests]

# Reports come first, since the others add to the stores.
OPERATIONS: dict[str, Operation] = {
    name.strip("_").replace("_", " "): function
    for module in (reports, administration, agreements, markets)
    for name, function in vars(module).items()
    if inspect.isfunction(function) and function.__module__ == module.__name__
}

UNTIMED = {
    "the audit reads the whole store, by design": ["site:Audit", "audit"],
    "a site that decides at once leaves no time for it; `alliance terminate` takes the same path": ["alliance revoke"],
    "the site sends these, and does not serve them": ["wsag:AcceptAgreementInput", "wsag:RejectAgreementInput"],
    "each needs an auction at one stage of its clock, and reads no agreement; `mechanisms` and `private` time the work": [
        *("site:RevealBid", "auction reveal", "reveal_bid"),
        *("site:Evaluate", "private_bid"),
    ],
}
