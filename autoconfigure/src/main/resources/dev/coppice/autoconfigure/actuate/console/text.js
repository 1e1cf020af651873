// Words for constants, times and counts.

const words = constant => constant.toLowerCase().replaceAll("_", " ");
const joined = (...parts) => parts.filter(Boolean).join(" · ");
const counted = (count, noun) => `${count} ${noun}${count === 1 ? "" : "s"}`;
const nameOfFinding = ({ type, subject }) => `${words(type)}: ${subject}`;

const MINUTE = 60_000;
const HOUR = 60 * MINUTE;
const DAY = 24 * HOUR;

const time = millis => millis < 1000 ? `${+millis.toPrecision(3)} ms`
    : millis < 2 * MINUTE ? `${+(millis / 1000).toFixed(1)} s`
    : millis < 2 * HOUR ? `${Math.round(millis / MINUTE)} min`
    : millis < 2 * DAY - HOUR ? `${Math.round(millis / HOUR)} h` : `${Math.round(millis / DAY)} days`;

const clock = instant => new Date(instant).toLocaleString(undefined, { dateStyle: "medium", timeStyle: "medium" });
const between = (from, to) => new Date(to) - new Date(from);

/** A capacity that has just been lowered is less than what is in use. */
const usage = (inUse, capacity) =>
    inUse > capacity ? `${inUse} in use, falling to ${capacity}` : `${inUse} of ${capacity}`;
