// Values as people read them. Times are in the browser's zone and notation.

export const SECOND = 1000;
export const MINUTE = 60 * SECOND;
export const HOUR = 60 * MINUTE;
export const DAY = 24 * HOUR;

/** @typedef {string | number} Time An xs:dateTime, or milliseconds since 1970. */

/** @type {(options: Intl.DateTimeFormatOptions) => (time: Time) => string} */
function timeFormat(options) {
  const format = new Intl.DateTimeFormat(undefined, { hourCycle: "h23", ...options });
  return (time) => format.format(new Date(time));
}

const minutes = { hour: "2-digit", minute: "2-digit" };
const days = { day: "numeric", month: "short" };
const inThisYear = timeFormat({ ...days, ...minutes });
const inAnotherYear = timeFormat({ year: "numeric", ...days, ...minutes });

export const clock = timeFormat(minutes);
export const date = timeFormat(days);
export const weekday = timeFormat({ weekday: "short", ...days });
export const month = timeFormat({ month: "short", year: "numeric" });
export const instant = timeFormat({ ...days, ...minutes, second: "2-digit" });
export const zone = Intl.DateTimeFormat().resolvedOptions().timeZone;

/** @type {(time: Time) => string} */
export const moment = (time) => (Math.abs(new Date(time) - Date.now()) < 150 * DAY ? inThisYear : inAnotherYear)(time);

/** @type {(from: Time, until: Time) => string} */
export function period(from, until) {
  const sameDay = new Date(from).toDateString() === new Date(until).toDateString();
  return moment(from) === moment(until) ? moment(from) : `${moment(from)} – ${(sameDay ? clock : moment)(until)}`;
}

/** @type {(milliseconds: number) => string} The two largest units, as in "2 h 30 min". */
export function length(milliseconds) {
  if (milliseconds < SECOND) return `${number(milliseconds)} ms`;
  if (milliseconds < MINUTE) return `${number(milliseconds / SECOND)} s`;
  const [unit, name, smaller, smallerName] = [
    [DAY, "d", HOUR, "h"],
    [HOUR, "h", MINUTE, "min"],
    [MINUTE, "min", SECOND, "s"],
  ].find(([size]) => milliseconds >= size);
  const rounded = Math.round(milliseconds / smaller) * smaller;
  const rest = (rounded % unit) / smaller;
  return `${Math.floor(rounded / unit)} ${name}${rest ? ` ${rest} ${smallerName}` : ""}`;
}

/** @type {(value: number, digits?: number) => string} */
export const number = (value, digits = 2) => value.toLocaleString("en", { maximumFractionDigits: digits });

/** @type {(share: number) => string} */
export const percent = (share) => `${Math.round(share * 100)}%`;

/** @type {(count: number, noun: string) => string} */
export const plural = (count, noun) => `${number(count)} ${noun}${count === 1 ? "" : "s"}`;

/** @type {(bytes: number) => string} */
export function size(bytes) {
  const power = Math.min(5, Math.floor(Math.log2(Math.max(bytes, 1)) / 10));
  return `${number(bytes / 1024 ** power, 1)} ${["B", "KiB", "MiB", "GiB", "TiB", "PiB"][power]}`;
}

/** @type {(amount: string, currency?: string) => string} Exact: the digits never pass through a float. */
export function money(amount, currency) {
  const digits = amount.replace(/\d+/, (whole) => BigInt(whole).toLocaleString("en")).replace("-", "−");
  return currency && currency !== "XXX" ? `${digits}\u00a0${currency}` : digits;
}

/** @type {(name: string) => string} "wall-time" becomes "Wall time". */
export function label(name) {
  const words = name.replace(/[-_]/g, " ").replace(/\b([cg]pu)(s?)\b/g, (_, unit, s) => unit.toUpperCase() + s);
  return capitalised(words);
}

/** @type {(text: string) => string} One of the site's messages, with its times in the browser's zone. */
export const localised = (text) =>
  text.replace(/\d{4}-\d\d-\d\dT[\d:.]+Z/g, (time) => (Date.parse(time) ? moment(time) : time));

/** @type {(text: string) => string} */
export const capitalised = (text) => text.charAt(0).toUpperCase() + text.slice(1);

/** @type {(text: string) => string} One of the site's messages, as a sentence. */
export const sentence = (text) => capitalised(localised(text)) + (/[.?!]$/.test(text) ? "" : ".");

/** @type {(resource: string) => boolean} */
const inBytes = (resource) => resource === "memory" || resource === "storage";

/** @type {(resource: string, amount: number) => string} */
export const quantity = (resource, amount) => (inBytes(resource) ? size(amount) : number(amount));

/** @type {(bookings: {resource: string, amount: number}[]) => string} As in "4 CPUs, 8 GiB memory". */
export function amounts(bookings) {
  const noun = (resource, amount) => (/^[cg]pus$/.test(resource) ? label(resource).slice(0, amount === 1 ? 3 : 4) : resource);
  return bookings.map(({ resource, amount }) => `${quantity(resource, amount)} ${noun(resource, amount)}`).join(", ");
}
