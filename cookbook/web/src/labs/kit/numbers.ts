/** Numbers as a reader expects them: a true minus sign, no "-0.00", and ∞. */
export function fixed(value: number | string, digits = 2): string {
  const number = Number(value);
  if (Number.isNaN(number)) return "–";
  const size = Number.isFinite(number) ? Math.abs(number).toFixed(digits) : "∞";
  return number < 0 && Number(size) !== 0 ? `−${size}` : size;
}

export const percent = (fraction: number, digits = 0): string =>
  `${fixed(100 * fraction, digits)}%`;
