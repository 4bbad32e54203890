-- Format 2: lists, reports and counts whose cost does not grow with the store. A column that is
-- written as an expression keeps other queries, and other indexes, from competing.

ALTER TABLE agreements ADD COLUMN alarmed INTEGER NOT NULL DEFAULT 0;
ALTER TABLE agreements ADD COLUMN booked_cpus INTEGER NOT NULL DEFAULT 0;
UPDATE agreements
    SET alarmed = (SELECT max(at) FROM events WHERE agreement = key AND events.kind IN (2, 3))
    WHERE state < 4 AND EXISTS (SELECT 1 FROM events WHERE agreement = key AND events.kind IN (2, 3));
UPDATE agreements SET alarmed = 2305843009213693951
    WHERE state < 4
    AND EXISTS (SELECT 1 FROM terms WHERE agreement = key AND machine = 2 AND terms.state = 2);
UPDATE agreements
    SET booked_cpus = (SELECT amount FROM bookings
                       WHERE agreement = key AND resource = 'cpus' AND part = 0)
    WHERE key IN (SELECT agreement FROM bookings WHERE live = 1 AND resource = 'cpus' AND part = 0);

DROP INDEX agreements_by_owner;
DROP INDEX agreements_by_state;
DROP INDEX finished;
DROP INDEX finished_by_owner;
CREATE INDEX agreements_by_owner ON agreements (owner, (key + 0));
CREATE INDEX agreements_by_state ON agreements (state, kind, template, (key + 0));
CREATE INDEX owners_sorts ON agreements (owner, (state + 0), kind, template, (key + 0));
CREATE INDEX owners_ended_jobs ON agreements (owner, (ended + 0), key) WHERE kind = 1 AND ended > 0;
CREATE INDEX alarms ON agreements ((key + 0), alarmed) WHERE alarmed > 0 AND ended = 0;
CREATE INDEX overhangs ON agreements ((booked_until - slot_end)) WHERE booked_until > slot_end;

-- The janitor counts again.
DELETE FROM census;
ALTER TABLE census ADD COLUMN waiting_jobs INTEGER NOT NULL DEFAULT 0;
ALTER TABLE census ADD COLUMN running_jobs INTEGER NOT NULL DEFAULT 0;
ALTER TABLE census ADD COLUMN waiting_cpus INTEGER NOT NULL DEFAULT 0;
ALTER TABLE census ADD COLUMN running_cpus INTEGER NOT NULL DEFAULT 0;

DROP INDEX transfers_by_payer;
DROP INDEX transfers_by_payee;
CREATE INDEX transfers_by_payer ON transfers (payer, currency, (key + 0));
CREATE INDEX transfers_by_payee ON transfers (payee, currency, (key + 0));

DROP INDEX permits_by_group;
CREATE INDEX permits_by_member ON permits (group_name, keeper, member, (created + 0), key);
CREATE INDEX open_permits ON permits (group_name, agreement) WHERE keeper = 2 AND closed = 0;

CREATE INDEX trail_by_time ON trail (at, key);
CREATE INDEX trail_by_actor ON trail (actor, (key + 0));
CREATE INDEX trail_by_operation ON trail (operation, (key + 0));
