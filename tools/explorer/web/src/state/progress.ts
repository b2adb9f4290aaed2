// Which lessons are solved. Each has an entry of its own, so two tabs never overwrite each other.
// The cookie is there because the server's port changes, and a browser keeps storage by port.
import { Store, storeNamed } from "./store";

const YEAR = 365 * 24 * 3600;

export const solvedCount = new Store(0);

const nameOf = (lesson: string): string => `entable-solved-${lesson.replace(/^\d+-|\W/g, "")}`;

export const isSolved = (lesson: string): boolean =>
  storeNamed(nameOf(lesson), false, "ever").value ||
  document.cookie.split("; ").includes(`${nameOf(lesson)}=1`);

export function markSolved(lesson: string): void {
  storeNamed(nameOf(lesson), false, "ever").value = true;
  document.cookie = `${nameOf(lesson)}=1; path=/; max-age=${YEAR}; samesite=strict`;
  ++solvedCount.value;
}
