/** Numbers and arrays as a reader expects them: a true minus sign, no "-0.00", and ∞. */

const SHOWN_ENTRIES = 12;

/** A number as Python sends it and files hold it: "inf", "-inf" and "nan" are text. */
export type Stored = number | string;

export const numberOf = (value: Stored): number => Number(String(value).replace("inf", "Infinity"));

export function fixed(value: Stored, digits = 2): string {
  const number = numberOf(value);
  if (Number.isNaN(number)) return "–";
  const size = Number.isFinite(number) ? Math.abs(number).toFixed(digits) : "∞";
  return number < 0 && Number(size) !== 0 ? `−${size}` : size;
}

export const percent = (fraction: Stored, digits = 0): string =>
  `${fixed(100 * numberOf(fraction), digits)}%`;

export function formatNumber(value: number, digits = 4): string {
  const rounded = Number.isInteger(value) ? value : Number(value.toPrecision(digits));
  const tiny = rounded !== 0 && Math.abs(rounded) < 1e-4;
  return (tiny ? rounded.toExponential() : String(rounded)).replaceAll("-", "−");
}

export function formatValue(value: unknown): string {
  if (typeof value === "number") return formatNumber(value);
  if (Array.isArray(value)) {
    const more = value.length > SHOWN_ENTRIES ? `, … ${value.length} in all` : "";
    return `[${value.slice(0, SHOWN_ENTRIES).map(formatValue).join(", ")}${more}]`;
  }
  if (value && typeof value === "object") {
    return Object.entries(value)
      .map(([name, item]) => `${name} ${formatValue(item)}`)
      .join(", ");
  }
  return value === "inf" || value === "-inf" ? fixed(value) : String(value ?? "–");
}
