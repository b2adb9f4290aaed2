// Values as people read them.
import type { Cell } from "./api";

export const isNumeric = (type: string | undefined): boolean =>
  ["INT", "BIGINT", "FLOAT", "DOUBLE"].includes(type ?? "");

export const cellText = (cell: Cell | undefined): string => String(cell ?? "NULL");

/** NaN for what has no place on an axis. */
export function toNumber(cell: Cell | undefined): number {
  const number = cell === null ? NaN : Number(cell);
  return Number.isFinite(number) ? number : NaN;
}

export const whole = (number: number): string => number.toLocaleString("en");

export const counted = (count: number, one: string, many = `${one}s`): string =>
  `${whole(count)} ${count === 1 ? one : many}`;

export const entities = (count: number): string => counted(count, "entity", "entities");

export const rounded = (number: number, digits = 3): string =>
  String(Number(number.toPrecision(digits)));

export function bytes(count: number): string {
  const power = Math.min(3, Math.floor(Math.log10(Math.max(count, 1)) / 3));
  return `${rounded(count / 1000 ** power)} ${["B", "kB", "MB", "GB"][power]}`;
}

export function duration(milliseconds: number): string {
  if (milliseconds < 1) return `${rounded(milliseconds * 1000)} µs`;
  return milliseconds < 1000 ? `${rounded(milliseconds)} ms` : `${rounded(milliseconds / 1000)} s`;
}

export const shortened = (text: string, most: number): string =>
  text.length > most ? `${text.slice(0, most - 1)}…` : text;

export const sentence = (text: string): string => text.charAt(0).toUpperCase() + text.slice(1);

export const sum = (numbers: number[]): number => numbers.reduce((a, b) => a + b, 0);
