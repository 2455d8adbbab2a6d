// Finds and changes messages and mailboxes. A place is { account, path }, with a null account for "On My Mac";
// a target is a place with the id, messageId and subject that the message there must have.

const knownMailboxes = new Map();

function ownerOf(place) {
  if (place.account === null) return Mail;
  const owner = Mail.accounts.byId(place.account);
  return script.tolerate(() => owner.id(), null) ? owner : script.refuse("no_account");
}

/** Mail lists only leaf names, so a path is rebuilt from containers. The topmost may be the account itself. */
function pathOf(mailbox, accountName) {
  const path = [mailbox.name()];
  for (let current = mailbox; path.length < 50; ) {
    current = script.tolerate(() => current.container(), null);
    const name = current && script.tolerate(() => current.name(), null);
    if (!name) break;
    path.unshift(name);
  }
  return path.length > 1 && path[0] === accountName ? path.slice(1) : path;
}

function spelling(path) {
  const text = path.join("/").normalize("NFC");
  return text.replace(/^inbox(?=\/|$)/i, "INBOX");
}

/** Null where no mailbox, or more than one, has this path. Mail may hide Gmail's own folder from the path. */
function searchMailbox(place) {
  const owner = ownerOf(place);
  const accountName = place.account === null ? null : owner.name();
  const leaf = spelling(place.path.slice(-1));
  const names = owner.mailboxes.name();
  const found = owner
    .mailboxes()
    .filter((_, i) => spelling([String(names[i])]) === leaf)
    .map((mailbox) => ({ mailbox, path: spelling(pathOf(mailbox, accountName)) }));
  const whole = spelling(place.path);
  for (const wanted of [whole, whole.replace(/^\[(Gmail|Google Mail)\]\//, "")]) {
    const fitting = found.filter(({ path }) => path === wanted);
    if (fitting.length) return fitting.length === 1 ? fitting[0].mailbox : null;
  }
  return null;
}

function mailboxAt(place) {
  const key = JSON.stringify([place.account, place.path]);
  if (!knownMailboxes.has(key)) knownMailboxes.set(key, searchMailbox(place));
  return knownMailboxes.get(key);
}

/** Any mailbox of the account can read a message by id, but only the one that holds it can move or delete it. */
script.messageAt = (target) => {
  const mailbox = mailboxAt(target);
  const message = (mailbox || ownerOf(target).mailboxes[0]).messages.byId(target.id);
  const plain = (text) => String(text || "").replace(/[\s<>]/g, "");
  let same;
  try {
    same = target.messageId
      ? plain(message.messageId()) === plain(target.messageId)
      : plain(message.subject()) === plain(target.subject);
  } catch (error) {
    if (error.errorNumber === -1728) script.refuse("no_message");
    throw error;
  }
  if (!same) script.refuse("other_message");
  return mailbox ? message : message.mailbox().messages.byId(target.id);
};

operations.flag = ({ target, read, flagged, color }) => {
  const message = script.messageAt(target);
  if (read !== undefined) message.readStatus = read;
  if (flagged !== undefined) message.flaggedStatus = flagged;
  if (color !== undefined) message.flagIndex = color;
};

operations.move = ({ target, to }) => {
  const destination = mailboxAt(to) || script.refuse("no_mailbox");
  Mail.move(script.messageAt(target), { to: destination });
};

operations.remove = ({ target }) => {
  Mail.delete(script.messageAt(target));
};

operations.createMailbox = ({ place }) => {
  ownerOf(place).mailboxes.push(Mail.Mailbox({ name: place.path.join("/") }));
  knownMailboxes.clear();
};

operations.renameMailbox = ({ place, name }) => {
  const mailbox = mailboxAt(place) || script.refuse("no_mailbox");
  mailbox.name = name;
  knownMailboxes.clear();
};

operations.synchronize = ({ place }) => {
  if (Mail.running()) Mail.synchronize({ with: ownerOf(place) });
  return Mail.running();
};
