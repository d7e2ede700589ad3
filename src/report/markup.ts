/** Text that stays text in HTML or SVG, anywhere but in an attribute. */
export function escaped(text: string): string {
  return text.replace(/[\p{Cc}\uFFFE\uFFFF]/gu, " ").replace(/[&<>]/g, (sign) => `&#${sign.charCodeAt(0)};`);
}

export function percent(share: number): string {
  return `${(100 * share).toFixed(1)}%`;
}
