import { type Call, GraphError, selected } from "./call.ts";
import type { File, Person } from "./content.ts";
import type { Folder, Mail } from "./mailbox.ts";

const SIZE = 0x0e08;
export const THREAD_PROPERTIES = { 4162: "inReplyTo", 4153: "references" };

export const tagOf = (id: string) => Number(id.split(" ").at(-1));
const time = (ms: number) => new Date(ms).toISOString().replace(/\.\d+Z$/, "Z");
const recipient = ({ name, address }: Person) => ({ emailAddress: { name: name || address, address } });

export function propertyOf(mail: Mail, tag: number): string | undefined {
  return THREAD_PROPERTIES[tag] ? mail.content[THREAD_PROPERTIES[tag]] : mail.properties.get(tag);
}

export function folderShape(call: Call, folder: Folder) {
  const mails = call.mailbox.inside(folder);
  const whole = {
    id: folder.id,
    displayName: folder.displayName,
    parentFolderId: folder.parent?.id,
    childFolderCount: call.mailbox.children(folder).length,
    unreadItemCount: mails.filter((mail) => !mail.isRead).length,
    totalItemCount: mails.length,
    isHidden: false,
  };
  return call.typed("MailFolder", selected(whole, call.query.get("$select")));
}

export function fileShape(call: Call, file: File, index: number, select?: string) {
  const attachedMail = file.contentType === "message/rfc822";
  const whole = {
    "@odata.type": `#microsoft.graph.${attachedMail ? "item" : "file"}Attachment`,
    id: `AAkALgAtt${index}`,
    // Graph names attached mail by its subject, and counts some bytes of its own.
    name: attachedMail ? (/^subject: (.*)/im.exec(file.bytes.toString())?.[1] ?? "") : file.name,
    contentType: attachedMail ? null : file.contentType,
    size: file.bytes.length + 210,
    isInline: file.isInline,
    ...(!attachedMail && !select && { contentId: file.contentId, contentBytes: file.bytes.toString("base64") }),
  };
  return call.typed(attachedMail ? "ItemAttachment" : "FileAttachment", selected(whole, select));
}

/** The fields that `$filter` and `$orderby` can name. */
export function fieldsOf(mail: Mail) {
  const { content } = mail;
  return {
    createdDateTime: time(mail.created),
    receivedDateTime: time(mail.received),
    sentDateTime: time(content.date ?? mail.received),
    internetMessageId: content.messageId,
    subject: content.subject,
    hasAttachments: content.files.some((file) => !file.isInline),
    isRead: mail.isRead,
    isDraft: mail.isDraft,
    flag: { flagStatus: mail.flagStatus },
    categories: mail.categories,
  };
}

function bodyOf(call: Call, { html, text = "" }: Mail["content"]) {
  if (html !== undefined) return { contentType: "html", content: html };
  if (!call.is("textBodiesAsHtml")) return { contentType: "text", content: text };
  const escaped = text.replaceAll("&", "&amp;").replaceAll("<", "&lt;").replaceAll("\n", "<br>");
  return { contentType: "html", content: `<html><body><div class="PlainText">${escaped}</div></body></html>` };
}

function expanded(call: Call, mail: Mail, expand: string) {
  const result: Record<string, unknown> = {};
  const rest = expand.replace(/(\w+)(?:\(\$(?:select|filter)=([^)]*)\))?(?:,|$)/g, (_, name, option) => {
    if (name === "attachments") {
      result.attachments = mail.content.files.map((file, index) => fileShape(call, file, index, option));
    } else if (name === "singleValueExtendedProperties" && option) {
      // Ids come back in another spelling than they were asked in.
      const found = [...option.matchAll(/id eq '(\w+) (0x\w+)'/g)].flatMap(([, type, id]) => {
        const size = () => String(mail.content.files.reduce((sum, file) => sum + file.bytes.length, bodySize(mail)));
        const value = Number(id) === SIZE ? call.is("tellsSize") && size() : propertyOf(mail, Number(id));
        return value ? [{ id: `${type} 0x${Number(id).toString(16)}`, value }] : [];
      });
      if (found.length > 0) result[name] = found;
    } else return name;
    return "";
  });
  if (rest) throw new GraphError(400, "RequestBroker--ParseUri", `Cannot expand '${rest}'.`);
  return result;
}

const bodySize = ({ content }: Mail) => 1000 + (content.text?.length ?? 0) + (content.html?.length ?? 0);

export function messageShape(call: Call, mail: Mail, select = call.query.get("$select")) {
  const { content } = mail;
  const asked = (name) => select?.split(",").includes(name);
  const hasHeaders = () => !mail.own || mail.isDraft || call.is("headersOnSentMail");
  const whole = {
    ...(content.invitation && { "@odata.type": "#microsoft.graph.eventMessageRequest" }),
    "@odata.etag": `W/"CQAAAB${mail.version}"`,
    id: call.immutableIds ? mail.id : mail.restId,
    changeKey: `CQAAAB${mail.version}`,
    parentFolderId: mail.folder.id,
    conversationId: mail.conversationIndex.toString("base64", 6, 22),
    conversationIndex: mail.conversationIndex.toString("base64"),
    ...fieldsOf(mail),
    from: content.from && recipient(content.from),
    toRecipients: content.to.map(recipient),
    ccRecipients: content.cc.map(recipient),
    bccRecipients: content.bcc.map(recipient),
    replyTo: content.replyTo.map(recipient),
    body: !select || asked("body") ? bodyOf(call, content) : undefined,
    internetMessageHeaders: asked("internetMessageHeaders") && hasHeaders() ? content.headers : undefined,
  };
  return call.typed("Message", {
    ...selected(whole, select),
    ...expanded(call, mail, call.query.get("$expand") ?? ""),
  });
}
