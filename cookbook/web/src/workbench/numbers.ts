/** Numbers as files hold them, in which an infinity is text. */
import { fixed } from "../labs/kit/numbers";

export type Stored = number | string;

export const numberOf = (value: Stored): number => Number(String(value).replace("inf", "Infinity"));

export const nats = (value: Stored, digits = 2): string => fixed(numberOf(value), digits);
