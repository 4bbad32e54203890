openapi: 3.1.0
info:
  title: wsag
  version: "1"
  description: |
    The JSON API of a wsag site. Records have the fields of `wsag ... --json`.

    - A reply has every field of its schema, with null where there is no value. One marked
      `x-optional` is left out instead.
    - Times are RFC 3339 with a zone, lengths are ISO 8601 durations, and money is a decimal in a
      string. Memory and storage are in bytes.
    - A POST has a JSON object as its body, of the type application/json. A parameter or a field
      that is not listed is an error.
    - For the next page, repeat the request with `next_cursor` as `cursor`. It is null on the last.
    - `x-role` is the least that a caller must be: anyone, user, manager (of that group) or
      administrator. What a caller may not see is NotFound.
security: [{basic: []}, {session: []}, {certificate: []}]

x-shared:
  - &text {type: string}
  - &text0 {type: [string, "null"]}
  - &texts {type: array, items: *text}
  - &int {type: integer}
  - &int0 {type: [integer, "null"]}
  - &bool {type: boolean}
  - &time {type: string, format: date-time}
  - &time0 {type: [string, "null"], format: date-time}
  - &length0 {type: [string, "null"], format: duration}
  - &money {type: string, pattern: '^-?\d+(\.\d+)?$'}
  - &money0 {type: [string, "null"], pattern: '^-?\d+(\.\d+)?$'}
  - &kind {enum: [job, reservation, binding, sandbox, service]}
  - &state {enum: [Pending, PendingAndTerminating, Observed, ObservedAndTerminating, Rejected, Complete, Terminated]}
  - &commitment {enum: [guaranteed, preemptible, best-effort]}
  - &party {enum: [ServiceProvider, ServiceConsumer]}
  - &amounts {type: array, items: {properties: {resource: *text, amount: *int}}}
  - &id {name: id, in: path, required: true, schema: *text}
  - &name {name: name, in: path, required: true, schema: *text}
  - &group {name: group, in: path, required: true, schema: *text}
  - &version {name: version, in: query, schema: *int, description: By default the latest}
  - &account {name: account, in: query, schema: *text, description: "A user, site:provider, site:grants or site:fees"}
  - &owner {name: owner, in: query, schema: *text, description: "By default the caller; everyone for an administrator"}
  - &from {name: from, in: query, schema: *time}
  - &until {name: until, in: query, schema: *time}
  - &from1 {name: from, in: query, required: true, schema: *time}
  - &until1 {name: until, in: query, required: true, schema: *time}
  - &steps {name: steps, in: query, required: true, schema: {type: integer, minimum: 1, maximum: 1000}}
  - &limit {name: limit, in: query, schema: {type: integer, minimum: 1, maximum: 1000}}
  - &cursor {name: cursor, in: query, schema: *text}
  - &number-cursor {name: cursor, in: query, schema: *int}
  - &error {$ref: "#/components/responses/Error"}
  - &done {"200": {description: Done, content: {application/json: {schema: {type: object, properties: {}}}}}, default: *error}
  - &no-fields {content: {application/json: {schema: {properties: {}}}}}

