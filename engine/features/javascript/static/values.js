// Values cross as text, or null for SQL NULL. `cells.py` is the other side.

const { parse, stringify } = JSON;
const JSON_KINDS = ["VARIANT", "OBJECT", "ARRAY"];
const MOMENT = /^(\d+)-(\d+)-(\d+)(?: (\d+):(\d+):(\d+)(?:\.(\d+))?)?(?:([+-])(\d+)(?::(\d+))?(?::(\d+))?)?$/;
const SPECIAL_NUMBERS = { inf: Infinity, "-inf": -Infinity };
// In a VARIANT, what JSON lacks is a string `<MARK><tag><exact>|<shown>`: see `duck/tags.py`.
const MARK = "\ufdd0\ufdef";
const TAGGED_KINDS = {
  N: "NUMBER", F: "FLOAT", B: "BINARY", D: "DATE", T: "TIME", W: "TIMESTAMP_NTZ", L: "TIMESTAMP_LTZ", Z: "TIMESTAMP_TZ",
};

const isTimestamp = (kind) => kind.startsWith("TIMESTAMP");
const padded = (number, width = 2) => String(number).padStart(width, "0");

/** A timestamp from a result set. */
class SfDate extends Date {
  #nanoseconds;
  #scale;
  #offset;

  constructor({ milliseconds, nanoseconds, offset }, scale) {
    super(milliseconds);
    [this.#nanoseconds, this.#scale, this.#offset] = [nanoseconds, scale, offset];
  }

  getEpochSeconds() { return Math.floor(this.getTime() / 1000); }
  getNanoSeconds() { return this.getMilliseconds() * 1e6 + (this.#nanoseconds % 1e6); }
  getScale() { return this.#scale; }
  getTimezone() { return this.#offset ?? 0 - this.getTimezoneOffset(); }
}

/** A date or timestamp with no offset is in the session's time zone. */
function readMoment(text) {
  const [, year, month, day, hour = 0, minute = 0, second = 0, fraction = "", sign, hours, minutes = 0, seconds = 0] =
    MOMENT.exec(text);
  const nanoseconds = Number(fraction.padEnd(9, "0"));
  const wallClock = `${year}-${month}-${day}T${padded(hour)}:${padded(minute)}:${padded(second)}`;
  const offset = sign && Number(`${sign}1`) * (hours * 60 + Number(minutes) + seconds / 60);
  const start = sign ? Date.parse(`${wallClock}Z`) - offset * 60000 : Date.parse(wallClock);
  return { milliseconds: start + Math.floor(nanoseconds / 1e6), nanoseconds, offset };
}

function writeMoment(date, kind) {
  if (Number.isNaN(date.getTime())) throw new RangeError("Invalid Date cannot be converted to SQL");
  const isOwn = date instanceof SfDate;
  const offset = isOwn && kind === "TIMESTAMP_TZ" ? date.getTimezone() : -date.getTimezoneOffset();
  const [day, time] = new Date(date.getTime() + offset * 60000).toISOString().split(/[T.]/);
  const clock = `${time}.${padded(isOwn ? date.getNanoSeconds() : date.getMilliseconds() * 1e6, 9)}`;
  const zone = `${offset < 0 ? "-" : "+"}${padded(Math.floor(Math.abs(offset) / 60))}:${padded(Math.abs(offset) % 60)}`;
  return { DATE: day, TIME: clock, TIMESTAMP_NTZ: `${day} ${clock}` }[kind] ?? `${day} ${clock} ${zone}`;
}

function fromCell(text, kind) {
  if (text === null) return undefined;
  if (kind === "NUMBER" || kind === "FLOAT") return SPECIAL_NUMBERS[text] ?? Number(text);
  if (kind === "BOOLEAN") return text.toLowerCase() === "true";
  if (kind === "BINARY") return Uint8Array.from(text.match(/../g) ?? [], (pair) => parseInt(pair, 16));
  if (kind === "DATE" || isTimestamp(kind)) return new Date(readMoment(text).milliseconds);
  return JSON_KINDS.includes(kind) ? parse(text, text.includes(MARK) ? untagged : undefined) : text;
}

function toCell(value, kind) {
  if (value === undefined || (value === null && kind !== "VARIANT")) return null;
  if (JSON_KINDS.includes(kind)) return stringify(value, tagged) ?? null;
  if (kind === "NUMBER" || kind === "FLOAT") return String(Number(value)).replace("Infinity", "inf");
  if (kind === "BOOLEAN") return String(Boolean(value));
  if (kind === "BINARY") {
    if (!(value instanceof Uint8Array)) throw new TypeError("A BINARY value must be a Uint8Array");
    return Array.from(value, (byte) => padded(byte.toString(16))).join("");
  }
  return kind !== "VARCHAR" && value instanceof Date ? writeMoment(value, kind) : String(value).toWellFormed();
}

function untagged(key, value) {
  if (typeof value !== "string" || !value.startsWith(MARK)) return value;
  const [tag, [exact]] = [value[MARK.length], value.slice(MARK.length + 1).split("|")];
  return tag === "U" ? undefined : fromCell("LZ".includes(tag) ? `${exact}+00` : exact, TAGGED_KINDS[tag]);
}

/** A stored VARIANT, as TO_JSON writes it. */
const withoutTags = (text) => text.replace(new RegExp(`"${MARK}[NFU][^|]*\\|([^"]*)"|${MARK}.[^|]*\\|`, "g"), "$1");

/** The tag, exact text and shown text of a value that JSON lacks. */
function tagOf(value) {
  if (value instanceof Uint8Array) {
    const digits = toCell(value, "BINARY").toUpperCase();
    return ["B", digits, digits];
  }
  if (value instanceof Date) {
    const [day, time, zone] = writeMoment(value, "TIMESTAMP_LTZ").split(" ");
    const utc = value.toISOString().replace("T", " ").replace(/\.?0*Z$/, "");
    return ["L", utc, `${day} ${time.slice(0, 12)} ${zone === "+00:00" ? "Z" : zone.replace(":", "")}`];
  }
  const isSpecial = typeof value === "number" && !Number.isFinite(value);
  return isSpecial ? ["F", toCell(value, "FLOAT").toLowerCase(), String(value)] : null;
}

function tagged(key, value) {
  const parts = tagOf(this[key]); // `value` has been through toJSON
  if (parts) return `${MARK}${parts[0]}${parts[1]}|${parts[2]}`;
  if (typeof value === "string") return value.toWellFormed();
  return Array.isArray(value) ? value.filter((item) => item !== undefined) : value;
}
