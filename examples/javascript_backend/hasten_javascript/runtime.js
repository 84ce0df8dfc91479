// What translated code calls. A function that fails leaves an exception in `pending`, and gives undefined.
const None = Symbol("None");
const classes = new Map();
let pending = null;
let ticks = 0n;

// `names` are the class's and those of its bases.
function classOf(names) {
  if (!classes.has(names[0])) classes.set(names[0], { names });
  return classes.get(names[0]);
}

function raise(error) {
  pending = error.names ? { type: error, args: [] } : error;
}

function fail(names, message) {
  pending = { type: classOf([...names, "Exception", "BaseException"]), args: [message] };
}

function reachSite(site) {
  const [type, message] = errorSites.get(site) ?? [];
  if (type) pending = { type, args: [message] };
}

function checkDepth(depth) {
  if (depth <= recursionLimit) return null;
  return fail(["RecursionError", "RuntimeError"], "maximum recursion depth exceeded");
}

const fitting = (bits, n) => (BigInt.asIntN(bits, n) === n ? n : undefined);
const floorDivide = (a, b) => a / b - (a % b !== 0n && a < 0n !== b < 0n ? 1n : 0n);
const overflow = (message) => fail(["OverflowError", "ArithmeticError"], message);

function intToFloat(n) {
  return Number.isFinite(Number(n)) ? Number(n) : overflow("int too large to convert to float");
}

function intFromFloat(x) {
  if (Number.isNaN(x)) return fail(["ValueError"], "cannot convert float NaN to integer");
  return Number.isFinite(x) ? BigInt(Math.trunc(x)) : overflow("cannot convert float infinity to integer");
}

// It rounds once, to the 53 bits of a float or the fewer of a subnormal one.
function divideInts(a, b) {
  const sign = a < 0n !== b < 0n ? -1 : 1;
  [a, b] = [a < 0n ? -a : a, b < 0n ? -b : b];
  const scaled = (exponent) => (exponent < 0 ? [a << BigInt(-exponent), b] : [a, b << BigInt(exponent)]);
  let exponent = a.toString(2).length - b.toString(2).length;
  if (scaled(exponent)[0] >= scaled(exponent)[1]) exponent += 1;
  exponent = Math.max(exponent - 53, -1074);
  const [top, bottom] = scaled(exponent);
  const [whole, twiceRest] = [top / bottom, (top % bottom) * 2n];
  const roundsUp = twiceRest > bottom || (twiceRest === bottom && whole % 2n === 1n);
  const unit = exponent < 0 ? Number.MIN_VALUE * 2 ** 537 * 2 ** (exponent + 537) : 2 ** exponent;
  const result = sign * Number(whole + BigInt(roundsUp)) * unit;
  return Number.isFinite(result) ? result : overflow("integer division result too large for a float");
}

function moveSlots(slots, to, from, count) {
  slots.length = Math.max(slots.length, to + count);
  slots.copyWithin(to, from, from + count);
}

function floatText(x) {
  if (!Number.isFinite(x)) return Number.isNaN(x) ? "nan" : x < 0 ? "-inf" : "inf";
  const [digits, exponent] = x.toExponential().split("e");
  if (exponent < -4 || exponent >= 16) return `${digits}e${exponent[0]}${exponent.slice(1).padStart(2, "0")}`;
  return (Object.is(x, -0) ? "-" : "") + x + (Number.isInteger(x) ? ".0" : "");
}

function str(value) {
  if (value === None) return "None";
  if (typeof value === "number") return floatText(value);
  if (typeof value === "boolean") return value ? "True" : "False";
  if (typeof value === "string" || typeof value === "bigint") return String(value);
  if (value.args) return value.args.map(str).join("");
  return fail(["NotImplementedError", "RuntimeError"], "this object cannot be shown in JavaScript");
}

function print(value, after) {
  const text = str(value);
  return text === undefined ? text : process.stdout.write(after === None ? text : text + after);
}

const lastLine = () => pending.type.names[0] + (str(pending) && ": " + str(pending));

function finish(results) {
  if (results === undefined) throw new Error(lastLine());
  return results[0];
}

function runMain(entry) {
  if (entry(0) !== undefined) return;
  process.stderr.write(lastLine() + "\n");
  process.exitCode = 1;
}