paths:
  /api:
    get:
      summary: The routes
      x-role: anyone
      security: []
      responses:
        default: *error
        "200":
          description: Each with the names that it takes in its path, query or body
          content: {application/json: {schema: {properties: {
            routes: {type: array, items: {properties: {method: *text, path: *text, role: *text, required: *texts, optional: *texts}}}}}}}
  /api/openapi.yaml:
    get:
      summary: This document
      x-role: anyone
      security: []
      responses: {default: *error, "200": {description: OpenAPI, content: {application/yaml: {}}}}

  /api/session:
    post:
      summary: Log in, and get the session's cookie
      x-role: anyone
      security: []
      requestBody: {content: {application/json: {schema: {required: [name, token], properties: {name: *text, token: *text}}}}}
      responses: &session
        default: *error
        "200": {description: The caller, content: {application/json: {schema: {$ref: "#/components/schemas/Session"}}}}
    get: {summary: Who the caller is, x-role: user, responses: *session}
    delete: {summary: Log out, x-role: user, responses: *done}

  /api/calendar:
    get:
      summary: The least that is free in each of equal steps, and the maintenance windows
      description: Only bookings that have not ended count. /api/utilisation has the past.
      x-role: user
      parameters: [*from1, *until1, *steps, {name: reservation, in: query, schema: *text, description: Look in this one}]
      responses:
        default: *error
        "200":
          description: The calendar
          content: {application/json: {schema: {properties: {
            resources: {type: array, items: {properties: {name: *text, capacity: *int, free: {type: array, items: *int}}}},
            maintenance: {type: array, items: {$ref: "#/components/schemas/Maintenance"}}}}}}
  /api/prices:
    get:
      summary: The dynamic price of each slot, past and coming, which is added to the template's
      description: By default the next 24 slots; at most 2500 of each resource. A site with no dynamic prices lists no resources.
      x-role: user
      parameters: [*from, *until, {name: resource, in: query, schema: *text}]
      responses:
        default: *error
        "200":
          description: The prices
          content: {application/json: {schema: {properties: {
            currency: *text0,
            slot_length: *text0,
            resources: {type: array, items: {properties: {
              name: *text,
              policy: {enum: [fixed, utilisation, tatonnement, quantity]},
              unit: {type: integer, description: Each price is for an hour of this amount},
              floor: *money0,
              ceiling: *money0,
              slots: {type: array, items: {properties: {start: *time, end: *time, price: *money,
                used: {type: [string, "null"], description: The percentage of the capacity that a past slot used}}}}}}}}}}}
  /api/bookings:
    get:
      summary: The agreements whose slots overlap a period, with their amounts, newest first
      x-role: user
      parameters: [*from1, *until1, *owner, *limit, *number-cursor]
      responses:
        default: *error
        "200":
          description: A page
          content: {application/json: {schema: {properties: {
            agreements: {type: array, items: {allOf: [{$ref: "#/components/schemas/Summary"}, {properties: {bookings: *amounts}}]}},
            next_cursor: *int0}}}}

  /api/templates:
    get:
      summary: The templates on offer, or every version that there has been
      x-role: user
      parameters: [{name: all_versions, in: query, schema: *bool}, *limit, *cursor]
      responses:
        default: *error
        "200":
          description: A page
          content: {application/json: {schema: {properties: {
            templates: {type: array, items: {$ref: "#/components/schemas/Version"}}, next_cursor: *text0}}}}
    post:
      summary: Publish a template as the next version of its name
      x-role: administrator
      requestBody: &file
        content: {application/json: {schema: {required: [xml], properties: {
          xml: *text, file: {type: string, description: What messages call it}}}}}
      responses:
        default: *error
        "200":
          description: The version on offer; `changed` is false if it said the same already
          content: {application/json: {schema: {allOf: [{$ref: "#/components/schemas/Version"}, {properties: {changed: *bool}}]}}}
  /api/templates/{name}:
    get:
      summary: A template, with the fields of a form for it
      x-role: user
      parameters: [*name, *version]
      responses:
        default: *error
        "200":
          description: The template. `terms` are those of its defaults, or null if those make no offer.
          content: {application/json: {schema: {allOf: [{$ref: "#/components/schemas/Version"}, {properties: {
            xml: *text,
            fields: {type: array, items: {$ref: "#/components/schemas/Field"}},
            terms: {oneOf: [{$ref: "#/components/schemas/Terms"}, {type: "null"}]}}}]}}}
    delete: {summary: Take no more offers for a template, x-role: administrator, parameters: [*name], responses: *done}
  /api/lint/{name}:
    get:
      summary: What `wsag template lint` finds in a stored template; this can take 10 s
      x-role: administrator
      parameters: [*name, *version]
      responses: &findings
        default: *error
        "200":
          description: The findings, by line
          content: {application/json: {schema: {properties: {
            findings: {type: array, items: {properties: {file: *text, line: *int, kind: *text, reason: *text, witness: *text0}}}}}}}
  /api/lint:
    post: {summary: The same for one that is not stored, x-role: administrator, requestBody: *file, responses: *findings}

  /api/quotes:
    post:
      summary: The price of a form's values, or counter-offers; nothing is set aside
      description: Values that break the template are an error, whose reasons start with the field's name and a colon.
      x-role: user
      requestBody: {content: {application/json: {schema: {required: [template], properties: {
        template: *text, values: {$ref: "#/components/schemas/Values"}}}}}}
      responses:
        default: *error
        "200":
          description: With no refusal, one offer whose `change` is none. With one, any counter-offers.
          content: {application/json: {schema: {properties: {
            refusal: {oneOf: [{$ref: "#/components/schemas/Error"}, {type: "null"}]},
            offers: {type: array, items: {$ref: "#/components/schemas/Offer"}}}}}}

  /api/agreements:
    post:
      summary: Make an agreement from a quote's `xml`, or else from a template and values
      description: |
        The same request under the same `agreement_id` gives the same agreement, so it can be
        repeated. Where an administrator decides on each offer, the agreement is Pending.
      x-role: user
      requestBody: {content: {application/json: {schema: {properties: {
        agreement_id: *text, name: {type: string, description: For listings},
        xml: *text, template: *text, values: {$ref: "#/components/schemas/Values"}}}}}}
      responses: &agreement
        default: *error
        "200": {description: The agreement, content: {application/json: {schema: {$ref: "#/components/schemas/Agreement"}}}}
    get:
      summary: Agreements, newest first
      x-role: user
      parameters:
        - {name: state, in: query, schema: {type: array, items: *state}, description: May be repeated}
        - {name: kind, in: query, schema: *kind}
        - {name: template, in: query, schema: *text}
        - {name: id_prefix, in: query, schema: *text}
        - *owner
        - *limit
        - *number-cursor
      responses:
        default: *error
        "200":
          description: A page
          content: {application/json: {schema: {properties: {
            agreements: {type: array, items: {$ref: "#/components/schemas/Summary"}}, next_cursor: *int0}}}}
  /api/agreements/{id}:
    get:
      summary: An agreement with its money, and its last 1000 violations and events
      x-role: user
      parameters:
        - *id
        - {name: after_revision, in: query, schema: *int, description: "With `wait`, the reply waits for a later revision"}
        - {name: wait, in: query, schema: {type: string, format: duration}, description: At most PT30S}
      responses: *agreement
  /api/agreements/{id}/terms:
    get:
      summary: Its terms in plain words, and the offer that it was made from
      x-role: user
      parameters: [*id]
      responses:
        default: *error
        "200":
          description: The terms
          content: {application/json: {schema: {properties: {terms: {$ref: "#/components/schemas/Terms"}, xml: *text}}}}
  /api/agreements/{id}/output:
    get:
      summary: Up to 256 KiB of what a job has written
      x-role: user
      parameters:
        - *id
        - {name: stream, in: query, schema: {enum: [output, error], default: output}}
        - {name: offset, in: query, schema: {type: integer, default: 0}}
      responses:
        default: *error
        "200":
          description: Empty at the end so far. Control characters and bytes that are not UTF-8 become escapes.
          content: {application/json: {schema: {properties: {text: *text, next_offset: *int}}}}
  /api/agreements/{id}/series:
    get:
      summary: Each objective's value over time, with its threshold
      x-role: user
      parameters:
        - *id
        - {name: from, in: query, schema: *time, description: By default the first sample}
        - {name: until, in: query, schema: *time, description: By default just after the last}
        - {name: steps, in: query, schema: {type: integer, minimum: 1, maximum: 1000, default: 200}}
      responses:
        default: *error
        "200":
          description: A series for each guarantee. The times are null where there are no samples.
          content: {application/json: {schema: {properties: {
            from: *time0, until: *time0, series: {type: array, items: {$ref: "#/components/schemas/Series"}}}}}}
  /api/agreements/{id}/violations:
    get:
      summary: Violations with their evidence, oldest first
      x-role: user
      parameters:
        - *id
        - {name: term, in: query, schema: *text}
        - {name: limit, in: query, schema: {type: integer, minimum: 1, maximum: 100, default: 20}}
        - {name: after, in: query, schema: *int, description: The number of the last one of the page before}
      responses:
        default: *error
        "200":
          description: A page
          content: {application/json: {schema: {properties: {more: *bool, violations: {type: array, items: {allOf: [
            {$ref: "#/components/schemas/Violation"},
            {properties: {explanation: *text, from: *time0, until: *time0,
                          samples: {type: array, items: {properties: {at: *time, name: *text, value: *text}}}}}]}}}}}}
  /api/agreements/{id}/samples:
    post:
      summary: Send measurements, as the provider or a monitor that the agreement names
      x-role: user
      parameters: [*id]
      requestBody: {content: {application/json: {schema: {oneOf: [
        {$ref: "#/components/schemas/Samples"}, {type: array, items: {$ref: "#/components/schemas/Samples"}}]}}}}
      responses:
        default: *error
        "200":
          description: All were taken
          content: {application/json: {schema: {properties: {stored: *int, repeated: *int, late: *int}}}}
  /api/agreements/{id}/terminate:
    post:
      summary: End it early, with its job and all that depends on it
      x-role: user
      parameters: [*id]
      requestBody: {content: {application/json: {schema: {properties: {reason: *text}}}}}
      responses: *done
  /api/agreements/{id}/decision:
    post:
      summary: Answer a pending offer as an administrator, or a change that is proposed to you
      x-role: user
      parameters: [*id]
      requestBody: {content: {application/json: {schema: {required: [accept], properties: {accept: *bool, reason: *text}}}}}
      responses: *done
  /api/agreements/{id}/commit:
    post: {summary: Make a held agreement binding, x-role: user, parameters: [*id], requestBody: *no-fields, responses: *done}

  /api/workflows:
    get:
      summary: Your workflows, or everyone's for an administrator, newest first
      x-role: user
      parameters: [{name: limit, in: query, schema: {type: integer, minimum: 1, maximum: 100, default: 25}}, *cursor]
      responses:
        default: *error
        "200":
          description: A page, with empty lists of tasks and notes
          content: {application/json: {schema: {properties: {next_cursor: *text0, workflows: {type: array, items: {$ref: "#/components/schemas/Workflow"}}}}}}
  /api/workflows/{id}:
    get:
      summary: One workflow, with its tasks and the last 100 notes of its history
      x-role: user
      parameters: [*id]
      responses:
        default: *error
        "200": {description: The workflow, content: {application/json: {schema: {$ref: "#/components/schemas/Workflow"}}}}
  /api/workflows/{id}/cancel:
    post:
      summary: Stop its jobs and give back its slots
      x-role: user
      parameters: [*id]
      requestBody: {content: {application/json: {schema: {properties: {reason: *text}}}}}
      responses: *done
  /api/accounts:
    get:
      summary: The caller's accounts, or everyone's for an administrator
      x-role: user
      parameters: [*account, *limit, *cursor]
      responses:
        default: *error
        "200":
          description: A page
          content: {application/json: {schema: {properties: {
            accounts: {type: array, items: {$ref: "#/components/schemas/Account"}}, next_cursor: *text0}}}}
  /api/statement:
    get:
      summary: The entries of one account in a period, oldest first
      x-role: user
      parameters: [{name: currency, in: query, required: true, schema: *text}, *account, *from, *until, *limit, *cursor]
      responses:
        default: *error
        "200":
          description: A page; the balances are those around the whole period
          content: {application/json: {schema: {properties: {
            account: *text, currency: *text, from: *time0, until: *time0, opening: *money, closing: *money,
            entries: {type: array, items: {$ref: "#/components/schemas/Entry"}}, next_cursor: *text0}}}}
  /api/totals:
    get:
      summary: A period's sums by account and purpose; the work grows with its entries
      x-role: user
      parameters: [*account, *from, *until, *limit, *cursor]
      responses:
        default: *error
        "200":
          description: A page, which may be empty and not the last
          content: {application/json: {schema: {properties: {next_cursor: *text0, totals: {type: array, items: {properties: {
            account: *text, currency: *text, purpose: *text, entries: *int, paid: *money, received: *money, net: *money}}}}}}}
  /api/grants:
    post:
      summary: Put money into a user's account, once for each reference
      x-role: administrator
      requestBody: {content: {application/json: {schema: {required: [account, currency, amount, reference], properties: {
        account: *text, currency: *text, amount: *money, reference: *text, reason: *text}}}}}
      responses:
        default: *error
        "200":
          description: The entry
          content: {application/json: {schema: {allOf: [{$ref: "#/components/schemas/Entry"}, {properties: {repeated: *bool}}]}}}

  /api/membership:
    get:
      summary: The caller's standing in their group
      x-role: user
      responses:
        default: *error
        "200": {description: The member, content: {application/json: {schema: {$ref: "#/components/schemas/Member"}}}}
  /api/groups:
    get:
      summary: The groups that the caller manages; all, for an administrator
      x-role: user
      parameters: [{name: group, in: query, schema: *text}, *limit, *cursor]
      responses:
        default: *error
        "200":
          description: A page
          content: {application/json: {schema: {properties: {
            groups: {type: array, items: {$ref: "#/components/schemas/Group"}}, next_cursor: *text0}}}}
  /api/groups/{group}/members:
    get:
      summary: Members with their limits and what they have spent, 500 to a page
      x-role: manager
      parameters: [*group, *cursor]
      responses:
        default: *error
        "200":
          description: A page
          content: {application/json: {schema: {properties: {
            members: {type: array, items: {$ref: "#/components/schemas/Member"}}, next_cursor: *text0}}}}
    post:
      summary: Add or change a member
      description: |
        What is absent stays as it is. An amount, or a length such as 500h, may be "unlimited".
        A privilege (none, serial or parallel) or a cap may be "default", which is the role's.
      x-role: manager
      parameters: [*group]
      requestBody: {content: {application/json: {schema: {required: [name], properties: {
        name: *text, role: *text, privilege: *text, cap: *text, cpu_cap: *text, budget: *text, cpu_budget: *text}}}}}
      responses:
        default: *error
        "200": {description: Done, content: {application/json: {schema: {properties: {added: *int, changed: *int}}}}}
  /api/groups/{group}/roles:
    post:
      summary: Add or change a role
      x-role: manager
      parameters: [*group]
      requestBody: {content: {application/json: {schema: {required: [name], properties: {
        name: *text, privilege: *text, cap: *text, cpu_cap: *text}}}}}
      responses: *done
  /api/groups/{group}/uses:
    get:
      summary: The offers of a period, oldest first and 500 to a page; or their sums by member
      x-role: manager
      parameters: [*group, {name: member, in: query, schema: *text}, {name: by_member, in: query, schema: *bool}, *from, *until, *cursor]
      responses:
        default: *error
        "200":
          description: A page
          content: {application/json: {schema: {properties: {next_cursor: *text0, uses: {type: array, items: {properties: {
            member: *text, jobs: *int, agreement: *text0, provider: *text0, at: *time0, work: *text0, state: *text0,
            currency: *text, used: *money, held: *money, cpu_used_seconds: *money, cpu_held_seconds: *money, reason: *text0}}}}}}}
  /api/groups/{group}/terminate:
    post:
      summary: End a member's agreement
      x-role: manager
      parameters: [*group]
      requestBody: {content: {application/json: {schema: {required: [agreement], properties: {agreement: *text, reason: *text}}}}}
      responses:
        default: *error
        "200": {description: Done, content: {application/json: {schema: {properties: {agreement: *text}}}}}

  /api/users:
    get:
      summary: Every user
      x-role: administrator
      parameters: [*limit, *cursor]
      responses:
        default: *error
        "200":
          description: A page
          content: {application/json: {schema: {properties: {
            users: {type: array, items: {$ref: "#/components/schemas/User"}}, next_cursor: *text0}}}}
    post:
      summary: Add a user
      x-role: administrator
      requestBody: {content: {application/json: {schema: {required: [name], properties: {name: *text, administrator: *bool,
        expires: &expiry {type: string, description: "A time, a duration from now such as P90D, or never"}}}}}}
      responses: &token
        default: *error
        "200": {description: "The token, which is shown once", content: {application/json: {schema: {properties: {token: *text, expires: *time0}}}}}
  /api/users/{name}/token:
    post:
      summary: Replace your own token, or anyone's as an administrator; that ends their sessions
      x-role: user
      parameters: [*name]
      requestBody: {content: {application/json: {schema: {properties: {expires: *expiry}}}}}
      responses: *token
    delete:
      summary: Shut yourself out, or anyone as an administrator, until an administrator replaces the token
      x-role: user
      parameters: [*name]
      responses: *done
  /api/maintenance:
    post:
      summary: Take all capacity out of service; unless forced, it is a Conflict if that breaks a promise
      x-role: administrator
      requestBody: {content: {application/json: {schema: {required: [start, end], properties: {
        start: *time, end: *time, reason: *text, force: *bool}}}}}
      responses:
        default: *error
        "200":
          description: The window, and how many promises it moved and broke
          content: {application/json: {schema: {allOf: [{$ref: "#/components/schemas/Maintenance"}, {properties: {moved: *int, broken: *int}}]}}}
  /api/maintenance/{number}:
    delete:
      summary: Put it back
      x-role: administrator
      parameters: [{name: number, in: path, required: true, schema: *int}]
      responses: *done
  /api/utilisation:
    get:
      summary: How much was or is booked, on average, in each of equal steps
      x-role: administrator
      parameters: [*from1, *until1, *steps]
      responses:
        default: *error
        "200":
          description: With today's capacity
          content: {application/json: {schema: {properties: {
            resources: {type: array, items: {properties: {name: *text, capacity: *int, booked: {type: array, items: {type: number}}}}}}}}}
  /api/risks:
    get:
      summary: Agreements in force with a guarantee that is Violated, or a recent warning or violation
      x-role: administrator
      parameters: [{name: from, in: query, schema: *time, description: "What is recent; by default the last 24 hours"}, *limit, *cursor]
      responses:
        default: *error
        "200":
          description: A page, newest first, each with its latest such event
          content: {application/json: {schema: {properties: {next_cursor: *text0, agreements: {type: array, items: {allOf: [
            {$ref: "#/components/schemas/Summary"}, {properties: {risk: {$ref: "#/components/schemas/Event"}}}]}}}}}}

