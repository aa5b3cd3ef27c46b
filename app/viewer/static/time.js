// Instants are written in the account's time zone, as a query would show them.
const UNITS = [["d", 86400], ["h", 3600], ["min", 60], ["s", 1]];
const formats = new Map();

/** 2030-01-07 08:30:00, which is how Swedish writes it. */
export function stamp(instant, timeZone) {
  if (!formats.has(timeZone)) {
    formats.set(timeZone, new Intl.DateTimeFormat("sv-SE", { timeZone, dateStyle: "short", timeStyle: "medium" }));
  }
  return formats.get(timeZone).format(new Date(instant));
}

/** The same, without the date if that is today's. */
export function shortStamp(instant, { now, zone }) {
  const text = stamp(instant, zone);
  return text.startsWith(stamp(now, zone).slice(0, 10)) ? text.slice(11) : text;
}

export const secondsBetween = (start, end) => (new Date(end) - new Date(start)) / 1000;

/** One that was skipped has no end, but is not running. */
export const endOf = (run, now) => run.end ?? (run.state.tone === "busy" ? now : run.start);

/** In its two largest units. */
export function span(seconds) {
  if (seconds > 0 && seconds < 1) return `${Math.ceil(seconds * 1000)} ms`;
  const first = UNITS.findIndex(([, size]) => seconds >= size);
  if (first < 0) return "0 s";
  const [[unit, size], [smaller, smallerSize] = []] = UNITS.slice(first);
  const rest = Math.floor((seconds % size) / smallerSize);
  return `${Math.floor(seconds / size)} ${unit}${rest ? ` ${rest} ${smaller}` : ""}`;
}

/** Milliseconds by which the zone's clocks are ahead of UTC. */
export const offsetAt = (instant, zone) => Date.parse(`${stamp(instant, zone).replace(" ", "T")}Z`) - Math.floor(instant / 1000) * 1000;
