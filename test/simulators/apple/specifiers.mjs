// JXA's lazy object specifiers. Making one costs nothing and never throws; using it sends an Apple event.

const TEXTS = {
  [-600]: ["Application isn't running.", "Programm läuft nicht."],
  [-1700]: ["Can't convert types.", "Typen können nicht konvertiert werden."],
  [-1708]: ["Message not understood.", "Nachricht nicht verstanden."],
  [-1712]: ["AppleEvent timed out.", "AppleEvent lieferte eine Zeitüberschreitung."],
  [-1719]: ["Invalid index.", "Ungültiger Index."],
  [-1728]: ["Can't get object.", "Objekt kann nicht abgerufen werden."],
};

export function appleError(number, german = false) {
  const texts = TEXTS[number] ?? ["An error occurred.", "Es ist ein Fehler aufgetreten."];
  return Object.assign(new Error(texts[german ? 1 : 0]), { errorNumber: number });
}

const targets = new WeakMap();

/** What a specifier names now, and its class. */
export function resolve(specifier, ...classes) {
  const target = targets.get(specifier);
  if (!target || !classes.includes(target.type.name)) throw appleError(-1700);
  return Object.assign([target.find()], { type: target.type.name });
}

/**
 * A class has `get` and `set` (properties), `elements` (name: [class, list, push]), `commands`, and `parts`:
 * properties with elements of their own. `event(name, work)` runs each Apple event.
 */
export function specifier(event, type, locate) {
  const find = () => {
    const found = locate();
    if (found === undefined) throw appleError(-1728);
    return found;
  };
  const proxy = new Proxy(() => {}, {
    apply: () => event(`get ${type.name}`, () => (type.value ? type.value(find()) : find() && proxy)),
    get(_, name) {
      if (typeof name === "symbol" || name === "toJSON") return undefined;
      if (type.parts?.[name]) return specifier(event, type.parts[name], find);
      if (type.get?.[name]) return () => event(`get ${name}`, () => type.get[name](find()));
      if (type.commands?.[name]) return (...args) => event(name, () => type.commands[name](find(), ...args));
      if (type.elements?.[name]) return collection(event, name, type.elements[name], find);
      return () => {
        throw appleError(-1708);
      };
    },
    set(_, name, value) {
      event(`set ${name}`, () => {
        if (!type.set?.[name]) throw appleError(-10006);
        type.set[name](find(), value);
      });
      return true;
    },
  });
  targets.set(proxy, { type, find });
  return proxy;
}

/** What `Mail.OutgoingMessage({...})` returns: it names nothing until it is pushed. */
export function unborn(event, type, properties) {
  const seed = { type, properties, locate: () => undefined };
  const proxy = specifier(event, type, () => seed.locate());
  targets.get(proxy).seed = seed;
  return proxy;
}

function collection(event, name, { type: typeOf, list, byId, push }, findOwner) {
  const type = typeOf();
  const one = (locate) => specifier(event, type, locate);
  const by = (property, value) => () => list(findOwner()).find((item) => type.get[property](item) === value);
  const atIndex = (index) => () => {
    const item = list(findOwner())[index];
    if (!item) throw appleError(-1719);
    return item;
  };
  const members = {
    byId: (id) => one(byId ? () => byId(findOwner(), id) : by("id", id)),
    byName: (value) => one(type.byName ? () => type.byName(list(findOwner()), value) : by("name", value)),
    push: (object) =>
      event(`push ${name}`, () => {
        const seed = targets.get(object)?.seed;
        if (!push || seed?.type !== type) throw appleError(-1700);
        seed.locate = push(findOwner(), seed.properties);
      }),
  };
  const all = () => list(findOwner()).map((item, i) => one(type.again ? () => type.again(item) : atIndex(i)));
  return new Proxy(() => {}, {
    apply: () => event(`get ${name}`, all),
    get(_, member) {
      if (typeof member === "symbol") return undefined;
      if (member === "length") return event(`count ${name}`, () => list(findOwner()).length);
      if (/^\d+$/.test(member)) return one(atIndex(Number(member)));
      if (Object.hasOwn(members, member)) return members[member];
      if (!type.get[member]) throw appleError(-1708);
      return () => event(`get ${member}`, () => list(findOwner()).map((item) => type.get[member](item)));
    },
  });
}
