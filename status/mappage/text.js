// Numbers and names as the page writes them.

const byId = (id) => document.getElementById(id);

// Returns nodes whose lines break between the parts rather than inside them.
const phrases = (parts, separator) => parts
  .flatMap((textContent) => [separator, Object.assign(document.createElement("span"), { className: "phrase", textContent })]).slice(1);

const count = (n, noun) => `${n.toLocaleString("en")} ${noun}${n === 1 ? "" : "s"}`;
const percent = (share) => `${(100 * share).toFixed(share > 0 && share < 0.001 ? 3 : 1)}%`;
const minuteOf = (time) => `${time.slice(0, 16).replace("T", " ")} UTC`;
const significant = (value, digits) => Number(value.toPrecision(digits));

// Rounds to the last decimal that a step of this size changes.
const rounded = (value, step) => Number(value.toFixed(clamp(Math.ceil(-Math.log10(step)), 0, 12)));

// The largest of 1, 2 and 5 times a power of ten that is within the limit.
function roundStep(limit) {
  const power = 10 ** Math.floor(Math.log10(limit));
  return significant(power * ([5, 2].find((factor) => factor * power <= limit) ?? 1), 1);
}

function distance(metres) {
  const [value, unit] = metres >= 1000 ? [metres / 1000, "km"] : [metres, "m"];
  return `${value.toLocaleString("en", { maximumSignificantDigits: 2 })} ${unit}`;
}

const shellWord = (word) => (/^[\w.,:=+-]+$/.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`);
