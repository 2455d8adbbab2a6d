import { type Call, GraphError, paged, type Route } from "./call.ts";
import { folderShape } from "./shapes.ts";

function ordinary(call: Call, id: string) {
  const folder = call.mailbox.folder(id);
  if (folder.wellKnown) throw new GraphError(403, "ErrorDeleteDistinguishedFolder");
  return folder;
}

function list(call: Call, id = "msgfolderroot") {
  return paged(call, call.mailbox.children(call.mailbox.folder(id)), (folder) => folderShape(call, folder));
}

function create(call: Call, id = "msgfolderroot") {
  const { displayName } = call.typed("MailFolder", call.json);
  return { status: 201, body: folderShape(call, call.mailbox.addFolder(call.mailbox.folder(id), displayName)) };
}

function change(call: Call, id: string) {
  const folder = ordinary(call, id);
  const { displayName = folder.displayName, destinationId } = call.json;
  const parent = destinationId ? call.mailbox.folder(destinationId) : folder.parent;
  call.mailbox.assertFree(parent, displayName, folder);
  return { status: 200, body: folderShape(call, Object.assign(folder, { displayName, parent })) };
}

/** Whatever is inside goes with it. */
function remove(call: Call, id: string) {
  const folder = ordinary(call, id);
  if (call.is("deletedFolderIsKept")) folder.parent = call.mailbox.folder("deleteditems");
  else call.mailbox.removeFolder(folder);
  return { status: 204 };
}

export const folderRoutes: Route[] = [
  [/^GET \/mailFolders$/, list],
  [/^GET \/mailFolders\/([^/]+)\/childFolders$/, list],
  [/^GET \/mailFolders\/([^/]+)$/, (call, id) => ({ status: 200, body: folderShape(call, call.mailbox.folder(id)) })],
  [/^POST \/mailFolders$/, create],
  [/^POST \/mailFolders\/([^/]+)\/childFolders$/, create],
  [/^PATCH \/mailFolders\/([^/]+)$/, change],
  [/^POST \/mailFolders\/([^/]+)\/move$/, change],
  [/^DELETE \/mailFolders\/([^/]+)$/, remove],
];