components:
  securitySchemes:
    basic: {type: http, scheme: basic, description: A user's name and token}
    certificate: {type: mutualTLS}
    session:
      type: apiKey
      in: cookie
      name: __Host-wsag
      description: Each request also needs the login's `csrf_token` in the header X-CSRF-Token.
  responses:
    Error:
      description: |
        401 Unauthenticated; 403 Forbidden or AccessDenied; 404 NotFound; 405 for another method;
        409 Conflict, BadState, NoCapacity, NoFunds or Refused; 413 LimitExceeded; 415 for another
        type of body; 429 TooManyRequests, with Retry-After; 500 System; 503 Unavailable; otherwise 400.
      content: {application/json: {schema: {$ref: "#/components/schemas/Error"}}}
  schemas:
    Error:
      properties:
        error: {type: string, description: "A code, such as NotCompliant"}
        reasons: {type: array, items: *text, description: "Each names a cause, after its place if it has one"}
    User: {properties: {name: *text, administrator: *bool, token_expires: *time0, revoked: *time0}}
    Session:
      allOf:
        - $ref: "#/components/schemas/User"
        - properties:
            subject: *text0
            attributes: *texts
            group: *text0
            role: *text0
            manages: {type: array, items: *text, description: Groups}
            dynamic_prices: {type: boolean, description: Whether the site has any}
            csrf_token: {type: [string, "null"], description: Null without a session}
            expires: *time0
    Workflow:
      properties:
        id: *text
        name: *text0
        owner: *text
        state: {enum: [reserving, running, done, failed, cancelled, refused]}
        reason: *text0
        revision: *int
        created: *time
        start: *time
        deadline: *time
        end: {type: [string, "null"], format: date-time, description: "When its last task ended, or will at the latest as things stand"}
        late: *bool
        ended: {type: [string, "null"], format: date-time, description: When the last of its agreements did}
        task_count: *int
        done_count: *int
        currency: *text0
        price: *money
        charged: *money
        penalty: *money
        tasks: {type: array, items: {properties: {
          name: *text, state: {enum: [unplaced, reserved, staging, queued, running, done, failed, skipped]},
          site: *text0, after: *texts, planned_start: *time, planned_end: *time, start: *time0, end: *time0,
          started: *time0, finished: *time0, reservation: *text0, job: *text0, restarts: *int, detail: *text0}}}
        notes: {type: array, items: {properties: {at: *time, task: *text0, what: *text}}}
    Maintenance: {properties: {number: *int, start: *time, end: *time, reason: *text0}}
    Version: {properties: {name: *text, template_id: *text, version: *int, added: *time, added_by: *text, retired: *time0}}
    Field:
      description: An Item of the template's constraints that selects one value.
      properties:
        name: *text
        type:
          enum: [string, integer, decimal, boolean, duration, time, moment, command, resource]
          description: |
            A moment is a time, or a duration that counts from when the agreement is made. A command
            is a list of the executable and its arguments. A resource is NAME=AMOUNT.
        unit: {enum: [bytes, seconds, null]}
        required: *bool
        repeated: {type: boolean, description: It takes a list}
        default: {type: array, items: *text, description: "The template's values: none, one, or a command's words"}
        minimum: *text0
        maximum: *text0
        exclusive_minimum: *text0
        exclusive_maximum: *text0
        max_length: *int0
        pattern: {type: [string, "null"], description: A regular expression of XML Schema}
        choices: {type: array, items: *text, description: Empty if any will do}
        allowed: {type: [string, "null"], description: The constraint in words}
    Values:
      description: By the name of the field. One that is absent keeps its default, and "" takes it out.
      type: object
      additionalProperties: {type: [string, integer, boolean, array], items: {type: [string, integer, boolean]}}
    Terms:
      properties:
        kind: *kind
        sentences: {type: array, items: *text, description: "What is delivered, how firmly, and for how much"}
        services:
          description: The values in each description of a service that is delivered elsewhere
          type: array
          items: {properties: {name: *text, values: {type: array, items: {properties: {name: *text, value: *text}}}}}
        guarantees:
          type: array
          items:
            properties:
              name: *text
              obligated: *party
              objective: {type: string, description: The expression}
              sentences: {type: array, items: *text, description: "The promise, its condition, penalties and rewards"}
    Offer:
      properties:
        change: {enum: [none, later, smaller, shorter, sooner, cheaper, template]}
        template: *text
        commitment: *commitment
        start: *time0
        end: {type: [string, "null"], format: date-time, description: For a job its deadline}
        duration: *length0
        bookings: *amounts
        currency: *text0
        price: *money
        terms: {$ref: "#/components/schemas/Terms"}
        xml: {type: string, description: The wsag:AgreementOffer to book}
    Summary:
      properties:
        id: *text
        address: *text
        agreement_id: *text
        name: *text0
        title: *text0
        owner: *text
        kind: *kind
        template: *text
        template_version: *int
        state: *state
        revision: *int
        created: *time
        expires: *time0
        ended: *time0
        start: *time0
        end: *time0
        deadline: *time0
        commitment: *commitment
        revocable_by: *text
        notice: *length0
        revoked: *time0
        held_until: *time0
        undo_until: *time0
        awaits: {enum: [manager, administrator, adapter, owner, null], description: Whom a Pending agreement waits for next}
        supersedes: *text0
        superseded_by: *text0
        pending_change: *text0
        proposed_by: *text0
        job_phase: {enum: [waiting, running, exited, overran, cancelled, lost, superseded, null]}
        currency: *text0
        price: *money
        surcharge: {type: string, x-optional: true, description: What dynamic prices added to the price of its terms; absent if nothing}
        deposit: {type: string, x-optional: true, description: The part of that which is owed even if nothing is used; absent if none}
        money_held: *money
        charged: *money
        violation_count: *int
        penalty: *money
        reward: *money
        balance: {<<: *money, description: What the owner has paid in all; negative if the provider owes}
    Agreement:
      allOf:
        - $ref: "#/components/schemas/Summary"
        - properties:
            bookings: *amounts
            job:
              type: [object, "null"]
              properties: {started: *time0, finished: *time0, exit_code: *int0, cpu_time: *length0, peak_memory: *int0, reruns: *int0, detail: *text0}
            relations: {type: array, items: {properties: {role: *text, other: *text}}}
            parts:
              description: At a broker, the agreements at its suppliers
              type: array
              items: {properties: {name: *text, site: *text, id: *text0, state: *text, start: *time0, end: *time0, silent_since: *time0}}
            service_terms: &terms {type: array, items: {properties: {name: *text, state: *text, detail: *text0}}}
            guarantees: *terms
            violations: {type: array, items: {$ref: "#/components/schemas/Violation"}}
            events: {type: array, items: {$ref: "#/components/schemas/Event"}}
    Event:
      properties: {at: *time, by: *text, kind: {enum: [state, remark, warning, violation]}, term: *text0, from: *text0, to: *text, why: *text}
    Violation: {properties: {number: *int, term: *text, at: *time, obligated: *party, penalty: *money, evidence: *text}}
    Series:
      description: |
        For an objective that compares a measurement or a statistic with a bound, that value as the
        site's monitor saw it. For any other, 1 where it holds and 0 where not, with no threshold.
      properties:
        term: *text
        objective: *text
        label: {type: string, description: What the values are}
        unit: {enum: [share, seconds, null], description: A share is from 0 to 1}
        relation: {enum: ["<", "<=", ">", ">=", "==", "!=", null], description: "The objective holds where VALUE RELATION THRESHOLD"}
        threshold: {type: [number, "null"]}
        points:
          description: One for each step that has samples, at the time of its last
          type: array
          items: {properties: {at: *time, count: *int, least: {type: number}, mean: {type: number}, most: {type: number}}}
    Samples:
      required: [name, value]
      properties:
        name: *text
        value: {type: [number, string, boolean, array]}
        at: {type: [string, number, array], description: "A time or seconds since 1970; a list for a list of values"}
    Account: {properties: {account: *text, currency: *text, balance: *money, held: *money, credit_limit: *money0, available: *money0}}
    Entry:
      properties: {number: *int, at: *time, account: *text, currency: *text, purpose: *text, amount: *money, balance: *money,
                   counterparty: *text, agreement: *text0, term: *text0, corrects: *int0, by: *text0, reason: *text0, reference: *text0}
    Budget:
      description: Null is no limit, here and in the next two.
      properties: {budget: *money0, used: *money, held: *money, available: *money0}
    CpuBudget:
      properties: {cpu_budget_seconds: *money0, cpu_used_seconds: *money, cpu_held_seconds: *money, cpu_available_seconds: *money0}
    Rules: {properties: {privilege: {enum: [none, serial, parallel]}, cap: *money0, cpu_cap_seconds: *money0}}
    Member:
      allOf:
        - properties: {group: *text, name: *text, role: *text, currency: *text}
        - $ref: "#/components/schemas/Rules"
        - $ref: "#/components/schemas/Budget"
        - $ref: "#/components/schemas/CpuBudget"
    Group:
      allOf:
        - $ref: "#/components/schemas/Budget"
        - properties:
            name: *text
            currency: *text
            manager: *text0
            serial: {$ref: "#/components/schemas/CpuBudget"}
            parallel: {$ref: "#/components/schemas/CpuBudget"}
            roles: {type: array, items: {allOf: [{properties: {name: *text}}, {$ref: "#/components/schemas/Rules"}]}}
            partners: {type: array, items: {properties: {user: *text, manages: *bool, address: *text, waiting: *int}}}
            users: *texts
