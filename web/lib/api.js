// Calls the JSON API, which openapi.yaml describes.
import { queryString } from "./router.js";

const TITLES = {
  AccessDenied: "Your group's limits do not allow that",
  Forbidden: "You are not allowed to do that",
  NoCapacity: "There is no room for that",
  NoFunds: "There is not enough money for that",
  NotCompliant: "The template does not allow that",
  NotFound: "That was not found",
  System: "The site had a fault",
  TooManyRequests: "That was too many tries",
  Unauthenticated: "You are not logged in",
  Unavailable: "The site is not available",
};

export class Refusal extends Error {
  /** @param {{error: string, reasons: string[]}} reply */
  constructor({ error, reasons }) {
    super(reasons.join("\n"));
    this.code = error;
    this.title = TITLES[error];
    this.reasons = reasons;
  }
}

/** Who is logged in: the API's Session. */
export const session = {};

/** The cookie goes to every port of this host, so the session's other half is kept where only this site can read it. */
const STORED_HALF = "csrf_token";

/** Tabs share one cookie, so none may go on showing one user's pages once it is another's, or nobody's. */
const tabs = new BroadcastChannel("session");
tabs.onmessage = ({ data: name }) => session.name && name !== session.name && location.replace(location.pathname);

/** @type {(name?: string) => void} Says who has logged in, or without a name that the user has logged out. */
export const tellOtherTabs = (name) => tabs.postMessage(name);

/** @type {() => Promise<void>} */
let renew;

/** @param {() => Promise<void>} logInAgain Calls wait for it when the session has ended, and are then repeated. */
export function whenExpired(logInAgain) {
  let renewal;
  renew = () => (renewal ??= logInAgain().finally(() => (renewal = undefined)));
}

/**
 * @param {string} method
 * @param {string} path
 * @param {object} [body]
 * @returns {Promise<any>}
 */
async function call(method, path, body) {
  const half = path === "session" ? localStorage.getItem(STORED_HALF) : session.csrf_token;
  const headers = { "Content-Type": "application/json", "X-CSRF-Token": half ?? "" };
  let response, reply;
  try {
    response = await fetch(`api/${path}`, { method, headers, body: JSON.stringify(body) });
    reply = await response.json();
  } catch {
    const outcome = method === "GET" ? [] : ["a change that you asked for may or may not have been made"];
    throw new Refusal({ error: "Unavailable", reasons: ["it did not answer; check your connection and try again", ...outcome] });
  }
  if (response.ok && path === "session" && method === "POST") localStorage.setItem(STORED_HALF, reply.csrf_token);
  if (response.ok) return reply;
  if (path === "session" || response.status !== 401) throw new Refusal(reply);
  if (!(await replacedElsewhere(half))) await renew();
  return call(method, path, body);
}

/** @type {(refused: string) => Promise<boolean>} Whether the user has logged in anew in another tab, whose session this one then takes. */
async function replacedElsewhere(refused) {
  const current = await get("session").catch(() => ({}));
  if (current.name !== session.name || current.csrf_token === refused) return false;
  Object.assign(session, current);
  return true;
}

/** @type {(path: string, query?: Record<string, unknown>) => Promise<any>} */
export const get = (path, query = {}) => call("GET", path + queryString(query));

/** @type {(path: string, body?: object) => Promise<any>} */
export const post = (path, body = {}) => call("POST", path, body);

/** @type {(path: string) => Promise<any>} */
export const remove = (path) => call("DELETE", path);

/** A tag for templates: path`users/${name}` keeps any name inside its segment. */
export const path = (texts, ...values) => String.raw(texts, ...values.map(encodeURIComponent));

/** @type {(path: string, list: string, query?: object) => (cursor?: string) => Promise<{rows: any[], next?: string}>} */
export const pages = (path, list, query) => async (cursor) => {
  const reply = await get(path, { ...query, cursor });
  return { rows: reply[list], next: reply.next_cursor };
};

/** @type {(path: string, list: string, query?: object) => Promise<any[]>} For lists that are known to be short. */
export async function everything(path, list, query) {
  const load = pages(path, list, query);
  const all = [];
  let cursor;
  do {
    const { rows, next } = await load(cursor);
    all.push(...rows);
    cursor = next;
  } while (cursor);
  return all;
}

/**
 * Calls `check` every few seconds while the page is in view, until it returns true or the page is left.
 * @param {AbortSignal} signal
 * @param {() => Promise<unknown>} check
 */
export async function poll(signal, check) {
  for (let done = false; !done; ) {
    await new Promise((resume) => setTimeout(resume, 2000));
    if (signal.aborted) return;
    if (document.hidden || document.querySelector("dialog")) continue;
    done = await check().catch((error) => error.code !== "Unavailable" && error.code !== "TooManyRequests");
  }
}
