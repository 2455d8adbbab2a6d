// Reads the arrays that ical.js parses a calendar into (jCal, RFC 7265).

export type Property = [name: string, parameters: Record<string, unknown>, type: string, ...values: unknown[]];
export type Component = [name: string, properties: Property[], children: Component[]];

/** More of one property are left out. */
const MAX_VALUES = 500;

export const childrenOf = ([, , children]: Component, name?: RegExp): Component[] =>
  name ? children.filter(([each]) => name.test(each)) : children;

export const propertiesOf = ([, properties]: Component, name: string): Property[] =>
  properties.filter(([each]) => each === name).slice(0, MAX_VALUES);

export const valuesOf = (component: Component, name: string): unknown[] =>
  propertiesOf(component, name)
    .flatMap((property) => property.slice(3))
    .slice(0, MAX_VALUES);

export const firstValue = (component: Component, name: string): string =>
  String(valuesOf(component, name)[0] ?? "").trim();

export const parameterOf = (property: Property | undefined, name: string): string => String(property?.[1][name] ?? "");

/** A date, or a date and time, without its zone. A date that lacks `VALUE=DATE` arrives as `2026-03-02T::`. */
export const wallOf = (value: unknown): string => /^\d{4}-\d\d-\d\d(T\d\d:\d\d:\d\d)?/.exec(String(value))?.[0] ?? "";

/** As if it were UTC. NaN for what is no time. */
export function timeOf(value: unknown): number {
  const wall = wallOf(value);
  return Date.parse(wall.includes("T") ? `${wall}Z` : wall);
}
