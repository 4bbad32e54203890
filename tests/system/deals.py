"""A requester of Alliance2."""

from soap import elements, fields, job_offer

ALLIANCE = "/services/Alliance"
ACCEPTED = ["OfferAck", "Accessing", "AccessSucceed", "Accept"]


class Deal:
    def __init__(self, user, *parts, **more):
        self.user = user
        self.reply = user.call(ALLIANCE, f"<site:Offer>{''.join(parts)}{elements(**more)}</site:Offer>")
        self.ids = [each.text for each in self.reply.findall("*/{*}Agreement")]
        self.read(self.reply)

    def read(self, reply):
        self.state, self.heard = reply.findtext("*/{*}State"), int(reply.findtext("*/{*}Heard"))
        self.messages = [fields(each) for each in reply.findall("*/{*}Message")]
        self.kinds = [message["Kind"] for message in self.messages]
        return self.state, self.kinds

    def say(self, message=None, **more):
        values = {"Agreement": self.ids[-1]} | ({"Message": message} if message else {}) | {"Heard": self.heard}
        return self.read(self.user.site_call(ALLIANCE, "Tell", **values | more))

    def listen(self):
        return self.say(Wait="PT30S")

    def states(self):
        return [self.user.state(f"/services/Agreement/{each}") for each in self.ids]


def later(agreement_id=None, **values):
    return job_offer("true", agreement_id, "P1D", Deadline="P2D", **values)
