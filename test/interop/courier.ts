import { imapWorld } from "../support/imap-world.ts";
import { LOOPBACK } from "../support/loopback.ts";
import { freePort, PASSWORD, serverFolder, shell, startDaemon } from "./daemon.ts";
import { withPostfix } from "./postfix.ts";

const ROLES = ["Sent", "Drafts", "Archive", "Trash", "Junk"];

/** With Debian's own settings. It reads /etc/courier, which is the namespace's own. */
async function startCourier() {
  const port = await freePort();
  shell(`mkdir -p /run/courier/authdaemon /etc/courier/shared; cd /etc/courier
    printf 'authmodulelist="authuserdb"\\ndaemons=2\\nauthdaemonvar=/run/courier/authdaemon\\n' > authdaemonrc
    touch userdb; chmod 600 userdb`);
  await startDaemon(
    `set -a; . /etc/courier/imapd; authmodulelist=authuserdb; daemons=2; DEBUG_LOGIN=0
    /usr/lib/courier/courier-authlib/authdaemond &
    exec couriertcpd -address=${LOOPBACK} -maxprocs=80 -maxperip=80 -nodnslookup -noidentlookup ${port} \
      /usr/lib/courier/courier/imaplogin /usr/bin/imapd Maildir`,
    port,
  );
  return port;
}

let shared: Promise<number>;
let users = 0;

/** A new user on Courier, who sends through Postfix. */
export async function courierWorld() {
  shared ??= startCourier();
  const [port, user, home] = [await shared, `user${++users}`, serverFolder("courier")];
  shell(
    `maildirmake.courier Maildir
    for name in ${ROLES.join(" ")}; do maildirmake.courier -f $name Maildir; done
    chown -R 65534:65534 .
    printf '${user}\\tuid=65534|gid=65534|home=${home}|systempw=%s\\n' "$(openssl passwd -6 ${PASSWORD})" >> /etc/courier/userdb
    makeuserdb`,
    home,
  );
  const mailboxes = Object.fromEntries(ROLES.map((name) => [name.toLowerCase(), `INBOX.${name}`]));
  // Courier announces new mail when an IDLE ends, which is within this time limit.
  const options = { timeoutMs: 15_000 };
  return withPostfix(await imapWorld({ port, user, password: PASSWORD, mailboxes, cannotMove: true }, options));
}
