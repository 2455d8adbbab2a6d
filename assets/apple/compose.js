// Fills and saves one compose window. Nothing here sends: that is in send.js, which a draft's script does not load.

/** The window that this run opened, until it is closed, sent or handed to the user. */
script.composer = null;

const RECIPIENTS = { to: "ToRecipient", cc: "CcRecipient", bcc: "BccRecipient" };

const recipientsOf = (composer, field) => composer[`${field}Recipients`];

script.ownComposer = () => script.composer || script.refuse("no_composer");

/** The ids of the windows from before, while it is not known whether asking for a new one made one. */
let windowsBefore = null;

/** Mail would save a window that is left open. */
script.lastly.push(() => {
  const ids = windowsBefore ? Mail.outgoingMessages.id().filter((id) => !windowsBefore.includes(id)) : [];
  const strays = ids.map((id) => Mail.outgoingMessages.byId(id)).filter((composer) => !composer.visible());
  for (const composer of script.composer ? [script.composer] : strays) {
    script.tolerate(() => composer.close({ saving: "no" }));
  }
});

/** Always hidden: with its window open, Mail drops what a script writes into a reply. */
operations.open = ({ original, subject }) => {
  windowsBefore = Mail.outgoingMessages.id();
  if (original) {
    script.composer = Mail.reply(script.messageAt(original), { openingWindow: false, replyToAll: false });
  } else {
    const composer = Mail.OutgoingMessage({ subject, visible: false });
    Mail.outgoingMessages.push(composer);
    script.composer = composer;
  }
  windowsBefore = null;
  return script.composer.id();
};

/** Assignment throws on some systems, where adding a paragraph works. Doing both could write the text twice. */
function writeText(composer, text) {
  script.tolerate(() => {
    composer.content = text;
  });
  if (text.trim() && !String(composer.content() || "").trim()) {
    script.tolerate(() => Mail.make({ new: "paragraph", withData: text, at: composer.content }));
  }
}

function replaceRecipients(composer, field, people) {
  const recipients = recipientsOf(composer, field);
  // From the end, since indexes shift after a delete.
  for (let i = recipients.length - 1; i >= 0; i--) Mail.delete(recipients[i]);
  for (const { name, address } of people) {
    recipients.push(Mail[RECIPIENTS[field]](name ? { name, address } : { address }));
  }
}

/** Files follow the text, which would replace them, and the sender comes last, or the draft loses its recipients. */
operations.fill = (message) => {
  const composer = script.ownComposer();
  script.tolerate(() => {
    composer.messageSignature = null;
  });
  writeText(composer, message.text);
  composer.subject = message.subject;
  for (const field of Object.keys(RECIPIENTS)) replaceRecipients(composer, field, message[field]);
  for (const path of message.files) composer.content.attachments.push(Mail.Attachment({ fileName: Path(path) }));
  // Naming a sender makes Mail save the draft again later, so one that is already right is left alone.
  const sender = composer.sender() || "";
  if (sender !== message.sender && !sender.endsWith(`<${message.sender}>`)) composer.sender = message.sender;

  const written = { text: composer.content() || "", subject: composer.subject() || "", sender: composer.sender() };
  for (const field of Object.keys(RECIPIENTS)) written[field] = recipientsOf(composer, field).address();
  return written;
};

operations.save = () => {
  script.ownComposer().save();
};

/** Hands the window to the user. */
operations.show = () => {
  script.ownComposer().visible = true;
  script.composer = null;
  Mail.activate();
};

/**
 * Never with saving, which makes a second draft. By id where the run that opened it had to be stopped, and then only
 * if it is still hidden. Answers whether the window is gone.
 */
operations.close = ({ id }) => {
  const byId = Mail.outgoingMessages.byId(id);
  const composer = script.composer || (script.tolerate(() => byId.visible(), true) ? null : byId);
  script.composer = null;
  if (composer) script.tolerate(() => composer.close({ saving: "no" }));
  return !Mail.outgoingMessages.id().includes(id);
};
